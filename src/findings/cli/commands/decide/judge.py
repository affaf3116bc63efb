from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from msgspec.structs import asdict

from findings.cli import judging, options
from findings.cli.invocation import Invocation, command
from findings.cli.terminal import styled
from findings.model.errors import FindingsError
from findings.text.printable import counted, one_line

if TYPE_CHECKING:
    from findings.actions.judge.calibrate import Calibration
    from findings.actions.judge.session import JudgeOptions
    from findings.metrics.estimates import Share

app = typer.Typer()

SOME_UNANSWERED = 2


@command(app, "judge", example="findings judge --dry-run")
def judge(
    cli: Invocation,
    ids: options.OptionalIds = None,
    questions: judging.QuestionsFile = None,
    answers: judging.AnswersFile = None,
    agent: judging.Answerer = None,
    calibrate: Annotated[
        bool, typer.Option("--calibrate", help="Ask about past changes whose verdict is known, and score it.")
    ] = False,
    base: Annotated[
        str | None,
        typer.Option("--base", metavar="REF", help="Take the judge and the config from this branch."),
    ] = None,
    commit: Annotated[
        str | None, typer.Option(metavar="SHA", help="Read this commit, and not the work tree.")
    ] = None,
    max_calls: Annotated[int | None, typer.Option(min=0, metavar="N", help="Make at most N calls.")] = None,
    jobs: Annotated[
        int | None, typer.Option(min=1, max=64, metavar="N", help="Make N calls at a time.")
    ] = None,
    dry_run: judging.DryRun = False,
) -> int:
    """Ask your model whether prose findings still hold after a change.

    Each answer is checked before it counts. It exits 2 if a call failed.
    """
    from findings.actions.judge.judge import judge_with

    chosen = judging.options_from(
        cli, questions, answers, agent, dry_run=dry_run, max_calls=max_calls, jobs=jobs
    )
    if calibrate:
        if ids or commit:
            raise FindingsError("--calibrate uses the whole history.", "Leave out the ids and --commit.")
        return _calibrate(cli, chosen, questions, base)
    done = judge_with(cli.ws, ids, chosen, base=base, commit=commit)
    keys = judging.finish(cli, done.usage, chosen, questions)

    def lines() -> Iterator[str]:
        yield from judging.result_lines(done)
        if not done.results:
            yield "No prose finding waits for a review."
        if done.results or questions:
            yield judging.usage_line(done.usage, chosen, questions)
        if proposed := sum(each.effect == "proposed" for each in done.results):
            yield f"`findings review` confirms or rejects the {counted(proposed, 'proposal')}."

    cli.emit_findings(done.findings, lines, results=done.results, **keys, batch=done.batch)
    return SOME_UNANSWERED if done.usage.failures else 0


def _calibrate(cli: Invocation, chosen: "JudgeOptions", questions: Path | None, base: str | None) -> int:
    from findings.actions.judge.calibrate import calibrate

    done = calibrate(cli.ws, chosen, base=base)
    keys = {name: value for name, value in asdict(done).items() if name != "usage"}
    keys |= judging.finish(cli, done.usage, chosen, questions)
    cli.emit(lambda: [*_calibration_lines(done), judging.usage_line(done.usage, chosen, questions)], **keys)
    return SOME_UNANSWERED if done.usage.failures else 0


def _calibration_lines(done: "Calibration") -> Iterator[str]:
    if not done.cases:
        yield "The history has no change that a person, a rule or a test has settled."
        return
    yield f"{done.agreement.n:,} of {counted(done.cases, 'past change')} answered."
    if done.agreement.n:
        yield f"Agreement         {_share(done.agreement)}"
        yield f"Fixes recognised  {_share(done.fixes_recognised)}"
        yield f"False closures    {_share(done.false_closures)}"
        checks = "".join(
            f"; {count:,} failed the {check} check" for check, count in done.failed_checks.items()
        )
        yield f"Left unsettled    {done.unsettled:,}{checks}"
    may = "may" if done.record.may_close else "may not"
    yield styled(one_line(f"{done.record.name} {may} close findings. {done.record.why}"), bold=True)


def _share(share: "Share") -> str:
    if share.value is None or share.interval is None:
        return "no cases"
    low, high = share.interval
    return f"{share.count:,} of {share.n:,}, {share.value:.0%} (95% interval {low:.0%} to {high:.0%})"
