"""The rule proof: a finding holds while its match lives, wherever that has moved."""

from collections import defaultdict
from collections.abc import Sequence

from findings.locate.locator import Locator
from findings.model.bodies import Bodies
from findings.model.errors import FindingsError
from findings.model.proof import RuleProof
from findings.model.tree import History, Tree
from findings.model.vocabulary import Verdict
from findings.proofs.claim import Claim, Outcome
from findings.proofs.rule.book import RuleBook
from findings.proofs.rule.change import Files
from findings.proofs.rule.definition import Rule
from findings.proofs.rule.engine import Engine
from findings.proofs.rule.trial import Trial


class RuleProver:
    def __init__(
        self,
        *,
        book: RuleBook,
        engine: Engine,
        locator: Locator,
        bodies: Bodies,
        tree: Tree,
        history: History,
    ) -> None:
        self._book = book
        self._engine = engine
        self._bodies = bodies
        self._files = Files(tree, locator, history)

    def prove(self, claims: Sequence[Claim[RuleProof]]) -> list[Outcome]:
        outcomes: dict[int, Outcome] = {}
        rules: dict[str, Rule] = {}
        positions = defaultdict(list)
        for position, claim in enumerate(claims):
            try:
                rule = self._book.resolve(claim.proof, _path(claim))
            except FindingsError as error:
                outcomes[position] = Outcome(verdict=Verdict.UNKNOWN, cause="no-rule", why=str(error))
            else:
                rules[rule.id] = rule
                positions[rule.id].append(position)
        # All the rules at once, so that no file is parsed twice.
        searches = self._engine.search_each(list(rules.values()))
        for rule_id, own in positions.items():
            name = f"rule {rule_id}" if claims[own[0]].proof.rule else "pattern"
            trial = Trial(rules[rule_id], name, searches[rule_id], self._files, self._bodies)
            outcomes.update(zip(own, trial.judge([claims[position] for position in own]), strict=True))
        return [outcomes[position] for position in range(len(claims))]


def _path(claim: Claim[RuleProof]) -> str | None:
    sighting = claim.sighting
    anchor = (sighting and (sighting.anchor or sighting.remains)) or claim.held
    return anchor.path if anchor else None
