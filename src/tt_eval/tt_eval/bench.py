"""`tt bench`: each figure is a ratio to something timed in the same run."""

import shutil
import tempfile
from collections.abc import Callable
from functools import partial
from itertools import count, islice
from pathlib import Path

import cv2

from tt_analysis.analysis import analyze_into
from tt_analysis.parameters import PipelineParameters
from tt_bringup.warm_up import warm_up
from tt_camera.video import Video
from tt_core.errors import InputError
from tt_detector.detector import Model
from tt_eval.labels import cases_in
from tt_eval.timing import decode, rendered, repeated, run_tt, seconds_of
from tt_sessions.session import Session
from tt_sim.look import Look

FULL_HD, UHD = (1920, 1080), (3840, 2160)


class Bench:
    def __init__(self, scratch: Path, seconds: float) -> None:
        self._scratch, self._seconds, self._numbers = scratch, seconds, count()

    def _folder(self) -> Path:
        return self._scratch / str(next(self._numbers))

    def _against_decoding(self, name: str, video: Path) -> tuple[float, float]:
        decoding = seconds_of(partial(decode, video))
        taken, megabytes = run_tt("analyze", video, "--out", self._folder())
        print(
            f"analyze {name}: {taken:.1f} s, {taken / decoding:.2f}x decoding ({decoding:.1f} s), "
            f"{megabytes:.0f} MB",
            flush=True,
        )
        return taken, megabytes

    def analyze(self) -> None:
        self._against_decoding(f"{self._seconds:g} s of 1080p60", rendered(FULL_HD, 60, self._seconds))

    def long(self) -> None:
        video = rendered(FULL_HD, 60, self._seconds)
        short = run_tt("analyze", video, "--out", self._folder())
        long = run_tt("analyze", repeated(video, 10, self._scratch / "long.mp4"), "--out", self._folder())
        print(
            f"ten times the video: {long[0] / short[0]:.1f}x the time, {long[1] / short[1]:.2f}x the memory "
            f"({long[1]:.0f} MB)"
        )

    def uhd(self) -> None:
        self._against_decoding("40 s of 4K30", repeated(rendered(UHD, 30, 8), 5, self._scratch / "4k.mp4"))

    def start(self) -> None:
        clip = rendered((1280, 720), 30, 4)
        print(f"tt --help: {min(run_tt('--help')[0] for _ in range(3)):.2f} s")
        print(
            "analyze a 4 s clip: "
            f"{min(run_tt('analyze', clip, '--out', self._folder())[0] for _ in range(3)):.2f} s"
        )

    def outputs(self) -> None:
        video, session = rendered(FULL_HD, 60, self._seconds), self._folder()
        plain = run_tt("analyze", video, "--out", session)[0]
        print(
            "analyze --video: "
            f"{run_tt('analyze', video, '--video', '--out', self._folder())[0] / plain:.1f}x plain analysis"
        )
        many = self._folder()
        for number in range(100):
            shutil.copytree(session, many / str(number), ignore=shutil.ignore_patterns("*.csv"))
        print(
            f"report on 100 sessions: {run_tt('report', many, '--out', many / 'progress.html')[0]:.2f} s",
            flush=True,
        )

    def bags(self) -> None:
        recorded, game = self._folder(), ("demo", "--headless", "--rounds", 3, "--out")
        plain, recording = run_tt(*game, self._folder())[0], run_tt(*game, recorded, "--record")[0]
        length = Session.load(recorded).duration_s
        size = sum(file.stat().st_size for file in (recorded / "bag").iterdir())
        print(
            f"demo --record: {recording / plain:.2f}x the plain demo, {size / length * 3600 / 1e9:.1f} GB "
            "an hour at 720p60"
        )
        replay = run_tt(
            "run", f"source:={recorded / 'bag'}", "rate:=0", "headless:=true", f"out:={self._folder()}"
        )[0]
        analysis = run_tt("analyze", recorded / "bag", "--out", self._folder())[0]
        print(
            f"replay through the graph: {replay / length:.2f}x the bag's length; analyze: "
            f"{analysis / length:.2f}x",
            flush=True,
        )

    def yolo(self) -> None:
        try:
            from tt_detector.training.fit import export_untrained
        except ImportError:
            raise InputError(
                "this part builds a full-size YOLOv7, which needs PyTorch: see docs/detector.md"
            ) from None
        video, path = rendered(FULL_HD, 60, self._seconds), self._scratch / "full.onnx"
        export_untrained("full", (640, 384), path)
        detector = Model(PipelineParameters().changed(detector={"model": str(path)}).detector).detector(
            Look.standard(FULL_HD).calibration
        )
        whole = 8 / seconds_of(lambda: [detector.update(frame) for frame in islice(Video(str(video)), 8)])
        ours = self._seconds * 60 / run_tt("analyze", video, "--out", self._folder())[0]
        print(
            f"analyze: {ours:.0f} frames/s, {ours / whole:.0f}x full-size YOLOv7 on whole frames "
            f"({whole:.2f} frames/s)",
            flush=True,
        )

    def live(self) -> None:
        from tt_eval.live import measure_live

        for size, rate_hz in (((1280, 720), 60), (FULL_HD, 60), ((1280, 720), 120)):
            print(f"live {size[1]}p{rate_hz}: {measure_live(size, rate_hz, self._folder())}", flush=True)

    def footage(self, folder: Path) -> None:
        cv2.setNumThreads(1)
        warm_up()
        decoding = analysing = 0.0
        for path, labels in cases_in(folder):
            decoding += seconds_of(partial(decode, path))
            analysing += seconds_of(
                partial(analyze_into, path, self._folder(), labels.job(PipelineParameters()))
            )
        print(
            f"analyze {folder.resolve().name}, start-up aside: {analysing:.1f} s, "
            f"{analysing / decoding:.2f}x decoding ({decoding:.1f} s)"
        )


def bench(parts: list[str], footage: Path | None, seconds: float) -> None:
    with tempfile.TemporaryDirectory(prefix="tt-bench-") as scratch:
        one = Bench(Path(scratch), seconds)
        known: dict[str, Callable[[], None]] = {
            "analyze": one.analyze,
            "long": one.long,
            "4k": one.uhd,
            "start": one.start,
            "outputs": one.outputs,
            "bags": one.bags,
            "yolo": one.yolo,
            "live": one.live,
        }
        if unknown := set(parts) - {*known, "all"}:
            raise InputError(f"there is no part {min(unknown)!r}; the parts are {', '.join(known)} and all")
        for part in known if "all" in parts else parts:
            known[part]()
        if footage:
            one.footage(footage)
