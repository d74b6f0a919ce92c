"""Seeded sequences of commands, faults and delays, judged by the bytes that reach the launcher."""

import math
import random
from collections import Counter

import pytest

TRIGGERS = {
    "robopong": b"T\r\n",
    "maestro": bytes.fromhex("8404403e"),
    "pongbot": bytes.fromhex("811c00010100"),
}
WATCHED = ("the camera", "the drill")
FAULTS = ("slow", "silent", "garbled", "empty", "unplugged")
GOOD = {"top": 0.5, "bottom": 0.25, "pan": 0.0, "tilt": 0.6}
BAD = [{"top": 30}, {"pan": math.nan}, {"top": 0, "bottom": 0}, {"turbo": 1}]
QUIET_S, SUSPENSION_S = 1.5, 1.0
EVENTS = {
    "play": 24,
    "ask": 12,
    "wait": 6,
    "arm": 3,
    "throw": 3,
    "throw_badly": 1,
    "disarm": 2,
    "stop": 1,
    "space_bar": 1,
    "release": 5,
    "fault": 2,
    "go_quiet": 2,
    "mend": 7,
    "suspend": 3,
    "restart": 1,
}


class Sequence:
    """Keeps its own account of what has been allowed, and holds the launcher to it after every call."""

    def __init__(self, rig, driver, seed):
        self.rig, self.trigger, self.random = rig, TRIGGERS[driver], random.Random(seed)
        self.stopped = self.allowed = self.asked = False
        self.speaking, self.heard_s = set(WATCHED), dict.fromkeys(WATCHED, -math.inf)
        self.called_s, self.triggers, self.number = rig.now_s, 0, 0
        self.seen = Counter()

    def call(self, name, *arguments):
        rig = self.rig
        silent = any(rig.now_s - heard_s > QUIET_S for heard_s in self.heard_s.values())
        if silent or rig.now_s - self.called_s > SUSPENSION_S:
            self.forbid("silence" if silent else "suspension")
        self.called_s = rig.now_s
        refusal = getattr(rig.launcher, name)(*arguments)
        rig.emulator.step()
        triggers = rig.emulator.received.count(self.trigger)
        if triggers > self.triggers:
            assert (self.allowed, self.asked, triggers) == (True, True, self.triggers + 1), "an unasked ball"
            self.asked, self.triggers = False, triggers
        if name == "step":
            assert (rig.launcher.state == "stopped") == self.stopped, "a stop was lost, or made up"
            assert self.allowed or rig.launcher.state != "armed"
            self.seen[rig.launcher.last_throw and rig.launcher.last_throw[1]] += 1
        return refusal

    def forbid(self, cause):
        self.seen[cause] += self.allowed and self.asked
        self.allowed = self.asked = False

    def run_for(self, seconds):
        end_s = self.rig.now_s + seconds
        while self.rig.now_s < end_s:
            self.rig.pass_time(self.random.choice((0.025, 0.2, 0.4, 0.6)))
            for who in self.random.sample(sorted(self.speaking), len(self.speaking)):
                self.call("hear", who)
                self.heard_s[who] = self.rig.now_s
            self.call("step")

    def assert_still(self):
        """Only a pulled cable excuses turning wheels, and then the user is told."""
        rig = self.rig
        for _ in range(8):  # a slow launcher works through what it was sent
            if rig.emulator.turning:
                self.run_for(0.5)
        unreachable = rig.emulator.fault == "unplugged" or rig.launcher.problem
        assert not rig.emulator.turning or unreachable, "the wheels were not stopped"

    def wait(self):
        self.run_for(self.random.uniform(0, 4))

    def ask(self):
        self.arm()
        self.throw()

    def play(self):
        self.ask()
        self.wait()

    def arm(self):
        if not self.call("arm"):
            assert not self.stopped
            self.allowed, self.asked = True, False

    def throw(self):
        self.number += 1
        if not self.call("throw", self.number, GOOD):
            assert self.allowed
            self.asked = True

    def throw_badly(self):
        assert self.call("throw", 0, self.random.choice(BAD))

    def disarm(self):
        self.forbid("disarm")
        self.call("disarm")
        self.assert_still()

    def stop(self):
        self.forbid("stop")
        self.stopped = True
        self.call("emergency_stop")
        self.assert_still()

    def space_bar(self):
        self.forbid("space bar")
        self.stopped = True
        self.rig.stop_file.touch()

    def release(self):
        if not self.call("release"):
            self.stopped = False

    def fault(self):
        self.rig.emulator.fault = self.random.choice(FAULTS)

    def go_quiet(self):
        self.speaking.discard(self.random.choice(WATCHED))

    def mend(self):
        self.rig.emulator.fault, self.speaking = "", set(WATCHED)

    def suspend(self):
        self.rig.pass_time(self.random.choice((0.5, 1.1, 1.3, 5, 3600)))
        if self.rig.now_s - self.called_s > SUSPENSION_S and self.stopped:
            assert self.call("release"), "a release of unknown age undid a stop"

    def restart(self):
        self.forbid("restart")
        self.rig.kill()
        if self.random.random() < 0.3:
            self.space_bar()
        self.rig.pass_time(self.random.uniform(0, 3))
        self.rig.start()
        self.called_s, self.heard_s = self.rig.now_s, dict.fromkeys(WATCHED, -math.inf)

    def run(self):
        self.run_for(5)
        for event in self.random.choices(list(EVENTS), list(EVENTS.values()), k=28):
            getattr(self, event)()
        # Whatever has happened, it comes to rest, and can be used again.
        self.mend()
        self.stop()
        self.run_for(2)
        self.release()
        for _ in range(30):
            if self.rig.launcher.state != "disarmed" or self.rig.emulator.turning:
                self.run_for(1)
        assert (self.rig.launcher.state, self.rig.emulator.turning) == ("disarmed", False)
        assert self.rig.emulator.thrown <= self.triggers
        assert not self.rig.emulator.violations


@pytest.mark.parametrize("driver", TRIGGERS)
def test_250_sequences_give_no_unasked_ball_and_lose_no_stop(rig, driver):
    seen, balls = Counter(), 0
    for seed in range(250):
        sequence = Sequence(rig(driver, WATCHED), driver, seed)
        try:
            sequence.run()
        except AssertionError as error:
            raise AssertionError(f"seed {seed}: {error}") from error
        seen, balls = seen + sequence.seen, balls + sequence.rig.emulator.thrown
    # They must have thrown balls, and have had some withdrawn in every way.
    assert balls > 250
    for what in ("disarm", "stop", "space bar", "silence", "suspension", "restart"):
        assert seen[what] >= 10, seen
    assert {"thrown", "unknown", "refused"} <= set(seen)
    assert "empty" in seen or driver == "maestro"  # which cannot sense a ball


@pytest.mark.parametrize("driver", TRIGGERS)
def test_a_pulled_cable_warns_of_the_wheels_until_they_have_been_stopped(rig, driver):
    rig = rig(driver)
    launcher = rig.launcher
    rig.until(lambda: not launcher.arm())
    launcher.throw(1, GOOD)
    rig.until(lambda: rig.emulator.turning)
    rig.emulator.fault = "unplugged"
    rig.until(lambda: launcher.problem.startswith(("cannot open", "no Pongbot")))
    assert "may still be turning" in launcher.problem
    rig.emulator.fault = ""
    rig.until(lambda: launcher.state == "disarmed" and not rig.emulator.turning)
    under_way = driver == "pongbot"  # its wheels start with the throw itself
    assert (launcher.problem, launcher.reason, rig.emulator.thrown) == ("", "", under_way)
