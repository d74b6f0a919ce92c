"""The pages can throw balls and delete sessions, so every request is checked."""

import secrets
from collections.abc import Awaitable, Callable

from aiohttp import web
from aiohttp.typedefs import Middleware

from tt_app.address import Address, is_loopback

HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob: data:; style-src 'self' "
    "'unsafe-inline'; frame-ancestors 'self'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]


def guard(address: Address) -> Middleware:
    cookie = f"tt{address.port}"

    @web.middleware
    async def check(request: web.Request, handler: Handler) -> web.StreamResponse:
        if address.token:
            given = request.query.get("token") or request.cookies.get(cookie, "")
            if not secrets.compare_digest(given.encode(), address.token.encode()):
                raise web.HTTPForbidden(text="Open the link with the token that the computer shows.")
        elif not is_loopback(request.url.host):  # a name that someone else has pointed here
            raise web.HTTPForbidden(text="This page answers only to localhost.")
        if request.headers.get("Origin", f"http://{request.host}") != f"http://{request.host}":
            raise web.HTTPForbidden(text="Other sites may not use this page.")
        response = await handler(request)
        if not response.prepared:
            response.headers.update(HEADERS)
            if address.token:
                response.set_cookie(cookie, address.token, httponly=True, samesite="Strict")
        return response

    return check
