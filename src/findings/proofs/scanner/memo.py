"""What an observation of a scanner's finding remembers about the report."""

from msgspec import Struct

from findings.model.bodies import Bodies, Ref


class ReportMemo(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """It is stored for ever, and outlives a redaction. Add fields with defaults, and keep code out of it."""

    settings: str = ""
    """A digest of the tool's settings. It is empty in a memo of format 1."""
    command: str = ""
    """A digest of the command, if `scan` ran the tool."""
    categories: tuple[str, ...] = ("",)
    """The categories of the runs that have reported the finding."""
    series: str = ""
    """Labels the reports that belong together, where neither a tool's name nor a category does."""
    is_about_file: bool = False
    text: str = ""
    """A digest of the text between the result's columns, if it shares its tokens with another result."""
    controlled: str = ""
    """A digest of the inputs of a control run that did not report the finding."""


_NO_MEMO = ReportMemo()


def read_memo(bodies: Bodies, ref: Ref | None) -> ReportMemo:
    return bodies.get(ref, ReportMemo) or _NO_MEMO
