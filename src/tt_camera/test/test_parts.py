"""Split recordings, dates, and the tags that say how to show a picture."""

import struct
import time
from fractions import Fraction

import av
import numpy as np
import pytest

from tt_camera.parts import parts_left_out, recordings_of
from tt_camera.video import Video

RATE_HZ = 30


def write(path, first=0, count=90, tags=None, track_tags=None, width=64, stamped_from=0, aspect=None):
    """Each picture's brightness is its number, but for a white corner at the top left."""
    options = {"movflags": "use_metadata_tags"} if path.suffix.upper() != ".MTS" else {}
    with av.open(str(path), "w", options=options) as container:
        container.metadata.update(tags or {})
        stream = container.add_stream("libx264", RATE_HZ, {"crf": "5", "g": "15", "preset": "veryfast"})
        stream.codec_context.width, stream.codec_context.height = width, 48
        stream.metadata.update(track_tags or {})
        if aspect:
            stream.codec_context.sample_aspect_ratio = aspect
        for index in range(count):
            planes = np.full((72, width), 128, np.uint8)
            planes[:48], planes[:8, :16] = 20 + first + index, 235
            picture = av.VideoFrame.from_ndarray(planes, "yuv420p")
            picture.pts = stamped_from + index
            container.mux(stream.encode(picture))
        container.mux(stream.encode())
    return path


def at(second):
    return {"tags": {"creation_time": f"2025-03-01T18:00:{second:02}Z"}}


@pytest.mark.parametrize(
    ("files", "grouped"),
    [
        (
            {"GX010042.MP4": {}, "GX010043.MP4": {}, "GX020042.MP4": {}, "GX040042.MP4": {}},
            ["GX010042 GX020042", "GX010043", "GX040042"],
        ),
        (
            {"GP010007.MP4": at(0), "GOPR0007.MP4": at(0), "GOPR0008.MP4": {}},
            ["GOPR0007 GP010007", "GOPR0008"],
        ),
        ({"GH010001.MP4": {}, "GH020001.MP4": {"width": 96}}, ["GH010001", "GH020001"]),
        (
            {"DJI_0001_001.MP4": {}, "DJI_0001_002.MP4": {}, "DJI_0002_001.MP4": {}},
            ["DJI_0001_001 DJI_0001_002", "DJI_0002_001"],
        ),
        (
            {"DJI_0001.MP4": at(0), "DJI_0002.MP4": at(3), "DJI_0003.MP4": at(9)},
            ["DJI_0001 DJI_0002", "DJI_0003"],
        ),
        (
            {"DJI_20250301180000_0001_D.MP4": at(0), "DJI_20250301180004_0002_D.MP4": at(4)},
            ["DJI_20250301180000_0001_D DJI_20250301180004_0002_D"],
        ),
        ({"IMG_0001.MOV": {}, "IMG_0002.MOV": {}}, ["IMG_0001", "IMG_0002"]),
        ({"C0001.MP4": at(0), "C0002.MP4": at(0), "MVI_0003.MP4": at(3)}, ["C0001", "C0002", "MVI_0003"]),
        ({"rally1.mp4": at(0), "rally2.mp4": at(3)}, ["rally1", "rally2"]),
        ({"00000.MTS": {}, "00001.MTS": {"stamped_from": 90}, "00002.MTS": {}}, ["00000 00001", "00002"]),
    ],
)
def test_only_the_parts_of_one_recording_are_put_together(tmp_path, files, grouped):
    paths = [write(tmp_path / name, **options) for name, options in files.items()]
    assert [" ".join(path.stem for path in one) for one in recordings_of(paths)] == grouped


def test_a_broken_part_or_another_folders_is_left_apart(tmp_path):
    (tmp_path / "other").mkdir()
    paths = [write(tmp_path / name) for name in ("GX010042.MP4", "GX020042.MP4", "other/GX030042.MP4")]
    paths.append(tmp_path / "GX030042.MP4")
    paths[-1].write_bytes(b"the battery ran out")
    assert recordings_of(paths) == [tuple(paths[:2]), (paths[2],), (paths[3],)]
    assert [parts_left_out(files) for files in (paths[:1], paths[1:2], paths[:2])] == [
        [paths[1]],
        [paths[0]],
        [],
    ]


