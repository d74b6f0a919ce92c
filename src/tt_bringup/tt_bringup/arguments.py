"""The arguments of `table.launch.py` and `tt run`. An empty one leaves the parameter file's value."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, ValidationError

from tt_core.errors import InputError, explain
from tt_core.settings import Settings
from tt_launcher_driver.settings import LauncherName

Words = BeforeValidator(
    lambda text: (
        [word for word in text.replace(",", " ").split() if word != "none"] if isinstance(text, str) else text
    )
)


class Arguments(Settings):
    source: str = Field(
        default="sim",
        description="`sim`; a camera (`0`, `/dev/video0`); a video, stream URL or bag; or `topic:/name` for "
        "another node's pictures.",
    )
    table: str | None = Field(
        default=None,
        description="A table file from `tt calibrate`. With neither this nor corners, the table is found.",
    )
    corners: str | None = Field(
        default=None, description="The table's corners in the picture: u,v,u,v,u,v,u,v."
    )
    launcher_side: str | None = Field(
        default=None,
        description="Where the launcher's end is in the picture: right, left, far or near. By default "
        "the play shows it.",
    )
    camera_info: str | None = Field(
        default=None, description="A `camera_info` YAML file with the lens's distortion."
    )
    launcher: LauncherName | None = Field(
        default=None,
        description="A driver from `tt launcher list`, or none. The simulator emulates a Robo-Pong by "
        "default; otherwise it is none.",
    )
    port: str | None = Field(
        default=None, description="The launcher's serial port, or its Bluetooth name or address."
    )
    drill: str | None = Field(
        default=None, description="The default drill: a shipped drill's name or a YAML file."
    )
    mode: str | None = Field(default=None, description="`drill` or `match`. By default the play shows which.")
    rounds: int | None = Field(default=None, description="Rounds in a game.")
    player: str | None = Field(default=None, description="The player's name.")
    opponent: str | None = Field(default=None, description="The other player's name, in a match.")
    seed: int | None = Field(default=None, description="Seeds the simulator.")
    rate: float | None = Field(
        default=None, description="Playback speed of a video or bag; 0 is as fast as the graph goes."
    )
    record: bool = Field(default=False, description="Write a rosbag2 into the output folder.")
    out: str | None = Field(
        default=None, description="The output folder. By default a new one under `sessions`."
    )
    viewers: Annotated[list[Literal["page", "foxglove", "rviz"]], Words] = Field(
        default=["page"], description="Any of page, foxglove and rviz, or none."
    )
    headless: bool = Field(
        default=False, description="Open no browser, and exit when the game or the recording ends."
    )
    browser: bool = Field(default=True, description="Open the page in a browser, unless headless.")
    replays_mb: int | None = Field(
        default=None, description="Keep a few seconds of video of each call, in at most this many megabytes."
    )
    namespace: str = Field(
        default="",
        pattern=r"^(/?[A-Za-z_]\w*)*/?$",
        description="The table's namespace, which keeps it apart from others. It goes under a pushed one.",
    )
    params_file: str | None = Field(default=None, description="A parameter file like `config/params.yaml`.")
    use_sim_time: bool = Field(
        default=False,
        description="Follow `/clock`, as `ros2 bag play --clock` publishes it. No launcher can run.",
    )
    nodes: Annotated[list[str], Words] = Field(
        default=[], description="Run only these nodes here; the rest are on another host."
    )
    peers: Annotated[list[str], Words] = Field(
        default=[],
        description="Addresses of the other hosts. This opens DDS to their network and compresses pictures.",
    )

    @classmethod
    def read(cls, values: dict[str, Any]) -> "Arguments":
        if unknown := values.keys() - cls.model_fields.keys():
            raise InputError(
                f"there is no argument {min(unknown)!r}; the arguments are {', '.join(cls.model_fields)}"
            )
        try:
            return cls.model_validate(
                {name: value for name, value in values.items() if value not in ("", None)}
            )
        except ValidationError as error:
            raise InputError(f"bad argument: {explain(error)}") from None

    @classmethod
    def described(cls) -> list[tuple[str, str, str]]:
        """Each one's name, default as it would be typed, and description."""

        def typed(value: object) -> str:
            return ",".join(value) if isinstance(value, list) else "" if value is None else str(value).lower()

        return [
            (name, typed(field.default), field.description or "") for name, field in cls.model_fields.items()
        ]
