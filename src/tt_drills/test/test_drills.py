"""Drills on a simulated table, judged only by what the tracker makes of it."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tt_core.calls import Shot
from tt_core.errors import InputError
from tt_core.frame import Frame
from tt_detector.detector import Model
from tt_detector.settings import DetectorSettings
from tt_drills.aim import Aim
from tt_drills.drills import Drill, Feed, drill_files, load_drill
from tt_drills.run import DrillRun
from tt_launcher_driver.controls import TWO_WHEELS, Control, fault
from tt_scoring.keeper import Keeper
from tt_sessions.session import Session
from tt_sim.ballistics import Ballistics
from tt_sim.look import Look
from tt_sim.render import Renderer
from tt_sim.world import Player, World
from tt_tracker.settings import TrackerSettings
from tt_tracker.tracker import Tracker

RATE_HZ = 30
ONE_MOTOR = (
    Control("rpm", "speed", 800, 6000, 2500),
    Control("twist", "spin", -9, 9, 0),
    Control("yaw_deg", "pan", -25, 25, 0),
    Control("pitch_deg", "tilt", -20, 35, 10),
    Control("lamp", "none", 0, 1, 1),
)


def as_wheels(setting):
    if "rpm" not in setting:
        return setting.values()
    assert setting["lamp"] == 1
    speed, apart = (setting["rpm"] - 800) / 5200, setting["twist"] / 20
    return speed + apart, speed - apart, setting["yaw_deg"] / 25, (setting["pitch_deg"] - 7.5) / 27.5


class Table:
    def __init__(self, sight, ballistics, player=Player(), through_pixels=False):  # noqa: B008
        self.ballistics, self.world = ballistics, World(np.random.default_rng(1), player)
        self.look, self.sight = Look.standard((800, 450)), sight
        self.renderer = Renderer(self.look, self.world) if through_pixels else None
        self.detector = Model(DetectorSettings()).detector(self.look.calibration)
        self.tracker = Tracker(self.look.calibration, TrackerSettings())
        self.keeper = Keeper(Session(table=self.look.calibration))
        self.frame = self.asked = 0
        self.controls = TWO_WHEELS
        self.misses_m = []  # true ones

    def see(self, time_s):
        if self.renderer:
            return self.detector.update(Frame.from_bgr(self.frame, time_s, self.renderer.render(time_s)))
        return next(self.sight(self.world, self.look, RATE_HZ, time_s, time_s + 1 / RATE_HZ))

    def play(self, drill, count, aim, aimed, fate=lambda _: ("thrown", True)):
        """`fate` gives, for each request, the launcher's answer and whether a ball left."""
        run = DrillRun(drill, count, self.controls, aim, aimed, False, np.random.default_rng(2))
        while not run.ending:
            self.frame += 1
            time_s = self.frame / RATE_HZ
            assert time_s < 400
            self.keeper.set_phase(time_s, run.phase)
            progress = self.tracker.update(self.see(time_s))
            for flight in progress.flights:
                run.saw(flight)
            for shot in self.keeper.update(progress):
                run.called(shot)
            if setting := run.next_throw(time_s):
                answer, leaves = fate(self.asked)
                self.asked += 1
                if leaves:
                    self.world.forget_before(time_s)
                    self.world.throw(
                        time_s + 0.3, *self.ballistics.launch(*as_wheels(setting), self.world.rng)
                    )
                    landing = self.world.balls[-1].contacts[0].place_m
                    self.misses_m.append(np.linalg.norm(np.subtract(landing[:2], run.last_target_m)))
                run.threw(answer, time_s + 0.6)
        return run


def shipped(name):
    return load_drill(name, drill_files())


@pytest.mark.parametrize(
    ("seed", "through_pixels"), [(0, True), (1, True), (2, False), (3, False), (4, False), (5, False)]
)
def test_the_aim_is_learnt_and_follows_slowing_wheels(sight, seed, through_pixels):
    table, aim = Table(sight, Ballistics.hidden(seed), through_pixels=through_pixels), Aim()
    table.controls = ONE_MOTOR if seed == 5 else TWO_WHEELS
    assert table.play(None, 0, aim, False).ending[0]
    assert table.asked <= 20
    assert not table.keeper.session.shots
    table.misses_m.clear()

    def wear(_):
        table.ballistics.wear = min(table.ballistics.wear + 0.01, 0.1)
        return "thrown", True

    assert table.play(shipped("game"), 16, aim, True, wear).ending[0]
    assert np.median(table.misses_m) < 0.08
    assert np.median(table.misses_m[-6:]) < 0.12  # of so few, the launcher's own scatter shows


def test_a_stored_aim_throws_the_same_ball(tmp_path, sight):
    aim = Aim()
    Table(sight, Ballistics.hidden(2)).play(None, 0, aim, False)
    aim.save(tmp_path / "aim.yaml")
    assert Aim.load(tmp_path / "aim.yaml").solve(TWO_WHEELS, (-1.0, 0.3), 6.0, 50.0) == aim.solve(
        TWO_WHEELS, (-1.0, 0.3), 6.0, 50.0
    )


