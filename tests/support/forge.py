"""What the stand-ins for GitHub and GitLab share: a server on loopback with an API and git over HTTP."""

import base64
import json
import os
import re
import subprocess
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from tests.support.project import Project

WRITE_TOKEN, READ_TOKEN = "write-4f9c1e7a", "read-b82d6c05"
PULL = 7


@dataclass
class ShownThread:
    """A thread as a person sees it on any forge."""

    id: object
    path: str
    line: int
    text: str
    resolved: bool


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

    @property
    def is_write(self):
        return b'"mutation' in self.body if "graphql" in self.path else self.method != "GET"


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

    resolves_threads = True

    def __init__(self, tls=None):
        self.requests, self.faults, self.comments = [], [], []
        self.remote = None
        self.head = self.merged_as = None
        self._last_id = 100
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.forge = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self._server.server_port}"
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
        self.comments.append(self._comment(author, body, at))
        return self.comments[-1]

    def _comment(self, author, body, at="2999-01-01T00:00:00Z"):
        self._last_id += 1
        return {"id": self._last_id, "body": body, "created_at": at, **self._by(author)}

    def host(self, project):
        """Makes a copy of the project this forge's repository, and the project's `origin`."""
        folder = project.path.parent / "hosted.git"
        project.git("clone", "-q", "--bare", project.path, folder)
        self.remote = Project(folder)
        project.git("remote", "add", "origin", folder)
        project.git("fetch", "-q", "origin")

    def propose(self, project):
        """Makes the project's HEAD the head of the pull request, and returns its number."""
        project.git("push", "-qf", "origin", f"HEAD:{self.head_ref}")
        self.head = project.git("rev-parse", "HEAD")
        return PULL

    def _diff_lines(self, commit, path):
        """The old number, or None, for each new line that the pull request's diff shows."""
        lines, old, new = {}, None, None
        for line in self.remote.git("diff", "-M", f"main...{commit}").split("\n"):
            if line.startswith("diff "):
                old = new = None
                is_wanted = line.endswith(f" b/{path}")
            elif match := re.match(r"@@ -(\d+)\S* \+(\d+)", line):
                old, new = map(int, match.groups())
            elif new is not None and is_wanted and not line.startswith("\\"):
                if not line.startswith("-"):
                    lines[new] = None if line.startswith("+") else old
                old, new = old + (not line.startswith("+")), new + (not line.startswith("-"))
        return lines

    def said(self, marker):
        """The bodies of the job's comments with that marker."""
        own = (each for each in self.comments if self._by(self.account).items() <= each.items())
        return [each["body"] for each in own if each["body"].startswith(f"<!-- findings:{marker}")]

    @property
    def writes(self):
        return [each for each in self.requests if each.is_write]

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
