"""Every way of stopping leaves the stop bytes last on the wire. The launcher here is a "real" one."""

import signal
import subprocess
import sys
import threading
import time

import pytest

from tt_sim.emulator import RoboPongEmulator

pytest.importorskip("rclpy")

from rclpy.action import ActionClient
from sensor_msgs.msg import CompressedImage
from std_srvs.srv import SetBool, Trigger

from tt_core.ros import convert, qos
from tt_core.ros.pictures import jpeg_message
from tt_msgs.action import RunDrill
from tt_msgs.msg import LauncherState

STOP = b"B000000001501501500\r\nH\r\nH\r\n"


@pytest.fixture
def emulator(tmp_path):
    emulator = RoboPongEmulator(tmp_path / "port")
    yield emulator
    emulator.close()
    assert not emulator.violations


class Bench:
    def __init__(self, graph, spy, clip, emulator):
        self.emulator, self.states = emulator, []
        self.table = graph(
            source="topic:picture", launcher="robopong", port=emulator.port, corners=clip.corners, rounds=7
        )
        self.node = node = spy(self.table.namespace)
        node.create_subscription(
            LauncherState, "launcher/state", lambda message: self.states.append(message.state), qos.LATCHED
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
        client = self.node.create_client(kind, name)
        self.node.until(client.service_is_ready)
        self.node.until(client.call_async(kind.Request(**fields)).done)

    def start(self):
        """Start a drill, and return its goal once the wheels turn."""
        thrown = self.emulator.thrown
        self.pause(0.3)
        while True:
            self.node.until(lambda: self.drills.server_is_ready() and self.states[-1:] == ["disarmed"])
            sent = self.drills.send_goal_async(RunDrill.Goal())
            self.node.until(sent.done)
            self.result = sent.result().get_result_async()
            self.node.until(lambda: self.result.done() or self.emulator.turning)
            if self.emulator.turning:
                assert self.emulator.thrown == thrown
                return sent.result()
            self.pause(0.3)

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
    bench = Bench(graph, spy, clip, emulator)
    yield bench
    bench.done.set()
    bench.camera.join()


def test_every_stop_in_a_running_graph(bench):
    bench.node.until(lambda: "disarmed" in bench.states)
    bench.pause(2)
    assert b"T" not in bench.emulator.received

    bench.start().cancel_goal_async()
    bench.assert_stopped()

    bench.start()
    bench.call("drill/pause", SetBool, data=True)
    bench.assert_stopped()
    bench.call("drill/pause", SetBool, data=False)
    bench.node.until(lambda: bench.emulator.thrown)
    bench.call("launcher/emergency_stop")
    bench.assert_stopped()
    assert (bench.states[-1], bench.result.result().result.success) == ("stopped", False)
    bench.call("launcher/release")

    bench.start()
    bench.table.signal("tt_launcher_driver.node", signal.SIGUSR1)  # as the space bar does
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

    for module in ("tt_launcher_driver.node", "tt_drills.node"):
        bench.start()
        bench.table.signal(module)
        bench.assert_stopped()

    bench.pause(3)
    bench.start()
    bench.table.process.send_signal(signal.SIGINT)
    bench.assert_stopped()
    bench.table.wait(status=1)


@pytest.mark.parametrize("ending", ["done", signal.SIGINT, signal.SIGTERM, "exception"])
def test_every_end_of_tt_launcher_fire(emulator, eventually, ending):
    arguments = [
        "launcher",
        "fire",
        "--driver",
        "robopong",
        "--port",
        emulator.port,
        "--count",
        "1" if ending == "done" else "9",
    ]
    fire = subprocess.Popen(
        [sys.executable, "-m", "tt_cli", *arguments], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    )
    if ending == "exception":
        fire.stdout.close()  # printing the first ball will raise
    elif ending != "done":
        eventually(lambda: emulator.turning)
        fire.send_signal(ending)
    assert (fire.wait(30) == 0) == (ending == "done")
    eventually(lambda: emulator.received.endswith(STOP) and not emulator.turning, 5)
    assert emulator.thrown == (ending in ("done", "exception"))
