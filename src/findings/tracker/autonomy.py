"""Whether a proof may close a finding without a person."""

from findings.model.standing import Standing
from findings.tracker.view import View


class Autonomy:
    def __init__(self, view: View) -> None:
        self._view = view

    def objection(self, standing: Standing) -> str | None:
        """Why this finding's closure has to wait for a review, as a sentence; None if it needn't."""
        severity = standing.record.severity
        if severity in self._view.config.autonomy.review_severities:
            return f"The config requires a review before a finding of {severity} severity closes."
        return None
