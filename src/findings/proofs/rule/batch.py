"""Proves many rule findings with one search of the tree."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from typing import TYPE_CHECKING

from msgspec.structs import replace

from findings.model.anchor import Anchor
from findings.model.cause import Cause
from findings.model.errors import FindingsError
from findings.model.proof import RuleProof
from findings.model.vocabulary import Verdict
from findings.proofs.claim import Claim, Outcome
from findings.proofs.prover import ProofContext
from findings.proofs.rule.flagged_matches import Flagging
from findings.proofs.rule.verdict import RuleCheck, Ruling
from findings.rules.definition import Rule

if TYPE_CHECKING:
    from findings.proofs.deletion import Deletions
    from findings.proofs.rule.files import TreeFiles


class RuleBatch:
    def __init__(self, context: ProofContext, deletions: Callable[[], "Deletions"]) -> None:
        self._context = context
        self._deletions = deletions
        self._flagging = Flagging(context.tree)
        self._files = cache(self._open_files)

    def _open_files(self) -> "TreeFiles":
        from findings.proofs.rule.files import TreeFiles

        context = self._context
        return TreeFiles(
            context.tree, context.locator, context.checkout.fetched_history, context.bodies, context.cache
        )

    def prove(self, claims: Sequence[Claim[RuleProof]]) -> list[Outcome]:
        rulings: dict[int, Ruling] = {}
        rules: dict[str, Rule] = {}
        positions = defaultdict(list)
        for position, claim in enumerate(claims):
            try:
                rule = self._context.rules.resolve(claim.proof, _path(claim))
            except FindingsError as error:
                rulings[position] = Ruling(
                    Outcome(verdict=Verdict.UNKNOWN, cause=Cause.NO_RULE, why=str(error))
                )
            else:
                rules[rule.id] = rule
                positions[rule.id].append(position)
        # Searching with all the rules at once means that no file is parsed twice.
        searches = self._context.engine.search_each(list(rules.values()))
        for rule_id, own in positions.items():
            own.sort(key=lambda position: _path(claims[position]) or "")
            check = RuleCheck(
                rules[rule_id],
                searches[rule_id],
                self._flagging,
                self._files,
                self._deletions,
                self._context.bodies,
            )
            rulings.update(zip(own, check.judge([claims[position] for position in own]), strict=True))
        return self._anchored([rulings[position] for position in range(len(claims))])

    def _anchored(self, rulings: list[Ruling]) -> list[Outcome]:
        anchors = iter(self._context.locator.anchors([one.moved_to for one in rulings if one.moved_to]))
        return [_at(one.outcome, next(anchors)) if one.moved_to else one.outcome for one in rulings]


def _at(outcome: Outcome, anchor: Anchor | FindingsError) -> Outcome:
    if isinstance(anchor, FindingsError):
        return Outcome(verdict=Verdict.UNKNOWN, cause=Cause.LOST, why=f"{outcome.why} {anchor}")
    return replace(outcome, anchor=anchor)


def _path(claim: Claim[RuleProof]) -> str | None:
    sighting = claim.sighting
    anchor = (sighting and (sighting.anchor or sighting.remains)) or claim.held
    return anchor.path if anchor else None
