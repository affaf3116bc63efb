"""A progress bar on a terminal's standard error."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress


class Bar:
    def __init__(self) -> None:
        self._progress: Progress | None = None

    def __call__(self, task: str, done: int, total: int) -> None:
        if self._progress is None:
            from rich.console import Console
            from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

            # Without a thread that refreshes it, since runs fork worker processes.
            self._progress = Progress(
                TextColumn("{task.description}"),
                BarColumn(),
                MofNCompleteColumn(),
                console=Console(stderr=True),
                transient=True,
                auto_refresh=False,
                redirect_stdout=False,
                redirect_stderr=False,
            )
            self._progress.start()
            self._progress.add_task(task)
        only = self._progress.task_ids[0]
        self._progress.update(only, description=task, completed=done, total=total, refresh=True)

    def clear(self) -> None:
        if self._progress:
            self._progress.stop()
            self._progress = None
