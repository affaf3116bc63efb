import typer

from findings.cli.invocation import Invocation, as_json, command

app = typer.Typer()


@command(app, "export", example="findings export > findings.json")
def export(cli: Invocation) -> None:
    """Print everything as JSON, history included. `import` of that gives the same ids and states."""
    from findings.actions.transfer import export as export_action

    exported = export_action.export(cli.ws)
    cli.say(as_json({"findings": exported.findings, "log": exported.log}))
