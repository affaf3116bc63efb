"""What the terminal shows of wordings, of findings that are perhaps the same, and of proposed edits."""

from collections.abc import Iterator

from findings.cli.lines import INDENT
from findings.cli.terminal import styled
from findings.model.finding import Detailed, Precedent
from findings.text.printable import one_line


def precedent_lines(precedents: tuple[Precedent, ...]) -> Iterator[str]:
    for each in precedents:
        place = f" at {each.location}" if each.location else ""
        note = f": {one_line(each.dismissal.note, 300)}" if each.dismissal.note else "."
        like = f'Like {each.id}{place} ("{one_line(each.condition, 80)}")'
        yield INDENT + styled(one_line(f"{like}, which was dismissed as {each.dismissal.reason}{note}"))


def duplicate_rows(finding: Detailed) -> Iterator[tuple[str, str]]:
    """Labels and texts for the table of `show` and `review`."""
    for wording in finding.wordings if len(finding.wordings) > 1 else ():
        place = f", at {wording.location}" if wording.location else ""
        source = f"({', '.join(wording.reporters)}, {wording.severity}{place})"
        evidence = "" if wording.evidence == finding.evidence else wording.evidence
        yield (
            f"Wording {wording.number}",
            "\n".join(filter(None, [f"{wording.condition} {source}", evidence])),
        )
    if perhaps := finding.perhaps:
        proposed = f" {perhaps.by} proposes to merge them. {perhaps.note}" if perhaps.by else ""
        yield "Perhaps", f"The same as {perhaps.id}.{proposed}"
    if edit := finding.proposed_edit:
        changes = [
            f"{name}: {value if isinstance(value, str) else ', '.join(value)}"
            for name, value in edit.changes.items()
        ]
        yield "Proposed edit", "\n".join([f"By {edit.by}. {edit.note}", *changes])
