"""`review` without a verdict: one finding after another, each with a question."""

import sys
from collections.abc import Sequence

from findings.actions.decide.dismiss import dismiss, reopen
from findings.actions.decide.review import review
from findings.actions.duplicates.pairs import settle_pair
from findings.actions.duplicates.proposed_edits import settle_edit
from findings.actions.track.show import show
from findings.cli.detail import render_pair, render_question
from findings.cli.invocation import Invocation
from findings.cli.lines import finding_lines
from findings.cli.prompts import Prompter
from findings.cli.terminal import styled
from findings.model.finding import Detailed, Finding
from findings.model.vocabulary import Reason, State, Verdict
from findings.text.printable import counted

_ANSWERS = ("holds", "gone", "dismiss", "skip", "quit")
_AUDIT_ANSWERS = ("holds", "gone", "skip", "quit")
_PROPOSAL_ANSWERS = ("confirm", "reject", "skip", "quit")
_PAIR_ANSWERS = ("same", "different", "skip", "quit")
_ALL_ANSWERS = (*_ANSWERS, "confirm", "reject")


class _QuitError(Exception):
    """The person has answered `quit`."""


def walk(
    cli: Invocation, findings: Sequence[Detailed], *, dry_run: bool = False, audit: bool = False
) -> None:
    """Each answer is stored at once, so stopping loses nothing. At the end of the input it only shows."""
    if not findings:
        cli.say("Nothing waits for a review.")
        return
    settled, questions = 0, _Questions(cli, dry_run=dry_run, audit=audit)
    if sys.stdin.isatty():
        cli.say("One key answers. Type it as a capital letter to add a note.")
    for number, finding in enumerate(findings, 1):
        cli.say(styled(f"\n--- {number} of {len(findings)} ---", dim=True))
        try:
            settled += questions.ask_all(finding)
        except _QuitError:
            break
    ending = " This was a dry run; nothing was written." if dry_run else ""
    cli.say(f"\nSettled {settled} of {counted(len(findings), 'finding')}.{ending}")


class _Questions:
    def __init__(self, cli: Invocation, *, dry_run: bool, audit: bool) -> None:
        self._cli = cli
        self._dry_run = dry_run
        self._audit = audit
        self._prompter = Prompter()

    def ask_all(self, finding: Detailed) -> bool:
        """Asks each open question about the finding, and returns whether any was settled."""
        results: list[Finding] = []
        needs_verdict = True
        if not self._audit and (finding.perhaps or finding.proposed_edit):
            needs_verdict = bool(finding.proposal) or finding.state is State.PENDING
            results += self._ask_about_edit(finding)
            results += self._ask_about_pair(finding.id)
        if needs_verdict and all(each.id == finding.id for each in results):
            results += self._ask_for_verdict(finding)
        for result in results[-1:]:
            self._cli.say(finding_lines(result, finding.state))
        return bool(results)

    def _answer(self, question: str, choices: Sequence[str]) -> str | None:
        """None if the question is skipped."""
        answer = self._prompter.choose(question, choices)
        if answer == "quit":
            raise _QuitError
        return None if answer == "skip" else answer

    def _ask_about_edit(self, finding: Detailed) -> list[Finding]:
        if finding.proposed_edit is None:
            return []
        self._cli.say(render_question(finding))
        answer = self._answer("The proposed edit", _PROPOSAL_ANSWERS)
        if answer is None:
            return []
        return [finding if self._dry_run else settle_edit(self._cli.ws, finding, confirm=answer == "confirm")]

    def _ask_about_pair(self, finding_id: str) -> list[Finding]:
        ws = self._cli.ws
        finding = show(ws, finding_id)  # An earlier answer may have merged one of the two.
        if finding.perhaps is None:
            return []
        other = show(ws, finding.perhaps.id)
        self._cli.say(render_pair(finding, other))
        answer = self._answer(
            f"Are they one problem? `same` merges {finding.id} into {other.id}", _PAIR_ANSWERS
        )
        if answer is None:
            return []
        return [finding if self._dry_run else settle_pair(ws, finding, other, same=answer == "same")]

    def _ask_for_verdict(self, finding: Detailed) -> list[Finding]:
        self._cli.say(render_question(finding))
        proposal = None if self._audit else finding.proposal
        choices = _AUDIT_ANSWERS if self._audit else _PROPOSAL_ANSWERS if proposal else _ANSWERS
        answer = self._answer("Your answer", choices)
        if answer is None:
            return []
        if answer == "confirm" and proposal:
            return self._decide(finding, proposal.reason or proposal.verdict, proposal.note)
        if answer == "reject":
            note = self._prompter.note(_ALL_ANSWERS)
            return [] if self._dry_run else reopen(self._cli.ws, finding.id, note=note)
        if answer != "dismiss":
            return self._decide(finding, Verdict(answer), self._prompter.note(_ALL_ANSWERS))
        reason = self._prompter.choose("Reason", tuple(Reason))
        if reason is None:
            return []
        return self._decide(finding, Reason(reason), self._prompter.note(_ALL_ANSWERS, always=True))

    def _decide(
        self, finding: Detailed, decision: Reason | Verdict | None, note: str | None
    ) -> list[Finding]:
        ws, dry_run = self._cli.ws, self._dry_run
        if isinstance(decision, Reason):
            return dismiss(ws, finding.id, reason=decision, note=note, dry_run=dry_run)
        if decision is None:
            return []
        return review(ws, finding.id, verdict=decision, note=note, dry_run=dry_run, audit=self._audit)
