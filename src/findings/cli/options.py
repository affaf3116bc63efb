"""Options that several commands share."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, TypeVar

from typer import Argument, Option

from findings.model.errors import FindingsError
from findings.model.vocabulary import Choice

W = TypeVar("W", bound=Choice)

COMMON = "Common"
SELECT = "Select"
PROOF = "Proof (one of them; the default is a manual review)"


def words(kind: type[W], given: Iterable[str] | None) -> list[W]:
    """From an option that may be repeated, or hold a list with commas."""
    return [kind.parse(word) for each in given or () for word in each.split(",") if word.strip()]


def word(kind: type[W], given: str | None) -> W | None:
    return None if given is None else kind.parse(given)


def complete_id(incomplete: str) -> list[str]:
    from findings.workspace.workspace import Workspace

    try:
        with Workspace() as ws:
            prefix = "F-" + incomplete.lower().removeprefix("f").removeprefix("-")
            return ws.store.log.ids_starting(prefix)[:200] if ws.db_path.exists() else []
    except FindingsError:
        return []


Folders = Annotated[
    list[Path] | None, Option("-C", metavar="DIR", help="Run as if started in DIR.", rich_help_panel=COMMON)
]
Database = Annotated[
    Path | None,
    Option("--db", metavar="FILE", help="The store to use; also FINDINGS_DB.", rich_help_panel=COMMON),
]
Json = Annotated[bool, Option("--json", help="Short for `--format json`.", rich_help_panel=COMMON)]

Id = Annotated[str, Argument(metavar="ID", help="An id, or its start.", autocompletion=complete_id)]
Ids = Annotated[
    list[str], Argument(metavar="ID...", help="Ids, or their starts.", autocompletion=complete_id)
]
OptionalIds = Annotated[
    list[str] | None, Argument(metavar="ID...", help="Ids, or their starts.", autocompletion=complete_id)
]
DryRun = Annotated[bool, Option("--dry-run", help="Show the result, and write nothing.")]
Note = Annotated[str | None, Option("--note", metavar="TEXT", help="Your reasoning, kept in the history.")]
BaseRef = Annotated[
    str | None,
    Option("--base", metavar="REF", help="Count only what differs from this branch, and take its config."),
]

Title = Annotated[str | None, Option(metavar="TEXT", help="A short name; by default the condition's start.")]
Evidence = Annotated[str | None, Option(metavar="TEXT", help="Why you believe it.")]
Quote = Annotated[
    str | None, Option(metavar="CODE", help="The flagged code; it corrects line numbers that are off.")
]
SeverityOption = Annotated[
    str | None, Option("--severity", metavar="LEVEL", help="info, low, medium (default), high or critical.")
]
Category = Annotated[str | None, Option(metavar="NAME", help="Such as security or validation.")]
Tags = Annotated[list[str] | None, Option("--tag", metavar="TAG", help="A label; may be repeated.")]
Track = Annotated[str | None, Option(metavar="NAME", help="The line of work, for the `track:` tag.")]
Agent = Annotated[str | None, Option("--agent", metavar="NAME", help="Who reports it.")]
Also = Annotated[
    list[str] | None, Option("--also", metavar="PLACE", help="A further place of its code; may be repeated.")
]
Watch = Annotated[
    list[str] | None,
    Option(
        "--watch", metavar="GLOB", help="Files whose change calls for a review. FILE::symbol is as --also."
    ),
]
ReviewEvery = Annotated[
    str | None, Option(metavar="PERIOD", help="Ask for a manual review again after, say, 30d.")
]
Rule = Annotated[
    str | None,
    Option("--rule", metavar="ID", help="A rule that matches while it holds.", rich_help_panel=PROOF),
]
Pattern = Annotated[
    str | None,
    Option(
        "--pattern", metavar="CODE", help="An ast-grep pattern, such as `eval($X)`.", rich_help_panel=PROOF
    ),
]
Test = Annotated[
    str | None,
    Option("--test", metavar="COMMAND", help="A test that fails while it holds.", rich_help_panel=PROOF),
]
Expect = Annotated[
    str | None,
    Option(
        "--expect",
        metavar="TEXT",
        help="With --test: text that the failure must show.",
        rich_help_panel=PROOF,
    ),
]
Manual = Annotated[
    str | None,
    Option("--manual", metavar="QUESTION", help="A question for a person.", rich_help_panel=PROOF),
]
Baseline = Annotated[
    bool, Option("--baseline", help="Adopt the new ones as old warnings, which lists only count.")
]
PullRequest = Annotated[
    int | None, Option("--pr", min=1, metavar="N", help="The pull request; by default the job's.")
]
