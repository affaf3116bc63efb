"""Spreads large work over the cores, by forking: a worker starts with all that its parent has read."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")

_MAX_WORKERS = 8
_work: Callable[[int], Any] | None = None
_listeners: list[Callable[[int, int], None]] = []


@contextmanager
def reporting_to(listener: Callable[[int, int], None]) -> Iterator[None]:
    """Within the block, each worthwhile `spread` tells how many of its jobs are done, and how many it has."""
    _listeners.append(listener)
    try:
        yield
    finally:
        _listeners.remove(listener)


def spread(task: Callable[[Job], Result], jobs: Sequence[Job], *, worthwhile: bool) -> Iterator[Result]:
    """The task's results in order. What a task changes besides its result may be lost with its process."""
    workers = min(_cores(), len(jobs), _MAX_WORKERS)
    if not worthwhile or _work:
        return map(task, jobs)
    if workers < 2 or not _can_fork():
        return _reported(map(task, jobs), len(jobs))
    return _reported(_forked(lambda index: task(jobs[index]), len(jobs), workers), len(jobs))


@contextmanager
def meanwhile(task: Callable[[], Result], *, worthwhile: bool) -> Iterator[Callable[[], Result | None]]:
    """Runs the task on another core during the block, and gives a function that waits for its result.

    That returns None if the task did not run or has failed, or if it was asked before. The caller then does
    the work itself. A pool is not used, because its threads would keep `spread` from forking.
    """
    if not worthwhile or _work or _cores() < 2 or not _can_fork():
        yield lambda: None
        return
    import pickle

    reading, writing = os.pipe()
    if not (child := os.fork()):
        try:
            os.close(reading)
            result = pickle.dumps(task())
            with open(writing, "wb") as pipe:  # noqa: PTH123
                pipe.write(result)
        finally:
            os._exit(0)
    os.close(writing)
    try:
        with open(reading, "rb") as answer:  # noqa: PTH123
            yield lambda: None if answer.closed or not (data := answer.read()) else pickle.loads(data)
    finally:
        with suppress(ChildProcessError):  # Where SIGCHLD is ignored, the system has reaped the child.
            os.waitpid(child, 0)


def _reported(results: Iterator[Result], total: int) -> Iterator[Result]:
    for done, result in enumerate(results, 1):
        for listener in _listeners:
            listener(done, total)
        yield result


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _can_fork() -> bool:
    """A child would inherit other threads' locks, held for ever. A daemon that draws progress holds none."""
    return hasattr(os, "fork") and sum(not thread.daemon for thread in threading.enumerate()) == 1


def _forked(work: Callable[[int], Result], count: int, workers: int) -> Iterator[Result]:
    import multiprocessing
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor

    global _work
    _work, done = work, 0
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), initializer=_prepare)
    try:
        # A pool's own worker may not start another, and the system may kill a worker. The rest is done here.
        if not multiprocessing.current_process().daemon:
            with suppress(BrokenExecutor):
                for result in pool.map(_run, range(count), chunksize=max(1, min(16, count // (8 * workers)))):
                    done += 1
                    yield result
    finally:
        _work = None
        pool.shutdown(cancel_futures=True)
    yield from map(work, range(done, count))


def _prepare() -> None:
    import gc
    import multiprocessing
    import signal

    # Ctrl-C is the parent's to report, and a worker must not outlive a parent that was killed.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if parent := multiprocessing.parent_process():
        threading.Thread(target=_exit_after, args=(parent.join,), daemon=True).start()
    gc.freeze()


def _exit_after(wait: Callable[[], None]) -> None:
    wait()
    os._exit(1)


def _run(index: int) -> Any:
    assert _work is not None
    return _work(index)
