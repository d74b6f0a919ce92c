"""The Foxglove node's parameters."""

from pydantic import Field

from tt_core.settings import Settings


class FoxgloveSettings(Settings):
    port: int = Field(
        default=8765, ge=1, le=65535, description="Foxglove connects to this port on 127.0.0.1."
    )
