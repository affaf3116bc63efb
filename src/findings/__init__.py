"""Track code-review findings as hypotheses.

The names in `__all__` are the public API. The modules beneath are not, and may change in any release.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from findings.actions.track.revalidate import Revalidation
    from findings.api import Tracker
    from findings.model.anchor import Location
    from findings.model.errors import FindingsError
    from findings.model.finding import Detailed, Finding, Reported
    from findings.model.memory import Kind, Tier
    from findings.model.proof import ManualProof, RuleProof, ScannerProof, TestProof, UnknownProof
    from findings.model.vocabulary import Reason, Severity, State, Verdict
    from findings.query.select import Selection

__all__ = [
    "Detailed",
    "Finding",
    "FindingsError",
    "Kind",
    "Location",
    "ManualProof",
    "Reason",
    "Reported",
    "Revalidation",
    "RuleProof",
    "ScannerProof",
    "Selection",
    "Severity",
    "State",
    "TestProof",
    "Tier",
    "Tracker",
    "UnknownProof",
    "Verdict",
]

# Imported on first use, since the command loads this package too, even for `--help`.
_MODULES = {
    "model.anchor": ("Location",),
    "model.errors": ("FindingsError",),
    "model.finding": ("Detailed", "Finding", "Reported"),
    "model.memory": ("Kind", "Tier"),
    "model.proof": ("ManualProof", "RuleProof", "ScannerProof", "TestProof", "UnknownProof"),
    "model.vocabulary": ("Reason", "Severity", "State", "Verdict"),
    "api": ("Tracker",),
    "actions.track.revalidate": ("Revalidation",),
    "query.select": ("Selection",),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for module, names in _MODULES.items():
            if name in names:
                return getattr(import_module(f"findings.{module}"), name)
        raise AttributeError(f"module 'findings' has no attribute {name!r}")
