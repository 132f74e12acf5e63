"""`hri-aif evaluate --no-report`: inputs, labels, views and the folder of results."""

import os
import shutil
import subprocess
import sys
from dataclasses import replace
from functools import partial

import pandas as pd
import pytest
from support.cli import hri_aif, refusal
from support.data import public_data
from support.studies import human_session, rows_of, saved, shared_out, strict_json, without_gaze

from hri_active_inference import inference
from hri_active_inference.parallel import in_parallel
from hri_active_inference.stamps import to_ns
from hri_active_inference.values import Settings

FAST = ("--no-report", "--jobs", 1)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def decide(out):
    def run(*arguments):
        hri_aif("evaluate", *arguments, "--out", out, *FAST)
        return rows_of(out / "decisions.csv")

    return run


@pytest.fixture
def refused(out):
    return partial(refusal, "evaluate", "--out", out, *FAST)


def of(agent, rows, column):
    return [row[column] for row in rows if row["agent"] == agent]


def test_the_partners_view_turns_touches_and_labels_round(tmp_path, decide):
    rows = decide(saved(tmp_path / "bag", human_session()))
    assert list(rows[0])[:4] == ["agent", "recording", "event_id", "object_id"]
    assert len(rows) == 48
    for own, other in (("self_touched", "partner_touched"), ("participant", "partner")):
        assert of("self", rows, own) == of("partner", rows, other)
    owners = zip(of("self", rows, "owner"), of("partner", rows, "owner"), strict=True)
    assert set(owners) == {("self", "partner"), ("partner", "self")}
    assert 0 < float(of("partner", rows, "synchrony")[-1]) <= 1


@pytest.mark.parametrize(
    ("labels", "options"),
    [({"Partner": "BOT"}, ()), ({"condition": "Individual"}, ()), ({}, ("--set", "role=robot"))],
)
def test_only_a_person_gets_a_view_as_partner(tmp_path, decide, labels, options):
    rows = decide(saved(tmp_path / "bag", shared_out(**labels)), *options)
    assert {row["agent"] for row in rows} == {"self"}


def test_the_partner_follows_recorded_settings_but_not_selfs_beliefs(tmp_path, decide):
    model, parameters = inference.make_model(), {"gamma0": 0.4, "role": "shadow"}
    model.observe("cup", True, False)
    settings = [
        Settings(to_ns(at_s), "inference", n, "", parameters, inference.dump_beliefs(model, ""))
        for n, at_s in enumerate((1, 24), 1)
    ]
    rows = decide(saved(tmp_path / "bag", replace(shared_out(), other_inputs=settings)))
    assert {row["gamma"] for row in rows} == {"0.2"}
    assert of("self", rows, "action") == list("101010")
    assert of("partner", rows, "action") == list("000100")


def test_the_fast_path_loads_no_statistics_or_plotting(tmp_path, out):
    program = (
        "import sys; from hri_active_inference.cli import main\n"
        "main(sys.argv[1:], standalone_mode=False)\n"
        "print('loaded', {'statsmodels', 'sklearn', 'matplotlib', 'rclpy'} & set(sys.modules))"
    )
    bag = saved(tmp_path / "bag", human_session())
    command = [sys.executable, "-c", program, "evaluate", bag, "--out", out, "--no-report"]
    assert "loaded set()" in subprocess.check_output(command, text=True)
    assert sorted(path.name for path in out.iterdir()) == ["decisions.csv", "summary.json"]


def test_with_no_source_of_touches_accuracy_is_null(tmp_path, decide, out):
    rows = decide(saved(tmp_path / "bag", replace(shared_out(), touches=None)))
    assert {row["partner_touched"] for row in rows} == {""}
    (overview,) = strict_json(out / "summary.json")["overview"]
    assert overview["partner_accuracy"] is overview["mean_synchrony"] is None
    assert (overview["outcome_unknown"], overview["nobody"]) == (6, 0)


def test_ignored_input_is_told_and_kept(tmp_path, out, refused):
    recording = shared_out()
    stray = replace(recording.touches[-1], event_id="lost")
    bag = saved(tmp_path / "bag", replace(recording, touches=[*recording.touches, stray]))
    (tmp_path / "empty").mkdir()
    assert "bag: a touch names event 'lost'" in refused(bag, tmp_path / "empty")
    assert "'lost'" in strict_json(out / "summary.json")["notes"][0]


def test_bad_bags_are_named_and_the_others_evaluated(tmp_path, out, refused):
    study = tmp_path / "study"
    saved(study / "day1" / "good", shared_out())
    saved(study / "no_events", replace(human_session(), events=[], touches=None))
    (storage,) = saved(study / "cut", shared_out(4)).glob("*.mcap")
    storage.write_bytes(storage.read_bytes()[:500])
    printed = refused(study)
    assert str(study / "cut") in printed
    assert "no_events: it has no object events" in printed
    assert {row["recording"] for row in rows_of(out / "decisions.csv")} == {"day1/good"}
    assert len(strict_json(out / "summary.json")["failed"]) == 2


def test_aborted_sessions_and_copies_are_left_out(tmp_path, decide, out):
    study = tmp_path / "study"
    shutil.copytree(saved(study / "a", shared_out()), study / "a_backup")
    (saved(study / "b", shared_out(4)) / "ABORTED").write_text("headset slipped")
    assert {row["recording"] for row in decide(study, study / "a")} == {"a"}
    aborted, copy = strict_json(out / "summary.json")["notes"]
    assert "headset slipped" in aborted
    assert "a_backup: left out, as it is a copy" in copy


def test_bags_of_one_name_stay_apart(tmp_path, decide):
    bags = [saved(tmp_path / day / "bag", shared_out(n)) for n, day in enumerate("xy", 2)]
    assert len({row["recording"] for row in decide(*bags)}) == 2


