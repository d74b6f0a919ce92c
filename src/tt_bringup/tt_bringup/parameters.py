"""Every node's parameters, read from one YAML file and validated before anything starts."""

import yaml

from tt_analysis.parameters import PipelineParameters
from tt_app.settings import ReplaysSettings, ScoreboardSettings
from tt_bags.settings import RecorderSettings
from tt_camera.settings import CameraSettings
from tt_drills.settings import DrillSettings
from tt_launcher_driver.settings import LauncherSettings
from tt_sim.settings import SimSettings
from tt_viz.settings import FoxgloveSettings


class Parameters(PipelineParameters):
    sim: SimSettings = SimSettings()
    camera: CameraSettings = CameraSettings()
    launcher: LauncherSettings = LauncherSettings()
    drill: DrillSettings = DrillSettings()
    recorder: RecorderSettings = RecorderSettings()
    scoreboard: ScoreboardSettings = ScoreboardSettings()
    replays: ReplaysSettings = ReplaysSettings()
    foxglove: FoxgloveSettings = FoxgloveSettings()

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
