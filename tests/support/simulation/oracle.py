"""What a run must report. It follows from how the history was built, and never from the tool's log."""

from collections import defaultdict

from tests.support.simulation.program import BUG, SAFE

MANUAL_SITES = (1, 4)
"""These are recorded with a manual proof, and the others with a rule."""


class WrongResultError(AssertionError):
    def __init__(self, promise, detail):
        super().__init__(f"{promise}: {detail}")
        self.promise = promise


class Oracle:
    """A clone's knowledge is a set of facts: `("recorded", site)`, and `("fixed", site, mark)`.

    The mark of a fix is the name that it calls, which survives any rewrite, or else its commit.
    """

    def __init__(self):
        self.programs = {}
        self.parents = {}
        self.sources = defaultdict(list)
        """By commit: the commits that an amend, a rebase or a squash made it from."""
        self.ids = {}
        self.followed_elsewhere = set()
        """The findings that went on to another site. Nothing more is known about them."""

    def _reachable(self, head, *, rewritten):
        reached, queue = set(), [head]
        while queue:
            if (commit := queue.pop()) not in reached:
                reached.add(commit)
                queue += self.parents[commit] + (self.sources[commit] if rewritten else [])
        return reached

    def _ever_had_bug(self, head, site):
        return any(self.programs[each][site].call == BUG for each in self._reachable(head, rewritten=True))

    def _is_fixed(self, commit, site):
        """A bug that was fixed before its first commit leaves only the fix in the history."""
        call = self.programs[commit][site].call
        return call != BUG and (call not in (SAFE, None) or self._ever_had_bug(commit, site))

    def _ever_fixed(self, head, site):
        return any(self._is_fixed(each, site) for each in self._reachable(head, rewritten=True))

    def _has_seen_fix(self, head, site, facts):
        history = self._reachable(head, rewritten=False)
        marks = history | {self.programs[each][site].call for each in history}
        return any(("fixed", site, mark) in facts for mark in marks)

    def fixes_seen(self, head, program, findings):
        """The facts that a run adds: the committed fixes that it reported."""
        for site, finding in self.ids.items():
            committed = self.programs[head][site]
            result = findings.get(finding, {})
            is_committed_fix = committed.call != BUG and committed == program[site]
            if result.get("verdict") == "gone" and is_committed_fix and self._ever_had_bug(head, site):
                yield "fixed", site, head if committed.call in (SAFE, None) else committed.call

    def note_moves(self, program, findings, places):
        """If one site loses its call and another gains an equal one, that is also how a move looks.

        A rule's finding may then go on at the other site. `places` has the line of each bug that is present.
        """
        for site, finding in self.ids.items():
            at = findings.get(finding, {}).get("location")
            is_at_a_bug = at and f"{at['path']}:{at['start_line']}" in places
            if is_at_a_bug and program[site].call != BUG and site not in MANUAL_SITES:
                self.followed_elsewhere.add(finding)

    def check(self, head, program, findings, facts, *, shallow, recorded_here):
        """`recorded_here` holds the sites that were recorded on this work tree's uncommitted code."""
        for site, finding in self.ids.items():
            state = findings.get(finding, {}).get("state", "not listed")
            said = f"site {site} ({finding}) is {state}"
            if ("recorded", site) not in facts or finding in self.followed_elsewhere:
                continue
            if program[site].call != BUG:
                arrived = program[site].call not in (SAFE, None) or self._ever_had_bug(head, site)
                if state != "not listed" and not arrived and site not in recorded_here:
                    raise WrongResultError("A bug that never arrived is not listed", said)
                if state in ("open", "reappeared"):
                    raise WrongResultError("A bug that is absent does not hold", said)
            elif state in ("not listed", "resolved"):
                raise WrongResultError("A bug that is present is listed and not resolved", said)
            elif self._has_seen_fix(head, site, facts):
                # A manual finding cannot tell that it holds again if its code was refactored meanwhile.
                may_be_pending = shallow or site in MANUAL_SITES
                if state != "reappeared" and not (may_be_pending and state == "pending-revalidation"):
                    raise WrongResultError("A fix that was seen and undone has reappeared", said)
            elif state == "reappeared" and not self._ever_fixed(head, site):
                raise WrongResultError("A bug that was never fixed here has not reappeared", said)
