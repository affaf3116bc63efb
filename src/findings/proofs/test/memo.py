"""What a test proof remembers between runs. It is stored, so fields are only ever added."""

from collections.abc import Collection, Mapping

from msgspec import Struct


class TestMemo(Struct, frozen=True, kw_only=True, omit_defaults=True):
    proof: str
    """A digest of the command and of `expect`. Another proof's memo is ignored."""
    witnesses: dict[str, str] = {}
    """The tests that have failed and not passed since, by name, each with its `Suite.mark` then."""
    support: str = ""
    """`Suite.support` at that time."""
    flaky: bool = False

    def witnesses_after(
        self, failed: Mapping[str, str], passed: Mapping[str, str], ran: Collection[str]
    ) -> dict[str, str]:
        """A witness that is gutted or dropped while another test still fails stays owed."""
        renamed = not failed.keys() <= self.witnesses.keys()
        owed = {
            name: mark
            for name, mark in self.witnesses.items()
            if passed.get(name) != mark and (name in ran or not renamed)
        }
        return {**owed, **failed}
