import sys
from typing import Annotated

import msgspec
import typer

from findings.cli.invocation import Invocation, command
from findings.formats import native
from findings.model.errors import FindingsError
from findings.text.decoding import decode
from findings.tracker.recording import record

app = typer.Typer()


@command(app, "import", example="findings import review.json")
def import_command(cli: Invocation, file: Annotated[str, typer.Argument(metavar="FILE|-")]) -> None:
    """Record the findings in a file."""
    from findings.text.safe_yaml import load_documents

    text = decode(sys.stdin.buffer.read() if file == "-" else (cli.folder / file).read_bytes())
    try:
        documents = msgspec.json.Decoder().decode_lines(text)
    except msgspec.DecodeError:
        documents = load_documents(text, file)
    results = record(cli.ws, native.read(documents, file))
    findings = [each for each in results if not isinstance(each, FindingsError)]
    for each in results:
        if isinstance(each, FindingsError):
            cli.warn(str(each))
    cli.emit_findings(findings, lambda: f"{len(findings)} findings.", batch=cli.ws.batch)
