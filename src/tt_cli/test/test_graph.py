"""The real graph, through real processes and DDS."""

import math
import os
import signal
import subprocess
import time
from collections import Counter, defaultdict
from itertools import count

import numpy as np
import pytest
from mcap.reader import make_reader
from mcap_ros2.decoder import DecoderFactory

from tt_analysis import analyze
from tt_bags.bag import Bag
from tt_core.stamps import seconds
from tt_sessions import corrections
from tt_sessions.session import Session
from tt_sim.look import Look

as_root = pytest.mark.skipif(os.geteuid() != 0, reason="namespaces need root")


def true_outcomes(graph):
    return [shot["outcome"] for shot in graph.truth]


def test_a_game_matches_the_simulators_truth(recorded):
    assert recorded.outcomes == true_outcomes(recorded)
    assert len(recorded.outcomes) == 8 == recorded.log.count("Round ")
    won = sum(recorded.outcomes[start : start + 4] == ["valid"] * 4 for start in (0, 4))
    assert recorded.session["score"] == {"player": won, "machine": 2 - won}
    for shot, true in zip(recorded.session["shots"], recorded.truth, strict=True):
        assert shot["feed_time_s"] == pytest.approx(true["feed_time_s"], abs=0.06)
        assert shot["outcome"] != "valid" or math.dist(shot["landing_m"], true["landing_m"]) < 0.04
    assert {"report.html", "shots.csv", "tracks.csv", "detections.csv"} <= {
        path.name for path in recorded.out.iterdir()
    }


def test_other_tools_decode_every_recorded_message(recorded):
    with (recorded.out / "bag" / "bag.mcap").open("rb") as file:
        messages = make_reader(file, decoder_factories=[DecoderFactory()]).iter_decoded_messages()
        topics = Counter(
            channel.topic.removeprefix(f"/{recorded.namespace}/") for _, channel, _, _ in messages
        )
    assert topics["shots"] == 8
    assert topics["image_raw/compressed"] >= topics["detections"] > 400
    assert topics["ball_states"] > 400
    wanted = (
        "table session_parameters score contacts bounces markers camera_pose /tf_static table/camera_info"
    )
    assert set(wanted.split()) <= set(topics)


def test_ball_states_foretell_each_feeds_bounce(recorded):
    with (recorded.out / "bag" / "bag.mcap").open("rb") as file:
        reader, heard = make_reader(file, decoder_factories=[DecoderFactory()]), defaultdict(list)
        topics = [f"/{recorded.namespace}/ball_states", f"/{recorded.namespace}/bounces", "/tf_static"]
        for _, channel, _, message in reader.iter_decoded_messages(topics):
            heard[channel.topic].append(message)
    states, bounces, transforms = (heard[topic] for topic in topics)
    assert states[0].header.frame_id == f"{recorded.namespace}/table"
    assert states[0].header.frame_id in {one.transforms[0].header.frame_id for one in transforms}
    errors_m = []
    for bounce in (one for one in bounces if one.position.x < 0):
        before = min(
            states, key=lambda one: abs(seconds(one.header.stamp) + 0.1 - seconds(bounce.header.stamp))
        )
        foretold = [ball.bounce.position for ball in before.balls if ball.id == bounce.ball]
        errors_m += [math.hypot(one.x - bounce.position.x, one.y - bounce.position.y) for one in foretold]
    assert len(errors_m) >= 8
    assert np.median(errors_m) < 0.1


def test_a_replay_gives_the_live_result(recorded, graph):
    replayed = graph(source=recorded.out / "bag", rate=0).wait()
    assert replayed.outcomes == recorded.outcomes
    assert replayed.session["score"] == recorded.session["score"]
    assert replayed.session["rules"]["player"] == "=1+1"


def test_an_analysis_gives_the_live_result(recorded, tmp_path):
    analysed = analyze(recorded.out / "bag", tmp_path / "a")
    assert [shot.outcome for shot in analysed.shots] == recorded.outcomes
    assert analysed.rules.player == "=1+1"
    assert (tmp_path / "a" / "tracks.csv").read_text().count("\n") > 100


