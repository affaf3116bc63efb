"""What a test proof remembers between runs. It is stored, so fields are only ever added."""

from collections.abc import Collection, Mapping

from msgspec import Struct


class TestMemo(Struct, frozen=True, kw_only=True, omit_defaults=True):
    proof: str
    """A digest of the command and of `expect`. A memo with another digest is ignored."""
    witnesses: dict[str, str] = {}
    """The tests that showed the condition by failing: each one's name, and its `Suite.mark` at that time."""
    support: str = ""
    """`Suite.support` at that time."""
    printed_failures: list[str] = []
    """For a command without a report: the tests that its output named as failing."""
    uncommitted: dict[str, str] = {}
    """The files of code that had uncommitted changes at the last failure, each with its `code_digest`."""
    untracked: dict[str, str] = {}
    """If there were any: the other files that were in no commit then, such as data, each with its blob."""
    flaky: bool = False
    account: str = ""
    """The sentence that explained the closure. It is repeated for as long as the test passes."""
    fixed_in_place: bool = False
    """The closure came with a change of the finding's own code."""

    def witnesses_after(
        self, failed: Mapping[str, str], passed: Mapping[str, str], ran: Collection[str]
    ) -> dict[str, str]:
        """The witnesses after a run in which some tests failed.

        An earlier witness is released if it passes unchanged, or if it vanished while a test with a new name
        fails. One that was emptied or dropped while another test still fails has yet to show the fix.
        """
        renamed = not failed.keys() <= self.witnesses.keys()
        kept = {
            name: mark
            for name, mark in self.witnesses.items()
            if passed.get(name) != mark and (name in ran or not renamed)
        }
        return {**kept, **failed}
