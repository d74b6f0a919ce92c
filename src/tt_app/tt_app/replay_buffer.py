"""Keeps the last pictures of a live session, and writes a replay of each call once it has played out."""

import math
from collections import deque
from pathlib import Path
from types import SimpleNamespace

from tt_core.encode import write_video
from tt_core.files import appearing_whole
from tt_core.frame import Frame
from tt_core.images import to_bgr
from tt_sessions.replays import keep_within, replay_path
from tt_sessions.session import Session
from tt_viz.spans import Span, span_of

KEPT_S = 60.0  # of a longer rally, the replay has the end


class ReplayBuffer:
    def __init__(self, folder: Path, budget_bytes: int) -> None:
        self._folder, self._budget_bytes = folder, budget_bytes
        self._pictures: deque[tuple[float, bytes]] = deque()  # each one's stamp and JPEG
        self._due: list[Span] = []  # in stamps
        self._known: set[Span] = set()  # not ids, which start afresh if the play is found to be another game
        self._origin_s = 0.0
        self.last_id = 0

    def add_picture(self, stamp_s: float, jpeg: bytes) -> None:
        if self._pictures and stamp_s <= self._pictures[-1][0]:
            return
        self._pictures.append((stamp_s, jpeg))
        while self._pictures[0][0] < stamp_s - KEPT_S:
            self._pictures.popleft()

    def add_calls(self, session: Session) -> None:
        """Those that are new."""
        self._origin_s = origin_s = session.first_stamp_s or 0.0
        spans = sorted({span_of(call) for call in session.record.calls} - self._known)
        self._known.update(spans)
        self._due += [(origin_s + start_s, origin_s + end_s) for start_s, end_s in spans]
        self.last_id = session.record.last_id

    def write_due(self, ended: bool = False) -> None:
        """When the session has `ended`, no more pictures are waited for."""
        now_s = math.inf if ended else self._pictures[-1][0] if self._pictures else -math.inf
        for span in [span for span in self._due if span[1] <= now_s]:
            self._due.remove(span)
            self._write(
                [(stamp_s, jpeg) for stamp_s, jpeg in self._pictures if span[0] <= stamp_s <= span[1]]
            )

    def _write(self, pictures: list[tuple[float, bytes]]) -> None:
        if len(pictures) < 2:
            return
        first_s, last_s = pictures[0][0], pictures[-1][0]
        path = replay_path(self._folder, max(first_s - self._origin_s, 0.0), last_s - self._origin_s)
        path.parent.mkdir(exist_ok=True)
        frames = (
            Frame.from_bgr(index, stamp_s - first_s, to_bgr(SimpleNamespace(format="jpeg", data=jpeg)))
            for index, (stamp_s, jpeg) in enumerate(pictures)
        )
        with appearing_whole(path) as part:
            write_video(frames, part, seekable=True)
        keep_within([self._folder], self._budget_bytes)
