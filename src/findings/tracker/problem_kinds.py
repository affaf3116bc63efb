"""The kinds of problem that reviewers name most, with the English phrases for each."""

import re
from functools import cache

_GAP = r"[^.;]{0,60}?"
_NOT = r"(?:not|never|no|without|missing|lacks?|nothing|nobody)"
_BUILT = r"(?:concatenat|interpolat|format|f-string|spliced|template literal|string building|built from)\w*"
_NULL = r"(?:none|null|nil|undefined)"

_PHRASES = {
    "sql-injection": rf"sqli|sql[- ]inject\w*|inject\w*{_GAP}(?:sql|query)|parameteri[sz]\w+|prepared statements?"
    rf"|(?:bound|bind) (?:parameters?|variables?)|(?:sql|query){_GAP}(?:{_BUILT}|inject\w*)|{_BUILT}{_GAP}(?:sql|query)",
    "code-injection": r"code (?:injection|execution)|rce|(?:arbitrary|any|remote) (?:python|javascript|code)"
    rf"|(?:execut|evaluat|run)\w*{_GAP}as (?:python )?code|(?:execute|run)s? (?:\w+ )?code|literal_eval"
    rf"|(?:reach\w*|passed|pass\w*|flows?|goes|fed|input|untrusted|unsafe|insecure|dangerous|avoid){_GAP}(?:eval|exec)"
    rf"|(?:eval|exec)\b{_GAP}(?:input|untrusted|user|unsafe|insecure|dangerous|attacker)",
    "shell-injection": r"(?:shell|command|os)[- ]injection|shell ?= ?true|shell metacharacters?"
    r"|(?:arbitrary|inject\w*|extra|own) (?:shell |os )?commands?|(?:into|reach\w*|through|to) (?:the |a )?shell",
    "script-injection": rf"xss|cross[- ]site scripting|(?:html|script|markup) injection|inject\w* (?:\w+ )?(?:html|scripts?|markup)"
    rf"|(?:unescaped|{_NOT} (?:being )?escap\w+){_GAP}(?:html|page)|html{_GAP}(?:unescaped|{_NOT} escap\w+)",
    "path-traversal": r"(?:path|directory) traversal|zip slip|dot-dot|(?:outside|escape|out of) (?:of )?(?:the |its )?(?:\w+ )?"
    r"(?:directory|folder|root)|arbitrary files?",
    "request-forgery": r"ssrf|server[- ]side request forgery|internal (?:hosts?|services?|network|address\w*)",
    "csrf": r"csrf|xsrf|cross[- ]site request forgery",
    "open-redirect": rf"(?:open|unvalidated) redirect\w*|redirect\w*{_GAP}(?:external|any|arbitrary|attacker|phishing)",
    "deserialization": rf"(?:unsafe|insecure|untrusted){_GAP}(?:deseriali[sz]\w+|pickle|yaml)|unpickl\w+|safe_load"
    rf"|(?:deseriali[sz]\w+|pickle){_GAP}(?:untrusted|unsafe|insecure)",
    "stored-secret": rf"(?:hard-?coded|hard coded|committed|embedded){_GAP}(?:secret|password|credential|token|key)s?"
    rf"|(?:secret|password|credential|token|key)s?\b{_GAP}(?:hard-?coded|committed|checked in\w*|in (?:the )?(?:source|repo\w*))",
    "logged-secret": rf"(?:secret|password|credential|token|sensitive|pii)s?\b{_GAP}(?:logged|logs?|printed)"
    rf"|(?:logs?|logging|prints?)\b{_GAP}(?:secret|password|credential|token|sensitive|pii)s?",
    "weak-hash": rf"(?:weak|broken|insecure|fast|outdated){_GAP}(?:hash\w*|md5|sha-?1|cipher)"
    rf"|(?:md5|sha-?1){_GAP}(?:weak|broken|insecure|fast|collisions?|unsuitable)|bcrypt|argon2",
    "no-salt": r"(?:un)?salt(?:ed)?",
    "weak-random": r"predictable|guessable|cryptographically (?:secure|strong)|(?:insecure|weak) random\w*|csprng",
    "timing": r"timing (?:attack|side|leak)\w*|constant[- ]time|compare_digest",
    "tls": rf"verify ?= ?false|man[- ]in[- ]the[- ]middle|mitm|(?:certificate|tls|ssl)s?\b{_GAP}(?:verif|validat|check)\w*",
    "plain-http": r"plain http|cleartext|unencrypted|https",
    "authorization": r"authori[sz]\w+|unauthori[sz]ed|idor|access control|ownership|(?:permission|owner) checks?|other users?'?s?",
    "authentication": r"(?:un)?authenticat\w+|login required|logged[- ]in|anonymous",
    "timeout": rf"time-?outs?|time (?:out|limit)|deadline|(?:hang|block|wait|stall)\w*{_GAP}(?:forever|indefinitely)|hangs?",
    "retry": r"retry|retries|retried|back-?off",
    "swallowed": rf"swallow\w*|(?:exception|error|failure)s?\b{_GAP}(?:silently|silenced|hidden|suppressed|ignored|discarded|dropped)"
    rf"|(?:silently \w+|hides?|ignores?|suppress\w*|discards?){_GAP}(?:exception|error|failure)s?|empty (?:catch|except)|fails? silently",
    "broad-catch": r"(?:bare|broad|blanket|generic) (?:except\w*|catch)|too broad|catch-all|keyboardinterrupt|systemexit",
    "status": rf"status(?:[ _]code)?\b{_GAP}(?:{_NOT} check|uncheck|ignor)\w*|raise_for_status|non-2\w\w|[45]xx"
    rf"|{_NOT}{_GAP}check\w*{_GAP}status|(?:return|exit) (?:code|status)",
    "null": rf"nonetype|npe|nullpointer\w*|{_NULL}[- ](?:check|guard|pointer|dereference|reference)s?"
    rf"|(?:be|is|are|returns?|for|against|on|a|possibly) {_NULL}",
    "missing-key": rf"keyerror|missing key|key\b{_GAP}(?:missing|absent|not (?:be )?(?:present|exist))",
    "bounds": r"indexerror|out[- ]of[- ](?:bounds|range)|bounds check|past the end",
    "empty": r"empty",
    "off-by-one": r"off[- ]by[- ]one|one too (?:many|few|far)|(?:skips?|miss\w*|omits?|drops?) the (?:last|first)|fencepost",
    "zero-division": rf"zerodivision\w*|divi(?:de|des|ded|ding|sion)[- ]by[- ](?:zero|0)|(?:divisor|denominator){_GAP}(?:zero|0)",
    "negative": r"negative|below (?:zero|0)|less than (?:zero|0)",
    "overflow": r"overflows?|wraps? around",
    "rounding": r"floating[- ]point|rounding|precision|decimal|floats? for money",
    "race": r"races?|racy|toctou|thread[- ](?:un)?safe\w*|(?:non-?|not )atomic\w*|concurrent\w*|unsynchroni[sz]ed|lost updates?"
    rf"|two (?:threads|requests|processes)|{_NOT} (?:holding )?(?:a |the )?(?:lock|mutex)",
    "deadlock": r"deadlocks?|lock order\w*",
    "transaction": r"transactions?|roll(?:ed)? ?back|partial (?:write|update)s?",
    "unclosed": rf"{_NOT} (?:\w+ )?(?:closed?|closing|closes|released)|unclosed|left open|stays open|context manager"
    rf"|(?:resource|handle|descriptor|connection|socket)s? (?:is |are )?leak\w*|leak\w*{_GAP}(?:handle|descriptor|connection|socket)s?",
    "memory": r"memory|oom|without (?:bound|limit)",
    "queries-in-loop": rf"n ?\+ ?1|(?:query|queries){_GAP}(?:per|each|every|in(?:side)? (?:a|the) loop)|select_related|prefetch\w*",
    "quadratic": r"quadratic\w*|o\(n(?:\^2|²|\*\*2)",
    "backtracking": r"redos|backtrack\w*",
    "mutable-default": rf"mutable default|default{_GAP}(?:mutable|shared)|shared (?:between|across) (?:all )?calls",
    "not-awaited": rf"{_NOT} (?:an |being )?await\w*|un-?awaited|floating promise|await is missing",
    "blocking": r"event loop|blocking (?:call|i/?o)",
    "time-zone": r"time ?zones?|naive date\w*|utc|local time",
    "encoding": r"encoding|utf-?8|charset",
    "unused": r"unused|never (?:used|read|referenced)|not used",
    "unreachable": r"unreachable|dead code|never (?:runs|reached|executed)",
    "endless": r"(?:infinite|endless) (?:loop|recursion)|never (?:terminates|ends)|loops? forever",
    "magic-number": r"magic (?:number|value|constant)s?|named constant",
    "naming": r"renam\w+|misleading name|naming|(?:descriptive|clearer|better) name",
    "untested": rf"untested|{_NOT} (?:\w+ )?tests?|test coverage",
    "undocumented": r"docstring|undocumented|documentation",
    "deprecated": r"deprecat\w+",
    "duplication": r"duplicated? (?:code|logic)|copy-?past\w+",
    "validation": rf"unvalidated|unsaniti[sz]ed|unchecked|validat\w+|saniti[sz]\w+|{_NOT} (?:\w+ )?check\w*",
    "unhandled": rf"unhandled|uncaught|{_NOT} (?:\w+ )?(?:handled|caught)|error handling|try/(?:except|catch)",
}

