"""A process that stops the wheels when the one that works the launcher dies, hangs or is suspended.

It runs in a session of its own, so what the terminal or a kill does to the graph does not reach it.
This file is its whole program, and for a serial line it needs only the standard library.
"""

import os
import pickle
import select
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

PATIENCE_S = 1.2
GAP_S = 0.05  # between stop commands, which wait for no reply


class LastResort(NamedTuple):
    stop: Callable[[], None]  # is pickled, and called in the guard's process
    shared_files: tuple[int, ...] = ()  # descriptors that it needs


def send(port: int, commands: list[bytes]) -> None:
    for index, command in enumerate(commands):
        if index:
            time.sleep(GAP_S)
        os.write(port, command)


class Guard:
    def __init__(self, last_resort: LastResort) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-I", "-S", __file__, pickle.dumps(last_resort.stop).hex(), *sys.path],
            bufsize=0,
            stdin=subprocess.PIPE,
            pass_fds=last_resort.shared_files,
            start_new_session=True,
        )
        assert self._process.stdin
        self._signs_of_life = self._process.stdin
        os.set_blocking(self._signs_of_life.fileno(), False)

    def reassure(self) -> bool:
        """Call more often than every `PATIENCE_S`. False if the guard is no longer on watch."""
        try:
            return bool(self._signs_of_life.write(b"."))
        except BrokenPipeError:
            return False

    def dismiss(self) -> None:
        self._process.kill()
        self._process.wait()
        self._signs_of_life.close()


def main() -> None:
    sys.path[:] = sys.argv[2:]
    stop = pickle.loads(bytes.fromhex(sys.argv[1]))
    while select.select([0], [], [], PATIENCE_S)[0] and os.read(0, 4096):
        pass
    with suppress(OSError):  # the launcher may be unplugged
        stop()


if __name__ == "__main__":
    main()
