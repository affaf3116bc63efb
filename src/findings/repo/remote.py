"""Which repository and ref hold the shared log."""

import re
from typing import Self

from msgspec import Struct

from findings.model.errors import FindingsError
from findings.repo.git import Repo

_REMOTE_URL = re.compile(r"remote\.(.+)\.url").fullmatch
_CREDENTIALS = re.compile(r"(?<=://)[^/\s]*@")
_HINT = "Use `git remote add`, or give a name or a URL with --remote or as `sync.remote` in the config."


class Remote(Struct, frozen=True):
    target: str
    """A remote's name or a URL. A URL may contain a password, so messages show `name` instead."""
    ref: str

    @classmethod
    def choose(cls, repo: Repo, target: str | None, ref: str) -> Self:
        if not ref.startswith("refs/") or ref.count("/") < 2 or repo.ask("check-ref-format", ref) is None:
            raise FindingsError(
                f"`sync.ref` is {ref!r}, which is not the full name of a ref.",
                "Write it like refs/findings/log, or refs/heads/findings-log for a branch.",
            )
        names = remote_names(repo)
        if target is None:
            if not names:
                raise FindingsError("This repository has no remote to sync with.", _HINT)
            if "origin" not in names and len(names) > 1:
                raise FindingsError(
                    f"This repository has several remotes ({', '.join(names)}), and none is named origin.",
                    "Choose one with --remote, or as `sync.remote` in the config.",
                )
            return cls("origin" if "origin" in names else names[0], ref)
        if target not in names and not _is_url(repo, target):
            known = f"This repository has {', '.join(names)}. " if names else ""
            raise FindingsError(f"There is no remote {without_credentials(target)!r}.", known + _HINT)
        return cls(target, ref)

    @property
    def name(self) -> str:
        return without_credentials(self.target)


def remote_names(repo: Repo) -> list[str]:
    return sorted(match[1] for key in repo.settings if (match := _REMOTE_URL(key)))


def _is_url(repo: Repo, target: str) -> bool:
    if not target or target.startswith("-") or "\0" in target:
        return False
    return ":" in target or "/" in target or (repo.root / target).exists()


def without_credentials(text: str) -> str:
    return _CREDENTIALS.sub("", text)
