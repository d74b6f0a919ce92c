"""The pages' files. The app's page is the scoreboard's with more screens, so both have the same stop."""

import os
import sys
import webbrowser
from pathlib import Path

from aiohttp import web
from jinja2 import Environment, FileSystemLoader

PAGE = Path(__file__).parent / "page"


def page_routes(template: str) -> list[web.AbstractRouteDef]:
    text = Environment(loader=FileSystemLoader(PAGE), autoescape=True).get_template(template).render()

    async def index(_: web.Request) -> web.StreamResponse:
        return web.Response(text=text, content_type="text/html")

    return [web.get("/", index), web.static("/page", PAGE)]


def open_in_browser(url: str) -> None:
    """With no screen, Python would start a text browser in this terminal."""
    if sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"} & set(os.environ):
        webbrowser.open(url)
