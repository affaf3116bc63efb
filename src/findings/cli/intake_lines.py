"""What `import` and `scan` print."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from findings.cli.invocation import Invocation
from findings.cli.lines import INDENT, finding_lines, tally
from findings.model.finding import urgency
from findings.model.vocabulary import State
from findings.text.printable import counted

if TYPE_CHECKING:
    from findings.intake.scanner.results import Imported

_SHOWN = 30


def emit_imported(cli: Invocation, imported: "Imported", *, dry_run: bool) -> None:
    cli.emit_findings(
        imported.findings,
        lambda: _lines(imported, dry_run),
        created=imported.created,
        similar=imported.similar if cli.format == "json" else (),
        changed=imported.changed,
        unplaced=imported.unplaced,
        counts=imported.counts,
        batch=imported.batch,
    )


def _lines(imported: "Imported", dry_run: bool) -> Iterator[str]:
    findings, changed = imported.findings, set(imported.changed)
    if imported.events is not None:
        yield f"Took {counted(imported.events, 'new event')} from the export."
        yield f"This checkout has: {tally(findings) or 'no findings'}."
        return
    new = [each for each in findings if each.created]
    known = [each for each in findings if not each.created]
    # Those that were not reported come last.
    reported = imported.counts.known if imported.counts else len(known)
    # A reviewer has to learn that what they said again was dismissed, and why.
    news = [each for each in new if not each.baseline] + [
        each for each in known if each.id in changed or (each.dismissal and not each.proof.flags_a_match)
    ]
    for finding in sorted(news, key=urgency)[:_SHOWN]:
        yield from finding_lines(finding, why=finding.state is not State.OPEN)
        if finding.created and finding.similar:
            yield f"{INDENT}Also on this code: {', '.join(finding.similar)}"
    if len(news) > _SHOWN:
        yield f"… and {len(news) - _SHOWN:,} more; `findings list` shows them."
    adopted = sum(each.baseline for each in new)
    parts = [
        f"{len(new):,} new" + (f" ({adopted:,} in the baseline)" if adopted else ""),
        f"{reported:,} known" + (f" ({tally(known[:reported])})" if reported else ""),
    ]
    others = {
        "repeated": imported.counts and imported.counts.repeated,
        "not placed": len(imported.unplaced),
        "left out": imported.counts and imported.counts.left_out,
    }
    parts += (f"{number:,} {label}" for label, number in others.items() if number)
    yield ("\n" if news else "") + ", ".join(parts) + "."
    if known[reported:]:
        yield f"No longer reported: {tally(known[reported:])}."
    if dry_run:
        yield "This was a dry run; nothing was written."
    elif imported.batch:
        yield f"`findings undo {imported.batch}` takes this back."
