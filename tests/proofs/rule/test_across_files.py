"""Accounts that take more than one function to show: other files, other kinds of rule, and later commits."""

import pytest

from tests.support.rules import APP, after, app, flag
from tests.support.team import Team

PENDING = "pending-revalidation"
LOAD = APP[APP.index("def load") : APP.index("def total")]
WITHOUT_THE_FUNCTION = APP.replace(LOAD, "")
RUN = "import subprocess\n\n\ndef unpack(line):\n    subprocess.run(line, shell=True)\n"
WITH_A_NAME = RUN.replace("True", "settings.USE_SHELL")


@pytest.mark.parametrize(
    ("there", "files", "state"),
    [
        ({"conf/base.py": "USE_SHELL = True\n"}, {"app.py": WITH_A_NAME}, PENDING),
        ({"conf/base.py": "USE_SHELL = False\n"}, {"app.py": WITH_A_NAME}, "resolved"),
        ({}, {"app.py": WITH_A_NAME, "site.ini": "[run]\nUSE_SHELL = True\n"}, PENDING),
        ({}, {"app.py": WITH_A_NAME, "site.yml": "USE_SHELL: true\n"}, PENDING),
        (
            {"web.py": "def view(text):\n    unpack(text)\n"},
            {
                "app.py": RUN.replace("True", "mode").replace("(line):", "(line, mode):"),
                "web.py": "def view(text):\n    unpack(\n        text, True)\n",
            },
            PENDING,
        ),
    ],
    ids=["older setting", "older safe setting", "INI file", "YAML file", "parameter"],
)
def test_a_value_is_followed_out_of_the_file(project, there, files, state):
    project.commit({"app.py": RUN, **there})
    own = project.add("app.py:5", "--rule", "python-shell-injection")
    assert after(project, own, files)["state"] == state


@pytest.mark.parametrize(("call", "state"), [("eval", PENDING), ("int", "resolved")])
def test_new_code_is_found_among_many_files_that_changed_long_before(project, call, state):
    own = flag(project)
    project.commit({f"part_{n}.py": "def convert(text):\n    return text\n" for n in range(40)})
    handlers = {"part_7.py": f"def convert(text):\n    return next(map({call}, [text]))\n"}
    assert after(project, own, app("convert(text)") | handlers)["state"] == state


@pytest.mark.parametrize(("syncs", "state"), [(True, "resolved"), (False, PENDING)])
def test_in_a_shallow_clone_the_fetched_history_tells_old_code_from_new(
    project, tmp_path_factory, syncs, state
):
    own = flag(project)
    team = Team(tmp_path_factory.mktemp("team"), project)
    project.run("sync", "--remote", team.remote.path)
    project.commit({f"part_{n}.py": "def convert(text):\n    return text\n" for n in range(120)})
    project.commit(app("convert(text)"))
    project.git("push", "-q", team.remote.path, "main")
    job = team.clone("job", "--depth", "1")
    if not syncs:
        job.write({".findings/config.yaml": "sync: {history: false}\n"})
    job.run("sync")
    finding = job.revalidate()[own]
    assert (finding["state"], "work limit" in finding["why"]) == (state, not syncs)


@pytest.mark.parametrize(
    ("files", "why"),
    [
        ({"app.py": "from old import other as load\n"}, "`other` in old.py"),
        ({"app.py": "import old\n\nload = old.other\n"}, "`other` in old.py"),
        ({"app.py": WITHOUT_THE_FUNCTION, "bin/load": LOAD.replace("text", "raw")}, "bin/load"),
        (app("run(['bin/calc', text])") | {"bin/calc": "#!/bin/python\nprint(eval(argv[1]))\n"}, "bin/calc"),
        (app("old.indirect(text)", top="import old\n"), "`other` in old.py"),
    ],
    ids=[
        "imported under its name",
        "assigned to its name",
        "script",
        "script that it runs",
        "two calls away",
    ],
)
def test_code_that_hands_its_work_to_other_code_is_not_gone(project, files, why):
    older = "def other(request):\n    return eval(request)\n\n\ndef indirect(a):\n    return other(a)\n"
    finding = after(project, flag(project, {"old.py": older}), files)
    assert finding["state"] == PENDING
    assert why in finding["why"]


def test_notes_about_a_fix_do_not_hold_it_back(project):
    notes = {"NEWS.md": "`load` uses `literal_eval`, and no longer `order = eval(text)`.\n"}
    assert after(project, flag(project), app("ast.literal_eval(text)") | notes)["state"] == "resolved"


@pytest.mark.parametrize(("path", "state"), [("lib/orders.py", "reappeared"), ("bin/orders", PENDING)])
def test_deletion_is_not_final(project, path, state):
    own = flag(project)
    assert "was deleted" in after(project, own, {"app.py": None})["why"]
    assert after(project, own, {"other.py": "print(1)\n"})["state"] == "resolved"
    assert after(project, own, {path: APP})["state"] == state


def test_a_resolved_finding_keeps_its_account_while_its_function_is_unchanged(project):
    own = flag(project)
    fixed = after(project, own, app("parse(text)", bottom="\n\ndef parse(a):\n    return int(a)\n"))
    later = after(project, own, app("parse(text)", bottom="\n\ndef parse(a):\n    return a.eval()\n"))
    assert (later["state"], later["why"]) == ("resolved", fixed["why"])


