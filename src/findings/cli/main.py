"""The entry point: turns whatever happens into a message and an exit code."""

import atexit
import gc
import io
import sys
from collections.abc import Sequence

from findings.cli.app import build_app, named_command
from findings.cli.terminal import complain
from findings.model.errors import FindingsError

COULD_NOT = 2
INTERRUPTED = 130
_SERVERS = ("lsp", "mcp")


def main(arguments: Sequence[str] | None = None) -> int:
    if arguments is None:
        arguments = sys.argv[1:]
        # A run builds many small objects, and the collector would walk them over and over, and once more
        # at the exit. A server lives on, so it needs its garbage collected.
        if named_command(arguments) not in _SERVERS:
            gc.set_threshold(2_000_000)
        atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        build_app(arguments)(args=list(arguments), prog_name="findings")
    except SystemExit as stop:
        return stop.code if isinstance(stop.code, int) else 0
    except FindingsError as error:
        complain("error", error.message, error.hint)
        return COULD_NOT
    except OSError as error:
        complain("error", f"{error.strerror or error}{f': {error.filename}' if error.filename else ''}.")
        return COULD_NOT
    except KeyboardInterrupt:
        return INTERRUPTED
    except Exception:
        # Python's own exit code would be 1, which CI takes for a failed gate.
        import traceback

        complain(
            "error", "This is a bug in findings. Please report it with these lines:", traceback.format_exc()
        )
        return COULD_NOT
    return 0
