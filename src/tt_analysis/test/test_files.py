"""Files as people bring them give the clean file's result."""

import struct
from dataclasses import replace
from datetime import datetime, timezone
from fractions import Fraction

import av
import cv2
import numpy as np
import pytest
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore

from tt_analysis import analyze
from tt_analysis.detections_csv import read_detections
from tt_core.encode import write_video
from tt_core.errors import InputError

TICK = Fraction(1, 90_000)


def encode(path, pictures, codec="libx264", pixels="yuv420p", options=None, rate=50, late_s=0, prepare=None):
    """`pictures` are pairs of time and BGR."""
    with av.open(str(path), "w") as container:
        stream = container.add_stream(
            codec, rate, {"crf": "18", "preset": "ultrafast"} if options is None else options
        )
        stream.pix_fmt = pixels
        if path.suffix != ".avi":
            stream.codec_context.time_base = TICK
        for index, (time_s, picture) in enumerate(pictures):
            if not index:
                stream.height, stream.width = picture.shape[:2]
                if prepare:
                    prepare(container, stream)
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), "bgr24")
            frame.pts, frame.time_base = round((time_s + late_s) / TICK), TICK
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def pictures(clip, change=lambda picture: picture, **options):
    return ((frame.time_s, change(frame.to_bgr())) for frame in clip.frames(**options))


def rotated(clip, folder):
    """The track's matrix is set in the file itself, since older PyAV reads one but cannot write it."""
    upright = struct.pack(">5i", 1 << 16, 0, 0, 0, 1 << 16)
    turned = struct.pack(">5i", 0, 1 << 16, 0, -1 << 16, 0)
    path = encode(folder / "phone.MOV", pictures(clip, np.rot90))
    start, header, track = path.read_bytes().rpartition(b"tkhd")
    path.write_bytes(start + header + track.replace(upright, turned, 1))
    return path


