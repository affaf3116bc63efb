# The English that reviewers use. Every word stands for all the forms that have its stem.

# These say nothing about which problem is meant, and are left out.
empty: >-
  also already although always am another appear around because being both cannot cause consider currently
  directly due e each eg either else ensure especially etc even g here however ie instead just lead let like
  likely make many may maybe might more most much must need never nor now often once only other out over
  perhaps please possible potential probably quite rather really recommend same seem shall simply since still
  such suggest sure therefore those though through thus unless until up upon use very via well whether within
  without yet don doesn isn aren won didn wouldn shouldn

# These occur in remarks on every kind of problem, so sharing one of them counts for little.
common: >-
  access actual add affect allow apply argument assume attempt avoid bad base behavior behaviour better block
  break bug call caller case change check class clear code condition confirm confuse consistent contain
  correct create data default define depend different effect error exist expect explicit fail failure field
  file find first fix follow function get give go handle help implement implementation improve include
  incorrect input instance intend introduce invalid issue keep line logic look maintain match mean method
  miss name new object occur one operation original parameter pass perform place prevent problem process
  proper provide put raise reference remove replace request require result return risk run runtime safe see
  self set specific state support system take test throw try type unexpected update user valid value variable
  verify want way work write wrong

# Each line is one word to the matcher.
synonyms:
  - null nil none undefined nonetype npe nullpointerexception nullable
  - error exception
  - raise throw crash panic
  - miss lack absent omit
  - incorrect wrong
  - argument parameter arg param
  - function method
  - remove delete
  - typo misspelled misspelt misspelling spelling
  - concurrent simultaneous parallel
  - ignore discard
  - documentation docstring javadoc doc
  - compile compilation
  - log logger
  - database db
  - config configuration

# Problems that have several names with no word in common. Short remarks are recognised by these.
# A name with `&` needs both of its parts, anywhere in the text.
kinds:
  sql-injection: sql injection, sqli, parameterized, parameterised, prepared statement, bound parameter,
    query & concatenated, query & interpolated, query & f-string, query & placeholder, query & inject,
    sql & concatenated, sql & interpolated, sql & f-string, sql & inject, sql & formatting
  code-injection: code injection, code execution, rce, arbitrary code, arbitrary python, literal_eval,
    reaches eval, to eval, through eval, eval & input, eval & untrusted, eval & unsafe, eval & attacker
  shell-injection: shell injection, command injection, shell=True, shell metacharacter, arbitrary command,
    inject & command, shlex.quote
  script-injection: xss, cross-site scripting, html injection, inject & script, unescaped & html,
    escape & html, textContent
  path-traversal: path traversal, directory traversal, zip slip, arbitrary file, etc/passwd,
    outside & directory, escape & directory
  request-forgery: ssrf, server-side request forgery, internal service, internal host
  csrf: csrf, xsrf, cross-site request forgery
  open-redirect: open redirect, redirect & external, redirect & arbitrary, redirect & phishing
  deserialization: deserialization & unsafe, deserialization & untrusted, pickle & untrusted, unpickle, safe_load
  stored-secret: hardcoded & secret, hardcoded & password, hardcoded & credential, hardcoded & api key,
    hard-coded & secret, hard-coded & password, hard-coded & credential, hard-coded & api key,
    committed & secret, committed & key, secret manager
  weak-hash: weak & hash, md5 & weak, md5 & broken, md5 & insecure, md5 & fast, bcrypt, argon2, scrypt, pbkdf2
  no-salt: salt, unsalted
  weak-random: predictable & random, predictable & token, guessable, cryptographically secure, csprng
  timing: timing attack, timing side, constant-time, compare_digest
  tls: verify=False, man-in-the-middle, mitm, certificate & verification, certificate & verified,
    InsecureSkipVerify
  authorization: idor, missing authorization, no authorization, ownership, other users, another user
  authentication: unauthenticated, no authentication, missing authentication, without logging in
  timeout: timeout, time out, hang, wait forever, block forever, block indefinitely
  swallowed: swallow, silently ignored, fails silently, empty catch, empty except, error & discarded,
    error is ignored, error is not checked, unchecked error
  broad-catch: bare except, broad except, too broad, catch-all, KeyboardInterrupt
  null-value: NoneType, npe, NullPointerException, be null, be None, be nil, be undefined, is null, is None,
    is nil, returns null, returns None, null check, None check, nil check
  missing-key: KeyError, missing key
  bounds: IndexError, out of bounds, out of range
  off-by-one: off by one, one too many, fencepost, skips the last, skips the first
  zero-division: ZeroDivisionError, division by zero, divide by zero, divisor & zero, denominator & zero
  overflow: integer overflow, can overflow, wraps around
  rounding: floating-point, rounding error, float & money
  race: race, toctou, thread-safe, not atomic, non-atomic, unsynchronized, lost update, two threads,
    concurrent & lock, concurrent & overwrite
  unclosed: never closed, not closed, unclosed, left open, context manager, resource leak, handle leak,
    descriptor & leak, connection & leak, try-with-resources, with block, with statement
  memory: into memory, exhaust memory, out of memory, unbounded, size limit
  queries-in-loop: n+1, select_related, prefetch, query per, query for each, round trip & per
  quadratic: quadratic, StringBuilder
  backtracking: redos, backtracking
  mutable-default: mutable default, default & between calls, default & across calls
  not-awaited: not awaited, never awaited, missing await, floating promise
  blocking: event loop, blocking call
  time-zone: timezone, time zone, naive datetime, utc
  encoding: utf-8, charset, no encoding
  unused: unused, never used, never read, not used
  unreachable: unreachable, dead code
  endless: infinite loop, endless loop, never terminates, loops forever
  undocumented: no docstring, missing docstring, undocumented
  magic-number: magic number, named constant
