"""Reading users' YAML and JSON files, and writing files so that a crash cannot tear them."""

from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from tt_core.errors import InputError, explain

Model = TypeVar("Model", bound=BaseModel)
LARGEST_YAML_BYTES = 1 << 20


def read_yaml(path: Path, what: str) -> Any:
    try:
        if path.stat().st_size > LARGEST_YAML_BYTES:
            raise InputError(f"{what} {path} is larger than 1 MB")
        return yaml.safe_load(path.read_bytes())
    except OSError as error:
        raise InputError(f"cannot read {what} {path}: {error.strerror}") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(f"{what} {path}, line {line}: {error.problem}") from None
    except yaml.YAMLError:
        raise InputError(f"{what} {path} is not UTF-8 or UTF-16 text") from None


def _line_of(path: Path, location: tuple[int | str, ...]) -> int:
    """The line of the deepest part of `location` that the file has."""
    node = yaml.compose(path.read_bytes(), yaml.SafeLoader)
    line = 0
    for part in location:
        if isinstance(node, yaml.MappingNode):
            for key, value in node.value:
                if str(key.value).rpartition("/")[2] == part:  # ROS files name a node as `/**/name`
                    node, line = value, key.start_mark.line
        elif isinstance(node, yaml.SequenceNode) and isinstance(part, int) and part < len(node.value):
            node = node.value[part]
            line = node.start_mark.line
    return line + 1


def read_model(path: Path, model: type[Model], what: str) -> Model:
    content = read_yaml(path, what)
    if not isinstance(content, dict):
        raise InputError(f"{what} {path} is empty or is not a list of `name: value` lines")
    try:
        return model.model_validate(content)
    except ValidationError as error:
        line = _line_of(path, error.errors()[0]["loc"])
        raise InputError(f"{what} {path}, line {line}: {explain(error)}") from None


def write_whole(path: Path, text: str) -> None:
    """Readers see the old file or the new one, never a part."""
    part = path.with_name(f".{path.name}.part")
    part.write_text(text, encoding="utf-8", newline="")
    part.replace(path)


def write_model(path: Path, model: BaseModel) -> None:
    content = model.model_dump(mode="json", exclude_none=True)
    write_whole(path, yaml.safe_dump(content, sort_keys=False, default_flow_style=None))
