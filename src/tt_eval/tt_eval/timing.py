"""Times things, and renders the videos that they are timed on."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import av
import numpy as np

from tt_core.encode import write_video
from tt_core.errors import InputError
from tt_sim.film import film
from tt_sim.look import Look
from tt_sim.world import World

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "tt")
# A small process of its own, since a child's peak memory starts at its parent's.
STOPWATCH = """
import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
sys.exit(status)
"""


def seconds_of(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def run_tt(*arguments: object) -> tuple[float, float]:
    """The seconds and peak megabytes of a `tt` command, from the start of its interpreter."""
    command = [sys.executable, "-m", "tt_cli", *map(str, arguments)]
    result = subprocess.run([sys.executable, "-c", STOPWATCH, *command], capture_output=True, text=True)
    if result.returncode:
        raise InputError(f"tt {arguments[0]} failed: {result.stderr[-300:]}")
    seconds, peak = map(float, result.stdout.split())
    return seconds, peak / (1e6 if sys.platform == "darwin" else 1e3)


def decode(path: Path) -> int:
    """Only decode, with threads. Returns the number of frames."""
    with av.open(str(path)) as container:
        container.streams.video[0].thread_type = "AUTO"
        return sum(1 for _ in container.decode(video=0))


def rendered(size: tuple[int, int], rate_hz: int, seconds: float) -> Path:
    """A drill at 40 feeds a minute, as H.264. Rendering is slow, so the file is kept."""
    path = CACHE / f"drill-{size[1]}p{rate_hz}-{seconds:g}s.mp4"
    if not path.exists():
        print(f"Rendering {path}", flush=True)
        CACHE.mkdir(parents=True, exist_ok=True)
        world = World(np.random.default_rng(7))
        world.feed(max(int((seconds - 2) / 1.5), 1), 40)
        part = path.with_suffix(".part.mp4")
        write_video(film(world, Look.standard(size), rate_hz, seconds), part, "veryfast")
        part.replace(path)
    return path


def repeated(path: Path, times: int, out: Path) -> Path:
    """The same video again and again, without coding it anew."""
    with av.open(str(path)) as source, av.open(str(out), "w") as target:
        stream = source.streams.video[0]
        copy = target.add_stream_from_template(stream)
        for turn in range(times):
            source.seek(0)
            for packet in source.demux(stream):
                if packet.pts is not None and packet.dts is not None:
                    shift = turn * (stream.duration or 0)
                    packet.pts, packet.dts, packet.stream = packet.pts + shift, packet.dts + shift, copy
                    target.mux(packet)
    return out
