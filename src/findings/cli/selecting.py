"""The options by which commands select findings in bulk."""

from typing import Annotated

from typer import Option

from findings.cli.options import SELECT, word, words
from findings.model.vocabulary import Severity, State
from findings.query.select import Selection


def _option(name: str, metavar: str, text: str) -> object:
    return Option(name, metavar=metavar, help=text, rich_help_panel=SELECT)


def selection_from(
    path: Annotated[list[str] | None, _option("--path", "PATH", "In this file, folder or glob.")] = None,
    state: Annotated[list[str] | None, _option("--state", "STATE", "In this state.")] = None,
    rule: Annotated[
        list[str] | None, _option("--rule", "ID", "Proved by this rule, ours or a scanner's.")
    ] = None,
    agent: Annotated[list[str] | None, _option("--agent", "NAME", "Recorded by this agent.")] = None,
    tag: Annotated[list[str] | None, _option("--tag", "TAG", "With this tag.")] = None,
    category: Annotated[list[str] | None, _option("--category", "NAME", "In this category.")] = None,
    severity: Annotated[list[str] | None, _option("--severity", "LEVEL", "Of this severity.")] = None,
    min_severity: Annotated[
        str | None, _option("--min-severity", "LEVEL", "Of this severity or worse.")
    ] = None,
    older_than: Annotated[
        str | None, _option("--older-than", "AGE", "Recorded before: 30d, or a date.")
    ] = None,
    newer_than: Annotated[
        str | None, _option("--newer-than", "AGE", "Recorded since: 2w, or a date.")
    ] = None,
    stale: Annotated[
        bool, Option("--stale", help="Dismissed, but changed since.", rich_help_panel=SELECT)
    ] = False,
    nearby_change: Annotated[
        bool, Option("--nearby-change", help="Open, with a change near its code.", rich_help_panel=SELECT)
    ] = False,
) -> Selection:
    """Its parameters become options of each command that takes a `selection`."""
    named = [each.strip().lower() for given in state or () for each in given.split(",")]
    return Selection(
        paths=path or (),
        states=words(State, (each for each in named if each != "stale")),
        stale=stale or "stale" in named,
        rules=rule or (),
        agents=agent or (),
        tags=tag or (),
        categories=category or (),
        severities=words(Severity, severity),
        min_severity=word(Severity, min_severity),
        older_than=older_than,
        newer_than=newer_than,
        nearby_change=nearby_change,
    )
