"""Runs a module in a process of its own, which ends when the app does, however that ends."""

import asyncio
import os
import signal
import sys
import threading


async def start_child(module: str, order: str) -> asyncio.subprocess.Process:
    """The `order` goes by pipe, since a command line is public and it may hold a camera's password."""
    pipe = asyncio.subprocess.PIPE
    # In a session of its own, a Ctrl-C in the terminal reaches only the app, which ends it in good order.
    child = await asyncio.create_subprocess_exec(
        sys.executable, "-m", module, stdin=pipe, stdout=pipe, start_new_session=True
    )
    assert child.stdin
    child.stdin.write(order.encode() + b"\n")
    return child


def end_child(child: asyncio.subprocess.Process) -> None:
    assert child.stdin
    child.stdin.close()


def read_order() -> str:
    """In the child. It gets SIGTERM when the app closes the pipe, or dies."""

    def wait_for_end() -> None:
        while os.read(0, 1):
            pass
        os.kill(os.getpid(), signal.SIGTERM)

    order = sys.stdin.readline()
    threading.Thread(target=wait_for_end, daemon=True).start()
    return order
