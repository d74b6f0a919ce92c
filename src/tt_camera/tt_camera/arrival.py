"""Times for a stream that carries none, such as MJPEG over HTTP: each picture's arrival, smoothed.

A camera takes pictures at a steady beat, and the network delays each by a different amount. So the stamps
keep the beat, and only lean toward the arrivals.
"""

import math
import threading
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from contextlib import suppress
from queue import Empty, Queue
from statistics import median
from time import monotonic
from typing import TypeVar

Item = TypeVar("Item")
REMEMBERED = 90  # arrivals
SPAN = 6  # arrivals over which the beat is measured, so that pictures sent in twos or threes count evenly
# The share of the way to its arrival that a stamp goes. A network only delays, so the early ones tell most.
LEAN_EARLY, LEAN_LATE = 0.3, 0.04
LOST_BEATS = 0.75  # a lateness that may mean a lost picture
JITTERY_BEATS = 0.1  # a median lateness at which two late pictures in a row are no rarity
SHORTEST_BEAT_S = 0.002
MOST_WAITING = 30  # pictures


class Beat:
    """Arrival times in, stamps out. A late picture's stamp waits until the next ones show why it was late."""

    def __init__(self) -> None:
        self._arrivals_s: deque[float] = deque(maxlen=REMEMBERED)
        self._lateness_s: deque[float] = deque([0.0], maxlen=REMEMBERED)
        self._held_s: list[float] = []
        self._stamp_s = -math.inf

    def update(self, arrived_s: float) -> list[float]:
        """The stamps of the oldest pictures that have none yet."""
        self._arrivals_s.append(arrived_s)
        arrivals_s = list(self._arrivals_s)
        if len(arrivals_s) <= SPAN:
            self._stamp_s = max(arrived_s, self._stamp_s + SHORTEST_BEAT_S)
            return [self._stamp_s]
        spans_s = [last - first for first, last in zip(arrivals_s, arrivals_s[SPAN:], strict=False)]
        beat_s = max(median(spans_s) / SPAN, SHORTEST_BEAT_S)
        held_s = self._held_s
        held_s.append(arrived_s)
        late_s = [one_s - self._stamp_s - beats * beat_s for beats, one_s in enumerate(held_s, 1)]
        is_late = late_s[-1] > LOST_BEATS * beat_s
        telling = 2 + (median(self._lateness_s) > JITTERY_BEATS * beat_s)  # late pictures in a row
        catching_up = len(held_s) < telling or held_s[-1] - held_s[-2] < beat_s / 2
        if is_late and catching_up and len(held_s) < MOST_WAITING:
            return []
        stamps_s = [self._stamp_s + beats * beat_s for beats in range(1, len(held_s) + 1)]
        error_s = late_s[-1]
        if is_late:  # and staying so: the sender left pictures out, after those that came in a rush
            least_s = min(late_s[-telling:])
            lost_s = max(math.floor(least_s / beat_s + 1 - LOST_BEATS), 1) * beat_s
            stamps_s[-telling:] = [stamp_s + lost_s for stamp_s in stamps_s[-telling:]]
            error_s = least_s - lost_s
        self._lateness_s.append(abs(error_s))
        lean = LEAN_LATE if error_s > 0 else LEAN_EARLY if error_s > -beat_s / 2 else 1.0
        stamps_s[-1] += max(lean * error_s, SHORTEST_BEAT_S / 2 - beat_s)
        self._stamp_s, self._held_s = stamps_s[-1], []
        return stamps_s


def stamped(items: Iterable[Item]) -> Iterator[tuple[float, Item]]:
    beat, waiting = Beat(), deque[Item]()
    for item in items:
        waiting.append(item)
        for stamp_s in beat.update(monotonic()):
            yield stamp_s, waiting.popleft()


def on_arrival(items: Iterable[Item]) -> Generator[tuple[float, Item]]:
    """Receives in a thread, so that a slow reader cannot delay the arrivals. It loses the oldest instead."""
    received: Queue[tuple[float, Item] | Exception | None] = Queue()
    abandoned = threading.Event()

    def receive() -> None:
        try:
            for entry in stamped(items):
                if abandoned.is_set():
                    return
                if received.qsize() >= MOST_WAITING:
                    with suppress(Empty):
                        received.get_nowait()
                received.put(entry)
            received.put(None)
        except Exception as error:
            received.put(error)

    receiver = threading.Thread(target=receive, daemon=True)
    receiver.start()
    try:
        while (entry := received.get()) is not None:
            if isinstance(entry, Exception):
                raise entry
            yield entry
    finally:
        abandoned.set()
        receiver.join()  # the stream must not be closed under it