def variable_rate(clip, folder):
    chosen = (
        one
        for index, one in enumerate(pictures(clip, rate_hz=120))
        if index % (2 if index // 100 % 2 else 4) == 0
    )
    return encode(folder / "vfr.mkv", chosen)


def dropped_and_repeated(clip, folder):
    return encode(folder / "faults.mp4", pictures(clip, faults=0.05))


def hdr(clip, folder):
    options = {
        "preset": "ultrafast",
        "x265-params": "crf=18:log-level=none:transfer=arib-std-b67:colorprim=bt2020",
    }
    return encode(
        folder / "hlg.mp4",
        pictures(clip, lambda picture: picture // 4 * 3),
        "libx265",
        "yuv420p10le",
        options,
    )


def mjpeg(clip, folder):
    return encode(folder / "webcam.avi", pictures(clip), "mjpeg", "yuvj422p", {"qmax": "4"})


def interlaced(clip, folder):
    def woven():
        fields = pictures(clip)
        for (time_s, bottom), (_, top) in zip(fields, fields, strict=False):
            top[1::2] = bottom[1::2]
            yield time_s, top

    options = {"crf": "16", "preset": "ultrafast", "x264-params": "bff=1", "flags": "+ildct+ilme"}
    return encode(folder / "00001.MTS", woven(), options=options, rate=25, late_s=3600)


def other_tracks(clip, folder):
    def add_sound(container, _):
        sound = container.add_stream("aac", 48_000)
        if hasattr(container, "add_attachment"):  # the oldest PyAV cannot write one
            container.add_attachment("notes.txt", "text/plain", b"notes")
        silence = av.AudioFrame.from_ndarray(np.zeros((2, 48_000), np.float32), "fltp", "stereo")
        silence.sample_rate, silence.pts = 48_000, 0
        container.mux(sound.encode(silence))

    return encode(folder / "sound.mkv", pictures(clip), prepare=add_sound)


def odd_size(clip, folder):
    return encode(
        folder / "Тренировка 1.mp4", pictures(clip, lambda picture: picture[:359, :639]), pixels="yuv444p"
    )


def slow_motion(clip, folder):
    write_video((replace(frame, time_s=frame.time_s * 4) for frame in clip.frames(120)), folder / "slow.mp4")
    return folder / "slow.mp4"


def foreign_bag(clip, folder, plugin=StoragePlugin.SQLITE3):
    store = get_typestore(Stores.ROS2_HUMBLE)
    types, raw = store.types, plugin == StoragePlugin.SQLITE3
    kind = "sensor_msgs/msg/Image" if raw else "sensor_msgs/msg/CompressedImage"
    with Writer(folder / "bag", version=8, storage_plugin=plugin) as writer:
        connection = writer.add_connection("/gym/cam0/colour", kind, typestore=store)
        for time_s, picture in pictures(clip):
            logged_ns = 1_700_000_000 * 10**9 + round(time_s * 1e9)
            header = types["std_msgs/msg/Header"](
                types["builtin_interfaces/msg/Time"](*divmod(logged_ns, 10**9)), "cam0"
            )
            if raw:
                message = types[kind](header, 360, 640, "rgb8", 0, 1920, picture[..., ::-1].ravel())
            else:
                message = types[kind](header, "jpeg", cv2.imencode(".jpg", picture)[1].ravel())
            writer.write(connection, logged_ns, store.serialize_cdr(message, kind))
    return folder / "bag"


def lone_mcap_file(clip, folder):
    return next(foreign_bag(clip, folder, StoragePlugin.MCAP).glob("*.mcap"))


def analysed(clip, path):
    return analyze(path, path.parent / "out", corners=clip.corners)


@pytest.mark.parametrize(
    "make",
    [
        rotated,
        variable_rate,
        dropped_and_repeated,
        hdr,
        mjpeg,
        interlaced,
        other_tracks,
        odd_size,
        slow_motion,
        foreign_bag,
        lone_mcap_file,
    ],
)
def test_the_result_is_the_clean_files(clip, tmp_path, make):
    session = analysed(clip, make(clip, tmp_path))
    assert tuple(shot.outcome for shot in session.shots) == clip.outcomes
    for shot, true in zip(session.shots, clip.world.shots, strict=True):
        assert shot.feed_time_s == pytest.approx(true.feed_time_s, abs=0.07)
        assert shot.landing_m == pytest.approx(true.landing_m, abs=0.05)
        assert shot.speed_mps == pytest.approx(true.speed_mps, rel=0.1)
    assert len(session.bounces) == sum(1 + (true.landing_m is not None) for true in clip.world.shots)
    assert len(session.notes) == (make is slow_motion)


def test_a_recording_split_in_mid_return_is_one_session(clip, tmp_path):
    join_s = round(clip.world.strokes[1].time_s + 0.15, 1)
    frames = list(pictures(clip))

    def dated(container, _):
        container.metadata["creation_time"] = "2025-03-01T18:00:00Z"

    first = encode(
        tmp_path / "GX010042.MP4", (one for one in frames if one[0] < join_s - 0.01), prepare=dated
    )
    later = ((time_s - join_s, picture) for time_s, picture in frames if time_s > join_s - 0.01)
    encode(tmp_path / "GX020042.MP4", later, prepare=dated)
    session = analyze(tmp_path, corners=clip.corners)
    assert (tuple(shot.outcome for shot in session.shots), session.notes) == (clip.outcomes, [])
    for shot, true in zip(session.shots, clip.world.shots, strict=True):
        assert shot.feed_time_s == pytest.approx(true.feed_time_s, abs=0.07)
        assert shot.speed_mps == pytest.approx(true.speed_mps, rel=0.1)
    assert datetime.fromisoformat(session.started) == datetime(2025, 3, 1, 18, tzinfo=timezone.utc)
    assert "GX020042.MP4 belongs to the same" in analyze(first, corners=clip.corners).notes[0]


def test_a_truncated_video_gives_the_shots_before_the_damage(clip, tmp_path):
    path = encode(tmp_path / "cut.mkv", pictures(clip))
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 6 // 10])
    session = analysed(clip, path)
    assert 1 <= len(session.shots) < 3
    assert tuple(shot.outcome for shot in session.shots) == clip.outcomes[: len(session.shots)]
    assert "cut short" in session.notes[0]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("frame,time_s,u,v\r\n1,0.5,10.25,20\r\n1200,2,30,40\r\n", "utf-8-sig"),
        ("Frame;Time (s);U;V;\r\n1;0,5;10,25;20;\r\n;;;;\r\n1.200;2;30;40;\r\n", "cp1252"),
        ("frame\ttime_s\tu\tv\r\n1\t0.5\t10.25\t20\r\n1200\t2\t30\t40\r\n", "utf-16"),
        (
            'Séance 3\n\n"v", "u", "time_s", "frame", note\n40, 30, 2, "1,200", x\n,,1,7\n20, 10.25, 0.5, '
            "1.0",
            "cp1252",
        ),
    ],
)
def test_a_spreadsheets_csv_is_the_same(tmp_path, text, encoding):
    (tmp_path / "d.csv").write_text(text, encoding, newline="")
    found = [
        (one.frame, one.time_s, *one.boxes[0, :2]) for one in read_detections(tmp_path / "d.csv", (640, 360))
    ]
    assert found == [(1, 0.5, 10.25, 20), (1200, 2, 30, 40)]


@pytest.mark.parametrize(
    "row",
    [
        "1.200;0,5;1.012,5;1.004",
        "1 200;0,5;1\xa0012,5;1004",
        "1,200;0.5;1,012.5;1,004",
        "1200;0.5;1.0125e3;1004",
    ],
)
def test_thousands_are_told_from_decimals(tmp_path, row):
    (tmp_path / "d.csv").write_text(f"frame;time_s;u;v\n{row}\n", "utf-8")
    [one] = read_detections(tmp_path / "d.csv", (1920, 1080))
    assert (one.frame, one.time_s, *one.boxes[0, :2]) == (1200, 0.5, 1012.5, 1004)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("1,0.5,ten,20", "line 2: u is 'ten'"),
        ("1,0.5,1.2.3,20", "line 2: u is '1.2.3'"),
        ("1,0.5,1 2,20", "line 2: u is '1 2'"),
        ("1,0,5,10,20", "line 2 has more cells"),
        ("1,0.5,1,2\n2,0.5,3,4", "same time_s"),
        ("1,0.5,1900,900", "check the size"),
    ],
)
def test_a_bad_csv_is_refused_with_its_place(tmp_path, rows, cause):
    (tmp_path / "d.csv").write_text(f"frame,time_s,u,v\n{rows}\n")
    with pytest.raises(InputError, match=cause):
        read_detections(tmp_path / "d.csv", (640, 360))
