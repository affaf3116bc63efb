"""Where a CI job gets this tool. It is on no registry, and whatever has its name there is somebody else's."""

import re
from importlib.metadata import distribution
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import msgspec
from msgspec import Struct

from findings.model.errors import FindingsError
from findings.repo.git import Repo
from findings.repo.remote import without_credentials
from findings.workspace.workspace import Workspace

_PLAIN = re.compile(r"[\w./:@+%#=&~?-]+", re.ASCII).fullmatch
"""Nothing that a workflow or a shell would expand."""
_URL = re.compile(r"(?:git\+)?https?://[^/@]+/.+|git\+ssh://(?:\w+@)?[^/@]+/.+").fullmatch
_SCP_LIKE = re.compile(r"^\w+@([\w.-]+):/?")
_HINT = "Give a URL such as git+https://HOST/OWNER/REPO@COMMIT, or a wheel or a folder in this repository."


class _Vcs(Struct, frozen=True):
    commit_id: str


class _Archive(Struct, frozen=True):
    hashes: dict[str, str] = {}


class _DirectUrl(Struct, frozen=True):
    """What an installer records in direct_url.json."""

    url: str
    vcs_info: _Vcs | None = None
    archive_info: _Archive | None = None


def named_source(ws: Workspace, typed: str) -> str:
    if _URL(typed) and _PLAIN(typed):
        return typed
    if "://" in typed:
        raise FindingsError("--source is a URL that is local, holds credentials or needs escaping.", _HINT)
    if not (typed and (ws.folder / typed).exists()):
        raise FindingsError(f"--source {typed!r} is neither a URL nor a path that exists.", _HINT)
    # With the dot, pip takes no folder for the name of a package.
    path = f"./{ws.path(typed)}"
    if not _PLAIN(path):
        raise FindingsError(f"--source {typed!r} has characters that a workflow would misread.", "Rename it.")
    return path


def own_source() -> str | None:
    """Where this copy came from, pinned, if another machine can get it there."""
    try:
        text = distribution("review-findings").read_text("direct_url.json") or ""
        origin = msgspec.json.decode(text, type=_DirectUrl)
    except msgspec.DecodeError:
        return None
    if origin.archive_info:
        sha256 = origin.archive_info.hashes.get("sha256")
        source = without_credentials(origin.url) + (f"#sha256={sha256}" if sha256 else "")
    elif origin.url.startswith("file:"):
        commit = origin.vcs_info.commit_id if origin.vcs_info else "HEAD"
        source = _upstream(Path(url2pathname(urlsplit(origin.url).path)), commit)
    else:
        source = _pinned(origin.url, origin.vcs_info.commit_id) if origin.vcs_info else ""
    return source if _URL(source) and _PLAIN(source) else None


def _upstream(folder: Path, revision: str) -> str:
    """For a copy from a clone: that clone's origin, if it has the commit."""
    try:
        repo = Repo(folder)
    except FindingsError:
        return ""
    commit = repo.commit(revision) if repo.root == folder.resolve() else None
    if commit and repo.ask("for-each-ref", "--contains", commit, "refs/remotes/origin"):
        return _pinned(repo.settings.get("remote.origin.url", ""), commit)
    return ""


def _pinned(url: str, commit: str) -> str:
    """Over HTTPS, since a job has no SSH key."""
    web = re.sub(r"^ssh://([^/:]+)(?::\d+)?", r"https://\1", without_credentials(url))
    return "git+" + _SCP_LIKE.sub(r"https://\1/", web) + f"@{commit}"
