"""The Foxglove node's parameters."""

from pydantic import Field

from tt_core.settings import Settings


class FoxgloveSettings(Settings):
    port: int = Field(
        default=8765, ge=1, le=65535, description="Foxglove connects to this port on 127.0.0.1."
    )
    origins: str = Field(
        default="https://app.foxglove.dev file://",
        description="The only sites whose pages may connect, with spaces between. Desktop apps are `file://`.",
    )
