"""The public Python API: the use cases, bound to a repository."""

import os
from collections.abc import Callable, Sequence
from functools import wraps
from inspect import Parameter, signature
from pathlib import Path
from types import UnionType
from typing import Concatenate, ParamSpec, TypeVar, get_args, get_origin

from findings.actions.decide import dismiss as dismiss_action
from findings.actions.decide import edit as edit_action
from findings.actions.decide import review as review_action
from findings.actions.decide import trust as trust_action
from findings.actions.decide import undo as undo_action
from findings.actions.measure import metrics as metrics_action
from findings.actions.pull_request.summary import summarize
from findings.actions.remember import brief as brief_action
from findings.actions.remember import fact
from findings.actions.remember import note as note_action
from findings.actions.remember import recall as recall_action
from findings.actions.setup import doctor
from findings.actions.share import redact as redact_action
from findings.actions.share import sync as sync_action
from findings.actions.track import add as add_action
from findings.actions.track import revalidate as revalidate_action
from findings.actions.track import show as show_action
from findings.actions.track.list import list_findings
from findings.actions.transfer import import_
from findings.actions.transfer import scan as scan_action
from findings.actions.transfer.export import export_to
from findings.workspace.workspace import Warn, Workspace

P = ParamSpec("P")
R = TypeVar("R")


def _method(use_case: Callable[Concatenate[Workspace, P], R]) -> Callable[Concatenate["Tracker", P], R]:
    declared = signature(use_case)
    _, *parameters = declared.parameters.values()
    lists = {each.name for each in parameters if _takes_only_lists(each.annotation)}

    @wraps(use_case)
    def call(self: "Tracker", /, *args: P.args, **kwargs: P.kwargs) -> R:
        with Workspace(self._folder, db=self._db, actor=self._actor, warn=self._warn) as ws:
            given = declared.bind(ws, *args, **kwargs)
            for name, value in given.arguments.items():
                if name in lists and isinstance(value, str):
                    given.arguments[name] = (value,)
            return use_case(*given.args, **given.kwargs)

    shown = [Parameter("self", Parameter.POSITIONAL_ONLY), *parameters]
    call.__signature__ = declared.replace(parameters=shown)  # type: ignore[attr-defined]
    return call


def _takes_only_lists(annotation: object) -> bool:
    """No type checker objects to a string there, and its letters would be taken for the items."""
    choices = get_args(annotation) if get_origin(annotation) is UnionType else (annotation,)
    return str not in choices and any(get_origin(choice) is Sequence for choice in choices)


class Tracker:
    """The findings of the repository that holds `folder`.

    Each call is one command: it sees the work tree as it is then, and holds nothing open afterwards.
    `actor` is the name in the history, by default git's user. `warn` is given each warning.
    """

    def __init__(
        self,
        folder: str | os.PathLike[str] = ".",
        *,
        db: str | os.PathLike[str] | None = None,
        actor: str | None = None,
        warn: Warn | None = None,
    ) -> None:
        self._folder = Path(folder).resolve()
        self._db = db
        self._actor = actor
        self._warn = warn

    add = _method(add_action.add)
    revalidate = _method(revalidate_action.revalidate)
    list = _method(list_findings)
    show = _method(show_action.show)

    address = _method(review_action.address)
    awaiting_review = _method(show_action.awaiting_review)
    review = _method(review_action.review)
    dismiss = _method(dismiss_action.dismiss)
    reopen = _method(dismiss_action.reopen)
    edit = _method(edit_action.edit)
    merge = _method(dismiss_action.merge)
    trust = _method(trust_action.trust)

    scan = _method(scan_action.scan)
    import_report = _method(import_.import_report)
    export = _method(export_to)
    undo = _method(undo_action.undo)

    sync = _method(sync_action.sync)
    summary = _method(summarize)
    redact = _method(redact_action.redact)

    note = _method(note_action.note)
    set_fact = _method(fact.set_fact)
    get_fact = _method(fact.get_fact)
    recall = _method(recall_action.recall)
    brief = _method(brief_action.brief)

    metrics = _method(metrics_action.metrics)
    doctor = _method(doctor.doctor)
