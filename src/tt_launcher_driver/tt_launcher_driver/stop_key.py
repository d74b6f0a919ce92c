"""The emergency stop as a file, which outlives the launcher's node, and the space bar that makes it."""

import os
import select
import signal
import tempfile
import termios
import threading
import tty
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

LOOK_S = 0.05
LOCAL_MODES = 3  # in the list that `tcgetattr` gives


def stop_file(namespace: str) -> Path:
    table = [str(os.getuid()), os.environ.get("ROS_DOMAIN_ID") or "0", *namespace.replace("/", " ").split()]
    return Path(tempfile.gettempdir(), f"tt-{'-'.join(table)}.stop")


def _in_foreground() -> bool:
    return os.tcgetpgrp(0) == os.getpgrp()


def _press(path: Path) -> None:
    try:
        path.touch()
    except OSError:  # a stop that cannot be noted ends the program, which stops the wheels too
        os.kill(os.getpid(), signal.SIGINT)


def _listen(path: Path, done: threading.Event) -> None:
    usual = None
    with suppress(OSError, termios.error):  # there may be no terminal, or it may be closed
        while not done.wait(LOOK_S):
            if not _in_foreground():
                continue
            # At first, and again after Ctrl-Z and `fg`, the terminal waits for whole lines.
            if (modes := termios.tcgetattr(0))[LOCAL_MODES] & termios.ICANON or usual is None:
                usual = modes
                tty.setcbreak(0, termios.TCSANOW)
                print("The space bar is the emergency stop.", flush=True)
            if select.select([0], [], [], 0)[0] and b" " in os.read(0, 4096):
                _press(path)
        if usual and _in_foreground():
            termios.tcsetattr(0, termios.TCSADRAIN, usual)


@contextmanager
def space_bar(path: Path) -> Iterator[None]:
    """Whenever this program has the terminal to itself, the space bar makes the file."""
    done = threading.Event()
    listener = threading.Thread(target=_listen, args=(path, done), daemon=True)
    listener.start()
    try:
        yield
    finally:
        done.set()
        listener.join()
