"""Which class of a YOLO-format data set is the ball."""

import re
from pathlib import Path

from tt_core.errors import InputError
from tt_core.files import read_yaml

DESCRIPTIONS = ("data.yaml", "data.yml", "dataset.yaml")
LEVELS_ABOVE = 2  # the folder given may be the set's `train/images`
CHOOSE = "give the ball's number with --ball-class"


def description_of(picture: Path, folder: Path) -> Path | None:
    """The `data.yaml` nearest to a picture in `folder`, which may hold several data sets."""
    depth = len(picture.relative_to(folder).parts) + LEVELS_ABOVE
    places = (folder.resolve() / picture.relative_to(folder)).parents[:depth]
    return next((place / name for place in places for name in DESCRIPTIONS if (place / name).is_file()), None)


def ball_class_in(description: Path) -> int:
    """The one class whose name ends in "ball", or else the only class."""
    content = read_yaml(description, "data set description")
    listed = content.get("names") if isinstance(content, dict) else None
    names = dict(enumerate(listed)) if isinstance(listed, list) else listed
    if not (isinstance(names, dict) and names and all(str(number).isdecimal() for number in names)):
        raise InputError(f"{description} does not list the classes under `names`; {CHOOSE}")
    balls = {number: name for number, name in names.items() if re.search(r"balls?$", str(name).strip(), re.I)}
    candidates = balls or names
    if len(candidates) > 1:
        choices = ", ".join(f"{number} {name}" for number, name in candidates.items())
        raise InputError(f"{description} does not say which class is the ball ({choices:.200}); {CHOOSE}")
    return int(next(iter(candidates)))
