"""Puts cases to a backend, several at a time and within a limit on calls."""

import threading
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack

from msgspec import Struct

from findings.judge.backend import Backend
from findings.judge.cases import Answers, Case
from findings.judge.questions import Answer, JudgeError, JudgeUnavailableError, Question, read_answer
from findings.process.run import unwinding_on_signals


class CallsMade(Struct):
    made: int = 0
    characters: int = 0
    failures: dict[str, JudgeError] = {}
    """By the id of the finding that the question was about."""
    unavailable: JudgeUnavailableError | None = None
    """The failure after which no more questions were asked."""


def ask(
    backend: Backend,
    cases: Sequence[Case],
    answers: Answers,
    keep: Callable[[Question, Answer], None],
    *,
    jobs: int,
    max_calls: int,
    progress: Callable[[int], None],
) -> CallsMade:
    """`keep` gets each answer as it arrives, and must add it to `answers`. `progress` gets the cases done."""
    calls, waiting, stop = CallsMade(), deque(cases), threading.Event()
    running: dict[Future[object], tuple[Case, Question]] = {}
    with unwinding_on_signals(), ExitStack() as cleanup:
        pool = ThreadPoolExecutor(jobs)
        cleanup.callback(pool.shutdown, wait=False, cancel_futures=True)
        cleanup.callback(stop.set)
        while True:
            while waiting and len(running) < jobs and calls.made < max_calls and not calls.unavailable:
                case = waiting.popleft()
                if question := case.next_question(answers):
                    running[pool.submit(backend.ask, question, stop)] = case, question
                    calls.made += 1
                    calls.characters += len(question.prompt)
            progress(len(cases) - len(waiting) - len(running))
            if not running:
                return calls
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                case, question = running.pop(future)
                try:
                    keep(question, read_answer(question.task, future.result()))
                except JudgeError as error:
                    calls.failures[question.finding.id] = error
                    if isinstance(error, JudgeUnavailableError):
                        calls.unavailable = error
                else:
                    waiting.appendleft(case)  # Finish a case before the limit is spent on others.