@pytest.mark.parametrize(
    ("path", "regex", "old", "new", "state"),
    [
        (
            "a.py",
            'password = "[^"]+"',
            'password = "hunter2 hunter2"',
            'password = environ["PW"]',
            "resolved",
        ),
        ("a.py", 'password = "[^"]+"', 'password = "hunter2hunter2"', 'password = config["pw"]', "resolved"),
        ("a.py", 'password = "[^"]+"', 'password = "a b"', 'OURS = "a b"\npassword = OURS', PENDING),
        ("a.env", r"PASSWORD=\w+", "PASSWORD=hunter", "PASSWORD=${SECRET}", "resolved"),
        ("a.ini", "debug=true", "debug=true", "debug = true", PENDING),
        ("a.py", "verify=False", "get(verify=False)", "OFF = False\nget(verify=OFF)", PENDING),
        ("a.py", "== None", "x = a == None", "x = a is None", "resolved"),
        ("a.py", "TODO", "run()  # TODO check", "run()  # checked", "resolved"),
        ("a.py", r"[ ]+$", "run()  ", "run()", "resolved"),
        ("a.md", "http://", "See http://example.org", "See https://example.org", "resolved"),
        ("Dockerfile", "^USER root", "USER root", "USER app", "resolved"),
    ],
)
def test_a_regular_expression_has_ingredients_too(project, path, regex, old, new, state):
    rule = f"id: no-eval\nregex: '{regex}'\nfiles: [{path}]\n"
    own = flag(project, {path: f"start = 1\n{old}\nend = 2\n"}, f"{path}:2", rule)
    finding = after(project, own, {path: f"start = 1\n{new}\nend = 2\n"})
    assert finding["state"] == state, finding["why"]
    assert "hunter" not in finding["why"]


@pytest.mark.parametrize(
    ("new", "state"), [("JSON.parse(text)", "resolved"), ("window['eval'](text)", PENDING)]
)
def test_a_script_inside_html_is_proved_like_any_other(project, new, state):
    page = (
        "<h1>No eval</h1>\n<script>\nfunction load(text) {\n  return eval(text);\n}\n</script>\n<p>Bye</p>\n"
    )
    project.commit({"page.html": page})
    [found] = project.findings("scan")
    assert after(project, found["id"], {"page.html": page.replace("eval(text)", new)})["state"] == state


@pytest.mark.parametrize(
    ("new", "state"),
    [("job:\n  privileged: false\n", "resolved"), ("all: &all true\njob:\n  privileged: *all\n", PENDING)],
)
def test_a_rule_for_a_data_file_follows_its_aliases(project, new, state):
    rule = "id: no-eval\nlanguage: yaml\nrule: {pattern: 'privileged: true'}\n"
    own = flag(project, {"ci.yml": "job:\n  privileged: true\n"}, "ci.yml:2", rule)
    assert after(project, own, {"ci.yml": new})["state"] == state


@pytest.mark.parametrize(
    ("rule", "old", "new", "state"),
    [
        ("bare-except", "except:\n        log()", "except OSError:\n        log()", "resolved"),
        ("bare-except", "except:\n        log()", "except:\n        log()\n        raise", "resolved"),
        ("bare-except", "except:\n        log()", "except ALL:\n        log()\nALL = BaseException", PENDING),
        (
            "swallowed-exception",
            "except Exception:\n        pass",
            "except Exception:\n        log()",
            "resolved",
        ),
        (
            "swallowed-exception",
            "except Exception:\n        pass",
            "except OSError:\n        pass",
            "resolved",
        ),
    ],
)
def test_a_rule_about_a_clause(project, rule, old, new, state):
    code = "def save():\n    try:\n        write()\n    {}\n"
    project.commit({"a.py": code.format(old)})
    own = project.add("a.py:4-5", "--rule", f"python-{rule}")
    finding = after(project, own, {"a.py": code.format(new)})
    assert finding["state"] == state, finding["why"]


def test_a_mutable_default_is_fixed_by_none_although_the_body_makes_a_list(project):
    project.commit({"a.py": "def add(item, items=[]):\n    items.append(item)\n"})
    [found] = project.findings("scan")
    fixed = "def add(item, items=None):\n    if items is None:\n        items = []\n    items.append(item)\n"
    assert after(project, found["id"], {"a.py": fixed})["why"].startswith("The code was changed")


def test_an_ingredient_may_stand_outside_the_match(project):
    view = "def create(request):\n    {}\n    form.save()\n"
    project.commit({"a.py": view.format("form = OrderForm(request.POST)")})
    own = project.add("a.py:3", "--rule", "python-save-without-validation")
    helper = "\n\ndef bound(request):\n    return OrderForm(request.POST)\n"
    assert after(project, own, {"a.py": view.format("form = bound(request)") + helper})["state"] == PENDING


def test_an_alias_far_down_in_a_finding_on_a_whole_file_is_seen(project):
    code = "".join(f"NAME_{number} = {number}\n" for number in range(200)) + "x = eval(text)\n"
    own = flag(project, {"app.py": code}, "app.py")
    assert after(project, own, {"app.py": code.replace("eval(", "(eval)(")})["state"] == PENDING
    assert after(project, own, {"app.py": code.replace("eval(", "int(")})["state"] == "resolved"


@pytest.mark.parametrize(
    "old", ["def f(cart):\n    cart.save()\n", "def f():\n    cart = new()\n    cart.save()\n"]
)
def test_renaming_a_variable_that_the_pattern_names_is_no_fix(project, old):
    project.commit({"a.py": old})
    own = project.add(f"a.py:{len(old.splitlines())}", "--pattern", "cart.save()")
    assert after(project, own, {"a.py": old.replace("cart", "basket")})["state"] == PENDING
