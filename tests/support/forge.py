"""GitHub and GitLab on loopback, as their documentation describes them: the API, and git over HTTP."""

import base64
import json
import os
import re
import subprocess
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

WRITE_TOKEN, READ_TOKEN = "write-4f9c1e7a", "read-b82d6c05"
PULL = 7
_USERS = {"maintainer": 1, "reader": 2, "stranger": 3}


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: object
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


@dataclass
class Fault:
    method: str
    path: str
    status: int
    times: int = 1
    headers: dict = field(default_factory=dict)
    body: object = None
    takes_effect: bool = False
    """The request is carried out, and only its answer fails."""


class _Handler(BaseHTTPRequestHandler):
    def answer(self):
        url = urlsplit(self.path)
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Request(self.command, url.path, dict(parse_qsl(url.query)), self.headers, sent)
        status, body, headers = self.server.forge.serve(request)
        if not status:
            return  # The connection is dropped.
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(data)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_POST = do_PATCH = do_PUT = answer

    def log_message(self, *_):
        pass


class Forge:
    """It has one repository, `acme/shop`, with one pull request."""

    def __init__(self):
        self.requests, self.faults, self.comments = [], [], []
        self.remote = None
        self.head = self.merged_as = None
        self._last_id = 100
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.forge = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.repository = f"{self.url}/acme/shop"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def fail(self, *arguments, **options):
        self.faults.append(Fault(*arguments, **options))

    def say(self, author, body, at="2999-01-01T00:00:00Z"):
        self._last_id += 1
        self.comments.append({"id": self._last_id, "body": body, "created_at": at, **self._by(author)})
        return self.comments[-1]

    def said(self, marker):
        """The bodies of the job's comments with that marker."""
        own = (each for each in self.comments if self._by(self.account).items() <= each.items())
        return [each["body"] for each in own if each["body"].startswith(f"<!-- findings:{marker}")]

    @property
    def writes(self):
        return [each for each in self.requests if each.method != "GET" and "graphql" not in each.path]

    def serve(self, request):
        self.requests.append(request)
        for fault in self.faults:
            if fault.times and fault.method == request.method and re.search(fault.path, request.path):
                fault.times -= 1
                if fault.takes_effect:
                    self._route(request)
                return fault.status, fault.body or {"message": "Something went wrong"}, fault.headers
        return self._route(request)

    def _route(self, request):
        if request.path.startswith("/acme/shop.git/"):
            return self._git(request)
        token = self._token(request)
        if token not in (WRITE_TOKEN, READ_TOKEN):
            return 401, {"message": "Bad credentials"}, {}
        if request.method != "GET" and "graphql" not in request.path and token != WRITE_TOKEN:
            return 403, {"message": "Resource not accessible by integration"}, {}
        for route, handler in self._routes().items():
            if match := re.fullmatch(route, f"{request.method} {request.path}"):
                return handler(request, *map(unquote, match.groups()))
        return 404, {"message": "Not Found"}, {}

    def _create(self, request):
        if len(request.json["body"]) > self.limit:
            return 422, {"message": "Validation Failed", "errors": [{"message": "Body is too long"}]}, {}
        return 201, self.say(self.account, request.json["body"]), {}

    def _update(self, request, number):
        comment = next((each for each in self.comments if each["id"] == int(number)), None)
        if comment is None:
            return 404, {"message": "Not Found"}, {}
        comment["body"] = request.json["body"]
        return 200, comment, {}

    def _page(self, request, items):
        size, page = min(int(request.query.get("per_page", 20)), 100), int(request.query.get("page", 1))
        headers = self._next_page(request, page + 1) if page * size < len(items) else {}
        return 200, items[(page - 1) * size : page * size], headers

    def _git(self, request):
        """The repository is private, and only the write token may push."""
        credentials = base64.b64decode(request.headers.get("Authorization", "").removeprefix("Basic "))
        token = credentials.decode().partition(":")[2]
        if token not in (WRITE_TOKEN, READ_TOKEN):
            return 401, b"", {"WWW-Authenticate": 'Basic realm="git"'}
        if token != WRITE_TOKEN and "receive-pack" in f"{request.path}{request.query}":
            return 403, b"", {}
        variables = {
            "GIT_PROJECT_ROOT": str(self.remote.path),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": request.headers.get("Git-Protocol", ""),
            "REMOTE_USER": "job",
            "REQUEST_METHOD": request.method,
            "PATH_INFO": request.path.removeprefix("/acme/shop.git"),
            "QUERY_STRING": urlencode(request.query),
            "CONTENT_TYPE": request.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": request.headers.get("Content-Encoding", ""),
        }
        done = subprocess.run(
            ["git", "http-backend"], input=request.body, env=os.environ | variables, capture_output=True
        )
        head, _, body = done.stdout.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        return int(headers.pop("Status", "200")[:3]), body, headers


