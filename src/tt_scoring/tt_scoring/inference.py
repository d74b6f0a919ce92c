"""Settles the mode and the launcher's end of a session where nobody gave them."""

import math

from tt_core.calls import SURE
from tt_core.events import TrackerUpdate
from tt_scoring.guess import Guess, Setup
from tt_scoring.referee import JUDGING_S, MEMORY_S
from tt_sessions.session import Session

PLAIN = 0.75  # a setup with a smaller share is remarked on
DECIDING_BALLS = 100  # about two minutes of play; what is played later does not undo its calls


class Inference:
    """Keeps the play for as long as it may have to be called again by other rules."""

    def __init__(self, session: Session) -> None:
        self._session, self._guess = session, Guess(session.launcher_side)
        self._is_open = not session.record.calls
        self._played_s = -math.inf
        self.play: list[TrackerUpdate] = []

    def update(self, update: TrackerUpdate) -> Setup | None:
        """The setup that the play now shows, if the session has another."""
        session = self._session
        self._is_open &= self._guess.balls < DECIDING_BALLS and not session.record.corrections
        is_evidence = self._guess.update(update)
        if not self._is_open or (is_evidence and len(self._shares()) == 1):
            self._is_open, self.play = False, []
            return None
        self._keep(update)
        if not is_evidence:
            return None
        shares = self._shares()
        best = max(shares, key=lambda setup: shares[setup])
        return None if best == self._setup else best

    def doubts(self) -> list[str]:
        """What to tell a user who may have been given the wrong game, or may have asked for it."""
        mode, side = self._setup
        if not self._guess.balls:
            return []
        shares = self._shares()
        if shares.get(self._setup, 0.0) < PLAIN:
            return ["The play does not show plainly which game this is: give the mode and the launcher side."]
        unaided = self._guess.shares()
        best = max(unaided, key=lambda setup: unaided[setup])
        if best.mode == mode == "drill" and best.launcher_side != side and unaided[best] > SURE:
            return ["Most balls came from the player's end: check the launcher side."]
        return []

    @property
    def _setup(self) -> Setup:
        return Setup(self._session.rules.mode, self._session.launcher_side)

    def _shares(self) -> dict[Setup, float]:
        session, (mode, side) = self._session, self._setup
        return self._guess.shares(
            None if session.mode_inferred else mode, None if session.side_inferred else side
        )

    def _keep(self, update: TrackerUpdate) -> None:
        """The passing of time closes rallies, so it is kept too, for a while after each contact."""
        if update.contacts or update.interrupted:
            self._played_s = update.time_s
            self.play.append(update)
        elif (
            update.time_s < self._played_s + MEMORY_S
            and update.settled_s >= self.play[-1].settled_s + JUDGING_S
        ):
            self.play.append(update)
