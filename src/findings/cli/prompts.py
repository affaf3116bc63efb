"""Asks the user questions: with single keys on a terminal, and line by line from a pipe."""

import sys
from collections.abc import Sequence

import typer

from findings.cli.terminal import write


class Prompter:
    def __init__(self) -> None:
        self._on_terminal = sys.stdin.isatty()
        self._wants_note = False
        self._read_ahead: str | None = None

    def choose(self, question: str, choices: Sequence[str]) -> str | None:
        """The choice that starts with what was typed. None for an empty answer."""
        self._wants_note = False
        while typed := self._answer(question, choices):
            if choice := _choice_for(typed, choices):
                self._wants_note = typed[0].isupper() if self._on_terminal else len(typed) > 1
                return choice
            write("That is not one of the choices.", sys.stderr)
        return None

    def note(self, next_choices: Sequence[str], *, always: bool = False) -> str | None:
        """The note for the last choice. One key needs none, and a capital letter asks for one."""
        wanted = self._wants_note
        if self._on_terminal and not (wanted or always):
            return None
        line = self._line("Note (optional)")
        # In a pipe, a note may follow one key too, but so may the next answer.
        may_be_answer = line is not None and (len(line) == 1 or line in next_choices)
        if may_be_answer and not (wanted or self._on_terminal) and _choice_for(line or "", next_choices):
            self._read_ahead = line
            return None
        return line

    def _answer(self, question: str, choices: Sequence[str]) -> str | None:
        if self._read_ahead:
            typed, self._read_ahead = self._read_ahead, None
            return typed
        if not self._on_terminal:
            return self._line(f"{question} ({', '.join(choices)})")
        keys = ", ".join(_with_key(each, choices) for each in choices)
        print(f"{question} ({keys}): ", end="", file=sys.stderr, flush=True)
        typed = ""
        while len([each for each in choices if each.startswith(typed.lower())]) > 1:
            try:
                key = typer.getchar()[:1]
            except EOFError:
                key = "q"
            if not key.strip():
                break
            typed += key
        print(_choice_for(typed, choices) or "", file=sys.stderr)
        return typed or None

    def _line(self, question: str) -> str | None:
        print(f"{question}: ", end="", file=sys.stderr, flush=True)
        line = sys.stdin.readline()
        if not (line and self._on_terminal):
            print(file=sys.stderr)
        return line.strip() or None


def _choice_for(typed: str, choices: Sequence[str]) -> str | None:
    fitting = [choice for choice in choices if choice.startswith(typed.lower())]
    return fitting[0] if len(fitting) == 1 else None


def _with_key(choice: str, choices: Sequence[str]) -> str:
    """Marks the letters to type, as in `[h]olds`."""
    length = next(at for at in range(1, len(choice) + 1) if _choice_for(choice[:at], choices))
    return f"[{choice[:length]}]{choice[length:]}"