def test_tt_check_passes_a_bag_until_its_session_is_corrected(recorded, tt, tmp_path):
    for name in ("alone", "corrected"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "bag").symlink_to(recorded.out / "bag")
    session = Session.load(recorded.out)
    shot = next(shot for shot in session.shots if shot.outcome == "valid")
    corrections.correct(session, shot.id, "out")
    session.save(tmp_path / "corrected")
    checked = tt("check", "alone/bag", "corrected", cwd=tmp_path)
    same, differing, difference = checked.stdout.splitlines()
    assert same == "alone/bag: all 8 calls are as in the bag"
    assert differing.startswith("corrected/bag: 1 difference from the 8 calls in ")
    assert difference.endswith(" s  was out, is now valid")
    assert checked.returncode == 1


def test_two_tables_do_not_mix_and_a_drill_feeds_its_own_count(graph, clip, tmp_path):
    (tmp_path / "three.yaml").write_text("count: 3\nfeeds: [{}]\n")
    drilled = graph(seed=4, launcher="maestro", rounds=7, drill=tmp_path / "three.yaml")
    tables = drilled, graph(source=clip.path)
    assert drilled.wait().outcomes == true_outcomes(drilled)
    assert len(drilled.truth) == 3
    assert tuple(tables[1].wait().outcomes) == clip.outcomes


def test_a_recording_waits_for_nodes_that_join_late(graph, spy, clip):
    from tt_core.ros import qos
    from tt_msgs.msg import DetectionArray

    def start(nodes):
        return graph(source=clip.path, rate=0, namespace="late", nodes=nodes)

    def frames_after_a_while():
        deadline = time.monotonic() + 2
        node.until(lambda: time.monotonic() > deadline)
        return len(answers)

    node, answers = spy("late"), []
    node.create_subscription(DetectionArray, "detections", answers.append, qos.JOURNAL)
    table = start("camera,detector,scoring")
    node.until(lambda: {"camera", "detector", "scoring"} <= set(node.get_node_names()))
    assert frames_after_a_while() == 0
    start("table")
    node.until(lambda: answers)
    assert frames_after_a_while() < 10  # those that were under way
    start("tracker")
    assert tuple(table.wait().outcomes) == clip.outcomes


def test_someone_elses_looping_best_effort_camera(graph, spy, clip):
    from rclpy.qos import qos_profile_sensor_data
    from sensor_msgs.msg import CompressedImage

    from tt_core.ros import convert, qos
    from tt_core.ros.pictures import jpeg_message
    from tt_msgs.msg import DetectionArray, Score

    table = graph(source="topic:/gym/image", corners=clip.corners, use_sim_time=True)
    node, answers, scores = spy(table.namespace), [], []
    node.create_subscription(Score, "score", scores.append, qos.LATCHED)
    camera = node.create_publisher(CompressedImage, "/gym/image/compressed", qos_profile_sensor_data)
    node.create_subscription(DetectionArray, "detections", answers.append, qos.EVENTS)
    pictures = [(frame.time_s, frame.to_bgr()) for frame in clip.frames()]

    def show(time_s, picture, patience_s=10):
        before, deadline = len(answers), time.monotonic() + patience_s
        camera.publish(jpeg_message(picture, convert.header(time_s)))
        node.until(lambda: len(answers) > before or time.monotonic() > deadline)

    steps = count()
    node.until(lambda: show(500 + next(steps) / 10, pictures[0][1], 0.3) or (scores and scores[-1].watching))
    for time_s, picture in pictures * 2:  # stamps jump back each time round
        show(100 + time_s, picture)
        if len(table.outcomes) >= 4:
            break
    table.wait()
    assert tuple(table.outcomes[:4]) == (clip.outcomes * 2)[:4]


