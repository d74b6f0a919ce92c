import pytest

from tt_analysis.analysis import Job, analyze_into
from tt_analysis.parameters import PipelineParameters
from tt_core.encode import write_video
from tt_core.errors import InputError


def test_a_sessions_detections_give_its_calls_and_its_voids_again(clip, tmp_path):
    hit_s = clip.world.strokes[1].time_s
    write_video((one for one in clip.frames() if not hit_s < one.time_s < hit_s + 0.5), tmp_path / "gap.mp4")
    job = Job(PipelineParameters().changed(table={"corners": clip.corners}), {}, clip.look.size)
    first = analyze_into(tmp_path / "gap.mp4", tmp_path / "first", job)
    assert [void.reason for void in first.voids] == ["interrupted"]
    assert [shot.outcome for shot in first.shots] == [clip.outcomes[0], clip.outcomes[2]]

    again = analyze_into(tmp_path / "first" / "detections.csv", tmp_path / "again", job)
    assert (again.shots, again.voids, again.bounces) == (first.shots, first.voids, first.bounces)

    with (tmp_path / "first" / "timeline.csv").open("a") as file:
        file.write("7,soon,,,,\n")
    with pytest.raises(InputError, match=r"timeline\.csv is damaged at line \d+"):
        analyze_into(tmp_path / "first" / "detections.csv", tmp_path / "damaged", job)
