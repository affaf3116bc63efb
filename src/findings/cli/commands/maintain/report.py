import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from findings.actions.measure.report import report
from findings.cli.invocation import Invocation, command
from findings.cli.terminal import styled
from findings.model.errors import FindingsError
from findings.text.decoding import well_formed
from findings.text.printable import counted

app = typer.Typer()


@command(app, "report", example="findings report --output report.html")
def report_command(
    cli: Invocation,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="The HTML file to write; `-` prints it.")
    ],
    since: Annotated[
        str | None,
        typer.Option("--since", metavar="WHEN", help="Only findings recorded since: 30d, or a date."),
    ] = None,
) -> None:
    """Write one page, with the metrics and every finding's code and timeline, that works offline."""
    page = report(cli.ws, since=since)
    if str(output) == "-":
        sys.stdout.buffer.write(page.html.encode())
        return
    _save(cli.ws.folder / output, page.html.encode())
    name = well_formed(str(output))
    message = styled(f"Wrote {name}, with {counted(page.findings, 'finding')}.")
    cli.emit(lambda: message, output=name, count=page.findings)


def _save(path: Path, data: bytes) -> None:
    """Writes the file so that an earlier report is replaced only when the new one is complete."""
    target = Path(os.path.realpath(path))
    partial = target.parent / f".report-{os.getpid()}.tmp"
    try:
        if path.exists() and not path.is_file():  # A pipe or a device must not be replaced.
            path.write_bytes(data)
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        partial.write_bytes(data)
        partial.replace(target)
    except OSError as error:
        raise FindingsError(
            f"{path} cannot be written: {error.strerror}.", "Name another file with --output."
        ) from None
    finally:
        with suppress(OSError):
            partial.unlink()
