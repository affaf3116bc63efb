# The kinds of problem that reviewers name most, with the English phrases for each. A phrase is a regular
# expression for text in lower case, in which these stand for others:
shorthands:
  '…': '[^.;]{0,60}?'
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
  code-injection:
    - 'code (?:injection|execution)'
    - rce
    - '(?:arbitrary|any|remote) (?:python|javascript|code)'
    - '(?:execut|evaluat|run)\w*…as (?:python )?code'
    - '(?:execute|run)s? (?:\w+ )?code'
    - literal_eval
    - '(?:reach\w*|passed|pass\w*|flows?|goes|fed|input|untrusted|unsafe|insecure|dangerous|avoid)…(?:eval|exec)'
    - '(?:eval|exec)\b…(?:input|untrusted|user|unsafe|insecure|dangerous|attacker)'
  shell-injection:
    - '(?:shell|command|os)[- ]injection'
    - 'shell ?= ?true'
    - 'shell metacharacters?'
    - '(?:arbitrary|inject\w*|extra|own) (?:shell |os )?commands?'
    - '(?:into|reach\w*|through|to) (?:the |a )?shell'
  script-injection:
    - xss
    - 'cross[- ]site scripting'
    - '(?:html|script|markup) injection'
    - 'inject\w* (?:\w+ )?(?:html|scripts?|markup)'
    - '(?:unescaped|NOT (?:being )?escap\w+)…(?:html|page)'
    - 'html…(?:unescaped|NOT escap\w+)'
  path-traversal:
    - '(?:path|directory) traversal'
    - zip slip
    - dot-dot
    - '(?:outside|escape|out of) (?:of )?(?:the |its )?(?:\w+ )?(?:directory|folder|root)'
    - 'arbitrary files?'
  request-forgery:
    - ssrf
    - 'server[- ]side request forgery'
    - 'internal (?:hosts?|services?|network|address\w*)'
  csrf: [csrf, xsrf, 'cross[- ]site request forgery']
  open-redirect:
    - '(?:open|unvalidated) redirect\w*'
    - 'redirect\w*…(?:external|any|arbitrary|attacker|phishing)'
  deserialization:
    - '(?:unsafe|insecure|untrusted)…(?:deseriali[sz]\w+|pickle|yaml)'
    - 'unpickl\w+'
    - safe_load
    - '(?:deseriali[sz]\w+|pickle)…(?:untrusted|unsafe|insecure)'
  stored-secret:
    - '(?:hard-?coded|hard coded|committed|embedded)…(?:secret|password|credential|token|key)s?'
    - '(?:secret|password|credential|token|key)s?\b…(?:hard-?coded|committed|checked in\w*|in (?:the )?(?:source|repo\w*))'
  logged-secret:
    - '(?:secret|password|credential|token|sensitive|pii)s?\b…(?:logged|logs?|printed)'
    - '(?:logs?|logging|prints?)\b…(?:secret|password|credential|token|sensitive|pii)s?'
  weak-hash:
    - '(?:weak|broken|insecure|fast|outdated)…(?:hash\w*|md5|sha-?1|cipher)'
    - '(?:md5|sha-?1)…(?:weak|broken|insecure|fast|collisions?|unsuitable)'
    - bcrypt
    - argon2
  no-salt: ['(?:un)?salt(?:ed)?']
  weak-random:
    - predictable
    - guessable
    - 'cryptographically (?:secure|strong)'
    - '(?:insecure|weak) random\w*'
    - csprng
  timing: ['timing (?:attack|side|leak)\w*', 'constant[- ]time', compare_digest]
  tls:
    - 'verify ?= ?false'
    - 'man[- ]in[- ]the[- ]middle'
    - mitm
    - '(?:certificate|tls|ssl)s?\b…(?:verif|validat|check)\w*'
  plain-http: [plain http, cleartext, unencrypted, https]
  authorization:
    - 'authori[sz]\w+'
    - 'unauthori[sz]ed'
    - idor
    - access control
    - ownership
    - '(?:permission|owner) checks?'
    - 'other users?''?s?'
  authentication: ['(?:un)?authenticat\w+', login required, 'logged[- ]in', anonymous]
  timeout:
    - 'time-?outs?'
    - 'time (?:out|limit)'
    - deadline
    - '(?:hang|block|wait|stall)\w*…(?:forever|indefinitely)'
    - 'hangs?'
  retry: [retry, retries, retried, 'back-?off']
  swallowed:
    - 'swallow\w*'
    - '(?:exception|error|failure)s?\b…(?:silently|silenced|hidden|suppressed|ignored|discarded|dropped)'
    - '(?:silently \w+|hides?|ignores?|suppress\w*|discards?)…(?:exception|error|failure)s?'
    - 'empty (?:catch|except)'
    - 'fails? silently'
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
  'null':
    - nonetype
    - npe
    - 'nullpointer\w*'
    - 'NULL[- ](?:check|guard|pointer|dereference|reference)s?'
    - '(?:be|is|are|returns?|for|against|on|a|possibly) NULL'
  missing-key: [keyerror, missing key, 'key\b…(?:missing|absent|not (?:be )?(?:present|exist))']
  bounds: [indexerror, 'out[- ]of[- ](?:bounds|range)', bounds check, past the end]
  empty: [empty]
  off-by-one:
    - 'off[- ]by[- ]one'
    - 'one too (?:many|few|far)'
    - '(?:skips?|miss\w*|omits?|drops?) the (?:last|first)'
    - fencepost
  zero-division:
    - 'zerodivision\w*'
    - 'divi(?:de|des|ded|ding|sion)[- ]by[- ](?:zero|0)'
    - '(?:divisor|denominator)…(?:zero|0)'
  negative: [negative, 'below (?:zero|0)', 'less than (?:zero|0)']
  overflow: ['overflows?', 'wraps? around']
  rounding: ['floating[- ]point', rounding, precision, decimal, 'floats? for money']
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
  deadlock: ['deadlocks?', 'lock order\w*']
  transaction: ['transactions?', 'roll(?:ed)? ?back', 'partial (?:write|update)s?']
  unclosed:
    - 'NOT (?:\w+ )?(?:closed?|closing|closes|released)'
    - unclosed
    - left open
    - stays open
    - context manager
    - '(?:resource|handle|descriptor|connection|socket)s? (?:is |are )?leak\w*'
    - 'leak\w*…(?:handle|descriptor|connection|socket)s?'
  memory: [memory, oom, 'without (?:bound|limit)']
  queries-in-loop:
    - 'n ?\+ ?1'
    - '(?:query|queries)…(?:per|each|every|in(?:side)? (?:a|the) loop)'
    - select_related
    - 'prefetch\w*'
  quadratic: ['quadratic\w*', 'o\(n(?:\^2|²|\*\*2)']
  backtracking: [redos, 'backtrack\w*']
  mutable-default: [mutable default, 'default…(?:mutable|shared)', 'shared (?:between|across) (?:all )?calls']
  not-awaited: ['NOT (?:an |being )?await\w*', 'un-?awaited', floating promise, await is missing]
  blocking: [event loop, 'blocking (?:call|i/?o)']
  time-zone: ['time ?zones?', 'naive date\w*', utc, local time]
  encoding: [encoding, 'utf-?8', charset]
  unused: [unused, 'never (?:used|read|referenced)', not used]
  unreachable: [unreachable, dead code, 'never (?:runs|reached|executed)']
  endless: ['(?:infinite|endless) (?:loop|recursion)', 'never (?:terminates|ends)', 'loops? forever']
  magic-number: ['magic (?:number|value|constant)s?', named constant]
  naming: ['renam\w+', misleading name, naming, '(?:descriptive|clearer|better) name']
  untested: [untested, 'NOT (?:\w+ )?tests?', test coverage]
  undocumented: [docstring, undocumented, documentation]
  deprecated: ['deprecat\w+']
  duplication: ['duplicated? (?:code|logic)', 'copy-?past\w+']
  validation:
    - unvalidated
    - 'unsaniti[sz]ed'
    - unchecked
    - 'validat\w+'
    - 'saniti[sz]\w+'
    - 'NOT (?:\w+ )?check\w*'
  unhandled: [unhandled, uncaught, 'NOT (?:\w+ )?(?:handled|caught)', error handling, 'try/(?:except|catch)']
