"""Every way of stopping leaves the stop bytes last on the wire. The launcher here is a "real" one."""

import os
import re
import select
import signal
import socket
import subprocess
import sys
import termios
import threading
import time
from contextlib import closing, suppress
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tt_sim.emulator import RoboPongEmulator
from tt_sim.pongbot import PongbotEmulator

pytest.importorskip("rclpy")

from rclpy.action import ActionClient
from sensor_msgs.msg import CompressedImage
from std_srvs.srv import SetBool, Trigger

from tt_core.ros import convert, qos
from tt_core.ros.pictures import jpeg_message
from tt_msgs.action import RunDrill
from tt_msgs.msg import DrillState, LauncherState
from tt_msgs.srv import Throw

STOP = b"B000000001501501500\r\nH\r\nH\r\n"
MS_UNTIL_NOT_CONNECTED = """new Promise((resolve) => {
  const since = Date.now();
  setInterval(() => {
    const ms = Date.now() - since;
    if (document.body.innerText.match(/not connected/i) || ms > 5000) resolve(ms);
  }, 50);
})"""


@pytest.fixture
def emulator(tmp_path):
    emulator = RoboPongEmulator(tmp_path / "port")
    yield emulator
    emulator.close()
    assert not emulator.violations


class Terminal:
    """A program started with `prefix`, in a new session, has this for its controlling terminal."""

    def __init__(self):
        self._keyboard, self._line = os.openpty()
        self.prefix = ["sh", "-c", f'exec "$@" <{os.ttyname(self._line)}', "-"]

    @property
    def takes_single_keys(self):
        return not termios.tcgetattr(self._line)[3] & termios.ICANON

    def press(self, key):
        os.write(self._keyboard, key)


class Bench:
    def __init__(self, graph, spy, clip, emulator, **options):
        self.emulator, self.states, self.phases = emulator, [], []
        self.table = graph(
            source="topic:picture",
            launcher="robopong",
            port=emulator.port,
            corners=clip.corners,
            rounds=7,
            **options,
        )
        self.node = node = spy(self.table.namespace)
        node.create_subscription(
            LauncherState, "launcher/state", lambda message: self.states.append(message.state), qos.LATCHED
        )
        node.create_subscription(
            DrillState, "drill/state", lambda message: self.phases.append(message.phase), qos.EVENTS
        )
        self.drills = ActionClient(node, RunDrill, "drill/run")
        self.filming, self.done = True, threading.Event()
        camera, picture = (
            node.create_publisher(CompressedImage, "picture/compressed", qos.PICTURES),
            next(clip.frames()).to_bgr(),
        )

        def film():
            while not self.done.wait(0.05):
                if self.filming:
                    camera.publish(jpeg_message(picture, convert.header(time.time())))

        self.camera = threading.Thread(target=film)
        self.camera.start()

    def call(self, name, kind=Trigger, **fields):
        return self.node.call(name, kind, **fields)

    def send_goal(self):
        self.node.until((sent := self.drills.send_goal_async(RunDrill.Goal())).done)
        self.result = sent.result().get_result_async()
        return sent.result()

    def start(self):
        """Start a drill, and return its goal once the wheels turn."""
        thrown = self.emulator.thrown
        while True:
            self.phases.clear()  # a goal sent to a node that has died would never be answered
            self.node.until(lambda: self.phases[-3:] == ["idle"] * 3)
            self.node.until(lambda: self.drills.server_is_ready() and self.states[-1:] == ["disarmed"])
            goal = self.send_goal()
            self.node.until(lambda: self.result.done() or self.emulator.turning)
            if self.emulator.turning:
                assert self.emulator.thrown == thrown
                return goal

    def pause(self, seconds):
        deadline = time.monotonic() + seconds
        self.node.until(lambda: time.monotonic() > deadline)

    def assert_stopped(self):
        self.node.until(lambda: not self.emulator.turning, 10)
        thrown = self.emulator.thrown
        self.pause(1.5)
        self.node.until(lambda: self.emulator.received.endswith(STOP), 5)
        assert (self.emulator.thrown, self.emulator.turning) == (thrown, False)


@pytest.fixture
def bench(graph, spy, clip, emulator):
    made = []
    yield lambda **options: made.append(Bench(graph, spy, clip, emulator, **options)) or made[-1]
    for bench in made:
        bench.done.set()
        bench.camera.join()


