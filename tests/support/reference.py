"""The command reference, generated from the commands themselves."""

import re

import typer

from findings.cli.app import COMMANDS, build_app
from findings.cli.options import COMMON, SELECT

HEAD = """# Commands

This page is generated from the commands' own help. Results go to standard output, and progress and warnings
to standard error. Paths are typed from the current folder, and printed from the repository's root.

| Exit code | Meaning |
|---|---|
| 0 | Done |
| 1 | The gate or a check failed, or there is no such fact |
| 2 | It could not be done. The message says why, and nothing is half written |
| 130 | Interrupted |

The JSON output is described in [JSON and Python](python-api.md).
"""


def leaves(command, name):
    if subcommands := getattr(command, "commands", None):
        for word, subcommand in subcommands.items():
            yield from leaves(subcommand, f"{name} {word}")
    else:
        yield name, command


def is_option(parameter):
    return parameter.opts[0].startswith("-")


def label(parameter):
    if not is_option(parameter):
        return (parameter.metavar or parameter.name.upper()).replace("[", "").replace("]", "")
    value = "" if parameter.is_flag else f" {parameter.metavar or 'VALUE'}"
    return ", ".join([*parameter.opts, *parameter.secondary_opts]) + value


def table(parameters):
    rows = ((f"`{label(each)}`", each.help or "") for each in parameters)
    cells = ["| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in rows]
    return ["| Argument | Meaning |", "|---|---|", *cells, ""] if cells else []


def in_panel(command, *panels):
    return [each for each in command.params if getattr(each, "rich_help_panel", None) in panels]


def section(name, command, selection):
    selects = list(map(label, in_panel(command, SELECT))) == list(map(label, selection))
    shared = in_panel(command, COMMON, *[SELECT] * selects)
    own = [each for each in command.params if each not in shared]
    usage = [
        re.sub(r", -\w", "", label(each)) if each.required else f"[{label(each)}]"
        for each in own
        if each.required or not is_option(each)
    ]
    formats = next((each.help for each in shared if each.name == "format"), None)
    notes = ["It takes the [selection options](#selection)."] if selects else []
    notes += [f"Formats: {formats}"] if formats not in (None, "text, json.") else []
    lines = [
        f"### {name}",
        "",
        f"`{' '.join(['findings', name, *usage])}`",
        "",
        command.help,
        "",
        *table(own),
    ]
    return [*lines, " ".join([*notes, command.epilog or ""]).strip(), ""]


def command_reference():
    commands = typer.main.get_command(build_app()).commands
    lines = [HEAD, "## Every command", "", *table(in_panel(commands["show"], COMMON))]
    lines += [
        "## Selection",
        "",
        "Each may be repeated. A finding must fit one value of every option given.",
        "",
    ]
    selection = in_panel(commands["list"], SELECT)
    lines += table(selection)
    for panel, names in COMMANDS.items():
        lines += [f"## {panel}", ""]
        for name in names:
            for words, command in leaves(commands[name], name):
                lines += section(words, command, selection)
    return "\n".join(lines)
