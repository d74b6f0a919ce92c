import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tt_launcher_driver import maestro, robopong
from tt_launcher_driver.driver import Setting
from tt_launcher_driver.launcher import Launcher
from tt_launcher_driver.settings import LauncherSettings
from tt_sim.emulator import EMULATORS

STOPS = {
    "robopong": b"B000000001501501500\r\nH\r\nH\r\n",
    "maestro": bytes.fromhex("8404201f 8400201f 8401201f"),
}
FEED = Setting(0.5, 0.25, 0.0, 0.6)
any_setting = st.builds(Setting, *[st.floats()] * 4)


def rig(folder, driver, pace=0.1):
    emulator = EMULATORS[driver](folder / "port", pace=pace)
    return emulator, Launcher(LauncherSettings(driver=driver, port=str(emulator.port)), patience=pace)


def one_ball(tmp_path, driver):
    emulator, launcher = rig(tmp_path, driver, pace=0.3)
    assert launcher.connect()
    assert launcher.throw(FEED) == "refused"
    assert launcher.arm()
    assert launcher.throw(FEED) == "thrown"
    launcher.close()
    emulator.close()
    assert (emulator.thrown, emulator.violations, emulator.turning) == (1, [], False)
    return bytes(emulator.received)


def test_robopong_byte_for_byte(tmp_path):
    stop = STOPS["robopong"]
    assert (
        one_ball(tmp_path, "robopong")
        == b"\x5a\x5aZ\r\nH\r\n" + stop + b"Z\r\nB047802971501831506\r\nT\r\n" + stop
    )


def test_maestro_byte_for_byte(tmp_path):
    stop, ask = STOPS["maestro"], b"\xa1"
    aim = bytes.fromhex("84005028 84017823 8402702e 84034034")
    push, rest = bytes.fromhex("8404403e"), bytes.fromhex("8404201f")
    assert (
        one_ball(tmp_path, "maestro")
        == ask + stop + ask * 5 + stop + ask + aim + ask * 6 + push + ask + rest + ask + stop
    )


def test_the_vendors_own_examples():
    assert robopong.frame(Setting((161 - 28) / 182, 0, 0, 0.6)) == b"B064700001501831506\r\n"
    assert maestro.target(2, 1500) == bytes.fromhex("8402702e")


@given(any_setting)
def test_no_setting_makes_a_robopong_frame_out_of_range(setting):
    top, bottom, pan, height = map(
        int, re.fullmatch(rb"B0(\d{3})0(\d{3})(\d{3})(\d{3})150[0-8]\r\n", robopong.frame(setting)).groups()
    )
    assert all(pwm == 0 or 112 <= pwm <= 843 for pwm in (top, bottom))
    assert 127 <= pan <= 173
    assert 75 <= height <= 210


@given(any_setting)
def test_no_setting_makes_a_maestro_frame_out_of_range(setting):
    commands = np.frombuffer(maestro.frame(setting, LauncherSettings()), np.uint8).reshape(4, 4).astype(int)
    assert commands[:, :2].tolist() == [[0x84, channel] for channel in range(4)]
    assert commands[:, 2:].max() < 0x80
    pulses = (commands[:, 2] + 128 * commands[:, 3]) / 4
    assert (pulses >= [1000, 1000, 1200, 1200]).all()
    assert (pulses <= [1600, 1600, 1800, 1800]).all()


@pytest.mark.parametrize("driver", STOPS)
def test_the_emergency_stop_ends_a_wait_and_latches(tmp_path, driver):
    emulator, launcher = rig(tmp_path, driver, pace=0.5)
    assert launcher.connect()
    assert launcher.arm()
    threading.Timer(0.2, launcher.emergency_stop).start()
    assert launcher.throw(FEED) == "refused"
    time.sleep(0.3)
    assert not launcher.arm()
    launcher.release()
    assert (launcher.state, launcher.throw(FEED)) == ("disarmed", "refused")
    emulator.close()
    assert emulator.thrown == 0
    assert emulator.received.endswith(STOPS[driver])


def faulty_session(folder, seed):
    """Balls thrown by the emulator, and what the launcher said of each request."""
    rng = np.random.default_rng(seed)
    folder.mkdir()
    emulator, launcher = rig(folder, ["robopong", "maestro"][seed % 2], pace=0.04)
    fault = rng.choice(["slow", "silent", "garbled", "empty", "unplugged"])
    launcher.connect()
    launcher.arm()
    start_s = rng.uniform(0, 0.3)
    timers = [
        threading.Timer(start_s, setattr, (emulator, "fault", fault)),
        threading.Timer(start_s + rng.uniform(0.02, 0.4), setattr, (emulator, "fault", "")),
    ]
    for timer in timers:
        timer.start()
    results = [launcher.throw(FEED) for _ in range(4)]
    for timer in timers:
        timer.join()
    if launcher.state != "armed":
        time.sleep(0.05)
        launcher.connect()
        assert launcher.throw(FEED) == "refused", seed
    launcher.close()
    emulator.close()
    assert not emulator.violations, seed
    assert not emulator.turning, seed
    return emulator.thrown, results


def test_200_serial_faults_cause_no_hang_and_no_unasked_ball(tmp_path):
    with ThreadPoolExecutor(12) as pool:
        sessions = list(
            pool.map(lambda seed: faulty_session(tmp_path / str(seed), seed), range(200), timeout=150)
        )
    for thrown, results in sessions:
        assert thrown <= results.count("thrown") + results.count("unknown")
        assert results.count("unknown") <= 1
    assert {result for _, results in sessions for result in results} == {
        "thrown",
        "empty",
        "unknown",
        "refused",
    }
