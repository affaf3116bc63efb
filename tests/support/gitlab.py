"""GitLab on loopback, as strict as its documentation."""

import re

from tests.support.forge import PULL, Forge, ShownThread

_USERS = {"maintainer": 1, "reader": 2, "stranger": 3, "colleague": 4}
_BAD_POSITION = 400, {"message": '400 Bad request - Note {:line_code=>["must be a valid line code"]}'}, {}


class GitLab(Forge):
    """A self-managed server, and a project's access token."""

    account = "project_1_bot"
    limit = 1_000_000
    token_variable = "GITLAB_TOKEN"
    head_ref = f"refs/merge-requests/{PULL}/head"
    update_method = "PUT"

    def __init__(self, tls=None):
        super().__init__(tls)
        self.discussions = {}

    @property
    def environment(self):
        return {
            "GITLAB_CI": "true",
            "CI_SERVER_URL": self.url,
            "CI_API_V4_URL": f"{self.url}/api/v4",
            "CI_PROJECT_ID": "1",
            "CI_PROJECT_URL": self.repository,
        }

    def threads(self):
        return [
            ShownThread(
                key,
                notes[0]["position"]["new_path"],
                notes[0]["position"]["new_line"],
                "\n".join(each["body"] for each in notes),
                notes[0]["resolved"],
            )
            for key, notes in self.discussions.items()
        ]

    def start_thread(self, author, path, line, body):
        position = {"head_sha": self.head, "new_path": path, "old_path": path, "new_line": line}
        note = self._comment(author, body) | {"type": "DiffNote", "position": position, "resolved": False}
        self.discussions[f"{note['id']:040x}"] = [note]

    def say_in(self, thread, author, body):
        notes = self.discussions[thread.id]
        notes.append(notes[0] | self._comment(author, body))

    def submit_review(self, author, body):
        """A review's text is an ordinary note."""
        self.say(author, body)

    def resolve_by_hand(self, thread, author, resolved=True):
        for note in self.discussions[thread.id]:
            note |= {"resolved": resolved, "resolved_by": self._by(author)["author"] if resolved else None}

    def _route(self, request):
        if request.is_write and request.path.startswith("/api/"):
            assert not re.search(r"^/\w", request.json.get("body", ""), re.M), "a quick action would run"
        return super()._route(request)

    def _token(self, request):
        return request.headers.get("PRIVATE-TOKEN")

    def _by(self, author):
        return {"author": {"id": _USERS.get(author, 9), "username": author}}

    def _routes(self):
        request = f"/api/v4/projects/1/merge_requests/{PULL}"
        return {
            "GET /api/v4/user": lambda _: (200, self._by(self.account)["author"], {}),
            f"GET {request}": lambda _: (200, {"sha": self.head, "target_branch": "main"}, {}),
            f"GET {request}/notes": self._notes,
            f"POST {request}/notes": self._create,
            rf"PUT {request}/notes/(\d+)": self._update,
            r"GET /api/v4/projects/1/members/all/(\d+)": self._member,
            f"GET {request}/versions": lambda _: (200, [self._version()], {}),
            f"GET {request}/discussions": self._list_discussions,
            f"POST {request}/discussions": self._start,
            f"POST {request}/discussions/([0-9a-f]{{40}})/notes": self._reply,
            f"PUT {request}/discussions/([0-9a-f]{{40}})": self._resolve,
        }

    def _notes(self, request):
        """The list has the notes of threads too."""
        notes = [*self.comments, *(note for notes in self.discussions.values() for note in notes)]
        notes.sort(key=lambda note: note["id"], reverse=request.query.get("sort") != "asc")
        return self._page(request, notes)

    def _list_discussions(self, request):
        """The list has each single note as a discussion too, and system notes."""
        moved = {"id": 1, "system": True, "body": "changed this line in version 2 of the diff"}
        single = [{"id": f"{note['id']:040x}", "notes": [note]} for note in self.comments]
        threads = [{"id": key, "notes": [*notes, moved]} for key, notes in self.discussions.items()]
        return self._page(request, single + threads)

    def _version(self):
        return {
            "head_commit_sha": self.head,
            "base_commit_sha": self.remote.git("merge-base", "main", self.head),
            "start_commit_sha": self.remote.git("rev-parse", "main"),
        }

    def _start(self, request):
        """An added line takes only its new number, and an unchanged line takes both."""
        position = request.json["position"]
        version = {f"{end}_commit_sha": position.get(f"{end}_sha") for end in ("head", "base", "start")}
        if version != self._version() or position["position_type"] != "text":
            return _BAD_POSITION
        self.remote.git("cat-file", "-e", f"{self.head}:{position['new_path']}")
        changes = self.remote.git("diff", "-M", "--name-status", f"main...{self.head}").splitlines()
        old_paths = {line.split("\t")[-1]: line.split("\t")[1] for line in changes}
        lines = self._diff_lines(self.head, position["new_path"])
        if lines.get(position["new_line"], "absent") != position.get("old_line"):
            return _BAD_POSITION
        if old_paths[position["new_path"]] != position["old_path"]:
            return _BAD_POSITION
        self.start_thread(self.account, position["new_path"], position["new_line"], request.json["body"])
        return 201, {}, {}

    def _shown(self, key):
        return next(each for each in self.threads() if each.id == key)

    def _reply(self, request, key):
        self.say_in(self._shown(key), self.account, request.json["body"])
        return 201, {}, {}

    def _resolve(self, request, key):
        self.resolve_by_hand(self._shown(key), self.account, request.json["resolved"])
        return 200, {}, {}

    def _next_page(self, _, page):
        return {"X-Next-Page": page}

    def _member(self, _, user):
        level = {_USERS["maintainer"]: 30, _USERS["colleague"]: 30, _USERS["reader"]: 20}.get(int(user))
        return (200, {"access_level": level}, {}) if level else (404, {"message": "404 Not found"}, {})