def test_each_node_is_killed_and_the_game_goes_on(graph, spy):
    from tt_core.ros import qos
    from tt_msgs.msg import DrillState
    from tt_msgs.srv import SetTable

    found = np.ravel(Look.standard((800, 450)).calibration.corners)
    # The game is too long to end first. The drill comes back to a launcher that is still armed.
    table = graph(rounds=25, viewers="page", record=True, corners=",".join(map(str, found)))
    node, dragged, states = spy(table.namespace), (found.round(1) + 0.25).round(2).tolist(), []
    node.create_subscription(DrillState, "drill/state", states.append, qos.LATCHED)
    node.until(lambda: table.session["table"])
    assert "left and right" in node.call("set_table", SetTable, corners=dragged, launcher_side="far").message
    assert node.call("set_table", SetTable, corners=dragged, launcher_side="right").success
    rounds = (
        ["tt_scoring.node", "tt_app.scoreboard_node"],
        ["tt_tracker.node", "tt_viz.markers_node"],
        ["tt_detector.node", "tt_camera.table_node"],
        ["tt_launcher_driver.node", "tt_bags.recorder_node"],
        ["tt_drills.node"],
    )
    kept = []
    for modules in rounds:
        node.until(lambda: len(table.outcomes) > len(kept))  # noqa: B023
        kept = table.session["shots"]
        for module in modules:
            table.signal(module)
    fed = len(table.truth)
    node.until(lambda: len(table.truth) > fed + 1)  # one of them may have been the dead drill's
    node.until(lambda: (states[-1].phase, states[-1].count) == ("running", 100))
    node.until(lambda: states[-1].shots == len(table.outcomes) > len(kept))
    shots = table.session["shots"]
    table.process.terminate()
    table.wait(status=1)
    assert table.log.count("restarting it") == 9
    assert np.ravel(table.session["table"]["corners"]).tolist() == dragged
    assert table.session["game_starts"] == [0]
    assert shots[: len(kept)] == kept
    truth = {true["feed_time_s"]: true["outcome"] for true in table.truth}
    matched_s = [min(truth, key=lambda fed_s: abs(fed_s - shot["feed_time_s"])) for shot in shots]
    assert len(set(matched_s)) == len(shots)
    assert [shot["outcome"] for shot in shots] == [truth[fed_s] for fed_s in matched_s]


def test_a_camera_comes_back_and_no_node_outlives_a_killed_graph(graph, eventually):
    table = graph(launcher="none", rounds=25, params={"sim": {"skill": 1.0}})
    eventually(lambda: table.outcomes)
    time.sleep(0.8)  # so that a ball is likely to be in play
    table.signal("tt_sim.node")
    before = len(table.outcomes)
    eventually(lambda: len(table.outcomes) >= before + 3)
    assert set(table.outcomes) == {"valid"}
    table.process.kill()
    eventually(lambda: not table.processes())
    assert table.session["table"]


def test_after_kill_9_the_shots_and_the_bag_are_on_disk(graph, eventually):
    table = graph(rounds=7, record=True)
    eventually(lambda: table.log.count("Round ") >= 2)
    os.killpg(table.process.pid, signal.SIGKILL)
    assert len(table.outcomes) >= table.log.count("Round ")
    bag = Bag(table.out / "bag")
    assert max(frame.time_s for frame in bag) > table.session["duration_s"] - 2
    assert "cut off" in bag.damage


@as_root
def test_64_mb_of_shared_memory_is_enough_and_a_full_disk_ends_it_cleanly(graph, tmp_path):
    (tmp_path / "disk").mkdir()
    script = (
        "mount -t tmpfs -o size=64m tmpfs /dev/shm && mount -t tmpfs -o size=48k tmpfs "
        f'{tmp_path}/disk && exec "$@"'
    )
    table = graph(
        prefix=["unshare", "-m", "sh", "-c", script, "-"],
        rounds=7,
        out=tmp_path / "disk",
        params={"sim": {"width": 1920, "height": 1080, "rate_hz": 25}},
    )
    table.wait(status=2)
    assert "Round 1: " in table.log
    assert "No space left" in table.log
    assert "SHM" not in table.log


@pytest.fixture
def two_hosts():
    names = [f"tt{os.getpid()}{side}" for side in "ab"]

    def ip(line):
        subprocess.run(["ip", *line.split()], check=True)

    for name in names:
        ip(f"netns add {name}")
    try:
        ip(f"link add wire netns {names[0]} type veth peer name wire netns {names[1]}")
        for number, name in enumerate(names, 1):
            for line in (f"address add 10.77.0.{number}/24 dev wire", "link set wire up", "link set lo up"):
                ip(f"-n {name} {line}")
        # Each gets its own shared memory too, or DDS would take that short cut.
        yield [
            ["ip", "netns", "exec", name, "sh", "-c", 'mount -t tmpfs tmpfs /dev/shm && exec "$@"', "-"]
            for name in names
        ]
    finally:
        for name in names:
            ip(f"netns delete {name}")


@as_root
def test_the_camera_and_launcher_on_another_host_give_the_same_score(two_hosts, graph):
    at_table = graph(prefix=two_hosts[0], namespace="club", nodes="sim,launcher", peers="10.77.0.2")
    at_desk = graph(
        prefix=two_hosts[1], namespace="club", nodes="table,detector,tracker,scoring,drill", peers="10.77.0.1"
    )
    assert at_desk.wait().outcomes == true_outcomes(at_table)
