"""Reads the rule files: the built-in pack, the repository's folders, and what an `sgconfig.yml` names."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeVar

import msgspec
from msgspec import Struct, field

from findings.model.cache import Cache
from findings.model.errors import FindingsError
from findings.model.tree import Tree
from findings.rules import pack
from findings.rules.definition import BUILT_IN, Examples, Rule, read_rule
from findings.syntax.languages import rule_language_named
from findings.text.decoding import decode

T = TypeVar("T")

OWN_FOLDER = ".findings/rules"
MAX_FILE_BYTES = 5_000_000

_SUFFIXES = (".yml", ".yaml")
_ID_LINE = re.compile(r"""^id:[ \t]*["']?([^\s"']+)""", re.M)


class LoadedRules(Struct):
    """The rules that were read. Whether ast-grep accepts a rule is not known yet."""

    rules: dict[str, Rule] = field(default_factory=dict)
    broken: dict[str, str] = field(default_factory=dict)
    """For each rule that cannot be used, by id: what is wrong with it."""
    problems: list[str] = field(default_factory=list)


class _TestFolder(Struct, rename="camel"):
    test_dir: str


class _Project(Struct, rename="camel"):
    """An `sgconfig.yml`."""

    rule_dirs: list[str] | None = None
    util_dirs: list[str] | None = None
    test_configs: list[_TestFolder] | None = None
    language_globs: dict[str, list[str]] | None = None


class _Utility(Struct):
    id: str
    language: str
    rule: dict[str, Any]
    utils: dict[str, Any] | None = None
    constraints: dict[str, Any] | None = None


class _TestCase(Struct):
    """ast-grep's form of examples: the rule reports what is invalid."""

    id: str
    valid: tuple[str, ...] | None = None
    invalid: tuple[str, ...] | None = None


def load(tree: Tree, folders: Sequence[str], cache: Cache | None = None) -> LoadedRules:
    return _Loader(tree).load(folders, pack.documents(cache))


class _Loader:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._loaded = LoadedRules()
        self._yaml_files = sorted(path for path in tree.blobs if path.lower().endswith(_SUFFIXES))
        self._utils: dict[str, dict[str, Any]] = {}
        self._language_globs: tuple[tuple[str, str], ...] = ()
        self._ast_grep_files: set[str] = set()
        self._test_cases: list[_TestCase] = []

    def load(self, folders: Sequence[str], built_in: Iterable[object]) -> LoadedRules:
        project = self._project()
        test_folders = [tests.test_dir for tests in project.test_configs or ()]
        for path, document in self._documents_in(project.util_dirs or ()):
            self._add_utility(path, document)
        for document in built_in:
            self._add_rule(BUILT_IN, document)
        for folder in folders:
            if not self._files_in([folder]):
                self._loaded.problems.append(f"{folder}: this rule folder has no YAML files.")
        rule_folders = [OWN_FOLDER, *folders, *(project.rule_dirs or ()), *test_folders]
        self._ast_grep_files = set(self._files_in(project.rule_dirs or ()))
        for path, document in self._documents_in(rule_folders, project.util_dirs or ()):
            if isinstance(document, dict) and "rule" not in document and {"valid", "invalid"} & set(document):
                self._test_cases += self._convert(path, document, _TestCase)
            else:
                self._add_rule(path, document)
        self._attach_test_cases()
        return self._loaded

    def _project(self) -> _Project:
        for name in ("sgconfig.yml", "sgconfig.yaml"):
            for document in self._documents(name, self._tree.read(name) or b""):
                for project in self._convert(name, document, _Project):
                    self._read_language_globs(name, project)
                    return project
        return _Project()

    def _read_language_globs(self, name: str, project: _Project) -> None:
        for language, globs in (project.language_globs or {}).items():
            try:
                self._language_globs += tuple((glob, rule_language_named(language)) for glob in globs)
            except FindingsError as error:
                self._loaded.problems.append(f"{name}: {error}")

    def _files_in(self, folders: Iterable[str]) -> list[str]:
        names = {posixpath.normpath(folder.replace("\\", "/")) for folder in folders}
        starts = tuple("" if name == "." else f"{name}/" for name in names)
        return [
            path
            for path in self._yaml_files
            if (path.startswith(starts) or path in names) and "__snapshots__/" not in path
        ]

    def _documents_in(self, folders: Iterable[str], but: Iterable[str] = ()) -> Iterator[tuple[str, Any]]:
        left_out = {*self._files_in(but), "sgconfig.yml", "sgconfig.yaml", ".findings/config.yaml"}
        for path in self._files_in(folders):
            if path not in left_out:
                documents = self._documents(path, self._tree.read(path) or b"")
                yield from ((path, document) for document in _with_ids(path, documents))

    def _documents(self, name: str, data: bytes) -> list[Any]:
        from findings.text.safe_yaml import load_documents

        text = decode(data[:MAX_FILE_BYTES])
        try:
            if len(data) > MAX_FILE_BYTES:
                raise FindingsError(f"{name} is larger than {MAX_FILE_BYTES:,} bytes.", "Split it.")
            documents = load_documents(text, name)
        except FindingsError as error:
            self._break(_ID_LINE.findall(text), str(error))
            return []
        return [one for listed in documents for one in (listed if isinstance(listed, list) else [listed])]

    def _convert(self, name: str, document: object, shape: type[T]) -> list[T]:
        try:
            return [msgspec.convert(document, shape)]
        except msgspec.ValidationError as error:
            self._loaded.problems.append(f"{name}: {str(error).replace('`$.', '`')}.")
            return []

    def _add_utility(self, path: str, document: object) -> None:
        for utility in self._convert(path, document, _Utility):
            try:
                if utility.constraints:
                    raise FindingsError(
                        "a shared utility cannot have `constraints`.", "Put them in the rule."
                    )
                known = self._utils.setdefault(rule_language_named(utility.language), {})
                known.update(utility.utils or {}, **{utility.id: utility.rule})
            except FindingsError as error:
                self._loaded.problems.append(f"{path}: {error}")

    def _add_rule(self, origin: str, document: object) -> None:
        given = document.get("id") if isinstance(document, dict) else None
        ids = [given] if isinstance(given, str) else []
        try:
            rule = read_rule(
                document, origin, self._utils, self._language_globs, origin in self._ast_grep_files
            )
            earlier = self._loaded.rules.get(rule.id)
            if earlier and earlier.origin != BUILT_IN:
                raise FindingsError(f"{earlier.origin} has a rule with the same id.", "Rename one of them.")
        except FindingsError as error:
            self._break(ids, ", rule ".join([origin, *ids]) + f": {error}")
            return
        if rule.id not in self._loaded.broken:
            self._loaded.rules[rule.id] = rule

    def _break(self, ids: list[str], problem: str) -> None:
        """A broken rule also hides the built-in one that it replaces: that one may mean something else."""
        self._loaded.problems.append(problem)
        for rule_id in ids:
            self._loaded.broken[rule_id] = problem
            self._loaded.rules.pop(rule_id, None)

    def _attach_test_cases(self) -> None:
        for case in self._test_cases:
            if rule := self._loaded.rules.get(case.id):
                examples = Examples(
                    rule.examples.match + (case.invalid or ()), rule.examples.no_match + (case.valid or ())
                )
                self._loaded.rules[case.id] = msgspec.structs.replace(rule, examples=examples)


def _with_ids(path: str, documents: list[Any]) -> Iterator[Any]:
    """As in ast-grep, a rule without an `id` is named after its file, with a number if that has several."""
    stem = posixpath.splitext(posixpath.basename(path))[0]
    for number, document in enumerate(documents):
        if isinstance(document, dict) and "id" not in document:
            yield {"id": f"{stem}-{number}" if len(documents) > 1 else stem, **document}
        else:
            yield document
