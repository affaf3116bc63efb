"""A digest of one scanner's own settings in one version of the code."""

import json
import re
import tomllib
from collections.abc import Iterator
from functools import cached_property

from findings.model.ids import digest
from findings.model.tree import Tree
from findings.text.decoding import decode

_OTHER_NAMES = {"tsc": "tsconfig", "opengrep": "semgrep", "go": "vet"}
"""For a tool whose files are not named after its first word."""
_SUFFIX = r"(?:\.(?:toml|ini|cfg|conf|ya?ml|json[c5]?|[cm]?[jt]s|xml|neon|properties))?"
_DATA_SUFFIXES = (".toml", ".ini", ".cfg", ".yml", ".yaml", ".json", ".xml", "rc")
_SHARED = ("pyproject.toml", "package.json", "setup.cfg", "tox.ini")
_SAVED_REPORT = re.compile(r'"(?:runs|results|diagnostics|check_name)"\s*:|<checkstyle|\A\s*\[\s*[{\]]')
_STARTS_TOOLS = re.compile(
    r"(?:.*/)?(?:makefile|justfile|noxfile\.py|tox\.ini|package\.json|\.gitlab-ci\.yml|.*\.sh)"
    r"|\.github/workflows/.*|scripts/[^/.]*"
)
_CHOOSING_FLAG = (
    r"\s(?:--(?:extend-)?(?:select|ignore|exclude|disable|skip|config|rule|severity)|-[cdstxl]+\b)"
)
_COMMENT_OR_BLANK = re.compile(r"^\s*(?:(?:#|//).*)?\n", re.MULTILINE)
_INI_SECTION = re.compile(r"^(?=\[)", re.MULTILINE)
_READS_RULE_FILES = ("semgrep", "opengrep")
_FIRST_RULE = re.compile(r"^rules:\s*\n( *)- ", re.MULTILINE)
_RULE_ID = re.compile(r"""\bid:\s*["']?([\w.-]+)""")


class ToolSettings:
    def __init__(self, tree: Tree, tool: str, command: str = "") -> None:
        """Files that the `command` names count as settings too."""
        self._tree = tree
        self._tool = tool.partition(" ")[0]
        self._name = _OTHER_NAMES.get(self._tool, self._tool)
        self._arguments = {word.removeprefix("./") for word in re.split(r"""[\s='"]+""", command)}

    def digest_for(self, rule: str) -> str:
        """Of a file that defines rules, only the definition of this rule counts."""
        parts = rule.split(".")
        names = (".".join(parts[at:]) for at in range(len(parts)))
        return digest(self._common, *(self._definitions.get(name, "") for name in names))

    def _text(self, path: str) -> str:
        return _COMMENT_OR_BLANK.sub("", decode(self._tree.read(path) or b"") + "\n")

    @cached_property
    def _common(self) -> str:
        name = re.escape(self._name)
        own_file = re.compile(rf"\.?{name}(?:rc|ignore|[._-]?(?:config|ignore)|\.\w+(?=\.))?{_SUFFIX}")
        command_line = re.compile(rf"^.*\b{re.escape(self._tool)}\b.*{_CHOOSING_FLAG}.*$", re.MULTILINE)
        found: list[tuple[str, object]] = []
        for path in sorted(self._tree.blobs.keys() - self._rule_files.keys()):
            lowered = path.lower()
            file_name = lowered.rpartition("/")[2]
            if _STARTS_TOOLS.fullmatch(lowered):
                found += ((path, line.strip()) for line in command_line.findall(self._text(path)))
            elif file_name not in _SHARED and (own_file.fullmatch(file_name) or self._is_named(path)):
                text = self._text(path)
                found += [] if _SAVED_REPORT.search(text) else [(path, text)]
            found += ((path, section) for section in self._sections(path, file_name))
        return digest(*map(repr, found))

    def _is_named(self, path: str) -> bool:
        return path in self._arguments and (path.endswith(_DATA_SUFFIXES) or ".config." in path)

    def _sections(self, path: str, file_name: str) -> Iterator[object]:
        """The tool's parts of the files that several tools share."""
        try:
            if file_name == "pyproject.toml":
                yield from _own_values(tomllib.loads(self._text(path)).get("tool"), self._name)
            elif file_name == "package.json":
                yield from _own_values(json.loads(self._text(path)), self._name)
            elif file_name in ("setup.cfg", "tox.ini"):
                sections = _INI_SECTION.split(self._text(path))
                yield from (each for each in sections if self._name in each.partition("\n")[0].lower())
        except (ValueError, RecursionError):
            yield self._tree.blobs[path]

    @cached_property
    def _rule_files(self) -> dict[str, list[str]]:
        """The YAML files that define the tool's rules, each as the list of its rules."""
        files = {}
        for path in self._tree.blobs if self._tool in _READS_RULE_FILES else ():
            text = self._text(path) if path.endswith((".yml", ".yaml")) else ""
            if first := _FIRST_RULE.search(text):
                files[path] = re.split(rf"(?m)^{first[1]}- ", text)[1:]
        return files

    @cached_property
    def _definitions(self) -> dict[str, str]:
        definitions: dict[str, str] = {}
        for _, rules in sorted(self._rule_files.items()):
            for rule in rules:
                if named := _RULE_ID.search(rule):
                    definitions[named[1]] = definitions.get(named[1], "") + rule
        return definitions


def _own_values(table: object, name: str) -> list[str]:
    if not isinstance(table, dict):
        return []
    return [
        json.dumps(table[key], sort_keys=True, default=str) for key in sorted(table) if key.startswith(name)
    ]
