"""A process that stops the wheels when the one that works the launcher dies, hangs or is suspended.

It shares the open port and runs in a session of its own, so what the terminal or a kill does to the
graph does not reach it. This file is its whole program, and needs only the standard library.
"""

import os
import select
import subprocess
import sys
import time
from contextlib import suppress

PATIENCE_S = 1.2
GAP_S = 0.05  # between stop commands, which wait for no reply


def send(port: int, commands: list[bytes]) -> None:
    for index, command in enumerate(commands):
        if index:
            time.sleep(GAP_S)
        os.write(port, command)


class Guard:
    def __init__(self, port: int, stop_commands: list[bytes]) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-I", "-S", __file__, str(port), *(command.hex() for command in stop_commands)],
            bufsize=0,
            stdin=subprocess.PIPE,
            pass_fds=[port],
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
    while select.select([0], [], [], PATIENCE_S)[0] and os.read(0, 4096):
        pass
    with suppress(OSError):  # the launcher may be unplugged
        send(int(sys.argv[1]), [bytes.fromhex(command) for command in sys.argv[2:]])


if __name__ == "__main__":
    main()
