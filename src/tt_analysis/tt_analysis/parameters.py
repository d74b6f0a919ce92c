"""The parameters of the stages that turn a recording into a session."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from typing_extensions import Self

from tt_bags.settings import ReplaySettings
from tt_camera.settings import TableSettings
from tt_core.errors import InputError, explain
from tt_core.files import read_model
from tt_detector.settings import DetectorSettings
from tt_scoring.settings import ScoringSettings
from tt_sessions.rules import Rules
from tt_tracker.settings import TrackerSettings


def _each_once(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    content: dict[str, Any] = {}
    for name, value in pairs:
        if name in content:
            raise ValueError(f"{name} is repeated")
        content[name] = value
    return content


def _unnested(values: Any) -> Any:
    """A node's values, whether they are indented under `ros__parameters` or stand beside it."""
    if not isinstance(values, dict) or not isinstance(nested := values.get("ros__parameters") or {}, dict):
        return values or {}
    return _each_once(pair for pair in [*values.items(), *nested.items()] if pair[0] != "ros__parameters")


class PipelineParameters(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    replay: ReplaySettings = ReplaySettings()
    table: TableSettings = TableSettings()
    detector: DetectorSettings = DetectorSettings()
    tracker: TrackerSettings = TrackerSettings()
    scoring: ScoringSettings = ScoringSettings()

    @model_validator(mode="before")
    @classmethod
    def _from_ros_layout(cls, content: dict[str, Any]) -> dict[str, Any]:
        """ROS files name a node as `/**/name`, and nest its values under `ros__parameters`."""
        return _each_once(
            (str(node).rpartition("/")[2], _unnested(values)) for node, values in content.items()
        )

    @classmethod
    def load(cls, path: Path | str | None) -> Self:
        return read_model(Path(path), cls, "parameter file") if path else cls()

    def changed(self, **nodes: dict[str, Any]) -> Self:
        """A copy with these values set; None leaves a value as it is."""
        content = self.model_dump()
        for node, values in nodes.items():
            given = {name: value for name, value in values.items() if value is not None}
            content[node] = content.get(node, {}) | given
        try:
            return self.model_validate(content)
        except ValidationError as error:
            raise InputError(f"bad parameter: {explain(error)}") from None

    def with_rules_of(self, recorded: dict[str, Any]) -> Self:
        """A copy that has a recorded session's rules and names wherever its own are the defaults."""
        theirs = recorded.get("/**/scoring", {}).get("ros__parameters", {})
        unset = Rules.model_fields.keys() - self.scoring.model_dump(exclude_defaults=True).keys()
        return self.changed(scoring={name: theirs.get(name) for name in unset})
