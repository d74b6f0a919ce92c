"""Labelled crops, cut by the detector's own front end from scenes that went through a codec."""

from dataclasses import dataclass
from fractions import Fraction

import av
import cv2
import numpy as np
from numpy.typing import NDArray

from tt_core.frame import Frame, Pixels
from tt_core.table import Floats
from tt_detector import crops, motion
from tt_detector.training.props import Props
from tt_detector.training.scenes import SceneRenderer

MOST_BALLS = 2
SHEET_PX = 576  # scenes share a sheet, so that one run of the codec serves many
SCENE_PX = 96  # at the detector's working size
BORDER_PX = 3  # a ball whose centre is this near to a crop's edge is neither in nor out


@dataclass(frozen=True)
class Examples:
    crops: crops.Crops
    balls: Floats  # [crop, MOST_BALLS, (x, y, width, height)], padded with zeros

    @classmethod
    def join(cls, parts: list["Examples"]) -> "Examples":
        return cls(np.concatenate([p.crops for p in parts]), np.concatenate([p.balls for p in parts]))


def label(planes: list[motion.Planes], places: Floats, balls: Floats) -> Examples:
    """Cut a crop at each place and label it with those of `balls` whose centres it holds."""
    labels = np.zeros((len(places), MOST_BALLS, 4))
    for target, place in zip(labels, places, strict=True):
        boxes = crops.to_crop(balls, place)
        boxes = boxes[((boxes[:, :2] > 0) & (boxes[:, :2] < crops.CROP_PX)).all(1)][:MOST_BALLS]
        target[: len(boxes)] = boxes
    return Examples(crops.cut(planes[0], planes[1], planes[2], places), labels)


def _film(sheets: list[Pixels], rng: np.random.Generator) -> list[Frame]:
    """Add what a lens, a sensor and H.264 do. Frames come and go newest first."""
    softness, sharpening = rng.uniform(0.2, 1.0), rng.uniform(0, 1.2) * (rng.random() < 0.4)
    noise = rng.choice([0, 1.5, 3, 9]) * rng.random()
    pictures: list[Pixels] = []
    for sheet in sheets:
        picture = cv2.GaussianBlur(sheet, (0, 0), softness)
        halo = cv2.GaussianBlur(picture, (5, 5), 1.3)
        picture = cv2.addWeighted(picture, 1 + sharpening, halo, -sharpening, 0)
        grain = rng.standard_normal(picture.shape[:2], np.float32) * np.float32(noise)
        pictures.append(cv2.add(picture, cv2.merge([grain] * 3), dtype=cv2.CV_8U))
    if rng.random() < 0.85:
        encoder = av.CodecContext.create("libx264", "w")
        encoder.height, encoder.width = pictures[0].shape[:2]
        encoder.pix_fmt, encoder.time_base, encoder.thread_count = "yuv420p", Fraction(1, 30), 1
        # With a key frame every second picture, the newest is one, and all its fine detail jumps.
        keys = str(rng.choice([2, 30], p=[0.15, 0.85]))
        encoder.options = {"qp": str(rng.integers(18, 38)), "g": keys, "preset": "veryfast"}
        packets = []
        for picture in reversed(pictures):
            packets += encoder.encode(av.VideoFrame.from_ndarray(np.asarray(picture, np.uint8), "bgr24"))
        decoder = av.CodecContext.create("h264", "r")
        decoded = [f for packet in [*packets, *encoder.encode(), None] for f in decoder.decode(packet)]
        pictures = [frame.to_ndarray(format="bgr24") for frame in reversed(decoded)]
    return [Frame.from_bgr(0, 0.0, picture) for picture in pictures]


def _doubtful(places: Floats, balls: Floats, change: Pixels) -> NDArray[np.bool_]:
    """Crops with a ball that cannot be learnt, either as there or as absent."""
    cells = (balls[:, :2] / 2).astype(int)
    trace = cv2.dilate(change, np.ones((3, 3)))[cells[:, 1], cells[:, 0]]
    lost_in_noise = trace < motion.FAINTEST_CHANGE + 3 * np.percentile(change[::4, ::4], 70)
    scales = places[:, 2:]
    inside_px = crops.CROP_PX / 2 - np.abs(places[:, None, :2] - balls[:, :2]).max(2) / scales
    a_speck = balls[:, 2:].max(1) / scales < crops.BALL_IN_CROP_PX / 2
    unclear = lost_in_noise | a_speck | (inside_px < BORDER_PX)
    return np.asarray((unclear & (inside_px > -BORDER_PX)).any(1))


def render_sheet(props: Props, seed: int) -> Examples:
    """A sheet's worth of crops, with balls 2 to 40 pixels wide before the front end halves them."""
    rng = np.random.default_rng(seed)
    halvings = int(rng.choice(3, p=[0.76, 0.22, 0.02]))
    ball_px = rng.uniform(4.5 if halvings else 2.2, motion.MAX_WORKING_BALL_PX)
    side = SCENE_PX << halvings
    across = max(SHEET_PX // side, 2)
    renderer = SceneRenderer(props, side, ball_px * 2**halvings, rng)
    sheets = [np.empty((across * side, across * side, 3), np.uint8) for _ in range(3)]
    found = []
    for row, column in np.ndindex(across, across):
        frames, boxes = renderer.render()
        for sheet, frame in zip(sheets, frames, strict=True):
            sheet[row * side : (row + 1) * side, column * side : (column + 1) * side] = frame
        found.append(boxes + [column * side + 0.5, row * side + 0.5, 0, 0])
    balls = np.concatenate(found) / 2**halvings - [0.5, 0.5, 0, 0]

    whole = (0, 0, across * side, across * side)
    planes = [motion.reduce(frame, whole, halvings) for frame in _film(sheets, rng)]
    change = motion.change_map(*planes)
    moved = motion.blobs(change, 5 * across**2)[:, :4]
    # A predicted flight proposes crops too: near a ball, or where there turns out to be none.
    predicted = balls + np.pad(rng.normal(0, 0.9 * ball_px, (len(balls), 2)), ((0, 0), (0, 2)))
    anywhere = np.pad(rng.uniform(0, across * SCENE_PX, (across**2 // 5, 2)), ((0, 0), (0, 2)))
    places = crops.windows(np.concatenate([moved, predicted[::2], anywhere]), ball_px)
    return label(planes, places[~_doubtful(places, balls, change)], balls)
