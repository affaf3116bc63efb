"""Collects what a command writes, and stores all of it or none."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import chain
from typing import IO

from msgspec import Struct

from findings.model.events import Event, Merged, Observed, Retracted, decode, encode
from findings.model.status import FindingStatus
from findings.store.log import Stamp, identified, seal
from findings.store.store import Store
from findings.workspace.projection import Projection
from findings.workspace.snapshot import Snapshot


class Update(Struct, frozen=True, gc=False):
    """What a run makes of one finding."""

    before: FindingStatus
    after: FindingStatus
    events: tuple[Event, ...] = ()

    @property
    def id(self) -> str:
        return self.after.record.id

    @property
    def has_news(self) -> bool:
        return bool(self.events) or self.after.provisional is not self.before.provisional


class Changes:
    """A dry run does the same work as a real one, except that its `commit` writes nothing."""

    def __init__(
        self, store: Store, stamp: Callable[[], Stamp], snapshot: Callable[[], Snapshot], *, dry_run: bool
    ) -> None:
        self._store = store
        self._stamp = stamp
        self._snapshot = snapshot
        self._dry_run = dry_run
        self._ticks: dict[int, Sequence[Event]] = {}
        self._provisional: dict[str, Observed | None] = {}
        self._trusted: list[str] = []
        self._aside: IO[bytes] | None = None
        self._count_aside = 0

    def add(self, events: Sequence[Event]) -> Iterator[Event]:
        """Adds events that share one tick of the clock, after those added before.

        The result yields them as they will be stored, with their ids.
        """
        clock = self._clock() + 1
        if events:
            self._ticks[clock] = events
        return (identified(seal(event, self._stamp(), clock)) for event in events)

    def observe(self, updates: Iterable[Update]) -> None:
        """Adds the events of a run, and its changes to the provisional observations."""
        events: list[Event] = []
        for update in updates:
            events += update.events
            provisional = update.after.provisional
            is_storable = provisional is None or self._snapshot().checkout.is_work_tree
            if provisional is not update.before.provisional and is_storable:
                self.set_provisional(update.id, provisional)
        self.add(events)

    def set_provisional(self, finding: str, observed: Observed | None) -> None:
        self._provisional[finding] = observed

    def trust(self, commands: Iterable[str]) -> None:
        self._trusted += commands

    @property
    def event_count(self) -> int:
        return self._count_aside + sum(map(len, self._ticks.values()))

    def set_aside(self) -> None:
        """Moves the events and bodies so far to temporary files. `preview` no longer sees those events."""
        import tempfile

        self._aside = self._aside or tempfile.TemporaryFile()  # noqa: SIM115
        self._aside.writelines(encode(event) + b"\n" for event in self._in_memory())
        self._count_aside, self._ticks = self.event_count, {self._clock(): ()}
        self._store.bodies.set_aside()

    def preview(self) -> Projection:
        """The state of the findings with these changes, whether or not they are committed."""
        return self._snapshot().findings.assuming(self._sealed_events, self._sealed_provisional())

    def commit(self) -> bool:
        """Writes everything in one transaction, and returns whether there was anything to write."""
        if self._dry_run or not (self.event_count or self._provisional or self._trusted):
            return False
        log = self._store.log
        with self._store.database.writing():
            self._store.trust(self._trusted)
            log.append(chain(self._taken_back(), self._in_memory()))
            if self._provisional:
                log.replace_provisional(self._snapshot().work_tree, self._sealed_provisional())
        return True

    def _in_memory(self) -> Iterator[Event]:
        return (
            seal(event, self._stamp(), clock) for clock, events in self._ticks.items() for event in events
        )

    def _taken_back(self) -> Iterator[Event]:
        if self._aside:
            with self._aside as file:
                file.seek(0)
                yield from (decode("", line) for line in file)

    def _clock(self) -> int:
        return max(self._store.log.clock(), max(self._ticks, default=0))

    def _sealed_events(self, ids: Collection[str] | None) -> list[Event]:
        wanted = None if ids is None else set(ids)
        return [
            identified(seal(event, self._stamp(), clock))
            for clock, events in self._ticks.items()
            for event in events
            if wanted is None or event.subject in wanted or isinstance(event, Merged | Retracted)
        ]

    def _sealed_provisional(self) -> dict[str, Observed | None]:
        """They take no tick of the clock: each is as late as the last event before it."""
        clock = self._clock()
        return {
            finding: observed and seal(observed, self._stamp(), clock)
            for finding, observed in self._provisional.items()
        }
