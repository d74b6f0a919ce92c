"""`tt app` in a real browser, as a coach would use it."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import av
import numpy as np
import pytest
from playwright.sync_api import expect

from tt_camera.video import Video
from tt_core.calls import Shot
from tt_core.encode import write_video
from tt_core.frame import Frame
from tt_sessions.record import Record
from tt_sessions.rules import Rules
from tt_sessions.session import Session

LONG_NAME = "<b>Maximiliane</b> Alexandra von Hohenzollern-Sigmaringen-Wolkenstein-Rodenegg"
PHONE = {"width": 360, "height": 640}
# What is too small to tap, and any screen that is wider than the window.
MISFITS = """() => [
  ...[...document.querySelectorAll("a, button, select, input, summary")]
    .filter((one) => one.checkVisibility())
    .map((one) => (["radio", "checkbox"].includes(one.type) ? one.closest("label") : one))
    .filter((one) => Math.min(one.offsetWidth, one.offsetHeight) < 44),
  ...[...document.querySelectorAll("html, .screen")].filter((one) => one.scrollWidth > one.clientWidth),
].map((one) => one.outerHTML.slice(0, 80))"""
HAS_TRAIL = """trails.width
  && trails.getContext("2d").getImageData(0, 0, trails.width, trails.height).data.some(Boolean)"""


class App:
    def __init__(self, library):
        self.library, self._port = library, 0
        self.start()

    def start(self):
        options = ["--library", str(self.library), "--port", str(self._port), "--no-browser"]
        self.process = subprocess.Popen(
            [sys.executable, "-m", "tt_cli", "app", *options], stdout=subprocess.PIPE
        )
        self.url = self.process.stdout.readline().decode().split()[1]
        self._port = int(self.url.strip("/").rpartition(":")[2])

    def session(self, name):
        return json.loads((self.library / name / "session.json").read_text())


@pytest.fixture
def app(tmp_path):
    yield (running := App(tmp_path / "library"))
    running.process.terminate()
    assert running.process.wait(60) == 0


def write_hevc(video, path):
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx265", 50, {"preset": "ultrafast", "x265-params": "log-level=0"})
        stream.width, stream.height = video.size
        for frame in video:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame.to_i420(), "yuv420p")))
        container.mux(stream.encode())


def test_a_phones_video_is_analysed_watched_corrected_and_exported(app, page, eventually, clip, tmp_path):
    write_hevc(Video(clip.path), phones := tmp_path / "IMG_0001.MOV")
    (notes := tmp_path / "notes.mp4").write_text("not a video")
    page.goto(app.url)
    page.fill("#added-player", "Ben ")
    page.set_input_files("#picked-videos", [notes, phones])
    expect(page.locator("#notice")).to_contain_text("notes.mp4 is not a readable video")
    expect(page.locator("#library-screen .activity")).to_contain_text("Analysing")
    app.process.kill()
    app.process.wait()
    app.start()
    page.locator(".card", has_text="of 3 valid").click()
    expect(page.locator("#review-title")).to_have_text("Ben")
    eventually(lambda: page.evaluate("video.src.endsWith('playable.mp4') && video.videoWidth"), 120)

    page.locator(".call", has_text="Shot 2").click()
    eventually(lambda: page.evaluate(HAS_TRAIL))
    page.keyboard.press("4")
    expect(page.locator("#judged")).to_contain_text("Shot 2: Miss")
    assert app.session("IMG_0001")["shots"][1]["corrected_from"] == clip.outcomes[1]
    assert ",miss," in (app.library / "IMG_0001" / "shots.csv").read_text()

    page.get_by_label("Choose Shot 2").click()
    page.click("#to-export")
    page.get_by_role("button", name="Make it").click()
    with page.expect_download(timeout=120_000) as download:
        page.locator("#exports a").click(timeout=120_000)
    exported = Video(download.value.path())
    assert exported.size == clip.look.size
    assert 2 < exported.duration_s < clip.seconds
    assert (app.library / "IMG_0001" / "added-video" / phones.name).read_bytes() == phones.read_bytes()


def drag(page, box, size, start, end):
    """From one pixel of the picture to another. The canvas has a margin of 6% of the picture's width."""
    whole = np.add(size, 2 * round(size[0] * 0.06))
    scale = min(box["width"] / whole[0], box["height"] / whole[1])
    middle = np.array([box["x"] + box["width"] / 2, box["y"] + box["height"] / 2])
    page.mouse.move(*(middle + (start - np.divide(size, 2)) * scale))
    page.mouse.down()
    page.mouse.move(*(middle + (end - np.divide(size, 2)) * scale))
    page.mouse.up()


