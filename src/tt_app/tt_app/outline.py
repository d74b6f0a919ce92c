"""Tells the corner editor what its corners mean: where the net and the ends are, and how good the view is."""

import asyncio
from typing import Any

import numpy as np
from aiohttp import web

from tt_app.placement import advice_on
from tt_core.calibration import Calibration
from tt_core.errors import InputError
from tt_core.table import HALF_LENGTH_M
from tt_viz.overlay import NET_M

ENDS_M = np.array([[-1, 0, 0], [1, 0, 0]]) * HALF_LENGTH_M  # the player's, then the launcher's


def outline_of(table: Calibration) -> dict[str, Any]:
    try:
        net, ends = (table.to_picture(points_m).tolist() for points_m in (NET_M, ENDS_M))
    except InputError as error:
        return {"problem": str(error)}
    return {"net": net, "ends": ends, "advice": advice_on(table)}


async def answer_outline(request: web.Request) -> web.StreamResponse:
    table = Calibration.model_validate_json(await request.read())
    return web.json_response(await asyncio.to_thread(outline_of, table))
