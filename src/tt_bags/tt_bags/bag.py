"""A bag as an input: its camera's pictures, and what a session recorded beside them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from tt_bags.records import Record, Records
from tt_camera.camera_info import lens_from
from tt_core.calibration import Calibration, Lens, table_of
from tt_core.calls import PhaseChange
from tt_core.errors import InputError
from tt_core.frame import Frame, Pixels
from tt_core.images import to_bgr
from tt_core.stamps import RisingClock, seconds
from tt_core.yaml_document import YamlDocument

IMAGE_TYPES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")
NOT_THE_CAMERA = ("depth", "annotated", "preview", "snapshot", "mask")
PARAMETERS_TOPIC = "session_parameters"
SURVEY_S = 1.0  # of a bag, in which every camera has shown itself
EARLIEST_DATE_S = 1e9  # 2001; smaller stamps count from the start of a simulation or a computer


@dataclass(frozen=True)
class Picture:
    bgr: Pixels
    stamp_s: float


class Bag:
    def __init__(self, path: Path, topic: str = "") -> None:
        self.name, self._records = str(path), Records(path)
        self._types = get_typestore(Stores.ROS2_JAZZY)
        self.damage: str | None = None
        self.duration_s = 0.0  # not known ahead
        self.table: Calibration | None = None
        self.parameters: dict[str, Any] = {}
        self._survey(topic)

    def _decode(self, record: Record) -> Any:
        """By the bag's own definitions, which may be those of an earlier release."""
        if record.type not in self._types.types:
            defined = get_types_from_msg(record.definition, record.type)
            self._types.register({name: defined[name] for name in defined.keys() - self._types.types.keys()})
        return self._types.deserialize_cdr(record.data, record.type)

    def _survey(self, wanted: str) -> None:
        cameras: dict[str, Record] = {}
        infos: dict[str, Any] = {}
        for record in self._records:
            if record.type in IMAGE_TYPES:
                cameras.setdefault(record.topic, record)
            elif record.type == "sensor_msgs/msg/CameraInfo":
                infos[record.topic.removesuffix("camera_info")] = self._decode(record)
            elif record.type == "tt_msgs/msg/Table":
                self.table = self.table or table_of(self._decode(record))
            elif record.topic.endswith(PARAMETERS_TOPIC):
                text = self._decode(record).data
                self.parameters = YamlDocument(text.encode(), f"{record.topic} in {self.name}").content
            # One of ours has a table, as soon as it was found.
            patience_s = 30.0 if self.parameters and not self.table else SURVEY_S
            if cameras and record.logged_s - next(iter(cameras.values())).logged_s > patience_s:
                break
        self._topic = self._choose(list(cameras), wanted)
        height, width = to_bgr(self._decode(cameras[self._topic])).shape[:2]
        self.size = width & ~1, height & ~1
        beside = [prefix for prefix in infos if self._topic.startswith(prefix)]
        self._info = infos[max(beside, key=len)] if beside else None
        first = cameras[self._topic]
        self.first_stamp_s = stamp_s = seconds(self._decode(first).header.stamp) or first.logged_s
        self.filmed = datetime.fromtimestamp(stamp_s).astimezone() if stamp_s > EARLIEST_DATE_S else None

    @cached_property
    def lens(self) -> Lens | None:
        """Raises `InputError` for a stale `CameraInfo`, so ask only if nothing takes its place."""
        return lens_from(self._info, self._topic, self.size) if self._info else None

    def _choose(self, topics: list[str], wanted: str) -> str:
        likely = [
            topic for topic in topics if not any(word in topic.lower() for word in NOT_THE_CAMERA)
        ] or topics
        likely = [topic for topic in likely if topic.removesuffix("/compressed") not in set(likely) - {topic}]
        if wanted:
            likely = [topic for topic in topics if topic.strip("/") == wanted.strip("/")]
        if not topics:
            raise InputError(f"{self.name} holds no pictures")
        if len(likely) != 1:
            raise InputError(f"{self.name} has pictures on {', '.join(topics)}: choose one as the topic")
        return likely[0]

    def messages(self, *types: str) -> Iterator[tuple[str, Any]]:
        return ((record.type, self._decode(record)) for record in self._records if record.type in types)

    def events(self) -> Iterator[Picture | PhaseChange | Calibration]:
        phase, table, clock = "idle", self.table, RisingClock()
        for record in self._records:
            if record.topic == self._topic:
                message = self._decode(record)
                yield Picture(to_bgr(message), clock.update(seconds(message.header.stamp) or record.logged_s))
            elif record.type == "tt_msgs/msg/DrillState" and (state := self._decode(record)).phase != phase:
                phase = state.phase
                yield PhaseChange(seconds(state.header.stamp), state.phase, state.count)
            elif record.type == "tt_msgs/msg/Table" and (moved := table_of(self._decode(record))) not in (
                None,
                table,
            ):
                assert moved is not None
                yield (table := moved)
        if self._records.unclosed:
            self.damage = f"{self.name} was cut off while recording; it was read as far as it goes"

    def timeline(self) -> Iterator[Frame | PhaseChange | Calibration]:
        """The same, with times that count from the first picture."""
        index, origin_s = 0, None
        for event in self.events():
            if isinstance(event, Picture):
                origin_s = event.stamp_s if origin_s is None else origin_s
                yield Frame.from_bgr(index, event.stamp_s - origin_s, event.bgr)
                index += 1
            elif isinstance(event, PhaseChange):
                yield replace(event, time_s=0.0 if origin_s is None else event.time_s - origin_s)
            else:
                yield event

    def __iter__(self) -> Iterator[Frame]:
        return (event for event in self.timeline() if isinstance(event, Frame))
