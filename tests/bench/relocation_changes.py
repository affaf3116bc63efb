"""The changes of the relocation benchmark. Each edits `scene.files`, and some first add a look-alike."""

import re
import tempfile
from pathlib import Path
from textwrap import dedent, indent

from tests.bench.relocation_scenes import (
    WORD,
    Line,
    copied,
    descendants,
    functions_in,
    labelled,
    relabelled,
    relabelled_by_text,
    require,
    run_tool,
    statements_in,
    text_of,
)

_NAMES = ["apply_rules", "collect", "next_batch", "prepare", "resolve_entry", "summarise", "with_defaults"]
_DEFINITIONS = re.compile(
    "function|class|method|impl|mod_|trait|struct|enum|interface|type_|package|decorated"
)


class Scene:
    """Three real files, and in the first a function on which the changes centre."""

    def __init__(self, texts, dialect, rng):
        self.dialect, self.rng = dialect, rng
        self.path, self.other = f"app/main{dialect.suffix}", f"app/other{dialect.suffix}"
        paths = (self.path, self.other, f"lib/third{dialect.suffix}")
        self.files = {path: labelled(text) for path, text in zip(paths, texts, strict=True)}
        long_enough = [f for f in functions_in(self.lines, dialect) if 4 <= f.rows.stop - f.rows.start <= 120]
        chosen = rng.choice(require(long_enough))
        self._label = self.lines[chosen.node.start_point.row].labels
        self.focus = self.lines[chosen.rows]
        """Lines that the change touches, of which some are flagged."""
        self.deleted = set()
        self.start()

    def start(self):
        """Makes the files, with the edits so far, the first version."""
        self.before = {path: list(lines) for path, lines in self.files.items()}

    @property
    def lines(self):
        return self.files[self.path]

    @property
    def function(self):
        functions = functions_in(self.lines, self.dialect)
        return require([f for f in functions if self._label <= self.lines[f.node.start_point.row].labels])[0]

    def statement(self, top_level=False):
        node = self.dialect.parse(text_of(self.lines)) if top_level else self.function.node
        found = [s for s in statements_in(node, self.lines) if s.node.text[:1] not in b"\"'"]
        found = [
            s
            for s in found
            if not _DEFINITIONS.search((s.node.child_by_field_name("declaration") or s.node).type)
        ]
        require(len(found) > 1)
        return self.rng.choice(found)

    def name(self):
        taken = text_of(self.lines)
        return self.rng.choice(require([name for name in _NAMES if name not in taken]))

    def cut(self, rows):
        self.focus = self.lines[rows]
        del self.lines[rows]
        return self.focus

    def delete(self, rows):
        self.deleted.update(*(line.labels for line in self.cut(rows)))

    def reword(self, rows, old, new):
        self.lines[rows] = _reworded(self.lines[rows], old, new)

    def touch(self, path):
        """An edit elsewhere, so that the file is among the changed ones."""
        self.files[path] += _helper(self, "unrelated_addition", labelled(self.dialect.call.format("log_it")))


def _reworded(lines, old, new):
    return [line.reworded(re.sub(rf"(?<![\w.]){old}\b", new, line.text)) for line in lines]


def _indented(lines, margin):
    rows = indent(dedent(text_of(lines)), margin).split("\n")
    return [line.reworded(row) for line, row in zip(lines, rows, strict=False)]


def _helper(scene, name, body):
    opening, closing = (line.format(name) for line in scene.dialect.helper)
    return [Line(""), *labelled(opening), *_indented(body, "    "), Line(closing)]


def _at_top_level(scene, function, lines):
    """A function as it would stand in another file: a method gets a new class."""
    if function.node.type == "method_definition":
        return [Line("class Relocated {"), *_indented(lines, "  "), Line("}")]
    return [Line(""), *_indented(lines, "")]


def _variable(scene):
    function = scene.function
    nodes = [node for node in descendants(function.node) if node.type == "identifier"]
    declared = [
        n.text.decode() for n in nodes if re.search("param|declar|assignment$|expression_list", n.parent.type)
    ]
    text = text_of(scene.lines[function.rows])
    names = {
        n for n in declared if n not in (function.name, "self") and len(re.findall(rf"\b{n}\b", text)) > 1
    }
    return scene.rng.choice(require(sorted(name for name in names if WORD.fullmatch(name))))


