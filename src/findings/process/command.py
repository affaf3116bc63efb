"""A command as people type it, split into the arguments of a process."""

import re
import shlex

from findings.model.errors import FindingsError
from findings.text.printable import one_line

_QUOTED = re.compile(r"""\\.|'[^']*'|"(?:\\.|[^"\\])*\"""", re.DOTALL)
_OPERATOR = re.compile(r"[|&;<>]+|`|\$\(|\n")
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")


def split(command: str) -> list[str]:
    """Splits a command as a shell would. Pipes and other operators are refused, because no shell runs it."""
    line = command.strip().replace("\r\n", "\n")
    line = _QUOTED.sub(_without_continuations, line)
    shown = one_line(command, 200)
    try:
        words = shlex.split(line)
    except ValueError as error:
        raise FindingsError(
            f"The command `{shown}` cannot be split: {str(error).lower()}.",
            "Quote its arguments as you would in a shell.",
        ) from None
    if "\0" in line:
        raise FindingsError(f"The command `{shown}` has a NUL character.", "Remove it.")
    if operator := _OPERATOR.search(_QUOTED.sub("_", line)):
        found = "a line break" if operator[0] == "\n" else f"`{operator[0]}`"
        raise FindingsError(
            f"The command `{shown}` has {found}, but it runs without a shell.",
            "Quote it if it is part of an argument, or put the steps in a script and name the script.",
        )
    if not any(peel_variables(words)[1][:1]):
        raise FindingsError(
            "The command names no program.", "Give a command such as `pytest tests/test_cart.py::test_total`."
        )
    return words


def _without_continuations(quoted: re.Match[str]) -> str:
    """A backslash before a line break joins the lines, except between single quotes."""
    if quoted[0].startswith("'"):
        return quoted[0]
    return re.sub(r"\\.", lambda pair: "" if pair[0] == "\\\n" else pair[0], quoted[0], flags=re.DOTALL)


def is_assignment(word: str) -> bool:
    return _ASSIGNMENT.match(word) is not None


def peel_variables(words: list[str]) -> tuple[dict[str, str], list[str]]:
    """Separates the leading `NAME=value` words, with or without `env`, from the program and its arguments."""
    rest = words
    if len(words) > 1 and words[0] == "env" and is_assignment(words[1]):
        rest = words[1:]
    variables = {}
    while rest and is_assignment(rest[0]):
        name, _, value = rest[0].partition("=")
        variables[name] = value
        rest = rest[1:]
    return variables, rest
