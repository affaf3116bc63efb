"""Rewrites of flagged code, with the built-in rules and with patterns."""

import json
import textwrap
from typing import NamedTuple

import pytest

from tests.support.project import Project


class Row(NamedTuple):
    proof: str
    """A rule's id, or a pattern."""
    old: str
    new: str
    """Each is a function's body, whose first line is flagged. Code for the top level follows `---`."""
    why: str = ""
    condition: str = "Something is wrong"


TIMEOUT, SQL, SHELL = "python-request-without-timeout", "python-sql-injection", "python-shell-injection"
GET = "return requests.get(url).json()\n---\nimport requests"
QUERY = 'db.execute(f"SELECT a FROM t WHERE n = {name}")'
JOINED = 'db.execute("SELECT a FROM t WHERE n = " + name)'
RUN = "subprocess.run(name, shell=True)"
JS_QUERY = "db.query(`SELECT a FROM t WHERE n = ${name}`);"
JS_EXEC = "exec(`tar xf ${name}`);\n---\nconst { exec, execFile } = require('child_process');"
GO_QUERY = 'db.Query(fmt.Sprintf("SELECT a FROM t WHERE n = %s", name))'
JAVA_QUERY = 'db.executeQuery("SELECT a FROM t WHERE n = " + name);'
CATCH = "try { save(); } catch (error) {}"

