"""A quick way to tell that a change cannot have reached flagged code, without analysing that code again.

In the files that the code depends on, only functions may have been edited, added or removed. Such a function
matters if it is a part, sets a field or a global variable that a part names, has a name that a part mentions,
or calls the flagged code. Any other file matters if it now defines a name that a part mentions, or calls it.
"""

from collections.abc import Callable, Collection, Mapping
from functools import cache

from findings.anchors.code.files import File, family_of
from findings.anchors.dependencies.file_edits import FileEdits, Words, compare_versions, word_set
from findings.anchors.dependencies.names.codebase import Codebase, distance, is_test
from findings.anchors.dependencies.names.module import Module
from findings.anchors.dependencies.stored import Dependencies, Part, Role
from findings.anchors.stored.bodies import Code
from findings.model.bodies import Bodies
from findings.syntax.languages import language_of
from findings.syntax.naming import SymbolKind

ReadBlob = Callable[[str], bytes | None]

_MAX_OTHER_FILES = 60
"""To compare more changed files takes longer than the analysis does."""


class _OneFile:
    """A tree of an earlier version of one file."""

    def __init__(self, path: str, blob: str, read_blob: ReadBlob) -> None:
        self.blobs = {path: blob}
        self._read_blob = read_blob

    def read(self, path: str) -> bytes | None:
        return self._read_blob(self.blobs[path])


class Edits:
    """Between earlier versions of files and today's. Each version is compared once."""

    def __init__(self, today: Codebase, bodies: Bodies, read_blob: ReadBlob) -> None:
        self._today = today
        self._bodies = bodies
        self._read_blob = read_blob
        self._in_file = cache(self._find_in_file)

    def spare(self, dependencies: Dependencies, before: Mapping[str, str], condition: str) -> bool:
        """Whether the dependencies are certain to be as they were.

        `before` has the earlier blobs of their files, and of all files that have changed. A new one has "".
        """
        now, own = self._today.tree.blobs, {part.path for part in dependencies.parts}
        if not own <= before.keys():
            return False
        changed = [path for path, blob in before.items() if blob != now.get(path, "")]
        others = _in_sight_of(own, [path for path in changed if path not in own])
        parts = [part for part in dependencies.parts if part.role is not Role.CALLER]
        codes = [code for part in parts if (code := self._code_of(part, before[part.path]))]
        if (
            len(others) > _MAX_OTHER_FILES
            or len(codes) < len(parts)
            or not all(part.digests for part in parts)
        ):
            return False
        names = {part.name for part in dependencies.parts}
        names |= {part.digests.tokens for part in dependencies.parts if part.digests}
        mentioned = word_set(condition, *(code.text for code in codes))
        # A part such as a whole class has functions in it.
        inside = word_set(*(code.text for code in codes if code.kind is not SymbolKind.FUNCTION))
        used_by = self._names_of_flagged(parts[0], codes[0])

        def may_reach(path: str) -> bool:
            edits = self._in_file(path, before[path])
            if edits is None or any(each.words & used_by for each in edits.functions):
                return True
            if path not in own:
                if edits.has_new_bases or edits.new_names & mentioned:
                    return True
                is_beside = edits.shares_globals and any(distance(path, each) == 0 for each in own)
                if not (is_beside or edits.types & mentioned):
                    return False
            return not edits.only_functions or any(
                each.names & names or each.own_name & inside or each.offers & mentioned
                for each in edits.functions
            )

        return not any(map(may_reach, [*own.intersection(changed), *others]))

    def _code_of(self, part: Part, blob: str) -> Code | None:
        """For a part that was too long to be stored whole, all of its file is taken."""
        code = self._bodies.get(part.code, Code)
        if code is None or not part.is_cut:
            return code
        file = self._version(part.path, blob).file(part.path)
        return Code(text=file.text) if file else None

    def _version(self, path: str, blob: str) -> Codebase:
        is_todays = self._today.tree.blobs.get(path) == blob
        return self._today if is_todays else Codebase(_OneFile(path, blob, self._read_blob))

    def _names_of_flagged(self, part: Part, code: Code) -> Words:
        """A function is used by its name, a constructor by its class's, and other code by the names in it."""
        language, own_name = language_of(part.path), part.name.rpartition(".")[2]
        if language is None or language.flow is None or code.kind is not SymbolKind.FUNCTION:
            return word_set(part.name, code.text)
        return word_set(part.name if own_name in language.flow.constructors else own_name)

    def _find_in_file(self, path: str, blob: str) -> FileEdits | None:
        """None if a version is not at hand, or cannot be analysed."""
        old, new = self._module(path, blob), self._module(path, self._today.tree.blobs.get(path, ""))
        if old is None or new is None or old.file.structure.errors or new.file.structure.errors:
            return None
        return compare_versions(old, new)

    def _module(self, path: str, blob: str) -> Module | None:
        if blob:
            return self._version(path, blob).module(path)
        language = language_of(path)
        return Module(File(path, "", b""), language.flow) if language and language.flow else None


def _in_sight_of(own: Collection[str], paths: list[str]) -> list[str]:
    """The paths in which the analysis of code in its own files may look for a name."""
    families = {family_of(path) for path in own if (language := language_of(path)) and language.flow}
    sees_tests = any(map(is_test, own))
    return [path for path in paths if family_of(path) in families and (sees_tests or not is_test(path))]
