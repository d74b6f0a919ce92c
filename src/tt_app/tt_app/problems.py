"""What went wrong, in words for the page."""

import errno

from aiohttp import web
from pydantic import ValidationError

from tt_app.guard import Handler
from tt_core.errors import InputError, explain, one_line

DISK_FULL = "the disk is full. Nothing was lost: free some space, then try again"


def words_for(error: InputError | OSError) -> str:
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return DISK_FULL
    return one_line(error).removeprefix("error: ")


@web.middleware
async def explained(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except ValidationError as error:
        return web.json_response({"error": explain(error)}, status=400)
    except (InputError, OSError) as error:
        return web.json_response({"error": words_for(error)}, status=400)
