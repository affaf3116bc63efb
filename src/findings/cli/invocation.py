"""What every command shares: the common options, the workspace, and output in the chosen format."""

import importlib
import inspect
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import msgspec
import typer

from findings.cli import options
from findings.cli.progress import Bar
from findings.cli.terminal import complain, write
from findings.model.errors import FindingsError
from findings.model.finding import Finding
from findings.text.printable import ascii_json
from findings.workers import reporting_to

if TYPE_CHECKING:
    from findings.workspace.workspace import Workspace

JSON_VERSION = 1
BASIC_FORMATS = ("text", "json")
FINDING_FORMATS = (*BASIC_FORMATS, "markdown", "sarif", "github", "gitlab", "csv")
"""Each format after the basic ones is a module in `formats/write` with a `render(findings)`."""


class Invocation:
    def __init__(self, folder: Path, db: Path | None, format: str, cleanup: ExitStack) -> None:
        self.folder = folder
        self.db = db
        self.format = format
        self._cleanup = cleanup
        self._bar = Bar()
        cleanup.callback(self._bar.clear)
        cleanup.enter_context(reporting_to(self._bar.advance))

    @cached_property
    def ws(self) -> "Workspace":
        from findings.workspace.workspace import Workspace, ignore

        progress = self._bar if sys.stderr.isatty() else ignore
        return self._cleanup.enter_context(
            Workspace(self.folder, db=self.db, warn=self.warn, progress=progress)
        )

    def warn(self, message: str) -> None:
        self._bar.clear()
        complain("warning", message)

    def say(self, lines: Iterable[str] | str) -> None:
        """Prints lines that `terminal.styled` has made safe."""
        self._bar.clear()
        if text := lines if isinstance(lines, str) else "\n".join(lines):
            write(text)

    def emit(self, text: Callable[[], Iterable[str] | str], **keys: object) -> None:
        """Prints `keys` as JSON, or else what `text` gives."""
        self.say(as_json(keys) if self.format == "json" else text())

    def emit_findings(
        self, findings: Sequence[Finding], text: Callable[[], Iterable[str] | str], **keys: object
    ) -> None:
        if self.format in BASIC_FORMATS:
            self.emit(text, findings=findings, **keys)
        else:
            self.say(importlib.import_module(f"findings.formats.write.{self.format}").render(findings))


def as_json(keys: dict[str, object]) -> str:
    text = msgspec.json.format(msgspec.json.encode({"version": JSON_VERSION, **keys}), indent=2).decode()
    # The same JSON, but a CI runner finds no command in it, and a terminal no escape code.
    for unsafe in ("#[", "\x7f", "\x9b", "\x9d", "\x90"):
        text = text.replace(unsafe, f"\\u{ord(unsafe[0]):04x}{unsafe[1:]}")
    is_utf8 = sys.stdout.encoding.lower().replace("-", "") == "utf8"
    return text if is_utf8 else ascii_json(msgspec.json.decode(text))


Command = Callable[..., int | None]


def command(
    app: typer.Typer, name: str, *, example: str, formats: Sequence[str] = BASIC_FORMATS
) -> Callable[[Command], Command]:
    """Registers a function whose first parameter is an `Invocation`, and which may return an exit code.

    It gains the common options. A parameter `selection` becomes the options that select in bulk.
    """
    choices = ", ".join(formats)
    format_option = typer.Option(
        "--format", metavar="FORMAT", help=f"{choices}.", rich_help_panel=options.COMMON
    )

    def common(
        context: typer.Context,
        format: Annotated[str, format_option] = formats[0],
        json: options.Json = False,
        folders: options.Folders = None,
        db: options.Database = None,
    ) -> tuple[Path, Path | None, str]:
        before = context.find_root().params
        chosen = "json" if json else format.strip().lower()
        if chosen not in formats:
            raise FindingsError(f"`{name}` has no format {format!r}.", f"Use one of: {choices}.")
        return Path(*before.get("folders") or (), *folders or ()), db or before.get("db"), chosen

    def register(function: Command) -> Command:
        own = list(inspect.signature(function).parameters.values())[1:]
        groups: dict[str, Callable[..., Any]] = {"common": common}
        if any(parameter.name == "selection" for parameter in own):
            from findings.cli.selecting import selection_from

            groups = {"selection": selection_from, **groups}
        added = {key: inspect.signature(group).parameters for key, group in groups.items()}

        def run(**values: Any) -> None:
            made = {
                key: groups[key](**{each: values.pop(each) for each in names}) for key, names in added.items()
            }
            with ExitStack() as cleanup:
                folder, db, chosen = made.pop("common")
                code = function(Invocation(folder, db, chosen, cleanup), **values, **made)
            if code:
                raise typer.Exit(code)

        parameters = [each for each in own if each.name != "selection"]
        parameters += [each for names in added.values() for each in names.values()]
        run.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
            [each.replace(kind=inspect.Parameter.KEYWORD_ONLY) for each in parameters]
        )
        run.__annotations__ = {each.name: each.annotation for each in parameters}
        app.command(name, help=inspect.getdoc(function), epilog=f"Example: `{example}`")(run)
        return function

    return register
