"""What a person can change about a session without a new analysis."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, Field

from tt_sessions import corrections
from tt_sessions.players import tidy
from tt_sessions.rules import Rules
from tt_sessions.session import Session

Name = Annotated[str, Field(max_length=80), AfterValidator(tidy)]


class Details(BaseModel):
    """What is left out stays as it is."""

    player: Name | None = None
    opponent: Name | None = None
    best_of: int | None = None
    first_server: Literal[0, 1] | None = None
    drill: Name | None = None
    started: Annotated[datetime, Field(gt=datetime(1971, 1, 1), lt=datetime(3000, 1, 1))] | None = None

    def apply(self, session: Session) -> None:
        rules = self.model_dump(include={"player", "opponent", "best_of"})
        session.rules = Rules(**session.rules.model_dump() | {key: one for key, one in rules.items() if one})
        if self.drill is not None:
            session.drill = self.drill
        if self.started:
            session.started = self.started.astimezone().isoformat(timespec="seconds")
        if self.first_server is not None:
            corrections.set_first_server(session, 0, self.first_server)
