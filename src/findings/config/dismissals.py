"""From which severity a dismissal needs a note, or a second person."""

from findings.config.section import Section
from findings.model.events import Edited, Recorded
from findings.model.record import FindingRecord
from findings.model.vocabulary import Severity


class DismissalsConfig(Section, frozen=True, kw_only=True):
    note_from: Severity | None = None
    approval_from: Severity | None = None

    def needs_note(self, record: FindingRecord) -> bool:
        return self.note_from is not None and gravest_severity(record).rank >= self.note_from.rank

    def needs_approval(self, record: FindingRecord) -> bool:
        return self.approval_from is not None and gravest_severity(record).rank >= self.approval_from.rank

    def covers(self, record: FindingRecord) -> bool:
        return self.needs_note(record) or self.needs_approval(record)


def gravest_severity(record: FindingRecord) -> Severity:
    """The worst severity that the finding has ever had, so that lowering it is no way around the policy."""
    given = (event.severity for event in record.events if isinstance(event, Recorded | Edited))
    return max([record.severity, *filter(None, given)], key=lambda severity: severity.rank)