GENERAL = frozenset({"validation", "unhandled"})
"""Said of most problems in passing. They count only where no other kind is named."""

CONSEQUENCES = {
    "deserialization": ("code-injection",),
    "shell-injection": ("code-injection",),
    "off-by-one": ("bounds",),
    "bounds": ("empty",),
    "zero-division": ("empty",),
    "swallowed": ("empty",),
    "mutable-default": ("empty",),
    "backtracking": ("timeout",),
    "deadlock": ("timeout", "race"),
    "endless": ("timeout",),
    "status": ("swallowed",),
    "tls": ("plain-http",),
}
"""The kinds that, beside this one, are only its effect or its circumstance."""


@cache
def _patterns() -> dict[str, re.Pattern[str]]:
    return {kind: re.compile(rf"\b(?:{phrases})\b") for kind, phrases in _PHRASES.items()}


def named_kinds(text: str) -> tuple[set[str], str]:
    """The kinds that a text in lower case names, and the text without the words that name them."""
    kinds, naming = set(), set()
    for kind, pattern in _patterns().items():
        for phrase in pattern.findall(text):
            kinds.add(kind)
            # The middle of a long phrase is the reviewer's own words, such as the name of a variable.
            words = re.findall(r"\w+", phrase)
            naming.update(words if len(words) <= 3 else (words[0], words[-1]))
    return kinds, " ".join(word for word in re.findall(r"\w+", text) if word not in naming)
