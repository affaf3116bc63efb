import io
import shlex
import tempfile
from contextlib import nullcontext, redirect_stdout
from pathlib import Path
from typing import Annotated

import typer

from findings.actions.setup.demo import scenes
from findings.actions.track.list import list_findings
from findings.actions.track.show import show
from findings.cli.invocation import Invocation, command
from findings.cli.terminal import styled
from findings.model.errors import FindingsError
from findings.model.finding import Detailed
from findings.workspace.workspace import Workspace

app = typer.Typer()


@command(app, "demo", example="findings demo --keep playground")
def demo(
    cli: Invocation,
    keep: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Build the repository here, and leave it to play with.")
    ] = None,
) -> None:
    """Take findings through a refactor, a fix, a regression and a review, in a scratch repository."""
    with tempfile.TemporaryDirectory(prefix="findings-demo-") as scratch:
        folder = (cli.folder / keep if keep else Path(scratch, "shop")).resolve()
        with redirect_stdout(io.StringIO()) if cli.format == "json" else nullcontext():
            _play(cli, folder)
        cli.emit_findings(_findings(folder), lambda: ())


def _play(cli: Invocation, folder: Path) -> None:
    from findings.cli.main import COULD_NOT, main

    for scene in scenes(folder):
        arguments = [_findings(folder)[-1].id if word == "ID" else word for word in scene.command]
        typed = " ".join(f'"{word}"' if " " in word else shlex.quote(word) for word in arguments)
        cli.say([styled(f"# {scene.story}", dim=True), styled(f"$ findings {typed}", bold=True)])
        code = main(["-C", str(folder), "--db", str(_store(folder)), *arguments])
        if code == COULD_NOT:
            raise FindingsError("The demo could not go on.")
        cli.say([styled(f"(exit code {code})", dim=True), "\n"] if code else "\n")


def _store(folder: Path) -> Path:
    """Named outright, so that FINDINGS_DB cannot lead the demo into a real store."""
    return folder / ".git" / "findings" / "findings.db"


def _findings(folder: Path) -> list[Detailed]:
    """The rule's finding, and then the prose one."""
    with Workspace(folder, db=_store(folder)) as ws:
        findings = sorted(list_findings(ws, everything=True), key=lambda each: each.proof.asks is not None)
        return [show(ws, each.id) for each in findings]