def test_a_table_that_is_not_found_is_marked_by_hand(app, page, tmp_path):
    grey = np.full((180, 320, 3), 90, np.uint8)
    write_video((Frame.from_bgr(index, index / 25, grey) for index in range(10)), tmp_path / "dark.mp4")
    page.goto(app.url)
    page.set_input_files("#picked-videos", tmp_path / "dark.mp4")
    page.get_by_role("button", name="Mark the table").click(timeout=120_000)
    expect(canvas := page.locator("#setup-table canvas")).to_be_visible()
    drag(page, canvas.bounding_box(), (320, 180), (80, 72), (70, 72))
    page.keyboard.press("2")
    page.keyboard.press("Shift+ArrowRight")
    expect(page.locator("#setup-table p")).to_contain_text("camera")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#review-notes")).to_contain_text("No ball was seen")
    corners = sorted(app.session("dark")["table"]["corners"])
    assert corners[1:3] == [pytest.approx(corner, abs=1) for corner in ([70, 72], [250, 72])]


def test_stored_sessions_are_reviewed_renamed_and_deleted_on_a_phone(app, page):
    record = Record()
    for number, confidence in enumerate([1.0, 0.6, 1.0, 0.7], 1):
        shot = Shot(
            0, 2.0 * number, "valid", (0.3 * number, 0.4), time_s=2.0 * number + 1, confidence=confidence
        )
        record = record.with_entry(shot)
    for name in ("old", "new", "torn"):
        (app.library / name).mkdir()
    shutil.copy(
        Path(__file__).parents[2] / "tt_sessions/test/session_v1.json", app.library / "old/session.json"
    )
    Session(source="gone.mp4", started="2027-03-01T18:00", record=record, rules=Rules(player=LONG_NAME)).save(
        app.library / "new"
    )
    (app.library / "torn" / "session.json").write_text('{"format_version": 2, "rec')
    page.set_viewport_size(PHONE)
    page.goto(app.url)
    expect(page.locator(".card")).to_have_count(3)
    expect(page.locator(".card", has_text="torn")).to_contain_text("cannot be read")
    assert page.evaluate(MISFITS) == []

    page.locator(".card", has_text=LONG_NAME).click()
    expect(page.locator("#review-problem")).to_contain_text("gone.mp4 has been moved")
    expect(page.locator(".call b")).to_contain_text(["Shot 2", "Shot 4", "Shot 1", "Shot 3"])
    assert page.evaluate(MISFITS) == []
    page.click("#confirm")
    expect(page.locator("#judged")).to_contain_text("Shot 4")
    page.click("#remove-call")
    expect(page.locator("#judged")).to_contain_text("Removed")
    page.click("#add-call")
    page.get_by_role("button", name="Out", exact=True).click()
    expect(page.locator("#review-score")).to_contain_text("0 - 1 Machine")
    assert [(shot["id"], shot["unsure"]) for shot in app.session("new")["shots"]] == [
        (number, False) for number in (1, 2, 3, 5)
    ]
    page.select_option("#filter-zone", "deep left")
    expect(page.locator(".call b")).to_have_text(["Shot 3: Valid"])

    for screen, shown in (("#to-setup", "#setup"), ("#to-export", "#export")):
        page.click(screen)
        expect(page.locator(shown)).to_be_visible()
        assert page.evaluate(MISFITS) == []
        page.go_back()
    page.click("#delete-session")
    page.click("#question-yes")
    expect(page.locator(".card")).to_have_count(2)
    page.get_by_role("button", name="Undo").click()
    expect(page.locator(".card")).to_have_count(3)

    page.get_by_role("link", name="Players").click()
    page.select_option("#player select", LONG_NAME)
    page.fill("#player input", other := app.session("old")["rules"]["player"].upper())
    page.get_by_role("button", name="Rename").click()
    page.get_by_role("button", name="Merge").click()
    expect(page.frame_locator("#progress").locator("h1")).to_have_text("Progress over 2 sessions")
    assert app.session("new")["rules"]["player"].upper() == other
    assert page.evaluate(MISFITS) == []


def test_a_live_session_is_replayed_and_can_be_stopped_from_any_screen(app, page, eventually):
    pytest.importorskip("rclpy")
    (app.library / "params.yaml").write_text("sim: {width: 640, height: 360, rate_hz: 40}")
    page.goto(f"{app.url}#/live")
    page.select_option("#live-choices [name=camera]", "sim")
    page.fill("#live-choices [name=player]", "Ana")
    page.get_by_role("button", name="Go live").click()
    expect(page.locator("#name0")).to_have_text("Ana", timeout=120_000)
    expect(page.locator("#correct")).to_be_enabled(timeout=120_000)

    page.get_by_role("link", name="Library").click()
    expect(page.locator(".card")).to_contain_text("Ana")
    page.keyboard.press("Space")
    expect(page.locator("#stop-on")).to_be_visible()
    expect(page.locator("#emergency")).to_be_visible()

    page.get_by_role("link", name="Live").click()
    page.click("#end-live")
    page.click("#question-yes")
    page.locator(".call", has_text="Shot 1").click()
    eventually(lambda: page.evaluate("video.videoWidth && video.currentTime > 0"), 120)
    expect(page.locator("#emergency")).to_be_hidden()
    page.keyboard.press("x")
    expect(page.locator("#judged")).to_contain_text("Removed")
