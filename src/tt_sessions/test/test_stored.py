"""Sessions on disk: old versions, damage, and who may write where."""

import json
from pathlib import Path

import pytest

from tt_core.errors import InputError
from tt_sessions import corrections
from tt_sessions.folder import check_free, claimed, new_folder
from tt_sessions.session import Session

HERE = Path(__file__).parent


def holds(new, old):
    """Whether `new` is `old` with at most some keys added."""
    if isinstance(old, dict):
        return all(holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


@pytest.mark.parametrize("name", ["session_v1", "session_v1_corrected", "session_v1_match"])
def test_a_version_1_session_opens_whole(tmp_path, name):
    old, session = json.loads((HERE / f"{name}.json").read_text()), Session.load(HERE / f"{name}.json")
    for shot in old["shots"]:
        if shot["corrected_from"]:  # the flight of the wrong call is now in the record only
            assert session.record.play[0].failure == shot["failure"] == "long"
            shot |= {"failure": None, "net_clearance_m": None, "path_m": []}
    session.save(tmp_path)
    written = (tmp_path / "session.json").read_text()
    assert holds(json.loads(written), old | {"format_version": 2})
    again = Session.load(tmp_path)
    assert (again.record, again.to_json()) == (session.record, written)
    assert sorted(call.id for call in again.record.calls) == list(range(1, again.record.last_id + 1))


def test_a_version_1_correction_can_be_taken_back():
    session = Session.load(HERE / "session_v1_corrected.json")
    assert session.score.player == 1
    corrections.correct(session, session.shots[0].id, "out")
    assert (session.score.player, session.shots[0].failure) == (0, "long")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"format_version": 2', '"format_version": 3', "format_version 3"),
        ('"record":', '"lost":', "damaged: record"),
        ('"verdict": "removed"', '"verdict": "valid"', "contradicts itself"),
        ('"speed_mps": 5.0', '"speed_mps": NaN', "damaged"),
        ("}\n", "", "not a session file"),
    ],
)
def test_a_newer_or_damaged_session_is_refused_with_the_cause(tmp_path, old, new, cause):
    text = Session.load(HERE / "session_v1_match.json").to_json()
    (tmp_path / "session.json").write_text(text.replace(old, new))
    with pytest.raises(InputError, match=cause):
        Session.load(tmp_path)


def test_a_folder_has_one_writer_at_a_time(tmp_path):
    with claimed(tmp_path), pytest.raises(InputError, match="another run is writing"), claimed(tmp_path):
        pass
    with claimed(tmp_path):
        Session().save(tmp_path)
    with pytest.raises(InputError, match="already holds a session"), claimed(tmp_path):
        pass


def test_only_an_untouched_unfinished_analysis_of_the_same_input_gives_way(tmp_path):
    session = Session.load(HERE / "session_v1.json").model_copy(
        update={"unfinished": True, "source": "a.mp4"}
    )
    session.save(tmp_path)
    check_free(tmp_path, "a.mp4")
    for source in ("b.mp4", None):
        with pytest.raises(InputError, match="already holds a session"):
            check_free(tmp_path, source)
    corrections.correct(session, 1, "valid")
    session.save(tmp_path)
    with pytest.raises(InputError, match="already holds a session"):
        check_free(tmp_path, "a.mp4")


def test_a_new_folder_is_never_an_old_one(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert [str(new_folder("a")) for _ in range(3)] == ["sessions/a", "sessions/a_2", "sessions/a_3"]
