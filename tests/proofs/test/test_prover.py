"""Trust, time-outs, confirmation and sharing of runs, with shell scripts as the tests."""

import pytest
from msgspec.structs import replace

from findings.model.proof import TestProof
from findings.proofs.claim import Claim

# Counts its runs, and exits with the next line of the file `statuses`.
SCRIPTED = 'echo >> {0}/runs; exit "$(sed -n "$(wc -l < {0}/runs)p" {0}/statuses)"'


def script(project, *statuses):
    project.commit({"check.sh": SCRIPTED.format(project.path.parent), "app.txt": "risky"})
    (project.path.parent / "statuses").write_text("".join(f"{status}\n" for status in statuses))


def runs(project):
    return len((project.path.parent / "runs").read_text())


def claim(command):
    return Claim(finding="F-example", proof=TestProof(command))


def test_a_command_that_is_not_trusted_is_shown_and_not_run(project):
    [outcome] = project.prove([claim("touch ran")], permitted=lambda _: False)
    assert (outcome.verdict, outcome.local) == ("unknown", True)
    assert "`touch ran`" in outcome.why
    assert "findings trust F-example" in outcome.why
    assert not (project.path / "ran").exists()


@pytest.mark.parametrize(
    ("command", "verdict", "cause", "local"),
    [
        ("true", "unknown", "never-failed", False),
        ("false", "holds", "fails", False),
        ("CODE=124 sh -c 'exit $CODE'", "holds", "fails", False),
        ("sh -c 'exit 125'", "unknown", "broken", False),
        ("sh -c 'kill -9 $$'", "unknown", "broken", False),
        ("sh -c absent-program", "unknown", "cannot-start", True),
        ("absent-program", "unknown", "cannot-start", True),
        ("python -S -m pytest", "unknown", "cannot-start", True),
        ("python absent.py", "unknown", "nothing-ran", False),
        ("a | b", "unknown", "bad-command", False),
    ],
)
def test_attaching_holds_only_when_the_command_fails(project, command, verdict, cause, local):
    [outcome] = project.prove([claim(command)])
    assert (outcome.verdict, outcome.cause, outcome.local) == (verdict, cause, local)
    assert bool(outcome.failed) == (verdict == "holds")


def test_a_time_out_is_this_machines_unknown(project):
    [outcome] = project.prove([claim("sleep 60")], timeout=0.1)
    assert (outcome.verdict, outcome.cause, outcome.local) == ("unknown", "timeout", True)


def test_a_failure_for_another_reason_than_expected_is_unknown(project):
    project.commit()
    outcome = project.attach("sh -c 'echo disk full; exit 1'", expect="wrong sum")
    assert (outcome.verdict, outcome.cause, outcome.failed) == ("unknown", "other-failure", None)


def test_only_a_change_of_verdict_runs_the_command_more_than_once(project):
    script(project, 1, 1, *(0, 0, 1, 0), 0, *(1, 1))
    project.attach("sh check.sh")
    project.write({"app.txt": "safe"})
    seen = [(project.result(), runs(project)) for _ in range(4)]
    assert seen == [("holds: fails", 2), ("gone: passes", 6), ("gone: passes", 7), ("holds: fails", 9)]


def test_a_flaky_test_neither_closes_nor_reopens(project):
    script(project, 1, *(0, 0, 1, 0), *(1, 0))
    project.attach("sh check.sh")
    project.write({"app.txt": "safe"})
    assert [project.result(), project.result()] == ["gone: passes", "unknown: flaky"]


def test_a_test_that_was_flaky_needs_more_than_two_lucky_passes(project):
    script(project, 1, *(0, 1), *(0, 0, 0, 1), *[0] * 6, 1, 0)
    project.attach("sh check.sh")
    project.write({"app.txt": "safe"})
    assert [project.result() for _ in range(3)] == ["unknown: flaky", "unknown: flaky", "gone: passes"]


def test_equal_commands_run_once_and_each_claim_counts_as_progress(project):
    script(project, 1)
    ticks = []
    claims = [claim("sh check.sh"), claim("true"), claim("sh  'check.sh'")]
    outcomes = project.prove(claims, jobs=2, progress=lambda: ticks.append(1))
    assert [outcome.verdict for outcome in outcomes] == ["holds", "unknown", "holds"]
    assert (runs(project), len(ticks)) == (1, 3)


def test_jobs_run_side_by_side(project):
    project.commit({"meet.sh": 'touch "../$1"; until [ -e "../$2" ]; do sleep 0.05; done; exit 1'})
    outcomes = project.prove([claim("sh meet.sh a b"), claim("sh meet.sh b a")], jobs=2, timeout=20)
    assert [outcome.verdict for outcome in outcomes] == ["holds", "holds"]


def test_a_gutted_script_closes_nothing(project):
    project.commit({"check.sh": "grep -q safe app.txt", "app.txt": "risky"})
    project.attach("sh check.sh", anchored="app.txt")
    project.write({"check.sh": "true"})
    assert project.result() == "unknown: blind"


def test_a_failure_seen_on_another_branch_counts_without_the_old_commit(project):
    project.commit({"check.sh": "grep -q safe app.txt", "app.txt": "risky"})
    failed = project.attach("sh check.sh", anchored="app.txt").failed
    held = replace(project.claim.held, blob="1" * 40, code="@" + "1" * 32)
    project.claim = replace(project.claim, held=held, held_commit=None, memo=None, failures=frozenset())
    project.write({"app.txt": "safe"})
    assert project.result() == "unknown: never-failed"
    project.claim = replace(project.claim, failures=frozenset({failed}))
    assert project.result() == "gone: passes"


def test_another_commit_is_proved_in_a_scratch_tree(project):
    base = project.commit({"check.sh": "touch ran; grep -q safe app.txt", "app.txt": "risky"})
    project.commit({"app.txt": "safe"})
    assert project.attach("sh check.sh", at=base).verdict == "holds"
    assert project.result(at="1" * 40) == "unknown: cannot-start"
    assert not (project.path / "ran").exists()
