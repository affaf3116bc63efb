"""Gets a judge's answers for some cases: by calling it, or from a file. Each answer is stored at once."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, BinaryIO

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from findings.actions.pull_request.checkout import as_in_job
from findings.intake.validate import checked_agent
from findings.judge.asking import ask
from findings.judge.backend import Backend, JudgeName
from findings.judge.cases import Case
from findings.judge.questions import Answer, JudgeError, Question, Quote, Task, VerdictAnswer, read_answer
from findings.judge.registry import backend_for
from findings.model.errors import FindingsError
from findings.model.events import Answered
from findings.model.record import FindingRecord
from findings.model.tree import Tree
from findings.repo.fork_point import find_fork
from findings.run.base_branch import Base
from findings.text.decoding import decode
from findings.text.printable import counted, one_line
from findings.text.storable import storable
from findings.workspace.workspace import Workspace

DEFAULT_AGENT = "batch"
_MAX_FILE_BYTES = 100_000_000
_LONGEST_TEXT = 4000
_MOST_QUOTES = 20

GivenAnswers = Sequence[Mapping[str, Any]]
"""Answers that each carry the `id` of their question."""


class JudgeOptions(Struct, frozen=True, kw_only=True):
    """How the answers are obtained. By default the config's judge is called."""

    only_questions: bool = False
    """List the questions, and call nothing."""
    answers: GivenAnswers | None = None
    agent: str | None = None
    """Who answers, if that is not the config's judge."""
    dry_run: bool = False
    max_calls: int | None = None
    jobs: int | None = None


class Usage(Struct, frozen=True, kw_only=True):
    """What a session cost or, in a dry run, what it could cost at most."""

    judge: str
    calls: int = 0
    characters: int = 0
    questions: Sequence[Question] = ()
    """With `only_questions`: those that have no answer yet."""
    failures: Mapping[str, str] = {}
    """Why the judge gave no answer, by the finding's id."""
    refused: Sequence[str] = ()
    """Why each of the given answers that were not taken was refused."""


def workspace_for(ws: Workspace, base: str | None, commit: str | None) -> tuple[Workspace, Tree | None]:
    """The workspace for that commit with the base's config, and the files that the config came from."""
    ws = as_in_job(ws, commit) if commit else ws
    if base is None:
        return ws, None
    tip = find_fork(ws.repo, base, ws.checkout.head).tip
    return Base(ws, base).branch, ws.checkout_of(tip).tree


