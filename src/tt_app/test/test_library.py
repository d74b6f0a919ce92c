"""The app's server, asked as its page would ask, when things go wrong."""

import asyncio
import errno
import json
from base64 import b64decode
from pathlib import Path

import aiohttp
import cv2
import numpy as np
import pytest
from serial.tools.list_ports_common import ListPortInfo

from tt_app import address, equipment, network
from tt_app.index import Index
from tt_app.library import Library
from tt_app.placement import advice_on
from tt_app.replay_buffer import ReplayBuffer
from tt_app.serve import running
from tt_core.calibration import Calibration
from tt_core.calls import Shot
from tt_core.camera import Camera
from tt_core.errors import InputError
from tt_core.images import to_jpeg
from tt_core.table import CORNERS_M
from tt_sessions.folder import Folder
from tt_sessions.record import Record
from tt_sessions.replays import replays_in
from tt_sessions.session import Session


class Page:
    def __init__(self, client, url):
        self.client, self.url = client, url

    async def ask(self, method, path, body=None, data=None):
        async with self.client.request(method, f"{self.url}api/{path}", json=body, data=data) as answer:
            return await answer.json()

    async def only_session(self):
        [session] = (await self.ask("GET", "library"))["sessions"]
        return f"sessions/{session['id']}"

    async def send(self, path, share=1.0, name=None):
        content = path.read_bytes()
        about = {"name": name or path.name, "size": len(content), "modified_ms": 1_700_000_000_000}
        place = await self.ask("POST", "uploads", about)
        piece = content[place["received"] : round(share * len(content))]
        await self.ask("PUT", f"uploads/{place['id']}?offset={place['received']}", data=piece)
        return place


@pytest.fixture
def visit(tmp_path):
    """Starts the app, runs a coroutine as its page, and ends it."""

    async def served(act):
        async with running(tmp_path / "library", 0) as where, aiohttp.ClientSession() as client:
            return await act(Page(client, where.url))

    return lambda act: asyncio.run(served(act))


@pytest.fixture
def folder(tmp_path, clip):
    """A session of the clip, whose video is gone."""
    (folder := tmp_path / "library" / "season" / "one").mkdir(parents=True)
    record = Record().with_entry(Shot(0, 1.0, "valid", time_s=2.0))
    Session(source="gone.mp4", table=clip.look.calibration, duration_s=3.0, record=record).save(folder)
    return folder


def test_an_upload_carries_on_after_a_restart_and_gives_a_session_its_video_back(visit, folder, clip):
    visit(lambda page: page.send(clip.path, 0.4, "../../clean.mp4"))

    async def carry_on(page):
        [waiting] = (await page.ask("GET", "activity"))["uploads"]
        assert waiting["share"] == pytest.approx(0.4, abs=0.01)
        assert "not all arrived" in (await page.ask("POST", f"uploads/{waiting['id']}"))["error"]
        assert (await page.send(clip.path, name="../../clean.mp4"))["received"] > 0
        session = await page.only_session()
        assert (await page.ask("GET", session))["video"]["can_be_found"]
        await page.ask("POST", f"{session}/video", {"uploads": [waiting["id"]]})
        about = {"name": "clean.mp4", "size": clip.path.stat().st_size, "modified_ms": 1_700_000_000_000}
        assert "in the library already" in (await page.ask("POST", "uploads?new", about))["error"]
        return await page.ask("GET", session)

    assert visit(carry_on)["video"]["reels"][0]["name"] == "clean.mp4"
    kept = folder / "added-video" / "clean.mp4"
    assert (kept.read_bytes(), kept.stat().st_mtime) == (clip.path.read_bytes(), 1_700_000_000)


def test_a_full_disk_refuses_a_video_and_leaves_a_session_as_it_was(visit, folder, monkeypatch):
    before = (folder / "session.json").read_bytes()

    def no_space(path, *_, **__):
        path.touch()
        raise OSError(errno.ENOSPC, "No space left on device")

    async def act(page):
        monkeypatch.setattr(Path, "write_text", no_space)
        huge = await page.ask("POST", "uploads", {"name": "a.mp4", "size": 10**16, "modified_ms": 0})
        assert "too full for a.mp4" in huge["error"]
        session = await page.only_session()
        assert (
            "disk is full"
            in (await page.ask("POST", f"{session}/calls", {"id": 1, "verdict": "out"}))["error"]
        )
        assert (await page.ask("GET", session))["calls"][0]["verdict"] == "valid"

    visit(act)
    assert [(path.name, path.read_bytes()) for path in folder.iterdir()] == [("session.json", before)]


def test_a_session_in_play_is_neither_changed_nor_deleted(visit, folder):
    async def act(page):
        session = await page.only_session()
        for asked in (("POST", f"{session}/calls", {"id": 1, "verdict": "out"}), ("DELETE", session)):
            assert "still being played" in (await page.ask(*asked))["error"]

    writer = Folder(folder)
    visit(act)
    writer.close()


def test_deleting_for_good_spares_what_the_user_put_there(visit, folder):
    (folder / "gone.mp4").write_text("the user's own")

    async def act(page):
        await page.ask("DELETE", await page.only_session())
        assert not folder.exists()
        await page.ask("DELETE", "deleted")
        return await page.ask("GET", "library")

    listing = visit(act)
    assert (listing["sessions"], listing["deleted"]) == ([], [])
    assert [path.name for path in folder.iterdir()] == ["gone.mp4"]


