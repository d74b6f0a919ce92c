import av
import numpy as np
import pytest

from tt_camera.sound import clicks_s
from tt_camera.video import Video

RATE_HZ = 44_100


def with_sound(path, samples):
    with av.open(str(path), "w") as target:
        pictures, sound = target.add_stream("libx264", 25), target.add_stream("aac", RATE_HZ)
        block = av.AudioFrame.from_ndarray(samples.astype(np.float32)[None], "flt", "mono")
        block.sample_rate, block.pts = RATE_HZ, 0
        target.mux([*sound.encode(block), *sound.encode()])
        target.mux([*pictures.encode(av.VideoFrame(640, 480, "yuv420p")), *pictures.encode()])
    return Video(path)


def test_clicks_are_timed_through_noise_and_a_voice(clip, tmp_path):
    times_s = np.arange(4 * RATE_HZ) / RATE_HZ
    samples = np.random.default_rng(0).normal(0, 0.005, len(times_s)) + 0.3 * np.sin(1500 * times_s)
    true_s = [0.4, 0.62, 1.5, 2.71, 3.3]
    for click_s in true_s:
        since_s = np.maximum(times_s - click_s, 0)
        samples += 0.3 * np.sin(2 * np.pi * 6000 * since_s) * np.exp(-since_s / 0.004)
    loud = with_sound(tmp_path / "loud.mp4", samples)
    heard_s = np.array(list(clicks_s(loud)))
    as_second_part_s = np.array(list(clicks_s(Video(clip.path, *loud.sources))))
    assert as_second_part_s == pytest.approx(heard_s + round(clip.seconds * 50) / 50, abs=0.001)
    assert heard_s[(heard_s > 0.1) & (heard_s < 3.9)] == pytest.approx(true_s, abs=0.01)


def test_a_silent_video_has_no_clicks(clip, tmp_path):
    assert not list(clicks_s(Video(clip.path)))
    assert not list(clicks_s(with_sound(tmp_path / "muted.mp4", np.zeros(3 * RATE_HZ))))
