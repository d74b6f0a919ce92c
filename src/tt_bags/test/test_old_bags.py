"""Bags of release 0.1.0, whose messages had other fields, still open."""

from pathlib import Path

import numpy as np
import pytest
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from tt_bags.bag import Bag
from tt_bags.recorded_calls import recorded_calls
from tt_core.calls import PhaseChange
from tt_core.images import to_jpeg

CORNERS = ((24.0, 24.0), (104.0, 24.0), (116.0, 52.0), (12.0, 52.0))
FIRST_STAMP_S = 100


@pytest.fixture
def old_bag(tmp_path):
    store = get_typestore(Stores.ROS2_JAZZY)
    for path in Path(__file__).with_name("release_0_1").glob("*.msg"):
        store.register(get_types_from_msg(path.read_text(), f"tt_msgs/msg/{path.stem}"))

    def stamp(second):
        return store.types["builtin_interfaces/msg/Time"](FIRST_STAMP_S + second, 0)

    def message(name, second, *fields):
        return store.types[name](store.types["std_msgs/msg/Header"](stamp(second), "table"), *fields)

    def shot(index, second, outcome, corrected_from=""):
        place = np.array([0.8, 0.1])
        fields = index, 1, stamp(second), outcome, "", place, place, place, 5.0, 0.1, "", False
        return message("tt_msgs/msg/Shot", second, *fields, corrected_from)

    jpeg, empty = np.frombuffer(to_jpeg(np.zeros((72, 128, 3), np.uint8)), np.uint8), np.empty(0)
    size = np.array([128, 72], np.uint32)
    table = message("tt_msgs/msg/Table", 0, "", size, np.ravel(CORNERS), "left", empty, empty, False)
    topics = {
        "/table": [table],
        "/image_raw/compressed": [
            message("sensor_msgs/msg/CompressedImage", n, "jpeg", jpeg) for n in (0, 9)
        ],
        "/drill/state": [message("tt_msgs/msg/DrillState", 1, "running", "game", 0, 28, "", empty, [], [])],
        "/shots": [shot(0, 2, "valid"), shot(1, 4, "miss"), shot(0, 2, "out", "valid")],
    }
    with Writer(tmp_path / "bag", version=8, storage_plugin=StoragePlugin.MCAP) as writer:
        for topic, messages in topics.items():
            connection = writer.add_connection(topic, messages[0].__msgtype__, typestore=store)
            for number, one in enumerate(messages):
                logged_ns = max(one.header.stamp.sec, FIRST_STAMP_S + 3 * number) * 10**9
                writer.write(connection, logged_ns, store.serialize_cdr(one, one.__msgtype__))
    return Bag(tmp_path / "bag")


def test_its_pictures_table_and_drill_are_replayed(old_bag):
    assert (old_bag.table.corners, old_bag.table.launcher_side) == (CORNERS, "left")
    first, phase, second = old_bag.timeline()
    assert (first.time_s, phase, second.time_s) == (0, PhaseChange(1, "running", 28), 9)


def test_its_calls_are_read_as_corrected(old_bag):
    assert recorded_calls(old_bag) == [(FIRST_STAMP_S + 2, "out"), (FIRST_STAMP_S + 4, "miss")]
