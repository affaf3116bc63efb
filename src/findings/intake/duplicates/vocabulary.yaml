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
    query & concatenated, query & interpolated, query & f-string, sql & concatenated, sql & interpolated
  code-injection: code injection, code execution, rce, arbitrary code, arbitrary python, literal_eval,
    eval & input, eval & untrusted, eval & unsafe
  shell-injection: shell injection, command injection, shell=True, shell metacharacter, arbitrary command
  script-injection: xss, cross-site scripting, html injection, script injection, unescaped & html, textContent
  path-traversal: path traversal, directory traversal, zip slip, arbitrary file, etc/passwd, outside & directory
  request-forgery: ssrf, server-side request forgery, internal service, internal host
  csrf: csrf, xsrf, cross-site request forgery
  deserialization: unsafe deserialization, insecure deserialization, unpickle, safe_load
  stored-secret: hardcoded & secret, hardcoded & password, hardcoded & credential, hardcoded & api key,
    hard-coded & secret, hard-coded & password, hard-coded & credential, hard-coded & api key
  weak-hash: weak & hash, weak & md5, md5 & broken, md5 & insecure, bcrypt, argon2, scrypt, pbkdf2
  weak-random: predictable, guessable, cryptographically secure, csprng
  timing: timing attack, constant-time, compare_digest
  tls: verify=False, man-in-the-middle, mitm, certificate & verification, certificate & verified
  timeout: timeout, time out, hang, wait forever, block forever, block indefinitely
  swallowed: swallow, silently ignored, fails silently, empty catch, empty except
  broad-catch: bare except, broad except, too broad, catch-all
  missing-key: KeyError, missing key
  bounds: IndexError, out of bounds, out of range
  off-by-one: off by one, one too many, fencepost
  zero-division: ZeroDivisionError, division by zero, divide by zero
  race: race, toctou, thread-safe, not atomic, non-atomic, unsynchronized, lost update
  unclosed: never closed, not closed, unclosed, left open, context manager, resource leak, handle leak,
    descriptor & leak, try-with-resources
  queries-in-loop: n+1, select_related, prefetch, query per
  backtracking: redos, backtracking
  mutable-default: mutable default, shared between calls, shared across calls
  not-awaited: not awaited, never awaited, missing await, floating promise
  time-zone: timezone, time zone, naive datetime, utc
  unused: unused, never used, never read, not used
  unreachable: unreachable, dead code
  endless: infinite loop, endless loop, never terminates, loops forever
  magic-number: magic number, named constant
