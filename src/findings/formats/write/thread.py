"""The Markdown of a finding's thread. Users' text never starts a line, where a forge would obey it."""

from collections.abc import Iterable

from findings.formats.write.markdown import prose, statement, without_addresses
from findings.model.finding import Finding
from findings.model.vocabulary import Reason, State

_CONDITION_LENGTH = 3000
_PART_LENGTH = 1000
"""With these limits a comment fits on every forge, even if each character is escaped."""
_HOW_TO_REPLY = (
    "<sub>Reply here with `/findings dismiss REASON note`, `/findings fixed` or "
    "`/findings review holds|gone`. "
    f"REASON is one of {', '.join(f'`{reason}`' for reason in Reason)}. "
    "Resolving this thread does not close the finding.</sub>"
)


def opening(finding: Finding, *, fix: str, next_step: str, related: Iterable[str]) -> str:
    label = "reappeared" if finding.state is State.REAPPEARED else "new"
    parts = {
        "Evidence": finding.evidence if finding.evidence != fix else "",
        "Proof": finding.proof.describe(),
        "How to fix it": fix,
        "What closes it": next_step,
        "Related": " ".join(related),
    }
    lines = [f"- **{name}:** {prose(text, _PART_LENGTH)}" for name, text in parts.items() if text]
    head = f"**{finding.severity.title()}, {label}:** {prose(statement(finding), _CONDITION_LENGTH)}"
    return "\n\n".join([f"{head} (`{finding.id}`)", "\n".join(lines), _HOW_TO_REPLY])


def new_state(finding: Finding, commit: str) -> str:
    """The reply that closes or reopens a thread."""
    why = prose(without_addresses(finding.why), _PART_LENGTH)
    if finding.state is State.RESOLVED:
        proof = prose(finding.proof.describe(), _PART_LENGTH)
        return f"✅ **Resolved** in {commit}. {why}\n\n- **Proof:** {proof}"
    if finding.state is State.DISMISSED:
        return f"☑️ **Closed without a fix** at {commit}. {why}"
    return f"❌ **Reopened** at {commit}. {why}"
