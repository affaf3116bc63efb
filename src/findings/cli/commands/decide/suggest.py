from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from findings.cli import judging, options
from findings.cli.invocation import Invocation, command
from findings.cli.lines import INDENT, finding_lines
from findings.cli.terminal import complain, styled
from findings.text.printable import counted, one_line

if TYPE_CHECKING:
    from findings.actions.judge.suggest import Suggestion

app = typer.Typer()

NO_RULE = 2
_SHOWN_MATCHES = 30


@command(app, "suggest", example="findings suggest F-7k3m --accept")
def suggest(
    cli: Invocation,
    finding: options.Id,
    accept: Annotated[
        bool, typer.Option("--accept", help="Save the rule under .findings/rules, and make it the proof.")
    ] = False,
    questions: judging.QuestionsFile = None,
    answers: judging.AnswersFile = None,
    agent: judging.Answerer = None,
    dry_run: judging.DryRun = False,
) -> int:
    """Have your model turn a prose finding into a rule, which is verified without the model."""
    from findings.actions.judge.suggest import suggest_with

    chosen = judging.options_from(cli, questions, answers, agent, dry_run=dry_run)
    done = suggest_with(cli.ws, finding, chosen, accept=accept)
    cli.emit_findings(
        [done.finding],
        lambda: [*_lines(done), judging.usage_line(done.usage, chosen, questions)],
        rule=done.rule,
        definition=done.definition,
        matches=done.matches,
        turned_down=done.turned_down,
        saved=done.saved,
        **judging.finish(cli, done.usage, chosen, questions),
    )
    if done.rule or done.usage.questions:
        return 0
    complain("error", f"There is no verified rule for {done.finding.id}. It keeps its proof.")
    return NO_RULE


def _lines(done: "Suggestion") -> Iterator[str]:
    for number, problem in enumerate(done.turned_down, 1):
        yield styled(one_line(f"Draft {number} was turned down. {problem}"), dim=True)
    if done.definition is None:
        return
    yield styled(done.definition)
    yield f"It has {counted(len(done.matches), 'other match', 'other matches')} in this checkout."
    for place in done.matches[:_SHOWN_MATCHES]:
        yield INDENT + styled(one_line(f"{place} {place.symbol or ''}"))
    if done.saved:
        yield styled(
            f"Saved {done.saved}. Commit it; `findings scan --rule {done.rule}` records its matches."
        )
        yield from finding_lines(done.finding)
    else:
        yield f"`findings suggest {done.finding.id} --accept` saves it, and makes it the finding's proof."
