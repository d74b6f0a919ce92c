"""Draws on a frame: trails, the score on top, shot counts top left and a landing map."""

import cv2
import numpy as np

from tt_core.calibration import Calibration
from tt_core.frame import Pixels
from tt_core.table import CORNERS_M, HALF_LENGTH_M, HALF_WIDTH_M, NET_HALF_WIDTH_M, NET_HEIGHT_M, Floats
from tt_sessions.wording import OUTCOME_WORDS
from tt_viz.board import UNSURE_WORDS, Board, Landing
from tt_viz.palette import bgr

TRAIL_S = 0.45
TRAIL = (60, 230, 255)
FONT = cv2.FONT_HERSHEY_SIMPLEX
NET_M = np.array([[0, -1, 0], [0, -1, 1], [0, 1, 1], [0, 1, 0]]) * [0, NET_HALF_WIDTH_M, NET_HEIGHT_M]


def _shade(picture: Pixels, left: float, top: float, right: float, bottom: float) -> None:
    box = picture[max(int(top), 0) : int(bottom), max(int(left), 0) : int(right)]
    box[:] = box // 4


def _text(picture: Pixels, text: str, u: float, v: float, size: float, colour: tuple[int, int, int]) -> None:
    cv2.putText(picture, text, (int(u), int(v)), FONT, size, colour, max(round(size * 1.8), 1), cv2.LINE_AA)


def _banner(picture: Pixels, text: str, top: float, size: float, colour: str) -> None:
    """Centred text on a dark box."""
    (across, _), _ = cv2.getTextSize(text, FONT, size, max(round(size * 1.8), 1))
    left = (picture.shape[1] - across) / 2
    _shade(picture, left - 19 * size, top, left + across + 19 * size, top + 55 * size)
    _text(picture, text, left, top + 38 * size, size, bgr(colour))


def _line(
    picture: Pixels, points: Floats, colour: tuple[int, int, int], width: int, closed: bool = False
) -> None:
    cv2.polylines(picture, [(points * 8).round().astype(np.int32)], closed, colour, width, cv2.LINE_AA, 3)


def draw_table(picture: Pixels, table: Calibration) -> None:
    """The outline, the net and the launcher's end, for checking a calibration by eye."""
    unit = picture.shape[1] / 1280
    steps = np.linspace(0, 1, 12)[:, None, None]
    outline = (CORNERS_M + steps * (np.roll(CORNERS_M, -1, 0) - CORNERS_M)).transpose(1, 0, 2).reshape(-1, 3)
    for shape in (outline, NET_M):
        _line(picture, table.to_picture(shape), bgr("valid"), max(round(1.5 * unit), 1), closed=True)
    u, v = table.to_picture(np.array([HALF_LENGTH_M - 0.35, 0.0, 0.0]))
    _text(picture, "launcher", u - 40 * unit, v, 0.6 * unit, TRAIL)


def draw_trails(picture: Pixels, trails: list[Floats]) -> None:
    """Each trail is rows of (u, v), oldest first."""
    unit = picture.shape[1] / 1280
    for trail in trails:
        _line(picture, trail, TRAIL, max(round(2 * unit), 1))
        cv2.circle(picture, trail[-1].round().astype(int).tolist(), round(11 * unit), TRAIL, 1, cv2.LINE_AA)


def draw_sightings(picture: Pixels, places: Floats) -> None:
    """A live trail, before the tracker has joined its sightings: rows of (u, v), oldest first."""
    unit = picture.shape[1] / 1280
    for age, place in enumerate(places[::-1].round().astype(int).tolist()):
        cv2.circle(picture, place, max(round((5 - age / 10) * unit), 1), TRAIL, -1, cv2.LINE_AA)


def draw_board(picture: Pixels, board: Board, table: Calibration) -> None:
    height, width = picture.shape[:2]
    unit = max(width, height) / 1280
    _banner(picture, board.score, 0, 0.95 * unit, "ball")
    if board.unsure:
        _banner(picture, UNSURE_WORDS, 52 * unit, 0.6 * unit, "unsure")
    if board.counts:
        _shade(picture, 0, 0, 160 * unit, 122 * unit)
    for row, (outcome, count) in enumerate(board.counts.items()):
        _text(picture, OUTCOME_WORDS[outcome], 12 * unit, (28 + 27 * row) * unit, 0.6 * unit, bgr(outcome))
        _text(picture, str(count), 115 * unit, (28 + 27 * row) * unit, 0.6 * unit, bgr("ball"))
    # The map is turned so that the launcher is on the side where the picture has it.
    turned = table.launcher_side in ("left", "near")
    _draw_map(picture, board.landings, (width - 125 * unit, height - 76 * unit), unit, turned)


def map_picture(landings: list[Landing], size: tuple[int, int]) -> Pixels:
    picture = np.zeros((size[1], size[0], 3), np.uint8)
    _draw_map(picture, landings, (size[0] / 2, size[1] / 2), size[0] / 280, turned=False)
    return picture


def _draw_map(
    picture: Pixels, landings: list[Landing], centre: tuple[float, float], unit: float, turned: bool
) -> None:
    scale = 80 * unit * (-1 if turned else 1)

    def at(x_m: float, y_m: float) -> list[int]:
        return [round(centre[0] + x_m * scale), round(centre[1] - y_m * scale)]

    corners = at(-HALF_LENGTH_M, -HALF_WIDTH_M), at(HALF_LENGTH_M, HALF_WIDTH_M)
    cv2.rectangle(picture, *corners, bgr("table"), -1)
    cv2.rectangle(picture, *corners, bgr("ball"), 1)
    cv2.line(picture, at(0, -0.85), at(0, 0.85), bgr("ball"), 2)
    for age, (x_m, y_m, colour, unsure) in enumerate(reversed(landings)):
        rim = max(round(unit), 1) if unsure else cv2.FILLED
        cv2.circle(picture, at(x_m, y_m), round((4 if age else 6) * unit), bgr(colour), rim, cv2.LINE_AA)
