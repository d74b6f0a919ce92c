"""Measures the live graph from outside: a simulated camera that never waits, and an open page."""

import asyncio
import os
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import aiohttp
import numpy as np
import rclpy
import yaml
from rclpy.serialization import deserialize_message

from tt_bringup import dds
from tt_core.ros import qos
from tt_core.stamps import seconds
from tt_core.table import Floats
from tt_msgs.msg import BallStateArray, DetectionArray, Shot

NAMESPACE, ROUNDS, SETTLE_S = "bench", 5, 4.0
Arrivals = list[tuple[float, bytes]]


async def _watch_page(url: str) -> None:
    with suppress(aiohttp.ClientError):
        async with aiohttp.ClientSession() as session, session.ws_connect(f"{url}live") as live:
            async for _ in live:
                pass


def _follow_output(graph: subprocess.Popen[str]) -> None:
    for line in graph.stdout or []:
        if url := re.match(r"Scoreboard: (\S+)", line):
            threading.Thread(target=asyncio.run, args=(_watch_page(url[1]),), daemon=True).start()


def _timed(arrivals: Arrivals, kind: type, counts: Callable[[Any], object]) -> Floats:
    """Rows of a message's stamp and how long after that it arrived."""
    messages = ((time_s, deserialize_message(data, kind)) for time_s, data in arrivals)
    stamps_s = [(seconds(one.header.stamp), time_s) for time_s, one in messages if counts(one)]
    return np.reshape([(stamp_s, time_s - stamp_s) for stamp_s, time_s in stamps_s], (-1, 2))


def _listen(node: Any, kind: type, topic: str) -> Arrivals:
    """The messages are read afterwards, so that the stopwatch takes little from the graph."""
    arrivals: Arrivals = []
    node.create_subscription(
        kind, topic, lambda data: arrivals.append((time.time(), data)), qos.EVENTS, raw=True
    )
    return arrivals


def measure_live(size: tuple[int, int], rate_hz: int, out: Path) -> str:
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
            detections = _listen(node, DetectionArray, "detections")
            balls, shots = _listen(node, BallStateArray, "ball_states"), _listen(node, Shot, "shots")
            executor = rclpy.executors.SingleThreadedExecutor()
            executor.add_node(node)
            while graph.poll() is None:
                executor.spin_once(timeout_sec=0.2)
            rclpy.shutdown()
        os.environ.clear()
        os.environ.update(before)
    frames = _timed(detections, DetectionArray, lambda one: not one.blind)
    # Frames with no ball are quicker, and nobody waits for them.
    states = _timed(balls, BallStateArray, lambda one: one.balls)
    calls_s = _timed(shots, Shot, lambda one: not np.isnan(one.landing.x))[:, 1].tolist()
    settled = frames[frames[:, 0] > frames[0, 0] + SETTLE_S]
    share = (len(settled) - 1) / (np.ptp(settled[:, 0]) * rate_hz)
    states_s = states[states[:, 0] >= settled[0, 0], 1].tolist()
    frame_ms, state_ms, call_ms = (
        1000 * np.percentile(one, 95) for one in (settled[:, 1], states_s or [np.nan], calls_s or [np.nan])
    )
    return (
        f"{share:.1%} of frames processed; frame to detections p95 {frame_ms:.0f} ms; "
        f"frame to ball_states p95 {state_ms:.0f} ms; "
        f"bounce to call p95 {call_ms:.0f} ms ({len(calls_s)} calls)"
    )
