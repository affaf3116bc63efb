"""The languages that ast-grep parses. They are its own, and more than those that have symbols."""

from functools import cache
from pathlib import PurePosixPath

from findings.model.errors import FindingsError

_EXTENSIONS = {
    "bash": "sh bash bats ksh zsh",
    "c": "c h",
    "cpp": "cc cpp cxx c++ hh hpp hxx cu ino",
    "csharp": "cs",
    "css": "css scss",
    "dart": "dart",
    "elixir": "ex exs",
    "go": "go",
    "haskell": "hs",
    "hcl": "hcl tf tfvars",
    "html": "html htm xhtml",
    "java": "java",
    "javascript": "js jsx cjs mjs",
    "json": "json",
    "kotlin": "kt kts ktm",
    "lua": "lua",
    "markdown": "md markdown",
    "nix": "nix",
    "php": "php",
    "python": "py pyi pyw py3 bzl",
    "ruby": "rb rbw gemspec rake",
    "rust": "rs",
    "scala": "scala sc sbt",
    "solidity": "sol",
    "swift": "swift",
    "tsx": "tsx",
    "typescript": "ts cts mts",
    "yaml": "yaml yml",
}
_BY_EXTENSION = {extension: name for name, known in _EXTENSIONS.items() for extension in known.split()}
_OTHER_NAMES = {"golang": "go", "c#": "csharp", "shell": "bash"}
_FAMILIES = (("javascript", "typescript", "tsx"), ("c", "cpp"))


def language_named(name: str) -> str:
    typed = name.strip().lower()
    language = typed if typed in _EXTENSIONS else _OTHER_NAMES.get(typed) or _BY_EXTENSION.get(typed)
    if language is None:
        raise FindingsError(
            f"{name!r} is no language that rules can parse.",
            f"Use one of {', '.join(_EXTENSIONS)}, or write a `regex` rule.",
        )
    return language


def language_of(path: str) -> str | None:
    _, dot, extension = path.rpartition(".")
    return _BY_EXTENSION.get(extension.lower()) if dot else None


def relatives(language: str) -> tuple[str, ...]:
    """The language, with those to which its code can move unchanged."""
    return next((family for family in _FAMILIES if language in family), (language,))


@cache
def module_name(path: str) -> str:
    """The word by which other code refers to the file."""
    file = PurePosixPath(path)
    named_by_folder = file.stem in ("__init__", "index", "mod") or file.suffix == ".go"
    return file.parent.name if named_by_folder else file.stem
