"""`review` without a verdict: one finding after another, each with a question."""

import sys
from collections.abc import Sequence

from findings.actions.decide.dismiss import dismiss, reopen
from findings.actions.decide.review import review
from findings.cli.detail import render_question
from findings.cli.invocation import Invocation
from findings.cli.lines import finding_lines
from findings.cli.terminal import styled, write
from findings.model.finding import Detailed, Finding
from findings.model.vocabulary import Reason, Verdict
from findings.text.printable import counted

_ANSWERS = ("holds", "gone", "dismiss", "skip", "quit")
_AUDIT_ANSWERS = ("holds", "gone", "skip", "quit")
_PROPOSAL_ANSWERS = ("confirm", "reject", "skip", "quit")


def walk(
    cli: Invocation, findings: Sequence[Detailed], *, dry_run: bool = False, audit: bool = False
) -> None:
    """Each answer is stored at once, so stopping loses nothing. At the end of the input it only shows."""
    if not findings:
        cli.say("Nothing waits for a review.")
        return
    settled = 0
    for number, finding in enumerate(findings, 1):
        cli.say([styled(f"\n--- {number} of {len(findings)} ---", dim=True), render_question(finding)])
        answers = _AUDIT_ANSWERS if audit else _PROPOSAL_ANSWERS if finding.proposal else _ANSWERS
        answer = _choose("Your answer", answers)
        if answer == "quit":
            break
        for result in _apply(cli, finding, answer, dry_run=dry_run, audit=audit):
            cli.say(finding_lines(result, finding.state))
            settled += 1
    ending = " This was a dry run; nothing was written." if dry_run else ""
    cli.say(f"\nSettled {settled} of {counted(len(findings), 'finding')}.{ending}")


def _apply(
    cli: Invocation, finding: Detailed, answer: str | None, *, dry_run: bool, audit: bool
) -> list[Finding]:
    if answer in (None, "skip"):
        return []
    if answer == "reject":
        return [] if dry_run else reopen(cli.ws, finding.id, note=_ask("Note (optional)"))
    reason, verdict, note = None, None, None
    if answer == "confirm" and finding.proposal:
        reason, verdict, note = finding.proposal.reason, finding.proposal.verdict, finding.proposal.note
    elif answer == "dismiss":
        reason = ((chosen := _choose("Reason", tuple(Reason))) and Reason(chosen)) or None
    else:
        verdict = Verdict(answer)
    if note is None and (reason or verdict):
        note = _ask("Note (optional)")
    if reason:
        return dismiss(cli.ws, finding.id, reason=reason, note=note, dry_run=dry_run)
    if verdict:
        return review(cli.ws, finding.id, verdict=verdict, note=note, dry_run=dry_run, audit=audit)
    return []


def _choose(question: str, choices: Sequence[str]) -> str | None:
    """Any unique start of a choice will do. None for an empty answer."""
    while answer := (_ask(f"{question} ({', '.join(choices)})") or "").lower():
        fitting = [choice for choice in choices if choice.startswith(answer)]
        if len(fitting) == 1:
            return fitting[0]
        write("That is not one of them.", sys.stderr)
    return None


def _ask(question: str) -> str | None:
    print(f"{question}: ", end="", file=sys.stderr, flush=True)
    line = sys.stdin.readline()
    if not (line and sys.stdin.isatty()):
        print(file=sys.stderr)
    return line.strip() or None
