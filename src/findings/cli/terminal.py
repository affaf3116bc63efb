"""Writes to the terminal. Everything passes through `printable`, so users' text stays text."""

import os
import sys
from typing import TextIO

import typer

from findings.text.printable import printable


def has_colour(stream: TextIO) -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    return bool(os.environ.get("FORCE_COLOR")) or (stream.isatty() and os.environ.get("TERM") != "dumb")


def styled(text: object, colour: str | None = None, *, bold: bool = False, dim: bool = False) -> str:
    """Harmless text for standard output, coloured on a terminal."""
    safe = printable(str(text))
    if (colour or bold or dim) and has_colour(sys.stdout):
        return typer.style(safe, fg=colour, bold=bold or None, dim=dim or None)
    return safe


def write(text: str, stream: TextIO | None = None) -> None:
    """Writes safe text and a line end. A closed pipe does not stop the command."""
    stream = stream or sys.stdout
    try:
        stream.write(text if text.endswith("\n") else text + "\n")
        stream.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def complain(label: str, message: str, hint: str | None = None) -> None:
    prefix = f"{label}:"
    if has_colour(sys.stderr):
        prefix = typer.style(prefix, fg="red" if label == "error" else "yellow", bold=True)
    write(f"{prefix} {printable(message)}" + (f"\n{printable(hint)}" if hint else ""), sys.stderr)
