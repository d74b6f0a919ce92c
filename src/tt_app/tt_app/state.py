"""The parts of a running app, which its routes share."""

from dataclasses import dataclass
from pathlib import Path

from aiohttp import web

from tt_app.address import Address
from tt_app.index import Index
from tt_app.job_queue import JobQueue
from tt_app.library import Library
from tt_app.live import Live
from tt_app.network import Network
from tt_app.trash import Trash
from tt_app.uploads import Uploads


@dataclass(frozen=True)
class State:
    library: Library
    index: Index
    trash: Trash
    uploads: Uploads
    queue: JobQueue
    live: Live
    network: Network


STATE = web.AppKey("state", State)
ADDRESS = web.AppKey("address", Address)  # at which a request came in


def folder_of(request: web.Request) -> Path:
    return request.app[STATE].library.folder(request.match_info["session"])
