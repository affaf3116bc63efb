"""A small program with a flagged call, and the rule that flags it."""

RULE_FILE = ".findings/rules/no-eval.yml"
RULE = "id: no-eval\nlanguage: python\nrule:\n  pattern: eval($$$)\n"

APP = """\
import json


def load(request):
    text = request.body.strip()
    order = eval(text)
    return order["items"]


def total(items):
    return sum(item.price for item in items)
"""


def flag(project, files=None, place="app.py:6", rule=RULE):
    """Commits the program, and returns the id of a finding at the place."""
    project.commit({"app.py": APP, RULE_FILE: rule, **(files or {})})
    return project.add(place, "--rule", "no-eval")


def after(project, finding, files):
    """The finding once the files are committed and it is revalidated."""
    project.commit(files)
    return project.revalidate()[finding]


def app(call, top="", bottom=""):
    """The program with something else in the place of the flagged call."""
    return {"app.py": top + APP.replace("eval(text)", call) + bottom}
