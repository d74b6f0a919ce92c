"""Progress and errors on the terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tt_core.errors import InputError, one_line


def complain(error: InputError | OSError) -> None:
    print(one_line(error), file=sys.stderr, flush=True)


@contextmanager
def progress_bar() -> Iterator[Callable[[str, float, float], None]]:
    """Yields a function to call with a stage, how much of it is done and its total (0 if unknown)."""
    if not sys.stderr.isatty():
        yield lambda *_: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, refresh_per_second=4) as bar:
        task = bar.add_task("Starting", total=None)
        yield lambda stage, done, total: bar.update(
            task, description=stage, completed=done, total=total or None
        )