def _with_rope(scene, refactor):
    from rope.base.exceptions import RopeError
    from rope.base.project import Project

    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "main.py").write_text(text_of(scene.lines))
        project = Project(folder, ropefolder=None)
        try:
            project.do(refactor(project, project.get_file("main.py")))
        except RopeError:
            require(False)
        return Path(folder, "main.py").read_text()


def shift(scene):
    scene.lines[scene.function.rows.start : scene.function.rows.start] = [Line("")] * 3
    first = scene.statement()
    margin = re.match(r"\s*", scene.lines[first.rows.start].text)[0]
    scene.lines.insert(first.rows.start, Line(margin + scene.dialect.call.format("trace_step")))


def reformat(scene):
    if scene.dialect.suffix == ".go" and scene.before == scene.files:
        # Released Go is formatted already.
        plain = [line for line in scene.lines if not re.search("[\"'`]", line.text)]
        rough = {
            line: line.text.replace("\t", "  ").replace(" := ", ":=").replace(", ", ",") for line in plain
        }
        scene.lines[:] = [line.reworded(rough.get(line, line.text)) for line in scene.lines]
        scene.start()
    scene.lines[:] = relabelled(scene.lines, run_tool(scene.dialect.formatter, scene.lines))


def rename_function(scene):
    function, name = scene.function, scene.name()
    require(function.name not in ("constructor", "__init__"))
    scene.reword(slice(None), function.name, name)


def rename_variable(scene):
    old, new, rows = _variable(scene), scene.name(), scene.function.rows
    if not scene.dialect.uses_rope:
        return scene.reword(rows, old, new)
    from rope.refactor.rename import Rename

    node = next(
        n for n in descendants(scene.function.node) if n.text.decode() == old and n.type == "identifier"
    )
    offset = len(text_of(scene.lines).encode()[: node.start_byte].decode())
    text = _with_rope(scene, lambda project, file: Rename(project, file, offset).get_changes(new))
    scene.lines[:] = [line.reworded(row) for line, row in zip(scene.lines, text.split("\n"), strict=False)]
    return None


def change_signature(scene):
    row, column = scene.function.node.child_by_field_name("parameters").start_point
    extra = {".go": "ctx Context, ", ".rs": "ctx: &Context, "}.get(scene.dialect.suffix, "ctx, ")
    text = scene.lines[row].text
    scene.lines[row] = scene.lines[row].reworded(text[: column + 1] + extra + text[column + 1 :])


def reorder(scene):
    function = scene.function
    column = function.node.start_point.column
    siblings = [f for f in functions_in(scene.lines, scene.dialect) if f.node.start_point.column == column]
    other = scene.rng.choice(
        require(
            [
                f
                for f in siblings
                if f.node.parent.range == function.node.parent.range and f.rows != function.rows
            ]
        )
    )
    first, second = sorted((function.rows, other.rows), key=lambda rows: rows.start)
    early, late = scene.lines[first], scene.lines[second]
    scene.lines[second], scene.lines[first] = early, late


def move_file(scene):
    shift(scene)
    scene.files[f"core/engine{scene.dialect.suffix}"] = scene.files.pop(scene.path)


def split_file(scene):
    cuts = [s.rows.start for s in statements_in(scene.dialect.parse(text_of(scene.lines)), scene.lines)]
    cut = require([row for row in cuts if 0 < row <= scene.function.rows.start])[-1]
    scene.files[f"app/part{scene.dialect.suffix}"] = scene.cut(slice(cut, None))


def move_function(scene):
    function = scene.function
    scene.files[scene.other] += _at_top_level(scene, function, scene.cut(function.rows))


def extract(scene):
    statement, name = scene.statement(), scene.name()
    if scene.dialect.uses_rope:
        return _extract_with_rope(scene, statement.rows, name)
    margin = re.match(r"\s*", scene.lines[statement.rows.start].text)[0]
    body = scene.cut(statement.rows)
    scene.lines.insert(statement.rows.start, *labelled(margin + scene.dialect.call.format(name)))
    scene.files[scene.rng.choice((scene.path, scene.other))] += _helper(scene, name, body)
    return None


