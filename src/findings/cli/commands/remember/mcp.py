import typer

from findings.cli.invocation import Invocation, command
from findings.model.errors import FindingsError

app = typer.Typer()


@command(app, "mcp", example="findings mcp -C ~/shop")
def mcp(cli: Invocation) -> None:
    """Serve agents over the Model Context Protocol, on standard input and output."""
    try:
        from findings.mcp.server import build_server
    except ImportError as error:
        raise FindingsError(
            f"The MCP server needs the extra `mcp` ({error}).",
            "In a clone of findings, run `pip install '.[mcp]'`.",
        ) from None
    build_server(cli.folder, cli.db).run("stdio")
