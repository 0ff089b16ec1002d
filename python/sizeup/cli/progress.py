"""The progress line of a run over a collection. Commands import this module when they run."""

import shutil
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

from sizeup.cli.output import ignore_collection_warnings
from sizeup.rendering.escaping import escape_control_characters
from sizeup.rendering.formatting import format_duration

if TYPE_CHECKING:
    from sizeup.execution.executor import Progress

_CLEAR_TO_END_OF_LINE = "\x1b[K"
_LOG_INTERVAL_SECONDS = 1


def format_progress(progress: Progress) -> str:
    """Format the count of finished tables, the remaining time and the running jobs."""
    total = "" if progress.total is None else f"/{progress.total}"
    parts = [f"[{progress.tables_done}{total}]"]
    if progress.seconds_left:
        parts.append(f"about {format_duration(max(1, progress.seconds_left))} left;")
    parts.append(", ".join(progress.running) or "saved")
    return escape_control_characters(" ".join(parts))


class _ProgressDisplay:
    """Redraws one line on a terminal. Otherwise logs at most one line a second."""

    def __init__(self) -> None:
        self._is_terminal = sys.stderr.isatty()
        self._last_line = ""
        self._last_log_time = 0.0

    def print_progress(self, progress: Progress) -> None:
        line = format_progress(progress)
        if self._is_terminal:
            self._redraw_line(line[: shutil.get_terminal_size().columns - 1])
            return
        is_due = time.monotonic() > self._last_log_time + _LOG_INTERVAL_SECONDS
        if line != self._last_line and (is_due or not progress.running):
            self._last_line = line
            self._last_log_time = time.monotonic()
            click.echo(line, err=True)

    def clear_line(self) -> None:
        if self._is_terminal:
            self._redraw_line("")

    def _redraw_line(self, line: str) -> None:
        click.echo(f"\r{line}{_CLEAR_TO_END_OF_LINE}", nl=False, err=True)


@contextmanager
def show_progress() -> Iterator[Callable[[Progress], None]]:
    """Yield a `progress` callback that prints to standard error; suppress `CollectionWarning`."""
    display = _ProgressDisplay()
    with ignore_collection_warnings():
        try:
            yield display.print_progress
        finally:
            display.clear_line()
