"""One table. `ros2 launch tt_bringup table.launch.py --show-args` lists the arguments.

    sim | camera | replay                   -> image_raw
    image_raw, table           -> detector  -> detections, snapshot
    snapshot                   -> table     -> table
    detections, table          -> tracker   -> ball_states, contacts, trajectories, /tf_static
    trajectories, drill/state  -> scoring   -> shots, score
    trajectories, shots, score -> drill     -> drill/state, launcher/throw
    launcher/throw             -> launcher  -> launcher/state

`tt run` starts the same list.
"""

from typing import TYPE_CHECKING

from tt_bringup.graph import GraphNode, Setup

if TYPE_CHECKING:
    from launch import LaunchDescription


def graph(setup: Setup) -> list[GraphNode]:
    record, viewers = setup.arguments.record, setup.arguments.viewers
    return [
        # Pictures. With `source:=topic:/name` they are another node's.
        GraphNode("sim", "tt_sim.node", when=setup.source == "sim"),
        GraphNode("camera", "tt_camera.node", when=setup.source in ("live", "video")),
        GraphNode("replay", "tt_bags.replay_node", when=setup.source == "bag"),
        # From pictures to calls.
        GraphNode("table", "tt_camera.table_node"),
        GraphNode("detector", "tt_detector.node"),
        GraphNode("tracker", "tt_tracker.node"),
        GraphNode("scoring", "tt_scoring.node"),
        # Feeding balls.
        GraphNode("launcher", "tt_launcher_driver.node", when=setup.has_launcher),
        GraphNode("drill", "tt_drills.node", when=setup.has_launcher),
        # Recording and watching.
        GraphNode("recorder", "tt_bags.recorder_node", when=record),
        GraphNode("replays", "tt_app.replays_node", when=bool(setup.arguments.replays_mb)),
        GraphNode("markers", "tt_viz.markers_node", when=record or bool(viewers)),
        GraphNode("scoreboard", "tt_app.scoreboard_node", when="page" in viewers),
        GraphNode("foxglove", "tt_viz.foxglove_node", when="foxglove" in viewers),
        GraphNode("rviz", None, when="rviz" in viewers),
    ]


def generate_launch_description() -> "LaunchDescription":
    from tt_bringup.launch_actions import launch_description  # `tt run` may have no `launch` to import

    return launch_description(graph)