def chapters(folder):
    return [write(folder / f"GX0{part + 1}0042.MP4", 100 * part, 100) for part in range(2)]


def cut_in_a_picture(folder):
    whole = write(folder / "whole.MTS", count=200).read_bytes()
    middle = len(whole) // 192 // 2 * 192
    paths = [folder / "00000.MTS", folder / "00001.MTS"]
    paths[0].write_bytes(whole[:middle])
    paths[1].write_bytes(whole[middle:])
    return paths


def overlapping(folder):
    return [
        write(folder / "00000.MTS", 0, 105, stamped_from=30),
        write(folder / "00001.MTS", 90, 110, stamped_from=120),
    ]


@pytest.mark.parametrize("split", [chapters, cut_in_a_picture, overlapping])
@pytest.mark.parametrize("first", [0, 80, 170])
def test_every_picture_comes_once_and_on_time_from_any_start(tmp_path, split, first):
    [files] = recordings_of(split(tmp_path))
    video = Video(*files, start_s=(first - 0.5) / RATE_HZ if first else 0.0)
    found = [(frame.index, frame.time_s * RATE_HZ, frame.luma[30, 30] - 20.0) for frame in video]
    assert np.array(found) == pytest.approx(np.arange(first, 200)[:, None].repeat(3, 1), abs=1.01)
    assert [beats for _, beats, _ in found] == pytest.approx(range(first, 200), abs=0.01)
    assert (video.damage, video.duration_s) == (None, pytest.approx(200 / RATE_HZ, abs=0.04))


GOPRO = {"handler_name": "\x0bGoPro H.265"}
CREATED = {"creation_time": "2025-07-11T15:44:38Z"}


@pytest.mark.parametrize(
    ("tags", "track_tags", "started"),
    [
        (CREATED, {}, "2025-07-11T17:44:38+02:00"),
        (
            CREATED | {"com.apple.quicktime.creationdate": "2025-07-01T09:44:38-0600"},
            {},
            "2025-07-01T09:44:38-06:00",
        ),
        (CREATED | {"com.android.version": "14"}, {}, "2025-07-11T17:44:35+02:00"),
        (
            CREATED | {"com.android.version": "14", "com.samsung.android.utc_offset": "+0530"},
            {},
            "2025-07-11T21:14:35+05:30",
        ),
        (CREATED, GOPRO | {"timecode": "15:43:41:10"}, "2025-07-11T15:44:38+02:00"),
        (CREATED, GOPRO | {"timecode": "00:44:37:10"}, "2025-07-12T00:44:38+09:00"),
        ({"com.apple.quicktime.creationdate": "soon", "creation_time": "1970-01-01T00:00:09Z"}, {}, None),
        ({}, {}, None),
    ],
)
def test_each_cameras_date_is_read_as_it_is_meant(tmp_path, monkeypatch, tags, track_tags, started):
    with monkeypatch.context() as zone:
        zone.setenv("TZ", "EET-2")
        time.tzset()
        filmed = Video(write(tmp_path / "a.mp4", tags=tags, track_tags=track_tags)).filmed
    time.tzset()
    assert (filmed and filmed.isoformat()) == started


@pytest.mark.parametrize("transposed", [False, True])
@pytest.mark.parametrize(("across", "down"), [(1, 1), (-1, 1), (1, -1), (-1, -1)])
def test_every_display_matrix_is_obeyed_with_wide_pixels(tmp_path, transposed, across, down):
    path = write(tmp_path / "a.mp4", count=2, aspect=Fraction(3, 2))
    a, b, c, d = (0, down, across, 0) if transposed else (across, 0, 0, down)
    upright, turned = (
        struct.pack(">5i", *(value << 16 for value in values))
        for values in ((1, 0, 0, 0, 1), (a, b, 0, c, d))
    )
    start, header, track = path.read_bytes().rpartition(b"tkhd")
    path.write_bytes(start + header + track.replace(upright, turned, 1))
    expected = np.zeros((48, 96), bool)
    expected[:8, :24] = True
    expected = (expected.T if transposed else expected)[::down, ::across]
    assert np.array_equal(Video(path).first.luma > 128, expected)