def test_no_recording_is_overwritten(tmp_path, out, decide, refused):
    bag = saved(tmp_path / "bag", shared_out())
    for inside in (bag, bag / "results"):
        assert "it is a recording" in refusal("evaluate", bag, "--out", inside, *FAST)
    out.mkdir()
    table = out / "decisions.csv"
    table.write_text(text := "object_id,a_touched,b_touched\ncup,1,0\n")
    assert "it is an input of this run" in refused(table)
    assert table.read_text() == text


def test_someone_elses_summary_is_not_replaced(tmp_path, out, refused):
    out.mkdir()
    (out / "summary.json").write_text("{}")
    assert "did not write it" in refused(saved(tmp_path / "bag", shared_out()))


def test_labels_come_from_tables_as_people_save_them(tmp_path, decide):
    bag = saved(tmp_path / "study" / "S1", shared_out(condition="wrong"))
    sessions, objects = tmp_path / "sessions.csv", tmp_path / "objects.csv"
    sessions.write_text("Our study\n\nBag;Participant;Partner;Condition\ns1;007;8;Human\n;;;\n")
    objects.write_text("Object ID,Difficulty,Owner\ncup,HARD,Self\n")
    rows = decide(bag.parent, "--labels", sessions, "--labels", objects)
    assert {(r["participant"], r["condition"]) for r in rows} == {("007", "human"), ("8", "human")}
    assert of("self", rows, "difficulty")[:2] == ["hard", ""]
    assert of("partner", rows, "owner")[0] == "partner"


@pytest.mark.parametrize(
    ("text", "cause"),
    [("who,condition\na,b\n", "needs a column"), ("bag,pair\nx,1\nX,2\n", "line 3")],
)
def test_an_unclear_table_of_labels_is_refused(tmp_path, refused, text, cause):
    (tmp_path / "labels.csv").write_text(text)
    bag = saved(tmp_path / "bag", shared_out())
    assert cause in refused(bag, "--labels", tmp_path / "labels.csv")


def test_text_is_no_formula_and_replaces_no_result(tmp_path, decide):
    recording = without_gaze([("=1+1", "s")], action="wave", note="@home")
    row, _ = decide(saved(tmp_path / "bag", recording))
    assert (row["object_id"], row["note"]) == ("'=1+1", "'@home")
    assert (row["action"], row["label_action"]) == ("0", "wave")


def test_a_table_is_cut_into_pairs_and_ordered_by_trial(tmp_path, decide):
    table = tmp_path / "trials.csv"
    table.write_text(
        "Pair;Trial;Object ID;A touched;B touched\n"
        "x;2;cup;1;0\ny;1;cup;0;1\nX;1;cup;1;0\ny;2;cup;0;1\n"
    )
    rows = decide(table)
    assert of("self", rows, "recording") == ["trials.csv/x"] * 2 + ["trials.csv/y"] * 2
    assert of("self", rows, "trial") == list("1212")
    assert (of("self", rows, "action"), of("partner", rows, "action")) == ([*"0100"], [*"0001"])
    assert {row[name] for row in rows for name in ("onset_s", "self_rt_s", "synchrony")} == {""}


@pytest.mark.parametrize(("conditions", "actions"), [("aabb", "0101"), ("abab", "0111")])
def test_only_blocks_of_a_condition_are_sessions(tmp_path, decide, conditions, actions):
    table = tmp_path / "trials.csv"
    lines = [f"{condition},cup,1,0" for condition in conditions]
    table.write_text("\n".join(["condition,object_id,self_touched,partner_touched", *lines]))
    assert of("self", decide(table), "action") == [*actions]


def test_a_bad_cell_is_named_by_its_line(tmp_path, refused):
    table = tmp_path / "trials.csv"
    table.write_text("pair,object_id,a_touched,b_touched\n1,cup,1,0\n2,cup,1,0\n2,cup,7,0\n")
    assert "trials.csv: line 4" in refused(table)


def test_a_folder_stands_for_its_only_table(tmp_path, decide, refused):
    (folder := tmp_path / "data").mkdir()
    (folder / "README.md").write_text("Our pilot")
    (folder / "trials.csv").write_text("object_id,a_touched,b_touched\ncup,1,0\n")
    assert of("self", decide(folder), "recording") == ["trials.csv"]
    (folder / "more.csv").write_text("round,choice\n1,top\n")
    assert "it is no bag" in refused(folder)
    assert "it has round, choice. " in refused(folder / "more.csv")


def test_ids_that_look_alike_are_told_and_such_names_are_one(tmp_path, decide, out):
    table = tmp_path / "trials.csv"
    lines = ["pair,object_id,a_touched,b_touched", "Zo\u00eb,cup,1,0", "zoe\u0308,Cup,1,0"]
    table.write_text("\n".join(lines), encoding="utf-8")
    assert of("self", decide(table), "recording") == ["trials.csv"] * 2
    assert "'cup' and 'Cup' look alike" in strict_json(out / "summary.json")["notes"][0]


def test_real_pairs_with_no_gaze(decide, out):
    rows = pd.DataFrame(decide(public_data("joint-simon")))
    assert (rows["recording"].nunique(), len(rows)) == (16, 2 * 16 * 480)
    assert strict_json(out / "summary.json")["overview"][0]["self_accuracy"] >= 0.95


def test_workers_follow_a_change_of_folder(tmp_path, monkeypatch):
    for name in ("first", "second"):
        (tmp_path / name).mkdir()
        monkeypatch.chdir(tmp_path / name)
        found = in_parallel(os.path.abspath, ["a", "b"], "Paths", jobs=2)
        assert found == [str(tmp_path / name / file) for file in "ab"]
