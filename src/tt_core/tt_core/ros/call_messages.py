"""Calls to and from their messages."""

import math
from typing import Any

from tt_core.calls import Shot
from tt_core.ros.convert import floats, header, stamp
from tt_core.stamps import seconds
from tt_msgs import msg


def shot_message(shot: Shot, index: int, origin_s: float) -> msg.Shot:
    unknown = (math.nan, math.nan)
    return msg.Shot(
        header=header(shot.time_s + origin_s),
        index=index,
        round=shot.round,
        feed_time=stamp((shot.feed_time_s or 0.0) + origin_s),
        outcome=shot.outcome,
        failure=shot.failure or "",
        landing_m=floats(shot.landing_m or unknown),
        landing_sigma_m=floats(shot.landing_sigma_m or unknown),
        feed_landing_m=floats(shot.feed_landing_m or unknown),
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
    x_m, y_m = floats(message.landing_m)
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
