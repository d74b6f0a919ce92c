import hashlib
import math
import re
import struct

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tt_launcher_driver import maestro, pongbot, robopong
from tt_launcher_driver.controls import TWO_WHEELS, fault
from tt_sim.emulated_bleak import WRITE, advertisement, packet_length


def wheels_and_head(top, bottom, pan, tilt):
    return {"top": top, "bottom": bottom, "pan": pan, "tilt": tilt}


STOPS = {
    "robopong": b"B000000001501501500\r\nH\r\nH\r\n",
    "maestro": bytes.fromhex("8404201f 8400201f 8401201f"),
}
FEED = wheels_and_head(0.5, 0.25, 0.0, 0.6)
any_setting = st.builds(wheels_and_head, *[st.floats(0, 1)] * 2, *[st.floats(-1, 1)] * 2)


def one_ball(rig):
    emulator, launcher = rig.emulator, rig.launcher
    rig.until(lambda: launcher.state == "disarmed")
    rig.pass_time(0.1)
    assert launcher.throw(1, FEED) == "the launcher is disarmed"
    assert not launcher.arm()
    assert not launcher.throw(2, FEED)
    rig.until(lambda: launcher.last_throw)
    assert launcher.last_throw == (2, "thrown")
    assert emulator.controls == pytest.approx([0.5, 0.25, 0.0, 0.6], abs=0.01)
    launcher.close()
    emulator.step()
    assert (emulator.thrown, emulator.violations, emulator.turning) == (1, [], False)
    return bytes(emulator.received)


@pytest.mark.parametrize(
    ("firmware", "wheels"), [(701, b"04780297"), (221, b"04780297"), (220, b"01240079"), (95, b"01240079")]
)
def test_robopong_byte_for_byte(rig, firmware, wheels):
    stop, rig = STOPS["robopong"], rig("robopong")
    rig.emulator.firmware = firmware
    connect = b"\x5a\x5aZ\r\nH\r\nF\r\n" + stop
    assert one_ball(rig) == connect + b"Z\r\nB" + wheels + b"1501831506\r\nT\r\n" + stop


def test_maestro_byte_for_byte(rig):
    stop, ask = STOPS["maestro"], b"\xa1"
    aim = bytes.fromhex("84005028 84017823 8402702e 84034034")
    push, rest = bytes.fromhex("8404403e"), bytes.fromhex("8404201f")
    assert (
        one_ball(rig("maestro"))
        == ask + stop + ask * 5 + stop + ask + aim + ask * 6 + push + ask + rest + ask + stop
    )


def written(received):
    """The messages among the emulated radio's packets."""
    length = packet_length(received)
    return [received[2:length].hex()] * (received[0] == WRITE) + written(received[length:]) if length else []


def test_pongbot_byte_for_byte(rig):
    salted = b"E00000000001" + b"RMMMMMMMMMMF" + b"k3Xq9a"
    connect = [
        "070000",
        "082000" + hashlib.md5(salted).hexdigest().encode().hex(),
        "010000",
        "020000",
        "80010000",
    ]
    ball = "811c0001010000" + "0a0f0000" + "7f080000" + "0000a041" + "00000000" + "0000c03f" + "01000000"
    assert written(one_ball(rig("pongbot"))) == [*connect, "80010001", "830600", ball, "80010001"]


@given(any_setting)
def test_no_setting_makes_a_pongbot_record_out_of_range_or_more_than_one_ball(setting):
    top, bottom, pitch, yaw, per_s, repeats = struct.unpack("<7xIIfffI", pongbot.one_ball(setting))
    assert all(500 <= wheel <= 7200 for wheel in (top, bottom))
    assert (-20 <= pitch <= 30, -22 <= yaw <= 22, per_s, repeats) == (True, True, 1.5, 1)