def test_every_stop_in_a_running_graph(bench):
    terminal = Terminal()
    bench = bench(prefix=terminal.prefix)
    bench.node.until(lambda: terminal.takes_single_keys)
    terminal.press(b" ")  # while the launcher's node is still starting
    bench.node.until(lambda: bench.states)
    assert bench.states[-1] == "stopped"
    assert "died" not in bench.table.log
    bench.node.until(lambda: bench.call("launcher/release").success)
    bench.node.until(lambda: "disarmed" in bench.states)
    bench.pause(2)
    assert b"T" not in bench.emulator.received

    goal = bench.start()
    assert not bench.call(
        "launcher/throw", Throw, names=["top", "bottom", "pan", "tilt"], values=[30.0, 0.3, 0.0, 0.0]
    ).accepted
    goal.cancel_goal_async()
    bench.assert_stopped()

    bench.start()
    bench.call("drill/pause", SetBool, data=True)
    bench.assert_stopped()
    bench.call("drill/pause", SetBool, data=False)
    bench.node.until(lambda: b"T" in bench.emulator.received)
    bench.phases.clear()
    bench.call("drill/stop")  # too late for this ball, which must not fall into the next drill's game
    bench.send_goal()
    bench.node.until(lambda: "idle" in bench.phases and bench.phases[-1] == "aiming")
    assert bench.emulator.thrown == 1
    bench.node.until(lambda: bench.emulator.turning)
    bench.call("launcher/emergency_stop")
    bench.assert_stopped()
    assert (bench.states[-1], bench.result.result().result.success) == ("stopped", False)
    connects = bench.emulator.received.count(b"F")
    bench.table.signal("tt_launcher_driver.node")
    bench.node.until(lambda: bench.emulator.received.count(b"F") > connects)
    bench.pause(1)
    assert bench.states[-1] == "stopped"
    bench.call("launcher/release")

    bench.start()
    terminal.press(b" ")
    bench.assert_stopped()
    bench.call("launcher/release")

    bench.start()
    bench.filming = False
    bench.assert_stopped()
    assert "camera has gone quiet" in bench.result.result().result.message
    bench.filming = True

    bench.start()
    bench.emulator.fault = "unplugged"
    bench.node.until(lambda: bench.states[-1] == "disconnected")
    bench.emulator.fault = ""
    bench.node.until(lambda: bench.states[-1] == "disarmed")
    bench.assert_stopped()

    bench.start()
    os.killpg(bench.table.process.pid, signal.SIGSTOP)  # as Ctrl-Z does, here during spin-up
    try:
        bench.assert_stopped()
    finally:
        os.killpg(bench.table.process.pid, signal.SIGCONT)
    thrown = bench.emulator.thrown
    bench.node.until(bench.result.done)
    bench.assert_stopped()
    assert "suspended" in bench.result.result().result.message
    assert bench.emulator.thrown == thrown

    for module in ("tt_launcher_driver.node", "tt_drills.node"):
        bench.start()
        bench.table.signal(module)
        bench.assert_stopped()

    bench.start()
    terminal.press(b"\x1c")  # Ctrl-\
    bench.assert_stopped()
    bench.table.wait(status=1)
    assert bench.table.log.count("died") == 3


class Network:
    """A loopback relay that can stop passing anything on, without closing, as Wi-Fi does."""

    def __init__(self, url):
        self.up, self._far = threading.Event(), ("127.0.0.1", urlsplit(url).port)
        self.up.set()
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}/"
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        while True:
            threading.Thread(target=self._relay, args=self._listener.accept()[:1], daemon=True).start()

    def _relay(self, near):
        with suppress(OSError), near, socket.create_connection(self._far) as far:
            while (source := select.select([near, far], [], [])[0][0]) and self.up.wait():
                if not (data := source.recv(1 << 16)):
                    return
                (far if source is near else near).sendall(data)


