"""Lets one stage of a pipeline work ahead of the next, on another core."""

import queue
import threading
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import TypeVar

Item = TypeVar("Item")


def ahead(items: Iterable[Item], most: int) -> Iterator[Item]:
    """The same items, made in a thread that stays at most `most` ahead. Its errors are raised here."""
    made: queue.Queue[tuple[Item] | Exception | None] = queue.Queue(most)
    abandoned = threading.Event()

    def make() -> None:
        try:
            for item in items:
                made.put((item,))
                if abandoned.is_set():
                    return
            made.put(None)
        except Exception as error:
            made.put(error)

    maker = threading.Thread(target=make, daemon=True)
    maker.start()
    try:
        while (entry := made.get()) is not None:
            if isinstance(entry, Exception):
                raise entry
            yield entry[0]
    finally:
        abandoned.set()
        while maker.is_alive():
            with suppress(queue.Empty):
                made.get(timeout=0.01)