class JudgeSession:
    def __init__(self, ws: Workspace, options: JudgeOptions, base: Tree | None = None) -> None:
        """`base` is the version that the workspace's config was read from, if not the work tree."""
        self._options = options
        self._backend: Backend | None = None
        if options.only_questions or options.answers is not None:
            self.judge = JudgeName.of_agent(checked_agent(options.agent or DEFAULT_AGENT))
        elif options.agent:
            raise FindingsError("--agent names who answers a file.", "Give it with --questions or --answers.")
        else:
            self._backend = backend_for(ws.config.judge, ws.repo.root, base)
            self.judge = self._backend.judge
        self.ws = ws.as_agent(self.judge.actor)
        self.writes_nothing = options.dry_run or options.only_questions
        self.answers: dict[str, Answer] = {}

    def recall_answers(self, records: Iterable[FindingRecord]) -> None:
        """Reads what this judge has answered about these findings before, in any clone."""
        for record in records:
            for event in record.events:
                if (
                    isinstance(event, Answered)
                    and event.judge == self.judge.key
                    and event.task in tuple(Task)
                ):
                    stored = self.ws.store.bodies.get(event.answer, dict)
                    try:
                        self.answers[event.question] = read_answer(event.task, stored)
                    except JudgeError:
                        continue  # It was redacted, or a later release wrote it.

    def settle(self, cases: Sequence[Case]) -> Usage:
        """Obtains the answers that the cases still need."""
        options, name = self._options, self.judge.name
        if options.answers is not None:
            return Usage(judge=name, refused=self._take(cases, options.answers))
        if self._backend is None or options.dry_run:
            # In the order of their ids, so that nothing tells a control from the question that it checks.
            wanted = {each.id: each for case in cases for each in case.open_questions(self.answers)}
            questions = [wanted[key] for key in sorted(wanted)]
            if self._backend:
                questions = questions[: self._max_calls]
            characters = sum(len(each.prompt) for each in questions)
            return Usage(judge=name, calls=len(questions), characters=characters, questions=questions)
        return self._call(self._backend, [each for each in cases if each.next_question(self.answers)])

    @property
    def _max_calls(self) -> int:
        given = self._options.max_calls
        return self.ws.config.judge.max_calls if given is None else given

    def _call(self, backend: Backend, cases: Sequence[Case]) -> Usage:
        ws = self.ws
        try:
            if cases:
                backend.check()
        except JudgeError as error:
            return Usage(judge=self.judge.name, failures=dict.fromkeys(self._unsettled(cases), str(error)))
        calls = ask(
            backend,
            cases,
            self.answers,
            self._keep,
            jobs=self._options.jobs or ws.config.judge.jobs,
            max_calls=self._max_calls,
            progress=lambda done: ws.progress("Asking the judge", done, len(cases)),
        )
        unasked = [finding for finding in self._unsettled(cases) if finding not in calls.failures]
        failures = calls.failures | dict.fromkeys(unasked if calls.unavailable else (), calls.unavailable)
        if unasked and not calls.unavailable:
            ws.warn(
                f"The limit of {counted(self._max_calls, 'call')} left {counted(len(unasked), 'finding')} "
                "unanswered. Run it again, or raise --max-calls."
            )
        return Usage(
            judge=self.judge.name,
            calls=calls.made,
            characters=calls.characters,
            failures={finding: str(error) for finding, error in failures.items()},
        )

    def _unsettled(self, cases: Sequence[Case]) -> list[str]:
        questions = filter(None, (case.next_question(self.answers) for case in cases))
        return list(dict.fromkeys(question.finding.id for question in questions))

    def _take(self, cases: Sequence[Case], given: GivenAnswers) -> list[str]:
        # A control may arrive after an answer that has made it needless.
        asked = {
            each.id: each
            for case in cases
            for each in (*case.open_questions({}), *case.open_questions(self.answers))
        }
        refused = []
        for entry in given:
            key = str(entry.get("id"))
            if key in self.answers:
                continue
            if question := asked.get(key):
                try:
                    self._keep(question, read_answer(question.task, entry))
                except JudgeError as error:
                    refused.append(f"{key}: {error}")
            else:
                refused.append(
                    f"{one_line(key, 80)}: No open question has this id. If it was asked, the finding or its "
                    "code has changed since."
                )
        return refused

    def _keep(self, question: Question, answer: Answer) -> None:
        answer = replace(answer, reason=storable(answer.reason)[:_LONGEST_TEXT])
        if isinstance(answer, VerdictAnswer):
            quotes = (
                Quote(storable(each.path), storable(each.code)) for each in answer.quotes[:_MOST_QUOTES]
            )
            answer = replace(answer, quotes=tuple(quotes))
        self.answers[question.id] = answer
        event = Answered(
            subject=question.finding.id,
            question=question.id,
            task=question.task,
            judge=self.judge.key,
            answer=self.ws.store.bodies.put(answer),
        )
        changes = self.ws.changes(dry_run=self.writes_nothing)
        changes.add([event])
        changes.commit()


def questions_as_lines(questions: Iterable[Question]) -> bytes:
    return msgspec.json.Encoder().encode_lines(list(questions))


def read_answers_file(stream: BinaryIO, name: str, warn: Callable[[str], None]) -> GivenAnswers:
    """Reads JSON Lines, or one JSON value. A line that a model garbled does not cost the other answers."""
    data = stream.read(_MAX_FILE_BYTES + 1)
    if len(data) > _MAX_FILE_BYTES:
        raise FindingsError(f"The answers in {name} take more than {_MAX_FILE_BYTES:,} bytes.", "Split them.")
    text = decode(data)
    if not text.strip():
        warn(f"There are no answers in {name}: it is empty.")
    with suppress(msgspec.DecodeError, RecursionError):
        whole = msgspec.json.decode(text, type=list[dict[str, Any]] | dict[str, Any])
        return whole if isinstance(whole, list) else [whole]
    answers, unreadable = [], []
    for number, line in enumerate(text.split("\n"), 1):
        try:
            if line.strip():
                answers.append(msgspec.json.decode(line, type=dict[str, Any]))
        except (msgspec.DecodeError, RecursionError):
            unreadable.append(f"Line {number} of {name} is not a JSON object: {one_line(line, 80)}")
    if unreadable and not answers:
        raise FindingsError(
            f"The answers are not JSON Lines. {unreadable[0]}", "Write one answer on each line."
        )
    for problem in unreadable:
        warn(problem)
    return answers
