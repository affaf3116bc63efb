"""The public Python API: the actions, bound to a repository."""

import os
from collections.abc import Callable, Sequence
from functools import wraps
from inspect import Parameter, signature
from pathlib import Path
from types import UnionType
from typing import Concatenate, ParamSpec, TypeVar, get_args, get_origin

from findings.actions.decide.dismiss import dismiss, reopen
from findings.actions.decide.edit import edit
from findings.actions.decide.merge import merge
from findings.actions.decide.review import address, review
from findings.actions.decide.trust import trust
from findings.actions.decide.undo import undo
from findings.actions.duplicates.split import keep_apart, split
from findings.actions.judge.judge import judge
from findings.actions.judge.suggest import suggest
from findings.actions.measure.metrics import metrics
from findings.actions.pull_request.summary import summarize
from findings.actions.remember import fact
from findings.actions.remember.brief import brief
from findings.actions.remember.note import note
from findings.actions.remember.recall import recall
from findings.actions.setup import doctor
from findings.actions.share.redact import redact
from findings.actions.share.sync import sync
from findings.actions.track.add import add
from findings.actions.track.list import list_findings
from findings.actions.track.revalidate import revalidate
from findings.actions.track.show import awaiting_review, show
from findings.actions.transfer import import_
from findings.actions.transfer.export import export_to
from findings.actions.transfer.scan import scan
from findings.workspace.workspace import Warn, Workspace, ignore

P = ParamSpec("P")
R = TypeVar("R")


def _method(action: Callable[Concatenate[Workspace, P], R]) -> Callable[Concatenate["Tracker", P], R]:
    declared = signature(action)
    _, *parameters = declared.parameters.values()
    lists = {each.name for each in parameters if _takes_only_lists(each.annotation)}

    @wraps(action)
    def call(self: "Tracker", /, *args: P.args, **kwargs: P.kwargs) -> R:
        with Workspace(self._folder, db=self._db, actor=self._actor, warn=self._warn) as ws:
            given = declared.bind(ws, *args, **kwargs)
            for name, value in given.arguments.items():
                if name in lists and isinstance(value, str):
                    given.arguments[name] = (value,)
            return action(*given.args, **given.kwargs)

    shown = [Parameter("self", Parameter.POSITIONAL_ONLY), *parameters]
    call.__signature__ = declared.replace(parameters=shown)  # type: ignore[attr-defined]
    return call


def _takes_only_lists(annotation: object) -> bool:
    """Whether a bare string must be wrapped. Type checkers accept it, but it would be read by letter."""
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
        self._warn = warn or ignore

    add = _method(add)
    revalidate = _method(revalidate)
    list = _method(list_findings)
    show = _method(show)

    address = _method(address)
    awaiting_review = _method(awaiting_review)
    review = _method(review)
    judge = _method(judge)
    suggest = _method(suggest)
    dismiss = _method(dismiss)
    reopen = _method(reopen)
    edit = _method(edit)
    merge = _method(merge)
    split = _method(split)
    keep_apart = _method(keep_apart)
    trust = _method(trust)

    scan = _method(scan)
    import_report = _method(import_.import_report)
    export = _method(export_to)
    undo = _method(undo)

    sync = _method(sync)
    summary = _method(summarize)
    redact = _method(redact)

    note = _method(note)
    set_fact = _method(fact.set_fact)
    get_fact = _method(fact.get_fact)
    recall = _method(recall)
    brief = _method(brief)

    metrics = _method(metrics)
    doctor = _method(doctor.doctor)
