"""Starts a plan's processes where `ros2 launch` is not installed, and sees them all ended."""

import os
import select
import signal
import subprocess
import sys
import termios
import time
import tty
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from tt_bringup.plan import NODE_DIED_STATUS, Plan, Process
from tt_core.errors import INPUT_ERROR_STATUS

GRACE_S = 8.0
STOP_KEY = b" "


def _start(process: Process) -> subprocess.Popen[bytes]:
    program = [sys.executable, "-m", process.module] if process.module else [process.executable]
    return subprocess.Popen(
        [*program, *process.arguments], env=os.environ | process.environment, stdin=subprocess.DEVNULL
    )


@contextmanager
def _keys(wanted: bool) -> Iterator[list[int]]:
    """The terminal, set to deliver each key at once, if this program has one to itself."""
    if not (wanted and os.isatty(0) and os.tcgetpgrp(0) == os.getpgrp()):
        yield []
        return
    before = termios.tcgetattr(0)
    tty.setcbreak(0)
    print("The space bar is the emergency stop.", flush=True)
    try:
        yield [0]
    finally:
        with suppress(termios.error):  # the terminal may have been closed
            termios.tcsetattr(0, termios.TCSADRAIN, before)


def supervise(plan: Plan) -> int:
    """Returns the exit status."""
    signals: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda received, _: signals.append(received))
    running = {process.name: _start(process) for process in plan.processes}
    try:
        with _keys("launcher" in running) as terminal:
            while not signals and _tend(plan, running, signals):
                if select.select(terminal, [], [], 0.05)[0] and STOP_KEY in os.read(0, 64):
                    running["launcher"].send_signal(signal.SIGUSR1)
    finally:
        _end(plan, running)
    plan.finish()
    return plan.status or (128 + signals[0] if signals and plan.ends_by_itself else 0)


def _tend(plan: Plan, running: dict[str, subprocess.Popen[bytes]], signals: list[int]) -> bool:
    for process in plan.processes:
        if process.name in running and (status := running[process.name].poll()) is not None and not signals:
            del running[process.name]
            verdict = plan.after_exit(process, status)
            if verdict == "stop":
                return False
            if verdict == "restart":
                running[process.name] = _start(process)
    return True


def _end(plan: Plan, running: dict[str, subprocess.Popen[bytes]]) -> None:
    """The launcher goes first, so that an emulated one is still there to be stopped."""
    for names in (["drill", "launcher"], list(running)):
        children = [running.pop(name) for name in names if name in running]
        for child in children:
            child.terminate()
        deadline = time.monotonic() + GRACE_S
        for child in children:
            try:
                if child.wait(max(deadline - time.monotonic(), 0.1)) == INPUT_ERROR_STATUS:
                    plan.status = INPUT_ERROR_STATUS
            except subprocess.TimeoutExpired:
                child.kill()
                child.wait()
                plan.status = plan.status or NODE_DIED_STATUS