@pytest.mark.parametrize("weak_side", [-1, 1])
def test_the_adaptive_drill_finds_the_weak_side(sight, weak_side):
    table = Table(sight, Ballistics(), Player(weak_side=weak_side))
    table.play(shipped("adaptive"), 60, Aim(), True)
    assert np.mean([shot.feed_landing_m[1] * weak_side > 0.1 for shot in table.world.shots[30:]]) >= 0.6


def test_lost_balls_and_lost_replies_leave_the_score_right(sight):
    table = Table(sight, Ballistics())
    fates = {2: ("unknown", True), 4: ("unknown", False), 7: ("empty", False), 9: ("thrown", False)}
    assert table.play(
        shipped("game"), 12, Aim(), True, lambda asked: fates.get(asked, ("thrown", True))
    ).ending[0]
    assert table.asked == 15
    assert [shot.outcome for shot in table.keeper.session.shots] == [
        shot.outcome for shot in table.world.shots
    ]


@pytest.mark.parametrize(("fate", "cause"), [(("empty", False), "fill it"), (("thrown", False), "jammed")])
def test_three_failed_feeds_stop_the_drill_with_the_cause(sight, fate, cause):
    table = Table(sight, Ballistics())
    success, message = table.play(shipped("forehand"), 12, Aim(), True, lambda _: fate).ending
    assert (success, table.asked) == (False, 3)
    assert cause in message


@pytest.mark.parametrize(
    "name", ["game", "forehand", "backhand", "falkenberg", "random", "target", "adaptive"]
)
def test_a_standard_launcher_reaches_every_shipped_feed(name):
    assert DrillRun(shipped(name), 4, TWO_WHEELS, Aim(), True, False, np.random.default_rng(0)).ending is None


def test_an_unreachable_feed_is_refused():
    drill = Drill(feeds=[Feed(), Feed(depth=0.2, speed=14)])
    assert (
        "feed 2 is out of"
        in DrillRun(drill, 4, TWO_WHEELS, Aim(), True, False, np.random.default_rng(0)).ending[1]
    )


def test_the_result_follows_corrections_and_removals():
    run = DrillRun(shipped("target"), 2, TWO_WHEELS, Aim(), True, False, np.random.default_rng(0))
    run.called(Shot(1, 1.0, "miss", id=1))
    run.removed(1)
    run.called(Shot(1, 2.0, "valid", (1.1, 0.5), id=2))
    run.called(Shot(1, 2.0, "valid", (1.1, 0.5), id=2))  # as a restarted scoring repeats it
    assert run.ending is None
    run.called(Shot(1, 3.0, "valid", (1.1, -0.5), id=3))
    assert run.ending == (True, "2 of 2 valid, 1 on target")
    run.called(Shot(1, 2.0, "out", corrected_from="valid", id=2))
    run.called(Shot(1, 4.0, "valid", id=4))  # of the next game
    assert run.summary == "1 of 2 valid, 0 on target"


def test_aiming_is_paused_once_its_ball_is_down_and_can_be_resumed():
    run = DrillRun(shipped("game"), 4, TWO_WHEELS, Aim(), False, False, np.random.default_rng(0))
    assert run.next_throw(0.0)
    run.paused = True
    run.threw("thrown", 0.6)
    assert (run.next_throw(1.0), run.phase) == (None, "aiming")
    assert (run.next_throw(9.0), run.phase) == (None, "paused")
    run.paused = False
    assert run.next_throw(9.1)
    assert run.phase == "aiming"


@given(st.floats(-1.37, -0.05), st.floats(-0.76, 0.76), st.floats(2, 25), st.floats(-500, 500))
def test_the_launcher_accepts_the_setting_for_any_feed(x_m, y_m, speed_mps, spin_rad_s):
    for controls in (TWO_WHEELS, ONE_MOTOR, TWO_WHEELS[1:]):
        assert not fault(controls, Aim().solve(controls, (x_m, y_m), speed_mps, spin_rad_s)[0])


def test_a_launcher_that_cannot_turn_gets_no_drill():
    run = DrillRun(shipped("game"), 4, TWO_WHEELS[:2], Aim(), False, False, np.random.default_rng(0))
    assert (run.next_throw(0.0), run.ending[0]) == (None, False)
    assert run.ending[1].endswith("no control of pan or tilt")


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (
            "feeds:\n  - side: forehand\n  - side: middle\n    spin: sideways\n",
            r"line 4: feeds\.1\.spin: must be",
        ),
        ("feeds: [{}]\nfeds_per_minute: 3\n", "line 2: feds_per_minute"),
        ("feeds:\n\t- side: 0\n", "line 2"),
        ("", "empty"),
    ],
)
def test_a_mistake_in_a_drill_is_reported_with_its_place(tmp_path, text, complaint):
    (tmp_path / "drill.yaml").write_text(text)
    with pytest.raises(InputError, match=complaint):
        load_drill(str(tmp_path / "drill.yaml"), {})


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_drill_from_a_windows_editor_is_the_same(tmp_path, encoding):
    (tmp_path / "d.yaml").write_text(
        "name: Über\r\nfeeds:\r\n- side: Wide Forehand\r\n  depth: 1,1\r\n  spin: Topspin\r\n",
        encoding,
        newline="",
    )
    assert load_drill(str(tmp_path / "d.yaml"), {}) == Drill(
        name="Über", feeds=[Feed(side=0.6, depth=1.1, spin=60)]
    )
