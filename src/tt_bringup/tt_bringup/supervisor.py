"""Starts a plan's processes where `ros2 launch` is not installed, and sees them all ended."""

import os
import signal
import subprocess
import sys
import time

from tt_bringup.plan import NODE_DIED_STATUS, Plan, Process
from tt_core.errors import INPUT_ERROR_STATUS

GRACE_S = 8.0


def _start(process: Process, namespace: str) -> subprocess.Popen[bytes]:
    program = [sys.executable, "-m", process.module] if process.module else [process.executable]
    return subprocess.Popen(
        [*program, *process.arguments, "-r", f"__ns:={namespace}"],
        env=os.environ | process.environment,
        stdin=subprocess.DEVNULL,
    )


def supervise(plan: Plan) -> int:
    """Returns the exit status."""
    signals: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT):
        signal.signal(number, lambda received, _: signals.append(received))
    running = {process.name: _start(process, plan.namespace) for process in plan.processes}
    try:
        with plan.stop_key():
            while not signals and _tend(plan, running, signals):
                time.sleep(0.05)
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
                running[process.name] = _start(process, plan.namespace)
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