def test_the_index_follows_the_folders_and_is_built_again(folder, monkeypatch):
    library = Library(folder.parents[1])
    Index(library).entries()
    with monkeypatch.context() as patch:
        patch.setattr(Session, "load", None)
        [known] = Index(library).entries()[0].values()
    Session(source="other.mp4").save(folder)
    [changed] = Index(library).entries()[0].values()
    next(library.own.glob("index*")).write_text("{torn")
    assert [known.summary.source, changed.summary.source] == ["gone.mp4", "other.mp4"]
    assert list(Index(library).entries()[0].values()) == [changed]


def test_a_library_is_open_in_one_app_at_a_time(visit, tmp_path):
    async def act(page):
        with pytest.raises(InputError, match=f"already open, at {page.url}"):
            async with running(tmp_path / "library", 0):
                pass

    visit(act)


def test_a_phone_gets_in_only_by_the_code_and_only_while_it_is_open(visit, monkeypatch):
    # A test may listen nowhere else.
    monkeypatch.setattr(network, "own_addresses", lambda: {"127.0.0.1": "test"})

    async def act(page):
        async def status(url, **headers):
            async with aiohttp.ClientSession() as stranger, stranger.get(url, headers=headers) as answer:
                return answer.status

        assert await status(f"{page.url}api/library", Origin="http://other.example") == 403
        assert await status(page.url, Host="other.example") == 403
        monkeypatch.setattr(address, "is_loopback", lambda _: False)
        opened = await page.ask("POST", "network", {"host": "127.0.0.1"})
        url = opened["url"]
        assert b64decode(opened["code"].partition(",")[2]) == network.qr_code(url)
        bare, _, token = url.partition("?")
        statuses = [
            await status(one) for one in (url, bare, f"{bare}api/library", f"{bare}api/network?{token}")
        ]
        assert statuses == [200, 403, 403, 400]
        await page.ask("DELETE", "network")
        with pytest.raises(aiohttp.ClientConnectionError):
            await status(url)

    visit(act)


def test_the_qr_code_reads_as_its_link():
    link = "http://127.0.0.1:8080/?token=Zq3_k9-Xv0aB7cD2eF5gHw"
    code = np.pad(cv2.imdecode(np.frombuffer(network.qr_code(link), np.uint8), 0), 4, constant_values=255)
    assert cv2.QRCodeDetector().detectAndDecode(code.repeat(6, 0).repeat(6, 1))[0] == link


def test_a_page_names_no_file_for_a_live_session(visit, clip):
    pytest.importorskip("rclpy")

    async def act(page):
        for choices in ({"camera": str(clip.path)}, {"camera": "sim", "drill": str(clip.path)}):
            assert "error" in await page.ask("POST", "live", choices)
        async with page.client.ws_connect(f"{page.url}live") as socket:
            await socket.send_json({"do": "emergency_stop", "number": 7})
            async for message in socket:
                if reply := json.loads(message.data).get("reply"):
                    return reply

    assert visit(act) == {"number": 7, "error": ""}  # with no graph, nothing can throw


def test_a_launcher_is_only_ever_on_a_usb_port_that_the_user_chose(monkeypatch):
    console, cable = ListPortInfo("console", True), ListPortInfo("cable", True)
    cable.vid = 0x0403
    monkeypatch.setattr(equipment, "comports", lambda: [console, cable])
    choices = {"camera": "rtsp://camera.example/1", "launcher": "robopong"}
    assert equipment.Choices(**choices, port="cable").arguments()["port"] == "cable"
    for port, words in (("", "choose its cable"), ("console", "there is no port")):
        with pytest.raises(InputError, match=words):
            equipment.Choices(**choices, port=port).arguments()


@pytest.mark.parametrize(
    ("position_m", "words"),
    [
        ((0, -3.6, 1.3), None),
        ((0, -3.4, 0.4), "raise it"),
        ((4.5, 0.3, 1.6), "from the side"),
        ((0, -1.7, 1), "back"),
    ],
)
def test_a_camera_is_told_how_to_do_better(position_m, words):
    camera = Camera.looking_at(np.array(position_m, float), np.zeros(3), 1000, (1280, 720))
    side = "far" if position_m[0] else "right"
    advice = advice_on(
        Calibration(size=(1280, 720), corners=camera.project(CORNERS_M).tolist(), launcher_side=side)
    )
    assert words in " ".join(advice) if words else not advice


def test_a_replay_is_written_when_its_call_has_played_out(tmp_path):
    buffer, jpeg = ReplayBuffer(tmp_path, 10**6), to_jpeg(np.zeros((90, 160, 3), np.uint8))
    buffer.add_calls(
        Session(first_stamp_s=500.0, record=Record().with_entry(Shot(0, 2.0, "out", time_s=3.0)))
    )
    for tenth in range(60):
        buffer.add_picture(500 + tenth / 10, jpeg)
        buffer.write_due()
        assert bool(replays_in(tmp_path)) == (tenth >= 45)
    assert [(one.start_s, one.end_s) for one in replays_in(tmp_path)] == [(1.0, 4.5)]
