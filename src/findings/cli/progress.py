"""A progress bar on a terminal's standard error."""

import os
import threading
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress

_DELAY_SECONDS = 0.4
"""A command that ends sooner shows no bar, and is spared the import of the library that draws it."""
_PAUSE_SECONDS = 0.1
_MAY_PROMPT = ("Fetching", "Pushing")
"""These are drawn at once, so that they stand before git's prompt for a password and not on it."""

_drawing = threading.Lock()
if hasattr(os, "register_at_fork"):
    # A worker that was forked in the middle of a drawing would inherit that thread's locks, held for ever.
    os.register_at_fork(
        before=_drawing.acquire, after_in_parent=_drawing.release, after_in_child=_drawing.release
    )


class Bar:
    """A call only notes the numbers, so it is cheap. A thread draws them."""

    def __init__(self) -> None:
        self._state = self._drawn = "", 0, 0
        self._progress: Progress | None = None
        self._painter: threading.Thread | None = None
        self._stop = threading.Event()

    def __call__(self, task: str, done: int, total: int) -> None:
        self._state = task, done, total
        if task.startswith(_MAY_PROMPT):
            self._draw()
        if self._painter is None:
            self._stop.clear()
            self._painter = threading.Thread(target=self._paint, daemon=True)
            self._painter.start()

    def advance(self, done: int, total: int) -> None:
        """Gives new numbers to the task that is being shown."""
        self._state = self._state[0], done, total

    def clear(self) -> None:
        if self._painter:
            self._stop.set()
            self._painter.join()
            self._painter = None
        if self._progress:
            self._progress.stop()
            self._progress, self._drawn = None, ("", 0, 0)

    def _paint(self) -> None:
        self._stop.wait(_DELAY_SECONDS)
        while not self._stop.is_set():
            self._draw()
            self._stop.wait(_PAUSE_SECONDS)

    def _draw(self) -> None:
        """Draws only what is new, which leaves alone a prompt that git has written since."""
        with _drawing:
            if self._drawn == self._state:
                return
            self._drawn = task, done, total = self._state
            if self._progress is None:
                self._progress = _new_progress()
                self._progress.add_task(task, completed=done, total=total)
                self._progress.start()
            only = self._progress.task_ids[0]
            self._progress.update(only, description=task, completed=done, total=total, refresh=True)


def _new_progress() -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

    return Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        console=Console(stderr=True),
        transient=True,
        auto_refresh=False,
        redirect_stdout=False,
        redirect_stderr=False,
    )
