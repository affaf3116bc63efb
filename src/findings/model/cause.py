"""The reasons for a verdict."""

from enum import StrEnum


class Cause(StrEnum):
    """Observations store the value as plain text, because a later release may add causes."""

    # Any proof
    RETURNED = "returned"
    WITHHELD = "withheld"
    """The proof said `gone`, but the closure waits for a review."""
    REVIEWED = "reviewed"
    LOST = "lost"
    FIXED = "fixed"
    DELETED = "deleted"

    # A manual proof
    RECORDED = "recorded"
    CHANGED = "changed"
    WATCHED = "watched"
    REVIEW_DUE = "review-due"

    # A rule proof
    MATCHES = "matches"
    MOVED = "moved"
    NO_RULE = "no-rule"
    NO_PLACE = "no-place"
    NO_RECORD = "no-record"
    NO_PARSE = "no-parse"
    NO_MATCH = "no-match"
    NOT_COVERED = "not-covered"
    RULE_CHANGED = "rule-changed"
    DISGUISED = "disguised"
    AMBIGUOUS = "ambiguous"
    NEW_MATCH = "new-match"

    # A test proof
    FAILS = "fails"
    PASSES = "passes"
    BAD_COMMAND = "bad-command"
    NOT_TRUSTED = "not-trusted"
    NOT_RUN = "not-run"
    CANNOT_START = "cannot-start"
    TIMEOUT = "timeout"
    BROKEN = "broken"
    NOTHING_RAN = "nothing-ran"
    SKIPPED = "skipped"
    FLAKY = "flaky"
    BLIND = "blind"
    """The test also passes on the old code, so it does not notice the condition."""
    NEVER_FAILED = "never-failed"
    OTHER_FAILURE = "other-failure"
    NO_CONTROL = "no-control"

    # A scanner proof
    REPORTED = "reported"
    SILENCED = "silenced"
    ABSENT = "absent"
    UNCHANGED = "unchanged"
    UNREPORTED = "unreported"
