"""Letting a phone in. Only the computer's own browser may do that, or see the token."""

from base64 import b64encode

from aiohttp import web
from pydantic import BaseModel

from tt_app.address import own_addresses
from tt_app.network import Network, qr_code
from tt_app.state import ADDRESS, STATE
from tt_core.errors import InputError

routes = web.RouteTableDef()


class Opening(BaseModel):
    host: str


def _network(request: web.Request) -> Network:
    if request.app[ADDRESS].token:
        raise InputError("only the computer itself can open or close the app to the network")
    return request.app[STATE].network


@routes.get("/api/network")
async def status(request: web.Request) -> web.StreamResponse:
    if opened := _network(request).address:
        code = f"data:image/png;base64,{b64encode(qr_code(opened.url)).decode()}"
        return web.json_response({"url": opened.url, "code": code})
    return web.json_response({"hosts": own_addresses()})


@routes.post("/api/network")
async def open_up(request: web.Request) -> web.StreamResponse:
    await _network(request).open(Opening.model_validate_json(await request.read()).host)
    return await status(request)


@routes.delete("/api/network")
async def close(request: web.Request) -> web.StreamResponse:
    await _network(request).close()
    return await status(request)
