"""Where a CI job gets this tool. It is on no registry, and a package of that name there is not ours."""

import base64
import hashlib
import io
import re
import zipfile
from collections.abc import Iterator
from importlib.metadata import distribution
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import msgspec
from msgspec import Struct

from findings.model.errors import FindingsError
from findings.repo.git import Repo
from findings.repo.remote import without_credentials
from findings.rules.pack import pack_folder
from findings.workspace.workspace import Workspace

_PLAIN = re.compile(r"[\w./:@+%#=&~?-]+", re.ASCII).fullmatch
"""Matches text that has nothing which a workflow or a shell would expand."""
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
    if not ws.repo.ask("ls-files", "--cached", "--others", "--exclude-standard", "--", path):
        raise FindingsError(
            f"git ignores {path}, so a job would not have it.", f"Run `git add --force {path}` first."
        )
    return path


def own_wheel() -> tuple[str, bytes]:
    """The name and content of a wheel of this very copy, made from its installed files."""
    installed = distribution("review-findings")
    stem = f"review_findings-{installed.version}"
    contents = dict(_files(files("findings"), "findings")) | dict(_files(pack_folder(), "findings/rule_pack"))
    for name in ("METADATA", "WHEEL", "entry_points.txt"):
        contents[f"{stem}.dist-info/{name}"] = (installed.read_text(name) or "").encode()
    record = f"{stem}.dist-info/RECORD"
    rows = [f"{name},sha256={_hash(content)},{len(content)}\n" for name, content in contents.items()]
    contents[record] = "".join([*rows, f"{record},,\n"]).encode()
    wheel = io.BytesIO()
    with zipfile.ZipFile(wheel, "w") as archive:
        for name, content in contents.items():
            # An entry without a date gives the same wheel every time.
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return f"{stem}-py3-none-any.whl", wheel.getvalue()


def _files(folder: Traversable, prefix: str) -> Iterator[tuple[str, bytes]]:
    for entry in sorted(folder.iterdir(), key=lambda each: each.name):
        if entry.is_file():
            yield f"{prefix}/{entry.name}", entry.read_bytes()
        elif entry.name != "__pycache__":
            yield from _files(entry, f"{prefix}/{entry.name}")


def _hash(content: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")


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
    """For a copy that was installed from a clone: the clone's origin, if the origin has the commit."""
    try:
        repo = Repo(folder)
    except FindingsError:
        return ""
    commit = repo.commit(revision) if repo.root == folder.resolve() else None
    if commit and repo.ask("for-each-ref", "--contains", commit, "refs/remotes/origin"):
        return _pinned(repo.settings.get("remote.origin.url", ""), commit)
    return ""


def _pinned(url: str, commit: str) -> str:
    """The address of that commit for pip. It uses HTTPS, since a job has no SSH key."""
    web = re.sub(r"^ssh://([^/:]+)(?::\d+)?", r"https://\1", without_credentials(url))
    return "git+" + _SCP_LIKE.sub(r"https://\1/", web) + f"@{commit}"