class GitHub(Forge):
    """An Enterprise server, and a job's token."""

    account = "github-actions[bot]"
    limit = 65_536
    token_variable = "GITHUB_TOKEN"
    head_ref = f"refs/pull/{PULL}/head"
    update_method = "PATCH"

    def __init__(self):
        super().__init__()
        self.review_comments, self.resolved = [], {}

    @property
    def environment(self):
        return {
            "GITHUB_SERVER_URL": self.url,
            "GITHUB_API_URL": f"{self.url}/api/v3",
            "GITHUB_GRAPHQL_URL": f"{self.url}/api/graphql",
            "GITHUB_REPOSITORY": "acme/shop",
        }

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
        }

    def _next_page(self, request, page):
        path = request.path.replace("repos/acme/shop", "repositories/1")
        return {"Link": f'<{self.url}{path}?{urlencode(request.query | {"page": page})}>; rel="next"'}

    def _permission(self, _, login):
        permission = {"maintainer": "write", "reader": "read"}.get(login)
        return (200, {"permission": permission}, {}) if permission else (404, {"message": "Not Found"}, {})

    def _pull(self, _):
        merge = {"merged": bool(self.merged_as), "merge_commit_sha": self.merged_as}
        return 200, {"head": {"sha": self.head}, "base": {"ref": "main"}, **merge}, {}

    def _graphql(self, request):
        if "viewer" in request.json["query"]:
            return 200, {"data": {"viewer": {"login": self.account.removesuffix("[bot]")}}}, {}
        # One thread a page, which a server may do.
        starts = [each["id"] for each in self.review_comments if not each.get("in_reply_to_id")]
        at = int(request.json["variables"]["cursor"] or 0)
        resolver = self.resolved.get(starts[at])
        thread = {
            "isResolved": bool(resolver),
            "resolvedBy": resolver and {"login": resolver},
            "comments": {"nodes": [{"databaseId": starts[at]}]},
        }
        page = {
            "nodes": [thread],
            "pageInfo": {"hasNextPage": at + 1 < len(starts), "endCursor": f"{at + 1}"},
        }
        return 200, {"data": {"repository": {"pullRequest": {"reviewThreads": page}}}}, {}


class GitLab(Forge):
    """A self-managed server, and a project's access token."""

    account = "project_1_bot"
    limit = 1_000_000
    token_variable = "GITLAB_TOKEN"
    head_ref = f"refs/merge-requests/{PULL}/head"
    update_method = "PUT"

    @property
    def environment(self):
        return {
            "GITLAB_CI": "true",
            "CI_SERVER_URL": self.url,
            "CI_API_V4_URL": f"{self.url}/api/v4",
            "CI_PROJECT_ID": "1",
            "CI_PROJECT_URL": self.repository,
        }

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
        }

    def _notes(self, request):
        return self._page(request, self.comments[:: 1 if request.query.get("sort") == "asc" else -1])

    def _next_page(self, _, page):
        return {"X-Next-Page": page}

    def _member(self, _, user):
        level = {_USERS["maintainer"]: 30, _USERS["reader"]: 20}.get(int(user))
        return (200, {"access_level": level}, {}) if level else (404, {"message": "404 Not found"}, {})
