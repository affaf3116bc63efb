# The kinds of problem that reviewers name most, with the English phrases for each. A phrase is a regular
# expression for text in lower case, in which these stand for others:
shorthands:
  '…': '(?:[^.;]|\.(?! )){0,60}?'
  'NOT': '(?:not|never|no|without|missing|lacks?|nothing|nobody)'
  'BUILT': '(?:concatenat|interpolat|format|f-string|spliced|template literal|string building|built from)\w*'
  'NULL': '(?:none|null|nil|undefined)'

phrases:
  sql-injection:
    - sqli
    - 'sql[- ]inject\w*'
    - 'inject\w*…(?:sql|query)'
    - 'parameteri[sz]\w+'
    - 'prepared statements?'
    - '(?:bound|bind) (?:parameters?|variables?)'
    - '(?:sql|query)…(?:BUILT|inject\w*)'
    - 'BUILT…(?:sql|query)'
    - '(?:change|alter|rewrite|break out of|tamper with)s?\b…(?:sql|query|statement|where clause)'
    - '(?:sql|query) (?:placeholders?|parameters?)'
    - 'placeholders?…(?:sql|query|BUILT)'
    - drop table
    - 'or ''?1''? ?= ?''?1'
    - preparedstatement
    - 'use (?:a |\W+ )?placeholders?'
    - '(?:crafted|malicious|quote|apostrophe)\b…(?:query|sql|statement)'
    - '(?:break|escape)s? (?:out of )?(?:this|the) query'
    - 'bind\w*…(?:query|statement|parameter)'
  code-injection:
    - 'code (?:injection|execution)'
    - rce
    - '(?:arbitrary|any|remote) (?:python|javascript|code)'
    - '(?:execut|evaluat|run)\w*…as (?:python )?code'
    - '(?:execute|run)s? (?:\w+ )?code'
    - literal_eval
    - '(?:reach\w*|passed|pass\w*|flows?|goes|fed|input|untrusted|unsafe|insecure|dangerous|avoid)…(?:eval|exec)'
    - '(?:eval|exec)\b…(?:input|untrusted|user|unsafe|insecure|dangerous|attacker)'
    - '(?:run|execute)s? (?:whatever|anything)…(?:code|server|process)'
  shell-injection:
    - '(?:shell|command|os)[- ]injection'
    - 'shell ?= ?true'
    - 'shell metacharacters?'
    - '(?:arbitrary|inject\w*|extra|own) (?:shell |os )?commands?'
    - '(?:into|reach\w*|through|to) (?:the |a )?shell'
    - '(?:argument|args) (?:list|array)'
    - list of arguments
    - execfile
    - 'shlex\.quote'
    - rm -rf
    - 'semicolons?'
    - 'arguments as a(?:n)? (?:list|array)'
    - '(?:drop|avoid|without|no) (?:the |a )?shell'
    - 'crafted…(?:commands?|shell)'
  script-injection:
    - xss
    - 'cross[- ]site scripting'
    - '(?:html|script|markup) injection'
    - 'inject\w* (?:\w+ )?(?:html|scripts?|markup)'
    - '(?:unescaped|NOT (?:being )?escap\w+)…(?:html|page)'
    - 'html…(?:unescaped|NOT escap\w+)'
    - textcontent
    - '(?:script|img) tags?'
    - '(?:run|execute)s? (?:\w+ )?(?:scripts?|javascript)'
    - 'escap\w+…(?:html|markup)'
    - dompurify
    - '(?:run|execute)\w*…browser'
    - '(?:render|interpret|pars|treat)\w* as (?:html|markup)'
    - onerror
  path-traversal:
    - '(?:path|directory) traversal'
    - zip slip
    - dot-dot
    - '(?:outside|escap\w+|out of) (?:of )?(?:the |its )?(?:\w+ )?(?:directory|folder|root)'
    - 'arbitrary files?'
    - 'etc/passwd'
    - '(?:read|overwrite|write|delete)s? any file'
    - '(?:stays?|remains?|is still) (?:inside|within|under)'
    - traverse
    - '(?:resolve|normali[sz]e|canonicali[sz]e)\w* the path'
  request-forgery:
    - ssrf
    - 'server[- ]side request forgery'
    - 'internal (?:hosts?|services?|network|address\w*)'
    - '(?:metadata|internal) (?:endpoints?|urls?)'
  csrf: [csrf, xsrf, 'cross[- ]site request forgery']
  open-redirect:
    - '(?:open|unvalidated) redirect\w*'
    - 'redirect\w*…(?:external|any|arbitrary|attacker|phishing)'
    - phishing
    - same-origin
  deserialization:
    - '(?:unsafe|insecure|untrusted)…(?:deseriali[sz]\w+|pickle|yaml)'
    - 'unpickl\w+'
    - safe_load
    - '(?:deseriali[sz]\w+|pickle)…(?:untrusted|unsafe|insecure)'
    - 'construct\w* arbitrary'
    - 'gadget chains?'
    - safeloader
  stored-secret:
    - '(?:hard-?coded|hard coded|committed|embedded)…(?:secret|password|credential|token|key)s?'
    - '(?:secret|password|credential|token|key)s?\b…(?:hard-?coded|committed|checked in\w*|in (?:the )?(?:source|repo\w*))'
    - 'secrets? (?:manager|store)'
    - '(?:secret|password|credential|token|key)s?\b…(?:environment|env var\w*)'
    - 'rotate\w*'
    - version control
    - git history
  logged-secret:
    - '(?:secret|password|credential|token|sensitive|pii)s?\b…(?:logged|logs?|printed)'
    - '(?:logs?|logging|prints?)\b…(?:secret|password|credential|token|sensitive|pii)s?'
    - 'redact\w*'
    - '(?:secret|password|credential|token)s?\b…error message'
  weak-hash:
    - '(?:weak|broken|insecure|fast|outdated)…(?:hash\w*|md5|sha-?1|cipher)'
    - '(?:md5|sha-?1)…(?:weak|broken|insecure|fast|collisions?|unsuitable)'
    - bcrypt
    - argon2
    - scrypt
    - pbkdf2
    - 'crack\w*'
    - 'rainbow tables?'
    - password storage
  no-salt: ['(?:un)?salt(?:ed)?']
  weak-random:
    - predictable
    - guessable
    - 'cryptographically (?:secure|strong)'
    - '(?:insecure|weak) random\w*'
    - csprng
    - securerandom
    - 'crypto/rand'
    - secrets module
    - '(?:can|could) (?:be )?(?:predict|guess)\w*'
  timing:
    - 'timing (?:attack|side|leak)\w*'
    - 'constant[- ]time'
    - compare_digest
    - timingsafeequal
    - 'byte[- ]by[- ]byte'
    - '(?:response )?tim(?:e|ing)s?\b…(?:leak|reveal|measur)\w*'
  tls:
    - 'verify ?= ?false'
    - 'man[- ]in[- ]the[- ]middle'
    - mitm
    - '(?:certificate|tls|ssl)s?\b…(?:verif|validat|check)\w*'
    - insecureskipverify
    - rejectunauthorized
    - 'impersonat\w+'
    - self-signed
  plain-http: [plain http, cleartext, unencrypted, https]
  authorization:
    - 'authori[sz]\w+'
    - 'unauthori[sz]ed'
    - idor
    - access control
    - ownership
    - '(?:permission|owner) checks?'
    - 'other users?''?s?'
    - 'belongs? to the (?:\w+ )?(?:user|caller|account|tenant)'
    - '(?:someone|somebody|anyone) else''?s'
    - 'another (?:user|tenant|customer)''?s?'
  authentication: ['(?:un)?authenticat\w+', login required, 'logged[- ]in', anonymous]
  timeout:
    - 'time-?outs?'
    - 'time (?:out|limit)'
    - deadline
    - '(?:hang|block|wait|stall)\w*…(?:forever|indefinitely)'
    - 'hangs?'
    - '(?:slow|stalled|unresponsive|hung) (?:server|host|upstream|peer|endpoint)'
  retry: [retry, retries, retried, retrying, 'back-?off']
  swallowed:
    - 'swallow\w*'
    - '(?:exception|error|failure)s?\b…(?:silently|silenced|hidden|suppressed|ignored|discarded|dropped)'
    - '(?:silently \w+|hides?|ignores?|suppress\w*|discards?)…(?:exception|error|failure)s?'
    - 'empty (?:catch|except)'
    - 'fails? silently'
    - '(?:error|err)\b…NOT (?:\w+ )?(?:checked|inspected)'
    - unnoticed
    - '(?:discarded|ignored|dropped) errors?'
    - '(?:error|err)\b…(?:ignored|discarded|thrown away|lost)'
    - 'unchecked err\w*'
    - 'check (?:the )?err(?:or)?'
    - '(?:never|nobody|no one|won\W?t) (?:notice|know|find out|finds out|hear)\w*'
    - 'as (?:if it )?succe\w+'
  broad-catch:
    - '(?:bare|broad|blanket|generic) (?:except\w*|catch)'
    - too broad
    - catch-all
    - keyboardinterrupt
    - systemexit
  status:
    - 'status(?:[ _]code)?\b…(?:NOT check|uncheck|ignor)\w*'
    - raise_for_status
    - 'non-2\w\w'
    - '[45]xx'
    - 'NOT…check\w*…status'
    - '(?:return|exit) (?:code|status)'
    - '(?:res|resp|response)\.ok'
    - 'check ?= ?true'
    - 'error (?:response|page|body)'
  'null':
    - nonetype
    - npe
    - 'nullpointer\w*'
    - 'NULL[- ](?:check|guard|pointer|dereference|reference)s?'
    - '(?:be|is|are|returns?|for|against|on|a|possibly) NULL'
    - attributeerror
    - optional chaining
    - 'cannot read propert\w+'
    - 'nosuchelement\w*'
    - 'orelse\w*'
    - 'NULL (?:here|when|if)'
    - of undefined
  missing-key: [keyerror, missing key, 'key\b…(?:missing|absent|not (?:be )?(?:present|exist))']
  bounds:
    - indexerror
    - 'out[- ]of[- ](?:bounds|range)'
    - bounds check
    - past the end
    - 'indexoutofbounds\w*'
    - check the length
    - fewer than
  empty: [empty]
  off-by-one:
    - 'off[- ]by[- ]one'
    - 'one too (?:many|few|far)'
    - '(?:skips?|miss\w*|omits?|drops?) the (?:last|first)'
    - fencepost
    - '(?:last|final|first) \w+…(?:never|skipped|missed|left out)'
    - one past
  zero-division:
    - 'zerodivision\w*'
    - 'divi(?:de|des|ded|ding|sion)[- ]by[- ](?:zero|0)'
    - '(?:divisor|denominator)…(?:zero|0)'
    - '(?:can|could|may|might) be (?:zero|0)'
  negative: [negative, 'below (?:zero|0)', 'less than (?:zero|0)']
  overflow: ['overflows?', 'wraps? around', max_value, 'addexact|multiplyexact']
  rounding:
    - 'floating[- ]point'
    - rounding
    - precision
    - decimal
    - 'floats? for money'
    - bigdecimal
    - integer cents
    - minor units
    - 'fractions? of a cent'
  race:
    - 'races?'
    - racy
    - toctou
    - 'thread[- ](?:un)?safe\w*'
    - '(?:non-?|not )atomic\w*'
    - 'concurrent\w*'
    - 'unsynchroni[sz]ed'
    - 'lost updates?'
    - 'two (?:threads|requests|processes)'
    - 'NOT (?:holding )?(?:a |the )?(?:lock|mutex)'
    - '(?:several|multiple|two|different) (?:goroutines|threads|workers)'
    - at the same time
    - '(?:guard|protect)\w*…(?:lock|mutex)'
    - read-modify-write
    - check-then-act
    - 'goroutines?\b…(?:write|share)\w*'
    - 'NOT synchroni[sz]\w+'
    - 'atomic\w*'
    - 'interleav\w+'
    - 'simultaneous\w*'
    - 'concurrenthashmap|computeifabsent'
  deadlock: ['deadlocks?', 'lock order\w*', 'NOT (?:\w+ )?unlock\w*', 'defer…unlock', still held]
  transaction: ['transactions?', 'roll(?:ed)? ?back', 'partial (?:write|update)s?']
  unclosed:
    - 'NOT (?:\w+ )?(?:closed?|closing|closes|released)'
    - unclosed
    - left open
    - stays open
    - context manager
    - '(?:resource|handle|descriptor|connection|socket)s? (?:is |are )?leak\w*'
    - 'leak\w*…(?:handle|descriptor|connection|socket)s?'
    - try-with-resources
    - 'with (?:block|statement)'
    - without with
    - 'defer \w*\W?close'
    - '(?:file )?descriptors?'
    - too many open files
    - 'defer…close'
    - 'clos\w+…finally'
    - stay open
    - '(?:exhaust|drain|run out of)\w*…(?:pool|connections)'
    - 'leaks? (?:a|the|one) \w+'
  memory:
    - memory
    - oom
    - unbounded
    - 'without (?:bound|limit)'
    - 'size\b…NOT (?:\w+ )?(?:limit|cap)\w*'
    - 'NOT (?:\w+ )?(?:limit|cap)\b…size'
    - 'size (?:limit|cap)'
    - '(?:huge|enormous|very large) (?:\w+ )?(?:body|file|upload|payload)'
    - 'gigabytes?'
    - 'maxbytes\w*|limitreader'
    - 'stream (?:it|them|the \w+) instead'
  queries-in-loop:
    - 'n ?\+ ?1'
    - '(?:query|queries)…(?:per|each|every|in(?:side)? (?:a|the) loop)'
    - select_related
    - 'prefetch\w*'
    - '(?:database|db|round[- ]?trips?)\b…(?:per|for each|for every)'
    - '(?:single|one) (?:batched |bulk )?query'
    - in_bulk
    - 'batch (?:the|these|them)'
  quadratic:
    - 'quadratic\w*'
    - 'o\(n(?:\^2|²|\*\*2)'
    - 'linear (?:scan|search)'
    - 'use a (?:hash ?)?set'
    - stringbuilder
  backtracking: [redos, 'backtrack\w*']
  mutable-default:
    - mutable default
    - 'default…(?:mutable|shared)'
    - '(?:between|across|earlier|previous) (?:all )?calls'
    - '(?:created|evaluated) (?:only )?once'
    - 'default…to none'
  not-awaited:
    - 'NOT (?:an |being )?await\w*'
    - 'un-?awaited'
    - floating promise
    - await is missing
    - 'add (?:an )?await'
    - '(?:does not|will not|never) waits?'
    - 'promises?\b…(?:dropped|ignored|discarded)'
    - 'before…(?:finish|complete)(?:e?s|e?d)'
  blocking:
    - event loop
    - 'blocking (?:call|i/?o)'
    - blocking
    - '(?:blocks|freezes|stalls)\b…(?:thread|other \w+|every)'
  time-zone: ['time ?zones?', 'naive date\w*', utc, local time]
  encoding: [encoding, 'utf-?8', charset]
  unused: [unused, 'never (?:used|read|referenced)', not used]
  unreachable: [unreachable, dead code, 'never (?:runs|reached|executed)']
  endless:
    - '(?:infinite|endless) (?:loop|recursion)'
    - 'never (?:terminates|ends)'
    - 'loops? forever'
    - 'recursion(?:error)?'
    - 'stack ?overflow\w*'
    - 'maximum (?:number of )?(?:attempts|retries|depth)'
  magic-number:
    - 'magic (?:number|value|constant)s?'
    - named constant
    - '(?:into|as|to) a constant'
    - 'where does…come from'
  naming: ['renam\w+', misleading name, naming, '(?:descriptive|clearer|better) name']
  untested: [untested, 'NOT (?:\w+ )?tests?', test coverage]
  undocumented: [docstring, undocumented, documentation]
  deprecated: ['deprecat\w+', obsolete, legacy api]
  duplication: ['duplicated? (?:code|logic)', 'copy-?past\w+']
  select-star: ['select \*…columns?', '(?:name|list|only) the (?:\w+ )?columns']
  untranslated: ['(?:un)?translat\w+', i18n, gettext, 'locali[sz]\w+']
  log-level: ['log(?:ging)? level', '(?:debug|info) level', 'level\b…(?:debug|info)']
  padding: ['(?:zero-)?pad(?:ded|ding)?', 'leading zeros?']
  equality:
    - '(?:strict|loose|reference) equality'
    - 'compares? (?:references|identity)'
    - type coercion
    - '\w*equals'
    - 'coerc\w+'
    - 'same (?:object|instance)'
  unparsable: ['non-?numeric', 'not a (?:valid )?(?:number|integer)', numberformatexception, nan]
  inverted: ['invert\w+', backwards, reversed, flipped, 'wrong way (?:a)?round', the opposite]
  shadowing: ['shadow\w*', 'built-?in name']
  cancellation: ['cancel\w*', ctx]
  lost-cause:
    - '(?:error|exception|cause)\b…wrap\w*'
    - 'wrap\w* the (?:\w+ )?(?:error|exception)'
    - 'stack ?trace|traceback'
    - 'errors\.(?:is|as)'
    - '(?:original|root|underlying) (?:cause|error|exception)'
  type-assertion: ['type assertions?', comma-ok, 'classcast\w*', unchecked cast]
  mutation: ['mutat\w+', 'in[- ]place']
  reuse:
    - '(?:per|on every|on each|for every) (?:call|request|invocation)'
    - '(?:build|create|compile|construct)\w* (?:\w+ ){1,3}once'
    - 'hoist\w*'
    - 'precompil\w+'
    - connection pooling
  sequential:
    - 'sequential\w*'
    - serially
    - in parallel
    - 'promise\.all'
    - 'one (?:at a time|after (?:the )?an?other)'
  permissions: ['world-(?:read|writ)\w+', '0?(?:777|666|600)']
  cookie-flags: ['http-?only', samesite, secure flag]
  xxe: [xxe, 'external entit\w+']
  mass-assignment: ['mass[- ]assign\w+', prototype pollution]
  validation:
    - unvalidated
    - 'unsaniti[sz]ed'
    - unchecked
    - 'validat\w+'
    - 'saniti[sz]\w+'
    - 'NOT (?:\w+ )?check\w*'
  unhandled: [unhandled, uncaught, 'NOT (?:\w+ )?(?:handled|caught)', error handling, 'try/(?:except|catch)']
