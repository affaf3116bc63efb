"""A real Gitea on loopback. Each test gets a private repository of its own."""

import itertools
import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager

import httpx

from tests.support.forge import ShownThread
from tests.support.project import ROOT, Project

PASSWORD = "only-for-tests"
_ACCESS = {"findings-bot": "write", "maintainer": "write", "colleague": "write", "reader": "read"}
_SETTINGS = """
WORK_PATH = {folder}
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
[repository]
ROOT = {folder}/repositories
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[api]
MAX_RESPONSE_ITEMS = 2
[indexer]
ISSUE_INDEXER_TYPE = db
[actions]
ENABLED = false
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Error
"""


def program():
    return shutil.which("gitea") or shutil.which("gitea", path=ROOT / ".tools" / "bin")


def eventually(attempt, seconds=60):
    """The first true result. Gitea does much of its work in queues."""
    deadline = time.monotonic() + seconds
    while not (result := attempt()):
        assert time.monotonic() < deadline, "Gitea did not get there in time"
        time.sleep(0.1)
    return result


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def running(folder):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (folder / "app.ini").write_text(_SETTINGS.format(folder=folder, port=port))
    command = [program(), "--config", folder / "app.ini"]
    options = {"cwd": folder, "env": {"PATH": os.environ["PATH"], "HOME": str(folder)}}
    admin = ["--admin", "--username", "chief", "--password", PASSWORD, "--email", "chief@example.com"]
    for arguments in (["migrate"], ["admin", "user", "create", *admin, "--must-change-password=false"]):
        subprocess.run([*command, *arguments], check=True, capture_output=True, **options)
    with (folder / "log.txt").open("w") as log:
        process = subprocess.Popen([*command, "web"], stdout=log, stderr=log, **options)
    try:
        eventually(lambda: _listens(port) or process.poll() is not None)
        assert process.poll() is None, (folder / "log.txt").read_text()
        yield Server(folder, f"http://127.0.0.1:{port}")
    finally:
        process.kill()
        process.wait()


class Server:
    def __init__(self, folder, url):
        self.folder, self.url = folder, url
        self.numbers = itertools.count(1)
        self.client = httpx.Client(base_url=f"{url}/api/v1", trust_env=False, timeout=60)
        self.tokens = {"chief": self._token("chief")}
        for name in _ACCESS:
            account = {"username": name, "email": f"{name}@example.com", "password": PASSWORD}
            self.ask("POST", "/admin/users", account | {"must_change_password": False})
            self.tokens[name] = self._token(name)
        self.ask("POST", "/orgs", {"username": "acme"})

    def _token(self, name):
        body = {"name": "tests", "scopes": ["all"]}
        return self.client.post(f"/users/{name}/tokens", json=body, auth=(name, PASSWORD)).json()["sha1"]

    def request(self, method, path, body=None, user="chief"):
        return self.client.request(
            method, path, json=body, headers={"Authorization": f"token {self.tokens[user]}"}
        )

    def ask(self, *arguments, **options):
        response = self.request(*arguments, **options)
        assert response.is_success, response.text
        return response.json() if response.content else None


class Gitea:
    """One repository with one pull request. It has the methods that the stand-ins have."""

    account = "findings-bot"
    token_variable = "GITEA_TOKEN"
    resolves_threads = False
    """This version has no API for that."""

    def __init__(self, server, owner="acme"):
        self.server, self.url, self.token = server, server.url, server.tokens[self.account]
        name = f"shop{next(server.numbers)}"
        self.name = f"{owner}/{name}"
        self.repository, self.api = f"{self.url}/{self.name}", f"/repos/{self.name}"
        self.remote = Project(server.folder / "repositories" / f"{self.name}.git")
        self.head = None
        server.ask("POST", f"/admin/users/{owner}/repos", {"name": name, "private": True})
        for user, permission in _ACCESS.items():
            if user != owner:
                server.ask("PUT", f"{self.api}/collaborators/{user}", {"permission": permission})

    @property
    def environment(self):
        return {"GITEA_SERVER_URL": self.url, "GITEA_REPOSITORY": self.name}

    def host(self, project):
        address = self.repository.replace("://", f"://maintainer:{self.server.tokens['maintainer']}@")
        project.git("remote", "add", "origin", f"{address}.git")
        project.git("push", "-q", "origin", "main")

    def propose(self, project):
        project.git("push", "-qf", "origin", "HEAD:refs/heads/topic")
        if self.head is None:
            pull = {"title": "Add coupons", "head": "topic", "base": "main"}
            eventually(
                lambda: self.server.request("POST", f"{self.api}/pulls", pull, "maintainer").is_success
            )
        self.head = project.git("rev-parse", "HEAD")
        eventually(lambda: self.remote.git("rev-parse", "refs/pull/1/head") == self.head)
        return 1

    def say(self, author, body):
        return self.server.ask("POST", f"{self.api}/issues/1/comments", {"body": body}, author)

    def said(self, marker):
        comments = self.server.ask("GET", f"{self.api}/issues/1/comments")
        own = (each["body"] for each in comments if each["user"]["login"] == self.account)
        return [body for body in own if body.startswith(f"<!-- findings:{marker}")]

    def threads(self):
        """As the page of the changed files groups them: by line."""
        by_line = {}
        for page in itertools.count(1):
            reviews = self.server.ask("GET", f"{self.api}/pulls/1/reviews?page={page}&limit=2")
            if not reviews:
                break
            for review in reviews:
                for each in self.server.ask("GET", f"{self.api}/pulls/1/reviews/{review['id']}/comments"):
                    by_line.setdefault((each["path"], each["position"]), []).append(each)
        threads = []
        for (path, line), comments in by_line.items():
            comments.sort(key=lambda each: each["id"])
            ids = comments[0]["id"], comments[0]["pull_request_review_id"]
            text = "\n".join(each["body"] for each in comments)
            threads.append(ShownThread(ids, path, line, text, bool(comments[0]["resolver"])))
        return sorted(threads, key=lambda thread: thread.id)

    def start_thread(self, author, path, line, body):
        comment = {"path": path, "new_position": line, "body": body}
        review = {"event": "COMMENT", "commit_id": self.head, "comments": [comment]}
        self.server.ask("POST", f"{self.api}/pulls/1/reviews", review, author)

    def submit_review(self, author, body):
        self.server.ask("POST", f"{self.api}/pulls/1/reviews", {"event": "COMMENT", "body": body}, author)

    def say_in(self, thread, author, body):
        place = {"side": "proposed", "path": thread.path, "line": thread.line, "reply": thread.id[1]}
        self._submit(author, "pulls/1/files/reviews/comments", content=body, single_review="true", **place)

    def resolve_by_hand(self, thread, author):
        self._submit(author, "issues/resolve_conversation", action="Resolve", comment_id=thread.id[0])

    def _submit(self, author, address, **fields):
        """Sends a form of the web page, for what the API cannot do."""
        with httpx.Client(base_url=self.url, trust_env=False, timeout=60) as browser:
            browser.post("/user/login", data={"user_name": author, "password": PASSWORD})
            browser.get("/user/settings")
            form = fields | {"origin": "timeline", "_csrf": browser.cookies["_csrf"]}
            assert browser.post(f"/{self.name}/{address}", data=form).status_code == 200
