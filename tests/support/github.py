"""GitHub on loopback, as strict as its specification and the reports of its users."""

import io
import re
import zipfile
from pathlib import Path
from urllib.parse import urlencode

from tests.support.forge import PULL, WRITE_TOKEN, Forge, ShownThread

_UNPROCESSABLE = 422, {"message": "Unprocessable Entity", "errors": ["Line could not be resolved"]}, {}
_LARGE_ID = 2**32
"""Review comments have passed what `databaseId` can hold."""


class GitHub(Forge):
    """An Enterprise server, and a job's token."""

    account = "github-actions[bot]"
    limit = 65_536
    token_variable = "GITHUB_TOKEN"
    head_ref = f"refs/pull/{PULL}/head"
    update_method = "PATCH"

    def __init__(self, tls=None):
        super().__init__(tls)
        self.review_comments, self.reviews, self.resolved = [], [], {}
        self.may_resolve = True
        """Resolving takes `contents: write` as well."""
        self.artifacts = []
        """The head that each hand-over was uploaded for, and its folder."""

    @property
    def environment(self):
        return {
            "GITHUB_SERVER_URL": self.url,
            "GITHUB_API_URL": f"{self.url}/api/v3",
            "GITHUB_GRAPHQL_URL": f"{self.url}/api/graphql",
            "GITHUB_REPOSITORY": "acme/shop",
        }

    def threads(self):
        return [
            ShownThread(
                first["id"],
                first["path"],
                first["line"],
                "\n".join(each["body"] for each in self._thread(first)),
                first["id"] in self.resolved,
            )
            for first in self._firsts()
        ]

    def start_thread(self, author, path, line, body, commit=None):
        place = {"path": path, "side": "RIGHT", "line": line, "original_line": line}
        commits = dict.fromkeys(("commit_id", "original_commit_id"), commit or self.head)
        self._add(author, body, place | commits)

    def say_in(self, thread, author, body):
        self._add(author, body, {"path": thread.path, "in_reply_to_id": thread.id})

    def submit_review(self, author, body):
        review = self._comment(author, body)
        self.reviews.append(review | {"state": "COMMENTED", "submitted_at": review.pop("created_at")})

    def resolve_by_hand(self, thread, author):
        self.resolved[thread.id] = author

    def _add(self, author, body, fields):
        comment = self._comment(author, body)
        self.review_comments.append(comment | fields | {"id": comment["id"] + _LARGE_ID})

    def _firsts(self):
        return [each for each in self.review_comments if not each.get("in_reply_to_id")]

    def _thread(self, first):
        return [first, *(each for each in self.review_comments if each.get("in_reply_to_id") == first["id"])]

    def _route(self, request):
        if request.path.startswith("/api/v3") and not request.path.endswith("/zip"):
            assert request.headers["X-GitHub-Api-Version"] == "2022-11-28"
        return super()._route(request)

    def _token(self, request):
        return request.headers.get("Authorization", "").removeprefix("Bearer ")

    def _by(self, author):
        return {"user": {"login": author}}

    def _routes(self):
        repo = "/api/v3/(?:repos/acme/shop|repositories/1)"
        return {
            "GET /api/v3/user": lambda _: (403, {"message": "Resource not accessible by integration"}, {}),
            "POST /api/graphql": self._graphql,
            f"GET {repo}/issues/{PULL}/comments": lambda request: self._page(request, self.comments),
            f"POST {repo}/issues/{PULL}/comments": self._create,
            rf"PATCH {repo}/issues/comments/(\d+)": self._update,
            f"GET {repo}/collaborators/([^/]+)/permission": self._permission,
            f"GET {repo}/pulls/{PULL}": self._pull,
            f"GET {repo}/pulls/{PULL}/comments": lambda request: self._page(request, self.review_comments),
            f"GET {repo}/pulls/{PULL}/reviews": lambda request: self._page(request, self.reviews),
            f"POST {repo}/pulls/{PULL}/reviews": self._review,
            rf"POST {repo}/pulls/{PULL}/comments/(\d+)/replies": self._reply,
            f"GET {repo}/actions/artifacts": self._artifacts,
            rf"GET {repo}/actions/artifacts/(\d+)/zip": lambda _, at: (302, b"", {"Location": f"/blob/{at}"}),
            r"GET /blob/(\d+)": self._archive,
        }

    def _next_page(self, request, page):
        path = request.path.replace("repos/acme/shop", "repositories/1")
        return {"Link": f'<{self.url}{path}?{urlencode(request.query | {"page": page})}>; rel="next"'}

    def _permission(self, _, login):
        permission = {"maintainer": "write", "colleague": "write", "reader": "read"}.get(login)
        return (200, {"permission": permission}, {}) if permission else (404, {"message": "Not Found"}, {})

    def _pull(self, _):
        merge = {"merged": bool(self.merged_as), "merge_commit_sha": self.merged_as}
        return 200, {"head": {"sha": self.head}, "base": {"ref": "main"}, **merge}, {}

    def _review(self, request):
        """One comment outside the diff fails the whole review."""
        review = request.json
        commit = review.get("commit_id", self.head)
        if review.get("event") != "COMMENT" or not review.get("body") or len(review["comments"]) > 32:
            return _UNPROCESSABLE
        if commit not in self.remote.git("rev-list", f"main..{self.head}").split():
            return _UNPROCESSABLE
        for each in review["comments"]:
            if each["side"] != "RIGHT" or each["line"] not in self._diff_lines(commit, each["path"]):
                return _UNPROCESSABLE
            if len(each["body"]) > self.limit:
                return _UNPROCESSABLE
        for each in review["comments"]:
            self.start_thread(self.account, each["path"], each["line"], each["body"], commit)
        self.submit_review(self.account, review["body"])
        return 200, self.reviews[-1], {}

    def _reply(self, request, first):
        for thread in self.threads():
            if thread.id == int(first):
                self.say_in(thread, self.account, request.json["body"])
                return 201, self.review_comments[-1], {}
        return 404, {"message": "Not Found"}, {}

    def _artifacts(self, _):
        runs = [{"id": at, "workflow_run": {"head_sha": head}} for at, (head, _) in enumerate(self.artifacts)]
        return 200, {"artifacts": runs}, {}

    def _archive(self, _, at):
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w") as archive:
            for file in Path(self.artifacts[int(at)][1]).iterdir():
                archive.write(file, file.name)
        return 200, content.getvalue(), {}

    def _graphql(self, request):
        query, variables = request.json["query"], request.json["variables"]
        if "viewer" in query:
            return 200, {"data": {"viewer": {"login": self.account.removesuffix("[bot]")}}}, {}
        if mutation := re.search(r"(un)?resolveReviewThread", query):
            if self._token(request) != WRITE_TOKEN or not self.may_resolve:
                return 200, {"data": {mutation[0]: None}, "errors": [{"type": "FORBIDDEN"}]}, {}
            first = int(variables["threadId"].split("PRRT_")[1])
            self.resolved.pop(first, None)
            if not mutation[1]:
                self.resolved[first] = self.account
            return 200, {"data": {mutation[0]: {"thread": {"id": variables["threadId"]}}}}, {}
        assert "fullDatabaseId" in query and "databaseId" not in query
        # One thread a page, which a server may do.
        firsts = [each["id"] for each in self._firsts()]
        at = int(variables["cursor"] or 0)
        resolver = self.resolved.get(firsts[at])
        thread = {
            "id": f"PRRT_{firsts[at]}",
            "isResolved": bool(resolver),
            "resolvedBy": resolver and {"login": resolver},
            "comments": {"nodes": [{"fullDatabaseId": str(firsts[at])}]},
        }
        page = {
            "nodes": [thread],
            "pageInfo": {"hasNextPage": at + 1 < len(firsts), "endCursor": f"{at + 1}"},
        }
        return 200, {"data": {"repository": {"pullRequest": {"reviewThreads": page}}}}, {}
