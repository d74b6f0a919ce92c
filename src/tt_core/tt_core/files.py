"""Reading users' YAML files into models, and writing files so that a crash cannot tear them."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from tt_core.errors import InputError, explain
from tt_core.yaml_document import LARGEST_BYTES, YamlDocument

Model = TypeVar("Model", bound=BaseModel)


def _document(path: Path, what: str) -> YamlDocument:
    try:
        with path.open("rb") as file:
            return YamlDocument(file.read(LARGEST_BYTES + 1), f"{what} {path}")
    except OSError as error:
        raise InputError(f"cannot read {what} {path}: {error.strerror}") from None


def read_yaml(path: Path, what: str) -> Any:
    return _document(path, what).content


def read_model(path: Path, model: type[Model], what: str) -> Model:
    document = _document(path, what)
    if not isinstance(document.content, dict):
        raise InputError(f"{what} {path} is empty or is not a list of `name: value` lines")
    try:
        return model.model_validate(document.content)
    except ValidationError as error:
        line = document.line_of(error.errors()[0]["loc"])
        raise InputError(f"{what} {path}, line {line}: {explain(error)}") from None


@contextmanager
def appearing_whole(path: Path) -> Iterator[Path]:
    """Gives the path to write to. Readers see the old file or the new one, never a part."""
    part = path.with_name(f".part-{path.name}")
    try:
        yield part
        part.replace(path)
    finally:
        part.unlink(missing_ok=True)


def write_whole(path: Path, text: str) -> None:
    with appearing_whole(path) as part:
        part.write_text(text, encoding="utf-8", newline="")


def write_model(path: Path, model: BaseModel) -> None:
    content = model.model_dump(mode="json", exclude_none=True)
    write_whole(path, yaml.safe_dump(content, sort_keys=False, default_flow_style=None))