FIXES = {
    "py": [
        Row("python-eval", "eval(name)", "ast.literal_eval(name)", "`eval` is gone"),
        Row("python-eval", "eval(name)", "if not name:\n    raise Error('eval is not allowed')\nint(name)"),
        Row("python-eval", "a = eval(name)\nb = eval(url)", "a = float(name)\nb = float(url)"),
        Row("python-eval", "eval(name)", "eval('1 + 1')", "one of its exceptions"),
        Row(TIMEOUT, GET, GET.replace("url)", "url, timeout=5)"), "one of its exceptions"),
        Row(TIMEOUT, GET, GET.replace("url)", "url, timeout=LIMIT)") + "\nLIMIT = 5"),
        Row(TIMEOUT, GET, "return session.get(url, timeout=5).json()\n---\nsession = requests.Session()"),
        Row(TIMEOUT, GET, "options = {'timeout': 5}\nreturn requests.get(url, **options).json()"),
        Row(TIMEOUT, GET, "return get(url)\n---\ndef get(u, t=5):\n    return requests.get(u, timeout=t)"),
        Row(SQL, QUERY, 'db.execute("SELECT a FROM t WHERE n = ?", [name])', "now a constant"),
        Row(SQL, QUERY, 'db.execute(Q, (name,))\n---\nQ = "SELECT a FROM t WHERE n = ?"'),
        Row(SQL, QUERY, 'db.execute(q(), [name])\n---\ndef q():\n    return "SELECT a FROM t WHERE n = ?"'),
        Row(SQL, JOINED, 'sql = "SELECT a FROM t " \\\n    "WHERE n = ?"\ndb.execute(sql, [name])'),
        Row(
            SQL,
            'db.execute("SELECT a FROM t WHERE n = %s" % name)',
            'db.execute("SELECT a FROM t WHERE n = %s", (name,))',
        ),
        Row(
            SQL,
            'db.execute(text(f"SELECT a FROM t WHERE n = {name}"))',
            'db.execute(text("SELECT a FROM t WHERE n = :n"), {"n": name})',
        ),
        Row(SQL, QUERY, 'sql = """\n  SELECT a\n  FROM t WHERE n = %(n)s\n"""\ndb.execute(sql, {"n": name})'),
        Row(
            TIMEOUT,
            GET,
            "try:\n    requests.get(url, timeout=3).json().get(1)\nexcept requests.Timeout:\n    log()",
        ),
        Row(
            "python-eval",
            "eval(name)",
            'safe(name)\n---\ndef safe(a):\n    """Not eval(a)."""\n    return int(a)',
        ),
        Row("random.choice($A)", "random.choice(name)", "rng = SystemRandom()\nrng.choice(name)"),
        Row(SHELL, RUN, "subprocess.run(shlex.split(name), check=True)", "`shell` is gone"),
        Row(SHELL, RUN, "subprocess.run([name], shell=False, check=True)", "`True` is gone"),
        Row(SHELL, 'os.system("rm " + name)', "os.remove(name)"),
        Row(
            "python-pickle-load",
            "pickle.loads(name)\n---\nimport json, pickle",
            "json.loads(name)\n---\nimport json, pickle",
        ),
        Row("python-unsafe-yaml", "yaml.load(name)", "yaml.load(name, Loader=yaml.SafeLoader)"),
        Row("python-tls-verification-off", "requests.get(url, verify=False)", "requests.get(url)"),
        Row(
            "python-unchecked-subprocess",
            "subprocess.run([name])",
            "return subprocess.run([name]).returncode",
        ),
        Row(
            "load($A)",
            "load(name)\n---\nfrom yaml import load, safe_load",
            "safe_load(name)\n---\nfrom yaml import load, safe_load",
        ),
        Row(
            "dumps($A)",
            "dumps(name)",
            "dumps(name, allow_nan=False)",
            "gained `allow_nan`",
            "No allow_nan=False",
        ),
        Row("get($A)", "get(url)", "get(url, timeout=LIMIT)", "gained `timeout`", "It has no time-out"),
        Row("$A == None", "return name == None", "return name is None", "`==` is gone"),
        Row("assert $A", "assert name", "if not name:\n    raise ValueError"),
        Row("print($$$)", "print(name)", "log.info(name)"),
    ],
    "js": [
        Row("javascript-sql-injection", JS_QUERY, "db.query('SELECT a FROM t WHERE n = $1', [name]);"),
        Row(
            "javascript-shell-injection",
            JS_EXEC,
            JS_EXEC.replace("exec(`tar xf ${name}`)", "execFile('tar', ['xf', name])"),
        ),
        Row(
            "javascript-html-injection",
            "db.innerHTML = `<b>${name}</b>`;",
            "db.innerHTML = `<b>${escapeHtml(name)}</b>`;",
        ),
        Row("javascript-html-injection", "db.innerHTML = `<b>${name}</b>`;", "db.innerHTML = '';"),
        Row(
            "javascript-fetch-without-timeout",
            "fetch(url);",
            "fetch(url, { signal: AbortSignal.timeout(50) });",
        ),
        Row(
            "javascript-fetch-without-timeout",
            "fetch(url);",
            "const init = { signal: limit() };\nfetch(url, init);",
        ),
        Row("javascript-empty-catch", CATCH, CATCH.replace("{}", "{ report(error); }")),
        Row(
            "javascript-swallowed-rejection",
            "save().catch(() => {});",
            "save().catch((error) => report(error));",
        ),
        Row(
            "javascript-async-for-each",
            "db.forEach(async (a) => { await a; });",
            "for (const a of db) { await a; }",
        ),
        Row(
            "javascript-tls-verification-off",
            "get({ rejectUnauthorized: false });",
            "get({ rejectUnauthorized: true, cache: false });",
        ),
        Row("var $A = $B", "var a = name;", "const a = name;", "`var` is gone"),
    ],
    "go": [
        Row("go-sql-injection", GO_QUERY, 'db.Query("SELECT a FROM t WHERE n = ?", name)'),
        Row(
            "go-discarded-error",
            "file, _ := os.Open(name)\nread(file)",
            "file, err := os.Open(name)\ncheck(err)\nread(file)",
        ),
        Row(
            "go-unchecked-decoding",
            "json.Unmarshal(name, db)",
            "if err := json.Unmarshal(name, db); err != nil {\n\tpanic(err)\n}",
        ),
        Row(
            "go-request-without-timeout",
            "http.Get(url)",
            "client.Get(url)\n---\nvar client = &http.Client{Timeout: limit}",
        ),
        Row(
            "go-shell-injection",
            'exec.Command("sh", "-c", "tar xf "+name)',
            'exec.Command("tar", "xf", name)',
        ),
    ],
    "java": [
        Row(
            "java-sql-injection",
            JAVA_QUERY,
            'var p = db.prepareStatement("SELECT a FROM t WHERE n = ?");\n'
            "p.setString(1, name);\np.executeQuery();",
        ),
        Row("java-sql-injection", JAVA_QUERY, 'db.prepareStatement("SELECT a " + "FROM t WHERE n = ?");'),
        Row("java-string-identity", 'check(name == "admin");', 'check("admin".equals(name));'),
        Row("java-unchecked-file-operation", "db.mkdir();", "if (!db.mkdir()) { fail(); }"),
        Row(
            "java-only-stack-trace",
            "try { save(); } catch (E e) { e.printStackTrace(); }",
            "try { save(); } catch (E e) { e.printStackTrace(); throw e; }",
        ),
        Row(
            'MessageDigest.getInstance("MD5")',
            'MessageDigest.getInstance("MD5");',
            'MessageDigest.getInstance("SHA-256");',
        ),
    ],
    "rs": [Row("$A.unwrap()", "let v = name.unwrap();", "let v = name.unwrap_or(0);", "`unwrap` is gone")],
}
LOOK_ALIKES = {
    "py": [
        Row(
            TIMEOUT,
            GET,
            "return web.get(url).json()\n---\nweb = requests.Session()",
            "`requests` is in `web`",
        ),
        Row(TIMEOUT, GET, "with requests.Session() as web:\n    return web.get(url).json()"),
        Row(
            TIMEOUT, GET, "limit = None\nreturn requests.get(url, timeout=limit).json()", "`limit` spelt out"
        ),
        Row(TIMEOUT, GET, "options = {'headers': db}\nreturn requests.get(url, **options).json()"),
        Row(TIMEOUT, GET, "return get(url)\n---\ndef get(u, t=None):\n    return requests.get(u, timeout=t)"),
        Row(
            TIMEOUT, GET, "return get(url, None)\n---\ndef get(u, t):\n    return requests.get(u, timeout=t)"
        ),
        Row(TIMEOUT, GET, "requests.head(url, timeout=1)\nget = requests.get\nreturn get(url).json()"),
        Row(TIMEOUT, GET, "return send(url).json()\n---\nfrom requests import post as send"),
        Row(TIMEOUT, GET, "return opened(url)\n---\nfrom urllib.request import urlopen as opened"),
        Row(
            SQL,
            QUERY,
            'db.execute(q(name))\n---\ndef q(n):\n    return "SELECT a FROM t WHERE n = " + n',
            "`q`",
        ),
        Row(SQL, QUERY, 'sql = "SELECT a FROM t WHERE n = "\nsql += name\ndb.execute(sql)'),
        Row(SQL, QUERY, 'db.execute(Q % name)\n---\nQ = "SELECT a FROM t WHERE n = %s"'),
        Row(SQL, QUERY, 'db.execute(Q.format(name))\n---\nQ = "SELECT a FROM t WHERE n = {}"'),
        Row(SQL, QUERY, 'db.execute(" ".join(["SELECT a FROM t WHERE n =", name]))'),
        Row(SQL, QUERY, 'db.execute(query=f"SELECT a FROM t WHERE n = {name}".strip())'),
        Row(
            SQL,
            JOINED,
            "db.execute(Q(name).sql)\n---\nclass Q:\n    def __init__(self, n):\n"
            '        self.sql = f"select a from t where n = {n}"',
        ),
        Row(SQL, QUERY, 'sql = "SELECT a " "FROM t WHERE n = %s" % name\ndb.execute(sql)'),
        Row(SQL, QUERY, 'db.execute(Q["a"] % name)\n---\nQ = {"a": "SELECT a FROM t WHERE n = %s"}'),
        Row(SHELL, RUN, "subprocess.run(name, shell=os.name == 'nt')", "has taken the place of `True`"),
        Row(TIMEOUT, GET, "return db.session.get(url).json()", "`db.session` has taken the place"),
        Row(TIMEOUT, GET, "return Api().get(url).json()\n---\nclass Api(requests.Session):\n    pass"),
        Row('digest("MD5")', 'digest("MD5")', "digest(name)", "`name` has taken the place of `MD5`"),
        Row("$A / $B", "a = db / name", "a = db\na /= name"),
        Row(SHELL, RUN, "subprocess.run(name, **OPTIONS)\n---\nOPTIONS = {'shell': True}"),
        Row(SHELL, RUN, "subprocess.run(name, shell=USE)\n---\nUSE = True"),
        Row(SHELL, RUN, "go(name, True)\n---\ndef go(c, s):\n    subprocess.run(c, shell=s)"),
        Row(SHELL, RUN, "shell(name)\n---\nshell = functools.partial(subprocess.run, shell=True)"),
        Row(SHELL, "os.system(name)", "system(name)\n---\nfrom os import *"),
        Row("python-eval", "eval(name)", "for run in (eval,):\n    run(name)"),
        Row(
            "python-eval",
            "eval(name)",
            "Calc().run(name)\n---\nclass Calc:\n    step = eval\n"
            "    def run(self, a):\n        return self.step(a)",
        ),
        Row("python-unsafe-yaml", "yaml.load(name)", "yaml.load(name, Loader=Full)\n---\nFull = yaml.Loader"),
        Row("python-tls-verification-off", "requests.get(url, verify=False)", "requests.get(url, verify=0)"),
        Row(
            "python-unchecked-subprocess",
            "subprocess.run([name])",
            "go(name)\n---\ndef go(c):\n    return subprocess.run([c])",
        ),
        Row("dumps($A)", "dumps(name)", "dumps(name, indent=2)", "lives on", "NaN is written into the JSON"),
        Row("dumps($A)", "dumps(name)", "dumps(name, indent=url)", "", "The url may hold NaN"),
        Row("get($A)", "get(url)", "get(url, timeout=None)", "", "It has no timeout"),
        Row("cart.save()", "cart.save()\n---\ncart = Cart()", "basket.save()\n---\nbasket = Cart()"),
        Row(
            "risky($A)",
            "risky(name)\n---\ndef risky(a):\n    return a + 1",
            "bold(name)\n---\ndef bold(a):\n    return a + 1",
        ),
        Row('digest("MD5")', 'digest("MD5")', 'digest(algorithm="md5")'),
    ],
    "js": [
        Row("javascript-eval", "eval(name);", "(0, eval)(name);"),
        Row("cp.exec($A)", "cp.exec(name);", "run(name);\n---\nconst { fork, exec: run } = require('cp');"),
        Row("cp.exec($A)", "cp.exec(name);", "run(name);\n---\nconst run = require('cp').exec;"),
        Row("javascript-eval", "new Function(name);", "Function(name);"),
        Row("javascript-shell-injection", JS_EXEC, "const line = 'tar xf ' + name;\nexec(line);"),
        Row(
            "javascript-shell-injection",
            JS_EXEC,
            "run(`tar xf ${name}`);\n---\nconst run = promisify(cp.exec);",
        ),
        Row("javascript-shell-injection", JS_EXEC, "exec(['tar xf', name].join(' '));"),
        Row(
            "javascript-html-injection",
            "db.innerHTML = `<b>${name}</b>`;",
            "db.innerHTML = bold(name);\n---\nconst bold = (a) => `<b>${a}</b>`;",
        ),
        Row("javascript-sql-injection", JS_QUERY, "db.query({ text: `SELECT a FROM t WHERE n = ${name}` });"),
        Row(
            "javascript-fetch-without-timeout",
            "fetch(url);",
            "const init = { method: 'GET' };\nfetch(url, init);",
        ),
        Row(
            "javascript-empty-catch",
            CATCH,
            CATCH.replace("{}", "{ ignore(error); }") + "\n---\nfunction ignore(e) {}",
        ),
        Row(
            "javascript-swallowed-rejection",
            "save().catch(() => {});",
            "save().catch(noop);\n---\nconst noop = () => {};",
        ),
        Row(
            "javascript-unvalidated-redirect",
            "db.redirect(req.query.next);",
            "const { next } = req.query;\ndb.redirect(next);",
        ),
    ],
    "go": [
        Row(
            "go-sql-injection",
            GO_QUERY,
            'var b strings.Builder\nb.WriteString("SELECT a FROM t WHERE n = ")\n'
            "b.WriteString(name)\ndb.Query(b.String())",
        ),
        Row(
            "go-sql-injection",
            GO_QUERY,
            'db.Query(fmt.Sprintf(query, name))\n---\nconst query = "SELECT a FROM t WHERE n = %s"',
        ),
        Row(
            "go-request-without-timeout", "http.Get(url)", "client.Get(url)\n---\nvar client = &http.Client{}"
        ),
    ],
    "java": [
        Row(
            "java-sql-injection",
            JAVA_QUERY,
            'db.executeQuery(new StringBuilder("SELECT a FROM t WHERE n = ").append(name).toString());',
        ),
        Row(
            "java-string-identity",
            'check(name == "admin");',
            'check(name == ADMIN);\n---\nstatic final String ADMIN = "admin";',
        ),
        Row(
            "java-command-injection",
            'Runtime.getRuntime().exec("tar " + name);',
            'var r = Runtime.getRuntime();\nr.exec("tar " + name);',
        ),
    ],
    "kt": [
        Row('digest("MD5")', 'digest("MD5")', 'val kind = "MD5"\ndigest(kind)', "`MD5` is in"),
        Row("risky($A)", "risky(name)", "name.let(::risky)"),
    ],
    "rs": [
        Row("$A.unwrap()", "let v = name.unwrap();", 'println!("{}", name.unwrap());'),
        Row(
            "$A.unwrap()",
            "let v = name.unwrap();",
            "let v = must!(name);\n---\nmacro_rules! must { ($e:expr) => { $e.unwrap() }; }",
        ),
        Row("$A.unwrap()", "let v = name.unwrap();", "let v = Option::unwrap(name);"),
    ],
    "c": [Row("gets($A)", "gets(name);", "READ(name);\n---\n#define READ gets", "`READ`")],
    "rb": [Row("system($A)", "system(name)", "send(:system, name)")],
    "swift": [Row("risky($A)", "risky(name)", "other(name)", "names cannot be followed")],
}
FUNCTIONS = {
    "py": "def step(db, name, url):\n%s\n\n\n%s\n",
    "js": "async function step(db, name, url) {\n%s\n}\n\n%s\n",
    "go": "package app; func step(db, name, url any) {\n%s\n}\n\n%s\n",
    "java": "class App { void step(Db db, String name) {\n%s\n}\n\n%s\n}\n",
    "kt": "fun step(name: String) {\n%s\n}\n\n%s\n",
    "rs": "fn step(name: Option<u8>) {\n%s\n}\n\n%s\n",
    "c": "void step(char *name) {\n%s\n}\n\n%s\n",
    "rb": "def step(name)\n%s\nend\n\n%s\n",
    "swift": "func step(name: String) {\n%s\n}\n\n%s\n",
}


