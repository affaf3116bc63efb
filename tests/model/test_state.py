from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from findings.model import events
from findings.model.record import fold
from findings.model.state import state_of
from findings.model.status import FindingStatus
from findings.model.vocabulary import Reason, Severity, State, Verdict

IDS = st.sampled_from(["F-a", "F-b"])
TODAY = date(2030, 6, 1)


def observed(verdict, **flags):
    return events.Observed(subject="F-a", verdict=Verdict(verdict), cause="", why="", **flags)


HOLDS, GONE, UNKNOWN = map(observed, ("holds", "gone", "unknown"))


@pytest.mark.parametrize(
    ("history", "flags", "state"),
    [
        ([HOLDS], {}, "open"),
        ([HOLDS], {"dismissed": True}, "dismissed"),
        ([HOLDS, GONE], {"dismissed": True}, "dismissed"),
        ([observed("holds", silenced=True)], {}, "dismissed"),
        ([HOLDS], {"addressed": True}, "pending-revalidation"),
        ([HOLDS, UNKNOWN], {}, "pending-revalidation"),
        ([HOLDS, GONE], {"addressed": True}, "resolved"),
        ([HOLDS, GONE, UNKNOWN, UNKNOWN], {}, "resolved"),
        ([HOLDS, GONE, observed("unknown", back=True)], {}, "pending-revalidation"),
        ([HOLDS, GONE, HOLDS, UNKNOWN], {}, "pending-revalidation"),
        ([HOLDS, GONE, UNKNOWN, HOLDS], {}, "reappeared"),
        ([HOLDS, GONE, HOLDS], {"doubtful": True}, "pending-revalidation"),
        ([HOLDS, GONE, observed("holds", overturns=True), HOLDS], {}, "open"),
        ([HOLDS, GONE, observed("holds", overturns=True), GONE, HOLDS], {}, "reappeared"),
    ],
)
def test_the_first_rule_that_fits_wins(history, flags, state):
    assert state_of(history, **flags) == state


def any_events(verdicts):
    """Every kind of event, with every flag and even false claims about the state."""
    flags = dict.fromkeys(("proved", "back", "overturns", "silenced"), st.booleans())
    states = dict.fromkeys(("was", "state"), st.sampled_from(State))
    text = st.just("")
    kinds = st.one_of(
        st.builds(events.Observed, subject=IDS, verdict=verdicts, cause=text, why=text, **flags, **states),
        st.builds(events.Reviewed, subject=IDS, verdict=verdicts, version=text),
        st.builds(events.Addressed, subject=IDS, work_tree=text),
        st.builds(
            events.Dismissed,
            subject=IDS,
            reason=st.sampled_from(Reason),
            until=st.sampled_from([None, "2030-01-01"]),
        ),
        st.builds(events.Reopened, subject=IDS),
        st.builds(events.Proposed, subject=IDS, verdict=st.sampled_from(Verdict)),
        st.builds(events.Failed, subject=IDS, test=text),
        st.builds(events.Edited, subject=IDS, severity=st.sampled_from(Severity)),
        st.builds(events.Merged, subject=IDS, into=IDS, same=st.booleans()),
        st.builds(events.Retracted, subject=st.sampled_from(["B-1", "B-2"])),
    )
    births = [
        events.Recorded(subject=each, wording="", proof="", severity=Severity.LOW, agent="")
        for each in ("F-a", "F-b")
    ]
    return st.lists(st.tuples(kinds, st.integers(0, 9)), max_size=20).map(
        lambda drawn: [
            replace(event, id=f"{at:02}", clock=clock, batch=f"B-{at % 5}")
            for at, (event, clock) in enumerate([*((birth, 0) for birth in births), *drawn])
        ]
    )


def states_of(log):
    statuses = [
        FindingStatus(
            record=record,
            counted=record.observations,
            lineage=record.observations,
            address=record.addresses[-1] if record.addresses else None,
        )
        for record in fold(log).values()
        if record.observations
    ]
    return {each.record.id: each.state(TODAY) for each in statuses}


@settings(max_examples=400)
@given(any_events(st.sampled_from([Verdict.HOLDS, Verdict.UNKNOWN])))
def test_no_sequence_of_events_reaches_resolved_without_a_gone_verdict(log):
    assert not {State.RESOLVED, State.REAPPEARED} & set(states_of(log).values())


@given(any_events(st.sampled_from(Verdict)))
def test_a_resolved_finding_has_held_nowhere_since_its_last_gone(log):
    records = fold(log)
    for finding, state in states_of(log).items():
        decided = [each.verdict for each in records[finding].observations if each.verdict != "unknown"]
        assert state is not State.RESOLVED or decided[-1] == "gone"


@given(any_events(st.sampled_from(Verdict)), st.randoms())
def test_the_same_events_give_the_same_states_in_any_order(log, random):
    assert states_of(random.sample(log, len(log))) == states_of(log)
