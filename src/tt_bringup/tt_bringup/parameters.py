"""Every node's parameters, read from one YAML file and validated before anything starts."""

from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from tt_bringup.bags.settings import RecorderSettings, ReplaySettings
from tt_camera.settings import CameraSettings, TableSettings
from tt_core.errors import InputError, explain
from tt_core.files import read_model
from tt_detector.settings import DetectorSettings
from tt_launcher_driver.settings import DrillSettings, LauncherSettings
from tt_scoring.settings import Rules, ScoringSettings
from tt_sim.settings import SimSettings
from tt_tracker.settings import TrackerSettings
from tt_viz.settings import FoxgloveSettings, ScoreboardSettings


class Parameters(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    sim: SimSettings = SimSettings()
    camera: CameraSettings = CameraSettings()
    replay: ReplaySettings = ReplaySettings()
    table: TableSettings = TableSettings()
    detector: DetectorSettings = DetectorSettings()
    tracker: TrackerSettings = TrackerSettings()
    scoring: ScoringSettings = ScoringSettings()
    launcher: LauncherSettings = LauncherSettings()
    drill: DrillSettings = DrillSettings()
    recorder: RecorderSettings = RecorderSettings()
    scoreboard: ScoreboardSettings = ScoreboardSettings()
    foxglove: FoxgloveSettings = FoxgloveSettings()

    @model_validator(mode="before")
    @classmethod
    def _from_ros_layout(cls, content: dict[str, Any]) -> dict[str, Any]:
        """ROS files name a node as `/**/name`, and nest its values under `ros__parameters`."""
        return {
            str(node).rpartition("/")[2]: (
                values.get("ros__parameters", values) if isinstance(values, dict) else values
            )
            or {}
            for node, values in content.items()
        }

    @classmethod
    def load(cls, path: Path | str | None) -> "Parameters":
        return read_model(Path(path), cls, "parameter file") if path else cls()

    def changed(self, **nodes: dict[str, Any]) -> "Parameters":
        """A copy with these values set; None leaves a value as it is."""
        content = self.model_dump()
        for node, values in nodes.items():
            content[node] |= {name: value for name, value in values.items() if value is not None}
        try:
            return Parameters.model_validate(content)
        except ValidationError as error:
            raise InputError(f"bad parameter: {explain(error)}") from None

    def with_rules_of(self, recorded: dict[str, Any]) -> "Parameters":
        """A copy that has a recorded session's rules and names wherever its own are the defaults."""
        theirs = recorded.get("/**/scoring", {}).get("ros__parameters", {})
        unset = Rules.model_fields.keys() - self.scoring.model_dump(exclude_defaults=True).keys()
        return self.changed(scoring={name: theirs.get(name) for name in unset})

    def to_ros_yaml(self) -> str:
        """Every string is quoted, or ROS would read a player named 1 or y as a number or a boolean."""

        class Dumper(yaml.SafeDumper):
            pass

        Dumper.add_representer(
            str, lambda dumper, text: dumper.represent_scalar("tag:yaml.org,2002:str", text, '"')
        )
        content = {
            f"/**/{node}": {"ros__parameters": values}
            for node, values in self.model_dump(mode="json").items()
        }
        return yaml.dump(content, Dumper=Dumper, sort_keys=False, allow_unicode=True, width=10**6)