def rows_of(table):
    return [(suffix, row) for suffix, rows in table.items() for row in rows]


def program(suffix, code):
    body, _, top = code.partition("\n---\n")
    return (FUNCTIONS[suffix] % (textwrap.indent(body, "    "), top)).encode()


ROWS = [*rows_of(FIXES), *rows_of(LOOK_ALIKES)]


@pytest.fixture(scope="module")
def rewritten(tmp_path_factory):
    """Gives a row's finding after its rewrite. The other rows' old code stands beside it."""
    project = Project.init(tmp_path_factory.mktemp("rows"))
    paths = {row: f"row{number}/app{number}.{suffix}" for number, (suffix, row) in enumerate(ROWS)}
    project.commit({paths[row]: program(suffix, row.old) for suffix, row in ROWS})
    drafts = [
        {"condition": row.condition, "location": f"{paths[row]}:2", "proof": proof_of(row)} for _, row in ROWS
    ]
    recorded = project.findings("import", "-", stdin=json.dumps(drafts))
    ids = {finding["location"]["path"]: finding["id"] for finding in recorded}

    def rewrite(suffix, row):
        path = paths[row]
        project.write({path: program(suffix, row.new)})
        finding = project.revalidate(ids[path], "--dry-run")[ids[path]]
        project.write({path: program(suffix, row.old)})
        return finding

    return rewrite


def proof_of(row):
    return {"kind": "rule", "pattern" if "$" in row.proof or "(" in row.proof else "rule": row.proof}


def new_code(value):
    return getattr(value, "new", value)


@pytest.mark.parametrize(("suffix", "row"), rows_of(FIXES), ids=new_code)
def test_a_fix_resolves_and_why_gives_its_account(rewritten, suffix, row):
    finding = rewritten(suffix, row)
    assert finding["state"] == "resolved", finding["why"]
    assert row.why in finding["why"]


@pytest.mark.parametrize(("suffix", "row"), rows_of(LOOK_ALIKES), ids=new_code)
def test_a_rewrite_that_keeps_the_problem_does_not_resolve(rewritten, suffix, row):
    finding = rewritten(suffix, row)
    assert finding["state"] in ("open", "pending-revalidation"), finding["why"]
    assert row.why in finding["why"]
