"""The table of commands."""

import importlib
import keyword
from collections.abc import Sequence
from typing import Annotated

import typer

from findings.cli.options import Database, Folders

COMMANDS = {
    "Track": ("add", "revalidate", "list", "show", "staged", "lsp", "demo"),
    "Decide": (
        "address",
        "review",
        "judge",
        "suggest",
        "dismiss",
        "propose",
        "reopen",
        "edit",
        "merge",
        "split",
        "trust",
    ),
    "Bring in and take out": ("scan", "import", "export", "rules", "undo"),
    "Share": ("sync", "summary", "replies", "handover", "redact"),
    "Remember": ("note", "fact", "recall", "brief", "mcp"),
    "Measure and maintain": ("metrics", "report", "init", "doctor"),
}

# Each group of the help has its modules in one folder of `cli/commands`.
_FOLDERS = {
    "Track": "track",
    "Decide": "decide",
    "Bring in and take out": "transfer",
    "Share": "share",
    "Remember": "remember",
    "Measure and maintain": "maintain",
}

_HELP = """Track code-review findings as hypotheses.

A finding is never closed without evidence, and never forgotten because code moved."""
_EPILOG = "Start with `findings demo`. Exit codes: 0 done, 1 the gate failed, 2 it could not be done."


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"findings {version('review-findings')}")
        raise typer.Exit


def _before_command(
    folders: Folders = None,
    db: Database = None,
    version: Annotated[
        bool, typer.Option("--version", is_eager=True, callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Commands read these options from their parent's context."""


def build_app(arguments: Sequence[str] = ()) -> typer.Typer:
    """Loads only the command that the arguments name, if any, since importing all would slow every run."""
    app = typer.Typer(
        help=_HELP,
        epilog=_EPILOG,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode="markdown",
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback(help=_HELP)(_before_command)
    named = named_command(arguments)
    for panel, names in COMMANDS.items():
        for name in names:
            if named in (None, name):
                file = f"{name}_" if keyword.iskeyword(name) else name
                module = f"findings.cli.commands.{_FOLDERS[panel]}.{file}"
                commands: typer.Typer = importlib.import_module(module).app
                for command in commands.registered_commands if not commands.info.name else ():
                    command.rich_help_panel = panel
                app.add_typer(commands, rich_help_panel=panel)
    return app


def named_command(arguments: Sequence[str]) -> str | None:
    rest = list(arguments)
    while rest[:1] in (["-C"], ["--db"]):
        del rest[:2]
    if rest[:1] == ["--version"]:
        return ""
    return rest[0] if rest and any(rest[0] in names for names in COMMANDS.values()) else None
