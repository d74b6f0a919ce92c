"""A running graph as its user sees it, and short rendered clips."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from functools import partial
from itertools import count
from pathlib import Path

import pytest
import yaml
from playwright.sync_api import expect, sync_playwright

NUMBERS = count(1)
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-gpu", "--disable-quic"]


PATIENCE_S = 120  # only a test that fails waits this long
STARTED = []  # the graphs of the test in hand


def eventually(condition, timeout_s=PATIENCE_S, pause=lambda: time.sleep(0.05)):
    deadline = time.monotonic() + timeout_s
    while not (found := condition()):
        if time.monotonic() > deadline:
            raise AssertionError("\n".join(["timed out", *(one.account() for one in STARTED)]))
        pause()
    return found


def last_words(namespace):
    """What a running graph's nodes say of themselves, as a newcomer hears it."""
    import rclpy
    from rclpy.executors import SingleThreadedExecutor

    from tt_core.ros import schemas

    fields = {
        "detections": "frame blind",
        "trajectories": "time",
        "score": "watching game game_shots game_length over",
        "launcher/state": "state reason throw_result",
        "drill/state": "phase paused shots count message",
    }
    heard = dict.fromkeys(fields, "silent")
    rclpy.init(context=(context := rclpy.Context()))
    node = rclpy.create_node("coroner", namespace=namespace, context=context)
    for topic, names in fields.items():

        def hear(message, topic=topic, names=names):
            heard[topic] = {name: getattr(message, name) for name in names.split()}

        node.create_subscription(schemas.RESULTS[topic][0], topic, hear, schemas.RESULTS[topic][1])
    executor, deadline = SingleThreadedExecutor(context=context), time.monotonic() + 8
    executor.add_node(node)
    while time.monotonic() < deadline:
        executor.spin_once(timeout_sec=0.1)
    node.destroy_node()
    rclpy.shutdown(context=context)
    return "\n".join(f"{topic}: {words}" for topic, words in heard.items())


@pytest.fixture(scope="session", name="eventually")
def _eventually():
    return eventually


class Graph:
    """`tt run` in a namespace of its own, with a small picture."""

    def __init__(self, folder, prefix=(), params=None, **arguments):
        number = next(NUMBERS)
        self.out, self._log = folder / f"out{number}", folder / f"log{number}"
        params = params or {}
        params = {**params, "sim": {"width": 800, "height": 450, "rate_hz": 40, **params.get("sim", {})}}
        if "source" not in arguments:  # on a busy machine the simulator may stall, which is no danger
            params = {"launcher": {"quiet_s": 10}, **params}
        (folder / f"params{number}.yaml").write_text(yaml.safe_dump(params))
        usual = {"out": self.out, "namespace": f"t{number}", "headless": True, "rounds": 1, "viewers": "none"}
        arguments = usual | {"params_file": folder / f"params{number}.yaml"} | arguments
        self.namespace = arguments["namespace"]
        command = [
            *prefix,
            sys.executable,
            "-m",
            "tt_cli",
            "run",
            *(f"{k}:={v}" for k, v in arguments.items()),
        ]
        # Without the tests' own profile, so that the graph has to confine itself.
        environment = {name: value for name, value in os.environ.items() if "FASTDDS" not in name}
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                command,
                stdout=log,
                stderr=log,
                stdin=subprocess.DEVNULL,
                env=environment,
                start_new_session=True,
            )
        STARTED.append(self)

    @property
    def is_running(self):
        return self.process.poll() is None

    def account(self):
        state = (
            last_words(self.namespace) if self.is_running else f"ended with status {self.process.returncode}"
        )
        return f"The graph {self.namespace}:\n{self.log[-4000:]}{state}"

    @property
    def log(self):
        return self._log.read_text()

    @property
    def session(self):
        path = self.out / "session.json"
        return json.loads(path.read_text()) if path.exists() else {"shots": [], "points": [], "table": None}

    @property
    def outcomes(self):
        return [shot["outcome"] for shot in self.session["shots"]]

    @property
    def truth(self):
        return json.loads((self.out / "truth.json").read_text())["shots"]

    @property
    def url(self):
        return eventually(lambda: re.search(r"Scoreboard: (\S+)", self.log))[1]

    def processes(self):
        """The command line of each process that is left, by its id."""
        found = {}
        for folder in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                if os.getsid(int(folder.name)) == self.process.pid and (
                    line := (folder / "cmdline").read_text()
                ):
                    found[int(folder.name)] = line
        return found

    def signal(self, module, number=signal.SIGKILL):
        [pid] = eventually(lambda: [pid for pid, line in self.processes().items() if f"\0{module}\0" in line])
        os.kill(pid, number)

    def wait(self, status=0):
        eventually(lambda: not self.is_running, 2 * PATIENCE_S)
        assert self.process.returncode == status, self.log
        assert not self.processes()
        assert "Traceback" not in self.log, self.log
        return self

    def end(self):
        if self.is_running:
            print(self.log)
            self.process.terminate()
            self.process.wait(30)


@pytest.fixture
def graph(tmp_path):
    pytest.importorskip("rclpy")
    yield partial(Graph, tmp_path)
    while STARTED:
        STARTED.pop().end()


@pytest.fixture(scope="session")
def recorded(tmp_path_factory):
    pytest.importorskip("rclpy")
    return Graph(tmp_path_factory.mktemp("recorded"), rounds=2, record=True, player="=1+1").wait()


@pytest.fixture
def page():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not installed")
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        page, faults = playwright.chromium.launch(executable_path=chromium, args=QUIET).new_page(), []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: faults.append(dialog.message))
        yield page
        assert not faults


def call(node, name, kind, **fields):
    """Asks again if need be: a new client may first meet a node that was killed, or miss the first reply."""
    client, replies, asked_s = node.create_client(kind, name), [], [0.0]

    def answered():
        if client.service_is_ready() and time.monotonic() > asked_s[-1] + 5:
            replies.append(client.call_async(kind.Request(**fields)))
            asked_s.append(time.monotonic())
        return [reply.result() for reply in replies if reply.done()]

    return node.until(answered)[0]


@pytest.fixture
def spy():
    """Makes a node in the test's own process, and spins it while waiting for something."""
    rclpy = pytest.importorskip("rclpy")
    from rclpy.executors import SingleThreadedExecutor

    context = rclpy.Context()
    rclpy.init(context=context)
    executor = SingleThreadedExecutor(context=context)

    def make(namespace):
        node = rclpy.create_node("spy", namespace=namespace, context=context)
        executor.add_node(node)
        node.until = partial(eventually, pause=partial(executor.spin_once, timeout_sec=0.02))
        node.call = partial(call, node)
        return node

    yield make
    for node in executor.get_nodes():
        node.destroy_node()
    rclpy.shutdown(context=context)
