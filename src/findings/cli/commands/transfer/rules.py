from collections.abc import Iterator
from typing import Annotated

import typer

from findings.actions.setup.rules import Correction, RuleSummary, RuleTest, check_rules, list_rules
from findings.cli.invocation import Invocation, command
from findings.cli.terminal import styled
from findings.model.errors import FindingsError
from findings.text.printable import counted, one_line

app = typer.Typer(
    name="rules",
    help="List the rules, or test them.",
    epilog="Example: `findings rules test`",
    no_args_is_help=True,
)

_SHOWN_CORRECTIONS = 20


@command(app, "list", example="findings rules list --json")
def list_command(cli: Invocation) -> None:
    """List the rules that `scan` and `--rule` can use: the built-in ones and the repository's."""
    found = list_rules(cli.ws)
    cli.emit(lambda: _listing(found.rules), rules=found.rules, problems=found.problems)
    _refuse_broken(found.problems)


@command(app, "test", example="findings rules test python-eval")
def test_command(
    cli: Invocation,
    ids: Annotated[list[str] | None, typer.Argument(metavar="[RULE]...", help="By default, all.")] = None,
    strict: Annotated[
        bool, typer.Option("--strict", help="Also fail while a rule matches code that people refuted.")
    ] = False,
) -> int:
    """Run rules on their examples, and on the code that people confirmed or refuted.

    Exits 1 when an example fails, or when a rule no longer matches confirmed code.
    """
    found = check_rules(cli.ws, ids or (), strict=strict)
    cli.emit(lambda: _results(found.rules), rules=found.rules, problems=found.problems)
    _refuse_broken(found.problems)
    return 0 if all(test.passed for test in found.rules) else 1


def _refuse_broken(problems: list[str]) -> None:
    if problems:
        raise FindingsError("\n  ".join(["Some rules cannot be used:", *problems]))


def _listing(rules: list[RuleSummary]) -> Iterator[str]:
    width = max((len(rule.id) for rule in rules), default=0)
    for rule in rules:
        facts = (rule.category, ", ".join(rule.languages) or "any text", rule.origin)
        yield f"{styled(rule.id.ljust(width), bold=True)}  {rule.severity:8}  {styled(rule.condition)}"
        yield " " * (width + 12) + styled(one_line("; ".join(filter(None, facts))), dim=True)
    yield f"\n{counted(len(rules), 'rule')}."


def _results(tests: list[RuleTest]) -> Iterator[str]:
    for test in tests:
        mark = styled("ok    ", "green") if test.passed else styled("FAILED", "red", bold=True)
        yield f"{mark}  {styled(test.id)}  {styled('; '.join(_counts(test)), dim=True)}"
        for failure in test.failures:
            yield f"          This example {styled(failure.why)}:"
            yield from (f"            | {styled(line)}" for line in failure.code.rstrip().split("\n"))
        notable = sorted(
            filter(_remark, test.corrections), key=lambda each: (not each.is_lost, not each.matches)
        )
        for each in notable[:_SHOWN_CORRECTIONS]:
            yield f"          {each.finding}  {styled(each.location)}  {_remark(each)}"
        if len(notable) > _SHOWN_CORRECTIONS:
            yield f"          and {len(notable) - _SHOWN_CORRECTIONS:,} more; --json lists them all"
    failed = sum(not test.passed for test in tests)
    yield f"\n{counted(len(tests), 'rule')} tested, {failed or 'none'} failed."


def _counts(test: RuleTest) -> Iterator[str]:
    yield counted(test.examples, "example") if test.examples else "no examples"
    for judged, verb, wanted in (("confirmed", "matches", True), ("refuted", "spares", False)):
        if cases := [each.matches for each in test.corrections if each.judged == judged]:
            yield f"{verb} {cases.count(wanted):,} of {len(cases):,} {judged}"


def _remark(correction: Correction) -> str:
    if correction.is_lost:
        return styled("lost: it was confirmed, and no longer matches", "red")
    if correction.is_still_flagged:
        return styled("it was dismissed as wrong, and still matches", "yellow")
    if correction.matches is None:
        return "not tested: too little of its code is on record"
    return (
        ""
        if correction.matches
        else styled("gained: it was dismissed as wrong, and no longer matches", "green")
    )
