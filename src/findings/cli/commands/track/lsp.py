from typing import Annotated

import typer

from findings.cli.invocation import Invocation, command
from findings.model.errors import FindingsError

app = typer.Typer()


@command(app, "lsp", example="findings lsp")
def lsp(
    cli: Invocation,
    stdio: Annotated[
        bool, typer.Option("--stdio", help="Has no effect; some editors always pass it.")
    ] = False,
) -> None:
    """Show findings in an editor, as a language server on standard input and output."""
    try:
        from findings.lsp.server import serve
    except ImportError as error:
        raise FindingsError(
            f"The language server needs the extra `lsp` ({error}).",
            "In a clone of findings, run `pip install '.[lsp]'`.",
        ) from None
    serve(cli.db and cli.folder.resolve() / cli.db)
