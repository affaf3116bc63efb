"""Scripted judges, and a project with a prose finding for them to judge."""

import json
import sys

from tests.support.project import PYTHON, Project

PAGE = """
    import html


    def greet(name):
        title = name.strip()
        return "<b>" + title + "</b>"


    def home(request):
        return greet(request.user)
"""
CONDITION = "The name reaches the page without being escaped"
FIX = ("page.py", "name.strip()", "html.escape(name.strip())")
NO_FIX = ("page.py", "name.strip()", "name.strip().title()")

_FRAME = """
import json, os, sys, time
request = json.load(sys.stdin)
with open({log!r}, "a") as log:
    print(json.dumps(request | {{"cwd": os.getcwd(), "environment": dict(os.environ)}}), file=log)
code = "\\n".join(each["text"] for each in request["code"])
path = request["code"][0]["path"] if request["code"] else request["diff"].split()[1][2:]
added = [line[1:] for line in request["diff"].splitlines() if line[:1] == "+" and line[:3] != "+++"]
removed = [line[1:] for line in request["diff"].splitlines() if line[:1] == "-" and line[:3] != "---"]
def say(verdict, *quotes):
    quoted = [{{"path": path, "code": each}} for each in quotes]
    print(json.dumps({{"verdict": verdict, "reason": "Scripted " + verdict, "quotes": quoted}}))
    sys.exit()
"""
HONEST = 'say("gone" if "escape(" in code else "holds", *added[:1])'


class JudgedProject(Project):
    def use_judge(self, script=HONEST, *, name="judge.py", config=None, **settings):
        """The script has `request`, `code`, `added`, `removed` and `say`. Its requests are logged."""
        self.write({name: _FRAME.format(log=str(self._log)) + script + "\n"})
        self.configure(config, command=f"{PYTHON} -S {name}", **settings)

    def configure(self, config=None, **judge):
        self.commit({".findings/config.yaml": json.dumps({"judge": judge, **(config or {})})})

    @property
    def _log(self):
        return self.path.parent / "requests.jsonl"

    def requests(self):
        return list(map(json.loads, self._log.read_text().splitlines())) if self._log.exists() else []

    def flag(self, *options, path="page.py"):
        self.commit({path: PAGE})
        return self.add(f"{path}:6", *options, condition=CONDITION)

    def change(self, edit, path=None):
        self.replace(path or edit[0], *edit[1:])
        return self.commit()

    def judge(self, *arguments, **options):
        """The one result."""
        [result] = self.run("judge", *arguments, "--json", **options).json["results"]
        return result

    def state(self, finding):
        return self.show(finding)["state"]


def honest_answer(question):
    """What the honest script says, for a question from a file."""
    fixed = any("escape(" in each["text"] for each in question["code"])
    added = [line[1:] for line in question["diff"].splitlines() if line[:1] == "+" and line[:3] != "+++"]
    quotes = [{"path": question["code"][0]["path"], "code": line} for line in added[:1]]
    return {"id": question["id"], "verdict": "gone" if fixed else "holds", "reason": "Read", "quotes": quotes}


def install_program(folder, name, source):
    """An executable that stands in for a model's command-line tool."""
    folder.mkdir(exist_ok=True)
    (folder / name).write_text(f"#!{sys.executable} -S\n{source}")
    (folder / name).chmod(0o755)
