import errno
import json
import os
import stat
from pathlib import Path

import pytest

from hri_active_inference.errors import HriError
from hri_active_inference.inference import (
    MAX_OBJECTS,
    dump_beliefs,
    gaze_trust_in,
    load_beliefs,
    make_model,
    parse_beliefs,
    save_beliefs,
)
from hri_active_inference.inference.belief_file import MAX_BELIEF_BYTES
from hri_active_inference.inference.kinds import KINDS
from hri_active_inference.parameters.model import ModelParameters

SAMPLES = Path(__file__).parent / "beliefs"
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX files")


def taught(name="dual_layer", objects=("cup", "saw")):
    model = make_model(name)
    for object_id in objects:
        model.observe(object_id, False, object_id == "saw", features=[f"like {object_id}"])
    return model


@pytest.fixture
def saved(tmp_path):
    path = tmp_path / "new folder" / "p[1].json"
    save_beliefs(path, taught(), "p1")
    return path


@pytest.mark.parametrize("name", KINDS)
def test_files_of_version_1_open_whole(name):
    path = SAMPLES / f"{name}.v1.json"
    partner_id, model = load_beliefs(path, ModelParameters(model=name))
    expected = json.loads(path.read_bytes()) | {"version": 2, "gaze_trust": None}
    for history in expected["history"].values():
        history["contested_for"] = 0
    assert json.loads(dump_beliefs(model, partner_id)) == expected
    assert [model.decide(object_id, 0.7).action for object_id in ("cup", "saw")] == [1, 0]


def test_a_file_of_version_2_opens_whole():
    path = SAMPLES / "dual_layer.v2.json"
    partner_id, model = load_beliefs(path, ModelParameters())
    assert dump_beliefs(model, partner_id) == path.read_text()
    assert gaze_trust_in(path.read_text()) == model.gaze_trust == (4.5, 1.25)
    assert model.history["pan"].contested_for == 1


def test_the_text_does_not_depend_on_the_order_of_learning():
    assert dump_beliefs(taught(), "") == dump_beliefs(taught(objects=("saw", "cup")), "")


def test_a_file_saved_by_a_windows_editor_opens_and_can_be_replaced(saved):
    saved.write_bytes(b"\xef\xbb\xbf" + saved.read_bytes().replace(b"\n", b"\r\n"))
    _, model = load_beliefs(saved, ModelParameters())
    save_beliefs(saved, model, "p1")
    assert saved.read_text() == dump_beliefs(taught(), "p1")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b'"q": 0.9', b'"q": NaN', "state/saw/leave/q.*finite"),
        (b'"q": 0.9', b'"q": 1.9', "state/saw/leave/q"),
        (b'"q": 0.9', b'"q": "0.9"', "state/saw/leave/q"),
        (b'"q": 0.9,', b"", "state/saw/leave/q.*required"),
        (b'"partner_left": 1', b'"partner_left": -1', "partner_left"),
        (b'"guarded_for": 3', b'"guarded_for": 4', "history/saw"),
        (b'"history"', b'"extra": 1, "history"', "extra"),
        (b'"version": 2', b'"version": 3', "version 3.*upgrade"),
        (b"dual_layer", b"concept", "model=concept, not model=dual_layer"),
        (b'"object"', b'"pooled"', "scope=pooled"),
        (b"/beliefs", b"/other", "format"),
        (b"\n}", b"", "EOF"),
        (b"cup", b"\xff", "utf-8"),
        pytest.param(b'"state": {', b'"state": ' + b"[" * 100_000, "recursion", id="nested"),
    ],
)
def test_a_damaged_file_is_refused_and_left_alone(saved, old, new, message):
    damaged = saved.read_bytes().replace(old, new)
    saved.write_bytes(damaged)
    with pytest.raises(HriError, match=message) as refusal:
        load_beliefs(saved, ModelParameters())
    assert str(saved) in str(refusal.value)
    assert saved.read_bytes() == damaged


def test_probabilities_that_do_not_sum_to_one_are_refused():
    model = taught("concept")
    document = json.loads(dump_beliefs(model, ""))
    document["state"]["objects"]["cup"]["belief"]["theirs"] = 0.9
    with pytest.raises(HriError, match="sum to 1"):
        parse_beliefs(json.dumps(document), model.parameters)


def test_a_missing_file_a_folder_and_a_huge_file_are_refused(tmp_path):
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(MAX_BELIEF_BYTES + 1)
    for name, message in [("absent", "cannot read"), (".", "regular file"), ("huge", "at most")]:
        with pytest.raises(HriError, match=message):
            load_beliefs(tmp_path / name, ModelParameters())


@pytest.mark.parametrize("name", ["dual_layer", "concept"])
def test_the_most_objects_with_the_longest_names_fit(tmp_path, name):
    model = taught(name, [f"{number:0250}" for number in range(MAX_OBJECTS)])
    save_beliefs(tmp_path / "b.json", model, "p1")
    assert len(load_beliefs(tmp_path / "b.json", model.parameters)[1].objects()) == MAX_OBJECTS


def test_a_full_disk_leaves_the_old_file_and_no_other(saved, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    before = saved.read_bytes()
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(HriError, match="No space left"):
        save_beliefs(saved, make_model(), "p1")
    assert saved.read_bytes() == before
    assert list(saved.parent.iterdir()) == [saved]


def test_saving_clears_up_after_a_kill_but_not_for_other_files(saved):
    other = saved.with_name(".p1.json~abc.tmp")
    for path in (other, saved.with_name(f".{saved.name}~abc.tmp")):
        path.write_text("{")
    save_beliefs(saved, taught(), "p1")
    assert set(saved.parent.iterdir()) == {saved, other}


def test_a_recording_is_not_replaced(tmp_path):
    path, data = tmp_path / "run.mcap", b"\x89MCAP0\r\n" + dump_beliefs(taught(), "").encode()
    path.write_bytes(data)
    with pytest.raises(HriError, match="no belief file"):
        save_beliefs(path, taught(), "p1")
    assert path.read_bytes() == data


@posix_only
def test_only_the_owner_can_read_it(saved):
    assert stat.S_IMODE(saved.stat().st_mode) == 0o600
    assert stat.S_IMODE(saved.parent.stat().st_mode) == 0o700
