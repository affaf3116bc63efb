"""The public Python API: the use cases, bound to a repository."""

import os
from collections.abc import Callable, Sequence
from functools import wraps
from inspect import Parameter, signature
from pathlib import Path
from types import UnionType
from typing import Concatenate, ParamSpec, TypeVar, get_args, get_origin

from findings.tracker import (
    adding,
    briefing,
    decisions,
    doctor,
    editing,
    exporting,
    facts,
    importing,
    listing,
    measuring,
    notes,
    recalling,
    redacting,
    revalidation,
    reviewing,
    scanning,
    showing,
    summarizing,
    syncing,
    trusting,
    undoing,
)
from findings.tracker.workspace import Warn, Workspace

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

    add = _method(adding.add)
    revalidate = _method(revalidation.revalidate)
    list = _method(listing.list_findings)
    show = _method(showing.show)

    address = _method(reviewing.address)
    awaiting_review = _method(showing.awaiting_review)
    review = _method(reviewing.review)
    dismiss = _method(decisions.dismiss)
    reopen = _method(decisions.reopen)
    edit = _method(editing.edit)
    merge = _method(decisions.merge)
    trust = _method(trusting.trust)

    scan = _method(scanning.scan)
    import_report = _method(importing.import_report)
    export = _method(exporting.export_to)
    undo = _method(undoing.undo)

    sync = _method(syncing.sync)
    summary = _method(summarizing.summarize)
    redact = _method(redacting.redact)

    note = _method(notes.note)
    set_fact = _method(facts.set_fact)
    get_fact = _method(facts.get_fact)
    recall = _method(recalling.recall)
    brief = _method(briefing.brief)

    metrics = _method(measuring.metrics)
    doctor = _method(doctor.doctor)
