"""Spreads work over forked processes. ast-grep holds the GIL, so threads would not help."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from findings.model.errors import FindingsError

T = TypeVar("T")
R = TypeVar("R")

_TASKS_A_WORKER = 60
"""With fewer, starting the processes costs more than it saves."""
_CHUNK = 24
_MAX_WORKERS = 8

_inherited: tuple[Callable[[Any], Any], Sequence[Any]]


def spread(work: Callable[[T], R], tasks: Sequence[T]) -> list[R]:
    """`work` on each task, in order. Only the results need to be picklable."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    workers = min(cores, _MAX_WORKERS, len(tasks) // _TASKS_A_WORKER)
    # A lock that another thread holds would stay locked in the child for ever.
    if workers > 1 and hasattr(os, "fork") and threading.active_count() == 1:
        try:
            return _forked(work, tasks, workers)
        except OSError:
            pass  # no processes or no shared memory to be had here
    return [work(task) for task in tasks]


def _forked(work: Callable[[T], R], tasks: Sequence[T], workers: int) -> list[R]:
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
    from multiprocessing import get_context

    pool = ProcessPoolExecutor(workers, get_context("fork"), _start, (work, tasks))
    try:
        return [result for chunk in pool.map(_run, range(0, len(tasks), _CHUNK)) for result in chunk]
    except BrokenProcessPool:
        raise FindingsError(
            "A process that was searching files died, perhaps for lack of memory.",
            "Try again, or exclude generated files in the config.",
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start(work: Callable[[Any], Any], tasks: Sequence[Any]) -> None:
    global _inherited
    _inherited = work, tasks
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)


def _run(first: int) -> list[Any]:
    work, tasks = _inherited
    return [work(task) for task in tasks[first : first + _CHUNK]]
