"""Measures the live graph from outside: a simulated camera that never waits, and an open page."""

import asyncio
import os
import re
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import aiohttp
import numpy as np
import rclpy
import yaml

from tt_bringup import dds
from tt_core.ros import qos
from tt_core.stamps import seconds
from tt_msgs.msg import BallStateArray, DetectionArray, Shot

NAMESPACE, ROUNDS, SETTLE_S = "bench", 5, 4.0


async def _watch_page(url: str) -> None:
    with suppress(aiohttp.ClientError):
        async with aiohttp.ClientSession() as session, session.ws_connect(f"{url}live") as live:
            async for _ in live:
                pass


def _follow_output(graph: subprocess.Popen[str]) -> None:
    for line in graph.stdout or []:
        if url := re.match(r"Scoreboard: (\S+)", line):
            threading.Thread(target=asyncio.run, args=(_watch_page(url[1]),), daemon=True).start()


def _timed(message: Any) -> tuple[float, float]:
    """Its stamp, and how long after that it has arrived."""
    stamp_s = seconds(message.header.stamp)
    return stamp_s, time.time() - stamp_s


def measure_live(size: tuple[int, int], rate_hz: int, out: Path) -> str:
    frames: list[tuple[float, float]] = []  # stamp, delay
    states: list[tuple[float, float]] = []
    calls_s: list[float] = []
    with tempfile.TemporaryDirectory() as scratch:
        params = Path(scratch, "params.yaml")
        params.write_text(
            yaml.safe_dump(
                {"sim": {"width": size[0], "height": size[1], "rate_hz": rate_hz, "lossless": False}}
            )
        )
        arguments = [
            "headless:=true",
            f"namespace:={NAMESPACE}",
            f"rounds:={ROUNDS}",
            f"params_file:={params}",
            f"out:={out}",
        ]
        before = dict(os.environ)
        with subprocess.Popen(
            [sys.executable, "-m", "tt_cli", "run", *arguments], stdout=subprocess.PIPE, text=True
        ) as graph:
            threading.Thread(target=_follow_output, args=(graph,), daemon=True).start()
            os.environ.update(dds.Network(Path(scratch), []).environment(sends_pictures=False))
            rclpy.init()
            node = rclpy.create_node("stopwatch", namespace=NAMESPACE, start_parameter_services=False)

            def on_frame(message: DetectionArray) -> None:
                if not message.blind:
                    frames.append(_timed(message))

            def on_states(message: BallStateArray) -> None:
                if message.balls:  # frames with none are quicker, and nobody waits for them
                    states.append(_timed(message))

            def on_shot(message: Shot) -> None:
                if not np.isnan(message.landing.x):
                    calls_s.append(_timed(message)[1])

            node.create_subscription(DetectionArray, "detections", on_frame, qos.EVENTS)
            node.create_subscription(BallStateArray, "ball_states", on_states, qos.EVENTS)
            node.create_subscription(Shot, "shots", on_shot, qos.EVENTS)
            executor = rclpy.executors.SingleThreadedExecutor()
            executor.add_node(node)
            while graph.poll() is None:
                executor.spin_once(timeout_sec=0.2)
            rclpy.shutdown()
        os.environ.clear()
        os.environ.update(before)
    settled = np.array([frame for frame in frames if frame[0] > frames[0][0] + SETTLE_S])
    share = (len(settled) - 1) / (np.ptp(settled[:, 0]) * rate_hz)
    states_s = [delay_s for stamp_s, delay_s in states if stamp_s >= settled[0, 0]]
    frame_ms, state_ms, call_ms = (
        1000 * np.percentile(one, 95) for one in (settled[:, 1], states_s or [np.nan], calls_s or [np.nan])
    )
    return (
        f"{share:.1%} of frames processed; frame to detections p95 {frame_ms:.0f} ms; "
        f"frame to ball_states p95 {state_ms:.0f} ms; "
        f"bounce to call p95 {call_ms:.0f} ms ({len(calls_s)} calls)"
    )
