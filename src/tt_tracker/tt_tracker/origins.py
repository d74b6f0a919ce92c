"""Where an arc came from when it was not a table bounce: a racket, the net or the floor."""

import numpy as np

from tt_core.camera import Camera
from tt_tracker.arc import PX_PER_M, Arc, forecast
from tt_tracker.fit import Anchor

LONGEST_UNSEEN_S = 0.7
LOWEST_HIT_M = -0.35


def meeting(parent: Arc, arc: Arc, camera: Camera) -> tuple[float, Anchor] | None:
    """How badly `arc` starts on the path of `parent` (under 1 will do), and where it does."""
    gap_s = arc.first_s - parent.last_s
    # A ball that has just bounced on the table is expected to be hit, seen or not.
    longest_s = LONGEST_UNSEEN_S if parent.sprang_from else 0.35 if parent.net_s else 0.12
    if parent.fit is None or not -0.04 < gap_s < longest_s:
        return None
    earliest_s = max(parent.last_s - 0.03, arc.first_s - 0.35)
    times_s = np.linspace(earliest_s, max(arc.first_s + 0.01, earliest_s), 40)
    flown_s = times_s if parent.net_s is None else np.minimum(times_s, parent.net_s)
    places_m = parent.fit.trace(flown_s)[:, :3]
    backwards = np.array([forecast(arc.rows, time_s)[:2] for time_s in times_s.tolist()])
    apart_m = np.hypot(*(camera.project(places_m) - backwards).T) / arc.rows[0, PX_PER_M]
    best = int(apart_m.argmin())
    time_s, (x_m, y_m, z_m) = float(times_s[best]), places_m[best].tolist()
    allowed_m = 0.12 + 1.0 * max(gap_s, 0.0)
    if apart_m[best] > allowed_m or (z_m < LOWEST_HIT_M and gap_s > 0.12):
        return None
    sigma_m = (
        0.05 + apart_m[best] + np.sqrt(np.trace(parent.fit.spread_m(flown_s[best]))) + 0.4 * max(gap_s, 0)
    )
    badness = float(apart_m[best] / allowed_m + gap_s / LONGEST_UNSEEN_S) / 2
    return badness, Anchor(time_s, x_m, y_m, z_m, float(sigma_m))