def test_the_page_stops_from_every_screen_and_over_a_bad_link(bench, page):
    bench = bench(viewers="page", params={"scoreboard": {"port": 0}})
    emulator, network = bench.emulator, Network(bench.table.url)
    page.set_viewport_size({"width": 360, "height": 640})
    page.goto(network.url)
    status, stop_is_on = page.locator("#status"), page.locator("#stop-on")

    def start():
        expect(status).to_have_text(re.compile("^$|was stopped"))
        page.click("#start")
        bench.node.until(lambda: emulator.turning)

    def release():
        expect(page.locator("#start")).to_be_disabled()
        page.click("#release")
        expect(stop_is_on).to_be_hidden()
        expect(page.locator("footer")).not_to_contain_text("is on")

    expect(page.locator("#drill-controls")).to_be_visible()
    for opener, dialog in (("#edit-table", "#table-editor"), ("#show-report", "#report")):
        start()
        page.click(opener)
        expect(page.locator(dialog)).to_be_visible()
        if dialog == "#report":
            page.frame_locator("#report-page").locator("h1").click()
            page.keyboard.press("Space")
        else:
            page.dblclick("#emergency", delay=150)
        bench.assert_stopped()
        expect(stop_is_on).to_be_visible()
        release()

    start()  # there is no stored aim, so this is while aiming
    page.click("#pause")
    expect(status).to_contain_text("paused")
    bench.assert_stopped()
    page.get_by_role("button", name="Resume").click()
    bench.node.until(lambda: emulator.turning)

    network.up.clear()
    assert page.evaluate(MS_UNTIL_NOT_CONNECTED) < 2000
    bench.assert_stopped()
    network.up.set()
    expect(status).to_contain_text("paused: the page")

    before = bytes(emulator.received)
    network.up.clear()
    page.get_by_role("button", name="Resume").dispatch_event("click")  # held up, and too old when it arrives
    bench.pause(2.5)
    network.up.set()
    expect(page.locator("#pause")).to_be_enabled()
    bench.pause(1.5)
    assert emulator.received == before

    network.up.clear()
    page.click("#emergency")
    expect(page.locator("#stop-unconfirmed")).to_be_visible()
    bench.table.signal("tt_app.scoreboard_node")
    network.up.set()
    expect(stop_is_on).to_be_visible()
    expect(page.locator("#stop-unconfirmed")).to_be_hidden()
    bench.node.until(lambda: bench.states[-1] == "stopped")


def fire(emulator, *options, prefix=()):
    command = [
        "-m",
        "tt_cli",
        "launcher",
        "fire",
        "--driver",
        emulator.driver,
        "--port",
        emulator.port,
        *options,
    ]
    return subprocess.Popen(
        [*prefix, sys.executable, *command],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
    )


@pytest.mark.parametrize(
    "ending", ["done", "exception", "space", signal.SIGINT, signal.SIGTERM, signal.SIGKILL, signal.SIGSTOP]
)
def test_every_end_of_tt_launcher_fire(emulator, eventually, ending):
    terminal = Terminal()
    firing = fire(emulator, "--count", "1" if ending == "done" else "9", prefix=terminal.prefix)
    if ending == "exception":
        firing.stdout.close()  # printing the first ball will raise
    elif ending != "done":
        eventually(lambda: emulator.turning)
        terminal.press(b" ") if ending == "space" else os.killpg(firing.pid, ending)
        eventually(lambda: not emulator.turning, 5)
        firing.send_signal(signal.SIGCONT)
    assert (firing.wait(30) == 0) == (ending == "done")
    eventually(lambda: emulator.received.endswith(STOP) and not emulator.turning, 5)
    assert emulator.thrown == (ending in ("done", "exception"))


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGSTOP])
def test_the_guard_stops_a_bluetooth_launcher(tmp_path, eventually, ending):
    with closing(PongbotEmulator(tmp_path / "radio")) as emulator:
        firing = fire(emulator, "--count", "9", "--per-minute", "1")
        eventually(lambda: emulator.turning)
        os.killpg(firing.pid, ending)
        eventually(lambda: not emulator.turning)
        firing.send_signal(signal.SIGCONT)
        assert firing.wait(30) != 0
    assert (emulator.thrown, emulator.violations) == (1, [])


@pytest.mark.parametrize("option", ["top=30", "tilt=nan", "per-minute=nan"])
def test_tt_launcher_fire_refuses_a_value_out_of_range(emulator, option):
    firing = fire(emulator, f"--{option}")
    assert f"error: {option.partition('=')[0]} must be from" in firing.communicate()[1].decode()
    assert (firing.returncode, emulator.received) == (2, b"")
