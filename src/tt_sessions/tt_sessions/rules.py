"""The rules that can be changed."""

from typing import Literal

from pydantic import Field, field_validator

from tt_core.settings import Settings

Mode = Literal["drill", "match"]


class RulesOfAnyMode(Settings):
    feeds_per_round: int = Field(
        default=4, ge=1, le=100, description="Valid shots in a row of feeds that win a point."
    )
    rounds: int = Field(default=7, ge=1, le=10_000, description="Rounds in a game.")
    best_of: int = Field(default=5, ge=1, le=99, description="Games in a match; an odd number.")
    player: str = Field(
        default="Player",
        max_length=80,
        description="The player's name. In a match, who starts at the player's end.",
    )
    opponent: str = Field(
        default="Opponent", max_length=80, description="In a match, who starts at the launcher's end."
    )

    @property
    def game_shots(self) -> int:
        return self.rounds * self.feeds_per_round

    @field_validator("best_of")
    @classmethod
    def _odd(cls, games: int) -> int:
        if games % 2 == 0:
            raise ValueError("must be an odd number")
        return games


class Rules(RulesOfAnyMode):
    mode: Mode = "drill"

    @property
    def names(self) -> tuple[str, str]:
        return self.player, self.opponent if self.mode == "match" else "Machine"
