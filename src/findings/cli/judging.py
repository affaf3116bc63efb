"""What `judge`, `suggest` and `revalidate --judge` share: their options, and their lines of output."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from findings.cli.invocation import Invocation
from findings.cli.lines import INDENT, headline
from findings.cli.terminal import styled
from findings.model.errors import FindingsError
from findings.text.printable import counted, one_line

if TYPE_CHECKING:
    from findings.actions.judge.judge import Judging
    from findings.actions.judge.session import JudgeOptions, Usage

QuestionsFile = Annotated[
    Path | None,
    Option("--questions", metavar="FILE", help="Write the requests as JSON Lines, and call nothing."),
]
AnswersFile = Annotated[
    Path | None, Option("--answers", metavar="FILE", help="Take answers that carry their request's `id`.")
]
Answerer = Annotated[
    str | None, Option("--agent", metavar="NAME", help="Who answers the file; by default `batch`.")
]
DryRun = Annotated[bool, Option("--dry-run", help="Say how many calls and how much text it would take.")]


def options_from(
    cli: Invocation,
    questions: Path | None,
    answers: Path | None,
    agent: str | None,
    *,
    dry_run: bool,
    max_calls: int | None = None,
    jobs: int | None = None,
) -> "JudgeOptions":
    from findings.actions.judge.session import JudgeOptions, read_answers_file

    if questions and answers:
        raise FindingsError("--questions and --answers are two steps.", "Give one at a time.")
    given = None
    if answers and str(answers) == "-":
        given = read_answers_file(sys.stdin.buffer, "the input", cli.warn)
    elif answers:
        with (cli.folder / answers).open("rb") as file:
            given = read_answers_file(file, str(answers), cli.warn)
    return JudgeOptions(
        only_questions=questions is not None,
        answers=given,
        agent=agent,
        dry_run=dry_run,
        max_calls=max_calls,
        jobs=jobs,
    )


def finish(
    cli: Invocation, usage: "Usage", options: "JudgeOptions", questions: Path | None
) -> dict[str, object]:
    """Writes the questions and gives the warnings. Returns the keys for the JSON output."""
    from findings.actions.judge.session import questions_as_lines

    if questions and not options.dry_run:
        (cli.folder / questions).write_bytes(questions_as_lines(usage.questions))
    for refusal in usage.refused:
        cli.warn(f"An answer was refused. {refusal}")
    warn_of_failures(cli, usage)
    return {
        "judge": usage.judge,
        "calls": usage.calls,
        "characters": usage.characters,
        "failures": usage.failures,
        "refused": usage.refused,
    }


def warn_of_failures(cli: Invocation, usage: "Usage") -> None:
    by_cause: dict[str, list[str]] = {}
    for finding, cause in usage.failures.items():
        by_cause.setdefault(cause, []).append(finding)
    for cause, findings in by_cause.items():
        named = findings[0] if len(findings) == 1 else counted(len(findings), "finding")
        cli.warn(f"No answer about {named}. {cause}")


def usage_line(usage: "Usage", options: "JudgeOptions", questions: Path | None) -> str:
    size = counted(usage.characters, "character")
    if options.dry_run and options.answers is None:
        return f"This was a dry run. It would take up to {counted(usage.calls, 'call')}, with {size}."
    if questions:
        return styled(f"Wrote {counted(usage.calls, 'question')} with {size} to {questions}.")
    if options.answers is not None:
        given = len(options.answers)
        return f"Took {given - len(usage.refused):,} of {counted(given, 'answer')}."
    return styled(f"Made {counted(usage.calls, 'call')} to {one_line(usage.judge)}, with {size}.")


def result_lines(judging: "Judging") -> Iterator[str]:
    findings = {each.id: each for each in judging.findings}
    for result in judging.results:
        if result.verdict is not None or result.id in judging.usage.failures:
            if finding := findings.get(result.id):
                yield headline(finding, judging.was.get(result.id))
                yield INDENT + styled(one_line(finding.title))
            else:
                yield f"{styled(result.id, bold=True)}  merged"
            said = f"The judge says `{result.verdict}`. " if result.verdict else ""
            yield INDENT + styled(one_line(said + result.why), dim=True)