def test_one_ball_follows_a_pongbots_stop_and_no_more(rig):
    rig = rig("pongbot")
    rig.until(lambda: not rig.launcher.arm())
    rig.launcher.throw(1, FEED)
    rig.until(lambda: rig.emulator.turning)
    rig.launcher.emergency_stop()
    end_s = rig.now_s + 60
    rig.until(lambda: rig.now_s > end_s)
    assert (rig.emulator.thrown, rig.emulator.turning, rig.launcher.last_throw) == (1, False, (1, "unknown"))
    assert rig.emulator.received.count(b"\x07\x00\x00") == 1  # the link was kept alive all the while


def test_a_pongbots_sibling_is_never_written_to(rig):
    rig = rig("pongbot")
    advertisement(rig.emulator.port).write_text("HALO_E00000000001")
    rig.until(lambda: "no Pongbot Nova" in rig.launcher.problem)
    assert not rig.emulator.received


def test_a_pongbot_is_not_guessed_among_several_nor_swapped_after_a_dropout(rig):
    rig = rig("pongbot")
    rig.launcher._driver._meant, neighbour = "", advertisement(rig.emulator.port.with_name("next"))
    neighbour.write_text("NOVA_NEXTTABLE000")
    rig.until(lambda: "NOVA_E00000000001, NOVA_NEXTTABLE000" in rig.launcher.problem)
    assert not rig.emulator.received
    neighbour.unlink()
    rig.until(lambda: rig.launcher.state == "disarmed")
    neighbour.write_text("NOVA_NEXTTABLE000")
    rig.emulator.fault = "unplugged"
    rig.until(lambda: rig.launcher.problem.endswith("as the port: NOVA_NEXTTABLE000"))


def test_the_vendors_own_examples():
    assert robopong.frame(wheels_and_head((161 - 28) / 182, 0, 0, 0.6), 701) == b"B064700001501831506\r\n"
    assert maestro.target(2, 1500) == bytes.fromhex("8402702e")


@given(any_setting, st.sampled_from([(701, 112, 843), (220, 33, 215)]))
def test_no_setting_makes_a_robopong_frame_out_of_range(setting, scale):
    firmware, slowest, fastest = scale
    fields = re.fullmatch(rb"B0(\d{3})0(\d{3})(\d{3})(\d{3})150[0-8]\r\n", robopong.frame(setting, firmware))
    top, bottom, pan, height = map(int, fields.groups())
    assert all(wheel == 0 or slowest <= wheel <= fastest for wheel in (top, bottom))
    assert 127 <= pan <= 173
    assert 75 <= height <= 210


@given(any_setting)
def test_no_setting_makes_a_maestro_frame_out_of_range(setting):
    commands = np.frombuffer(maestro.frame(setting, maestro.Wiring()), np.uint8).reshape(4, 4).astype(int)
    assert commands[:, :2].tolist() == [[0x84, channel] for channel in range(4)]
    assert commands[:, 2:].max() < 0x80
    pulses = (commands[:, 2] + 128 * commands[:, 3]) / 4
    assert (pulses >= [1000, 1000, 1200, 1200]).all()
    assert (pulses <= [1600, 1600, 1800, 1800]).all()


@given(st.builds(wheels_and_head, *[st.floats() | st.floats(0, 1)] * 4))
def test_only_a_setting_within_range_is_accepted(setting):
    wheels, head = np.reshape(list(setting.values()), (2, 2))
    within = all(wheels >= 0) and all(wheels <= 1) and all(abs(head) <= 1) and math.fsum(wheels) >= 0.1
    assert within == (not fault(TWO_WHEELS, setting))


def test_a_robopong_that_hides_its_firmware_is_not_used(rig):
    rig = rig("robopong")
    rig.until(lambda: rig.emulator.received.endswith(b"H\r\n"))
    rig.emulator.fault = "garbled"
    rig.until(lambda: rig.launcher.problem)
    assert "firmware" in rig.launcher.arm()


def test_a_maestro_in_its_factory_mode_is_told_what_to_set(rig):
    rig = rig("maestro")
    rig.emulator.fault = "silent"
    rig.until(lambda: rig.launcher.problem)
    assert "USB Dual Port" in rig.launcher.problem
