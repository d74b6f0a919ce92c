"""Drill files: what to feed, in a coach's terms."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from tt_core.errors import InputError
from tt_core.files import read_model
from tt_core.settings import Settings
from tt_core.share import shared
from tt_core.table import HALF_LENGTH_M, HALF_WIDTH_M

SIDES_M = {"wide forehand": 0.6, "forehand": 0.42, "middle": 0.0, "backhand": -0.42, "wide backhand": -0.6}
DEPTHS_M = {"short": 0.55, "medium": 0.85, "long": 1.1}
SPEEDS_MPS = {"slow": 5.2, "medium": 6.2, "fast": 7.8}
SPINS_RAD_S = {"heavy back": -110.0, "back": -60.0, "none": 0.0, "top": 60.0, "heavy top": 120.0}


def _decimal_point(value: object) -> object:
    return value.replace(",", ".") if isinstance(value, str) else value


Number = Annotated[float, BeforeValidator(_decimal_point)]


def _words(meanings: dict[str, float]) -> BeforeValidator:
    """Lets a number be given by name."""

    def read(value: object) -> object:
        if not isinstance(value, str):
            return value
        word = " ".join(value.lower().replace("_", " ").replace("-", " ").removesuffix("spin").split())
        try:
            return meanings[word] if word in meanings else float(value.replace(",", "."))
        except ValueError:
            raise ValueError(f"must be {', '.join(meanings)} or a number") from None

    return BeforeValidator(read)


class Spot(Settings):
    side: Annotated[float, _words(SIDES_M), Field(ge=-HALF_WIDTH_M, le=HALF_WIDTH_M)] = 0.0
    depth: Annotated[float, _words(DEPTHS_M), Field(gt=0, le=HALF_LENGTH_M)] = DEPTHS_M["medium"]

    def place_m(self, half: int, left_handed: bool) -> tuple[float, float]:
        """The player faces +x, so a right-hander's forehand is toward -y."""
        return half * self.depth, self.side * (1 if left_handed else -1)


class Feed(Spot):
    speed: Annotated[float, _words(SPEEDS_MPS), Field(ge=2, le=25)] = SPEEDS_MPS["medium"]
    spin: Annotated[float, _words(SPINS_RAD_S), Field(ge=-500, le=500)] = 0.0
    scatter_m: Number = Field(default=0.0, ge=0, le=0.7)


class Target(Spot):
    radius_m: Number = Field(default=0.3, gt=0, le=1.5)


class Drill(Settings):
    format_version: Literal[1] = 1
    name: str = Field(default="", max_length=80)
    description: str = ""
    feeds_per_minute: Number = Field(default=40, ge=2, le=120)
    count: int | None = Field(default=None, ge=1, le=10_000)
    order: Literal["sequence", "random", "adaptive"] = "sequence"
    # The share of valid returns that an adaptive drill holds.
    success: Number = Field(default=0.7, gt=0, lt=1)
    feeds: list[Feed] = Field(min_length=1, max_length=200)
    target: Target | None = None


def drill_files(own_folder: str = "") -> dict[str, Path]:
    """The shipped drills and the user's own, by name."""
    if own_folder and not Path(own_folder).is_dir():
        raise InputError(f"the drill folder {own_folder} does not exist")
    folders = [shared("tt_bringup/config/drills"), *([Path(own_folder)] if own_folder else [])]
    files = (path for folder in folders for path in sorted(folder.glob("*")))
    return {path.stem: path for path in files if path.suffix.lower() in (".yaml", ".yml")}


def load_drill(name: str, known: dict[str, Path]) -> Drill:
    path = known.get(name, Path(name))
    if not path.is_file():
        raise InputError(f"there is no drill {name!r}: give a YAML file or one of {', '.join(known)}")
    drill = read_model(path, Drill, "drill")
    return drill.model_copy(update={"name": drill.name or path.stem})
