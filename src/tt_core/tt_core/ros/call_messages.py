"""Calls to and from their messages."""

import math
from typing import Any

from tt_core.calls import Shot
from tt_core.ros.convert import header, point, stamp, vector3
from tt_core.stamps import seconds
from tt_core.table import Vector
from tt_msgs import msg


def _on_surface(place_m: tuple[float, float] | None) -> Vector:
    return (*place_m, 0.0) if place_m else (math.nan, math.nan, math.nan)


def shot_message(shot: Shot, index: int, origin_s: float, frame: str) -> msg.Shot:
    return msg.Shot(
        header=header(shot.time_s + origin_s, frame),
        index=index,
        round=shot.round,
        feed_time=stamp((shot.feed_time_s or 0.0) + origin_s),
        outcome=shot.outcome,
        failure=shot.failure or "",
        landing=point(_on_surface(shot.landing_m)),
        landing_sigma=vector3(_on_surface(shot.landing_sigma_m)),
        feed_landing=point(_on_surface(shot.feed_landing_m)),
        speed_mps=float(math.nan if shot.speed_mps is None else shot.speed_mps),
        net_clearance_m=float(math.nan if shot.net_clearance_m is None else shot.net_clearance_m),
        spin=shot.spin or "",
        close_call=bool(shot.close_call),
        corrected_from=shot.corrected_from or "",
        id=shot.id,
        confidence=float(shot.confidence),
        unsure=shot.unsure,
    )


def shot_of(message: Any) -> Shot:
    x_m, y_m = message.landing.x, message.landing.y
    return Shot(
        message.round,
        seconds(message.feed_time),
        message.outcome,
        None if math.isnan(x_m) else (x_m, y_m),
        None if math.isnan(message.speed_mps) else message.speed_mps,
        seconds(message.header.stamp),
        spin=message.spin or None,
        failure=message.failure or None,
        close_call=message.close_call,
        corrected_from=message.corrected_from or None,
        confidence=message.confidence,
        id=message.id,
    )
