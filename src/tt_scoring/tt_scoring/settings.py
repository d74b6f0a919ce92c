"""The scoring node's parameters."""

from typing import Literal

from pydantic import Field

from tt_sessions.rules import Mode, Rules, RulesOfAnyMode
from tt_sessions.session import Session


class ScoringSettings(RulesOfAnyMode):
    mode: Literal["", Mode] = Field(
        default="",
        description="`drill`: a player against a launcher. `match`: two players. Empty: as the play shows.",
    )
    out: str = Field(
        default="session", description="The output folder. A session already there is carried on."
    )
    source: str = Field(default="", description="What the report names as the session's source.")
    exit_when_over: bool = Field(
        default=False, description="End the graph when the game, the match or the source ends."
    )
    endless: bool = Field(
        default=False,
        description="Score one game with no end, as in a recording, and run until the source ends.",
    )

    def give_rules_to(self, session: Session) -> None:
        given = self.model_dump(include=set(RulesOfAnyMode.model_fields))
        session.rules, session.mode_inferred = Rules(**given, mode=self.mode or "drill"), not self.mode
