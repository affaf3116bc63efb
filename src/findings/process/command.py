"""A command as people type it, split into the arguments of a process."""

import re
import shlex

from findings.model.errors import FindingsError
from findings.text.printable import one_line

_QUOTED = re.compile(r"""\\.|'[^']*'|"(?:\\.|[^"\\])*\"""", re.DOTALL)
_OPERATOR = re.compile(r"[|&;<>]+|`|\$\(|\n")
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")


def split(command: str) -> list[str]:
    """The words of a shell line. What only a shell could run is refused, since none takes part."""
    line = command.strip().replace("\r\n", "\n")
    line = _QUOTED.sub(_without_continuations, line)
    shown = one_line(command, 200)
    try:
        words = shlex.split(line)
    except ValueError as error:
        raise FindingsError(
            f"The command `{shown}` cannot be split: {str(error).lower()}.", "Quote it as for a shell."
        ) from None
    if "\0" in line:
        raise FindingsError(f"The command `{shown}` has a NUL character.", "Remove it.")
    if operator := _OPERATOR.search(_QUOTED.sub("_", line)):
        found = "a line break" if operator[0] == "\n" else f"`{operator[0]}`"
        raise FindingsError(
            f"The command `{shown}` has {found}, but it runs without a shell.",
            "Quote that if it is part of an argument, or put the steps in a script and name the script.",
        )
    if not any(peel_variables(words)[1][:1]):
        raise FindingsError(
            "The command names no program.", "Give one such as `pytest tests/test_cart.py::test_total`."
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
    """The `NAME=value` words before the program, with or without `env`, and the rest."""
    rest = words[1:] if words[:1] == ["env"] and any(map(is_assignment, words[1:2])) else words
    variables = {}
    while rest and is_assignment(rest[0]):
        name, _, value = rest[0].partition("=")
        variables[name] = value
        rest = rest[1:]
    return variables, rest