def _extract_with_rope(scene, rows, name):
    from rope.refactor.extract import ExtractMethod

    start, end = len(text_of(scene.lines[: rows.start])), len(text_of(scene.lines[: rows.stop])) - 1
    scene.focus = scene.lines[rows]
    text = _with_rope(scene, lambda project, file: ExtractMethod(project, file, start, end).get_changes(name))
    scene.lines[:] = relabelled_by_text(scene.lines, text)


def inline(scene):
    """An extraction, run backwards."""
    extract(scene)
    scene.before, scene.files = scene.files, scene.before


def _edit(scene, rows):
    calls = [row for row in range(rows.start, rows.stop) if re.search(r"\w\([^()]+\)", scene.lines[row].text)]
    row = scene.rng.choice(require(calls))
    line = scene.lines[row]
    scene.focus = [line]
    scene.lines[row] = line.reworded(re.sub(r"(\w\([^()]+)\)", r"\1, strict)", line.text, count=1))


def edit_line(scene):
    _edit(scene, scene.statement().rows)


def several_at_once(scene):
    focus = scene.focus
    for change in (rename_variable, edit_line, rename_function, move_function):
        change(scene)
    scene.path, scene.focus = scene.other, focus
    reformat(scene)


def copy_and_edit_original(scene):
    function = scene.function
    scene.files[f"app/copy{scene.dialect.suffix}"] = _at_top_level(scene, function, copied(scene.focus))
    edit_line(scene)


def delete_function(scene):
    scene.delete(scene.function.rows)


def delete_function_beside_copy(scene):
    function, name = scene.function, scene.name()
    copy = _reworded(copied(scene.focus), function.name, name)
    scene.lines[function.rows.stop : function.rows.stop] = copy
    scene.start()
    if scene.rng.random() < 0.5:
        _edit(scene, slice(function.rows.stop + 1, function.rows.stop + len(copy)))
    scene.delete(function.rows)


def delete_function_with_copy_elsewhere(scene):
    function = scene.function
    scene.files[scene.other] += _at_top_level(scene, function, copied(scene.focus))
    scene.start()
    scene.touch(scene.other)
    scene.delete(function.rows)


def delete_statement(scene):
    scene.delete(scene.statement().rows)


def delete_statement_beside_copy(scene):
    """The copy is in the same function, or in another one that is edited too."""
    statement = scene.statement()
    copy = copied(scene.lines[statement.rows])
    if scene.rng.random() < 0.5:
        scene.lines.extend(_helper(scene, scene.name(), copy))
        scene.start()
        scene.lines.insert(len(scene.lines) - 1, Line("    " + scene.dialect.call.format("trace_step")))
        return scene.delete(statement.rows)
    at = scene.statement().rows.start
    # Of two copies side by side, nothing could tell which one was deleted.
    require(at < statement.rows.start)
    scene.lines[at:at] = copy
    scene.start()
    return scene.delete(slice(statement.rows.start + len(copy), statement.rows.stop + len(copy)))


def edit_top_level(scene):
    _edit(scene, scene.statement(top_level=True).rows)


def move_top_level(scene):
    statement = scene.statement(top_level=True)
    # An import that the other file has already would not be written there twice.
    require(text_of(scene.lines[statement.rows]) not in text_of(scene.files[scene.other]))
    scene.files[scene.rng.choice((scene.path, scene.other))] += scene.cut(statement.rows)


def delete_top_level_beside_copy(scene):
    statement, path = scene.statement(top_level=True), scene.rng.choice((scene.path, scene.other))
    require(statement.rows.stop < len(scene.lines) - 3)
    scene.files[path] += copied(scene.lines[statement.rows])
    scene.start()
    scene.touch(path)
    scene.delete(statement.rows)


CHANGES = [
    shift,
    reformat,
    rename_function,
    rename_variable,
    change_signature,
    reorder,
    move_file,
    split_file,
    move_function,
    extract,
    inline,
    edit_line,
    several_at_once,
    copy_and_edit_original,
    delete_function,
    delete_function_beside_copy,
    delete_function_with_copy_elsewhere,
    delete_statement,
    delete_statement_beside_copy,
    edit_top_level,
    move_top_level,
    delete_top_level_beside_copy,
]
