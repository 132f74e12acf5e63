"""`hri-aif export`, and `import` of what it wrote."""

import json
import re
import shutil
import subprocess
from dataclasses import fields, replace
from typing import get_args

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.cli import hri_aif, refusal
from support.data import ROOT
from support.killing import visible
from support.studies import (
    human_session,
    own_view,
    rows_of,
    saved,
    shared_out,
    with_gaze_only,
    with_labels,
    without_gaze,
)

from hri_active_inference import inference
from hri_active_inference.evaluation.export.dictionary import LABEL
from hri_active_inference.evaluation.export.tables import looks_table, synchrony_table
from hri_active_inference.evaluation.sources import RecordedSession
from hri_active_inference.evaluation.views import views
from hri_active_inference.evaluation.windows import MeasuredWindows
from hri_active_inference.gaze import GazeStream
from hri_active_inference.gaze.stream import GazeAxes, rays
from hri_active_inference.recordings import Recording, read_bag, write_table
from hri_active_inference.recordings.exported.folder import read_recording, write_recording
from hri_active_inference.recordings.exported.gaze import gaze_table
from hri_active_inference.recordings.recording import by_stamp
from hri_active_inference.stamps import to_ns
from hri_active_inference.synchrony import Status
from hri_active_inference.values import (
    Agent,
    Answer,
    ChangeKind,
    Claim,
    Glance,
    Hands,
    Input,
    Look,
    Notice,
    NoticeKind,
    ObjectChange,
    ObjectEvent,
    Pose,
    Purpose,
    Reach,
    ReachState,
    Settings,
    TouchSensing,
    TrustUpdate,
)

SAMPLES = ROOT / "test" / "recordings" / "samples"
FORMS = ("csv", "parquet", "bids")


def short_session(seconds=30):
    session = human_session()
    end_ns = session.events[0].stamp_ns + to_ns(seconds)
    events = [event for event in session.events if event.stamp_ns + event.duration_ns < end_ns]
    return Recording(
        {agent: stream[stream.stamp_ns < end_ns] for agent, stream in session.gaze.items()},
        events,
        [touch for touch in session.touches if touch.stamp_ns <= events[-1].stamp_ns],
    )


def with_every_input(session):
    first, second, third, *_ = session.events
    at_ns, model = first.stamp_ns - to_ns(1), inference.make_model()
    model.observe(first.object_id, True, False)
    beliefs = inference.dump_beliefs(model, "p02")
    inputs = [
        Settings(at_ns, "inference", 1, "p02", {"gamma0": 0.4, "role": "shadow"}, beliefs),
        Notice(at_ns, "recorder", NoticeKind.LOST, "touches", 1, at_ns + 1),
        TrustUpdate(at_ns, "p02", 2.5, 1 / 3),
        TouchSensing(at_ns, "table", True, hands=Hands.FREE),
        Look(at_ns, Agent.PARTNER, first.object_id, "a", to_ns(2)),
        Look(at_ns, Agent.SELF, "=face"),
        Glance(at_ns, Purpose.BID, first.object_id, alternatives=("a", "b")),
        Claim(first.stamp_ns + 1, first.event_id, float("nan"), True),
        Reach(first.stamp_ns + 2, first.event_id, ReachState.STARTED, "left arm"),
        ObjectChange(second.stamp_ns + 3, second.event_id, ChangeKind.MOVED),
        TouchSensing(third.stamp_ns - 1, "table", False),
    ]
    session = with_labels(session, lambda labels: labels | {"onset": "=1+1", "note": 'a\tb\n"c'})
    answers = [Answer(at_ns, "s", "p01", "trust", "Did you?", "-2", -2.0)]
    return replace(session, other_inputs=by_stamp(inputs), answers=answers)


@pytest.fixture(scope="module")
def bag(tmp_path_factory):
    return saved(tmp_path_factory.mktemp("bags") / "bag", with_every_input(short_session()))


@pytest.fixture(scope="module")
def exports(bag):
    for form in FORMS:
        hri_aif("export", bag, "--out", bag.parent / form, "--format", form)
    return {form: bag.parent / form for form in FORMS}


def decisions(bag, out):
    hri_aif("evaluate", bag, "--out", out, "--no-report")
    return [row | {"recording": ""} for row in rows_of(out / "decisions.csv")]


def test_the_sample_session_has_every_kind_of_input(bag):
    assert set(map(type, read_bag(bag).inputs())) == set(get_args(Input))


@pytest.mark.parametrize("form", FORMS)
def test_export_then_import_gives_the_same_recording_and_decisions(tmp_path, bag, exports, form):
    hri_aif("import", exports[form], "--out", tmp_path / "again")
    assert decisions(tmp_path / "again", tmp_path / "b") == decisions(bag, tmp_path / "a")
    before, after = read_bag(bag), read_bag(tmp_path / "again")
    for name in (field.name for field in fields(Recording) if field.name != "gaze"):
        assert repr(getattr(after, name)) == repr(getattr(before, name))
    pd.testing.assert_frame_equal(gaze_table(after.gaze), gaze_table(before.gaze), check_exact=True)


@pytest.mark.parametrize("touches", [None, []])
def test_no_touches_and_no_source_of_touches_stay_apart(tmp_path, touches):
    write_recording(tmp_path, "x", replace(shared_out(), touches=touches), ".csv")
    assert read_recording(tmp_path).touches == touches


def test_a_live_run_keeps_its_decisions_and_its_match_with_them(tmp_path):
    hri_aif("export", SAMPLES / "live_v1", "--out", tmp_path / "tables")
    hri_aif("import", tmp_path / "tables", "--out", tmp_path / "again")
    before = decisions(SAMPLES / "live_v1", tmp_path / "a")
    assert "live_match" in before[0]
    assert decisions(tmp_path / "again", tmp_path / "b") == before


@pytest.mark.parametrize("was_live", [True, False])
def test_a_bag_of_version_1_keeps_its_rules_through_export_and_import(tmp_path, was_live):
    """With gaze lost just before an object, where a later version would hold the last value."""
    old = read_bag(SAMPLES / "live_v1")
    onset_ns = old.events[-1].stamp_ns
    old = with_gaze_only(old, lambda t: (t < onset_ns - to_ns(1)) | (t > onset_ns))
    old = old if was_live else replace(old, other_inputs=[])
    write_recording(tmp_path / "tables", "old", old, ".csv")
    hri_aif("import", tmp_path / "tables", "--out", tmp_path / "again")

    def rows(recording):
        seen = views(RecordedSession("", recording), {})
        return repr([(view.parameters, list(view.rows())) for view in seen])

    assert rows(read_bag(tmp_path / "again")) == rows(old)
    assert rows(read_bag(saved(tmp_path / "copy", old))) == rows(old)
    assert own_view(replace(old, implied_settings={})).decisions.trials[-1].is_synchrony_held
    assert not own_view(old).decisions.trials[-1].is_synchrony_held


def test_recorded_windows_come_back_and_still_decide(tmp_path):
    session = short_session(15)
    first_ns, last_ns = session.gaze[Agent.SELF].stamp_ns[[0, -1]].tolist()
    measured = MeasuredWindows(session, {})
    windows = [w for at_ns in range(first_ns, last_ns, 10**9) for w in measured.closed_by(at_ns)]
    live = replace(
        session,
        windows=[replace(window, value=0.25, held=0.25, status=Status.OK) for window in windows],
        other_inputs=[Settings(first_ns, "synchrony", 1, "", {}, run_id="a")],
    )
    hri_aif("export", bag := saved(tmp_path / "bag", live), "--out", tmp_path / "tables")
    hri_aif("import", tmp_path / "tables", "--out", tmp_path / "again")
    after = decisions(tmp_path / "again", tmp_path / "b")
    assert (after, after[0]["synchrony"]) == (decisions(bag, tmp_path / "a"), "0.25")
    assert {row["synchrony"] for row in rows_of(tmp_path / "tables" / "synchrony.csv")} == {"0.25"}


def test_no_line_break_lets_text_begin_a_row(tmp_path):
    write_table(tmp_path / "table.csv", pd.DataFrame({"note": ["a\r=1+1"]}))
    assert rows_of(tmp_path / "table.csv") == [{"note": "a\r=1+1"}]


def test_an_export_of_format_1_is_read():
    recording = read_recording(SAMPLES / "export_v1")
    assert [event.object_id for event in recording.events] == ["cup", "=saw"]
    assert (len(recording.gaze[Agent.SELF]), len(recording.touches)) == (2, 2)


TEXTS = st.text(
    st.characters(codec="utf-8", exclude_characters="\0"), max_size=6
) | st.sampled_from(["", " a ", "=1", "'=1", "NA", "007", "1e3", "a\rb", "\n", '"', "-"])


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.lists(TEXTS, min_size=4, max_size=4), st.floats(), st.sampled_from([".csv", ".parquet"]))
def test_any_text_and_number_comes_back_exactly(tmp_path_factory, texts, number, suffix):
    a, b, c, d = texts
    event = ObjectEvent(2**60 + 1, a, b, 1, Pose(c, (number, 0.1, 0.0)), None, (a, d), {c: d})
    turned = replace(rays([3], [0, 0, 1], d), axes=GazeAxes.OPTICAL_FRAME)
    stream = GazeStream.concatenate([rays([1, 2], [[0.1, number, 1]] * 2, c), turned])
    claim, folder = Claim(1, d, number, False), tmp_path_factory.mktemp("export")
    write_recording(folder, a, Recording({Agent.SELF: stream}, [event], None, [claim]), suffix)
    back = read_recording(folder)
    assert repr((back.events, back.other_inputs)) == repr(([event], [claim]))
    assert back.gaze[Agent.SELF].frames == stream.frames
    np.testing.assert_array_equal(back.gaze[Agent.SELF].direction, stream.direction)


def test_the_tables_agree_with_evaluate_and_with_each_other(tmp_path, bag, exports):
    rows = rows_of(exports["csv"] / "trials.csv")
    assert [row | {"recording": ""} for row in rows] == decisions(bag, tmp_path)
    windows = {row["time_s"][:13]: row for row in rows_of(exports["csv"] / "synchrony.csv")}
    used = [row for row in rows if row["agent"] == "self" and row["synchrony"]]
    assert used
    for row in used:
        window = windows[row["window_end_s"][:13]]
        assert row["synchrony"] == window["held" if int(row["synchrony_held"]) else "synchrony"]
    for name in ("gaze", "looks", "synchrony"):
        text = pd.read_csv(exports["csv"] / f"{name}.csv").select_dtypes("number").dropna(axis=1)
        typed = pd.read_parquet(exports["parquet"] / f"{name}.parquet")
        np.testing.assert_allclose(text, typed[text.columns].astype(float))


def test_the_dictionary_explains_every_column(bag, exports):
    entries = rows_of(exports["csv"] / "dictionary.csv")
    described = {(row["table"], row["column"]): row["description"] for row in entries}
    for path in set(exports["csv"].rglob("*.csv")) - {exports["csv"] / "dictionary.csv"}:
        table = path.relative_to(exports["csv"]).with_suffix("").as_posix()
        assert all(described[table, column] for column in rows_of(path)[0])
    labels = {column for (_, column), text in described.items() if text == LABEL}
    assert labels == set(read_bag(bag).events[0].labels)


def test_text_is_no_formula(exports):
    assert rows_of(exports["csv"] / "trials.csv")[0]["onset"] == "'=1+1"
    assert rows_of(exports["csv"] / "looks.csv")[0]["object_id"] == "'=face"
    assert "\t'=1+1" in next(exports["bids"].rglob("*_events.tsv")).read_text()


def test_angles_are_left_and_up_in_any_axes():
    optical = replace(rays([1], [-1, -(2**0.5), 1]), axes=GazeAxes.OPTICAL_FRAME)
    table = gaze_table(
        {Agent.SELF: rays([1, 2], [[1, 1, 2**0.5], [0, 0, 0]]), Agent.PARTNER: optical}
    )
    np.testing.assert_allclose(table[["left_deg", "up_deg"]], [[45, 45], [np.nan] * 2, [45, 45]])


def test_a_look_lasts_until_the_next_or_until_it_lapses():
    said = [(1, "cup", 2), (2, "cup", 2), (3, "", 1), (6, "saw", 0)]
    looks = [Look(to_ns(at), Agent.PARTNER, name, "", to_ns(valid)) for at, name, valid in said]
    table = looks_table(Recording(other_inputs=looks))[["object_id", "onset_s", "duration_s"]]
    assert table.fillna({"duration_s": -1}).to_numpy().tolist() == [
        ["cup", 1, 2],
        ["", 3, 1],
        ["saw", 6, -1],
    ]


def test_a_study_gets_a_folder_for_each_recording_and_one_table_of_trials(tmp_path):
    study, out = tmp_path / "study", tmp_path / "out"
    shutil.copytree(saved(study / "a", shared_out(2)), study / "copy")
    saved(study / "day 2" / "b", shared_out(3, note="late"))
    saved(study / "gaze", Recording({Agent.SELF: rays([1, 2], [[1, 0, 0]] * 2)}))
    hri_aif("export", study, "--out", out, "--jobs", 1)
    first, evaluating = visible(out), ("--out", tmp_path / "results", "--no-report", "--jobs", 1)
    assert sorted(path.name for path in (out / "recordings").iterdir()) == ["a", "day_2_b", "gaze"]
    assert len(rows_of(out / "trials.csv")) == 2 * (4 + 6)
    assert "holds 3 recordings; name one" in refusal("import", out, "--out", tmp_path / "bag")
    hri_aif("import", out / "recordings" / "day_2_b", "--out", tmp_path / "bag")
    assert "6 events" in hri_aif("info", out / "recordings" / "day_2_b")
    assert "gaze: it has no object events" in refusal("evaluate", out, *evaluating)
    assert len(rows_of(tmp_path / "results" / "decisions.csv")) == 2 * (4 + 6)
    hri_aif("export", study, "--out", out, "--jobs", 1)
    assert visible(out) == first


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("gaze.csv", lambda text: text.replace(",", ";")),
        ("gaze.csv", lambda text: re.sub(r"\d{19}", "1.00E+18", text)),
        ("messages/object_events.csv", lambda text: text.replace("event_id", "id")),
        ("messages/touches.csv", lambda text: text.replace("bag,1000", "bag,1.0E+")),
        ("recording.json", lambda text: text.replace('"format": 1', '"format": 2')),
    ],
)
def test_a_damaged_export_is_refused_by_name(tmp_path, exports, name, change):
    file = shutil.copytree(exports["csv"], tmp_path / "tables") / name
    file.write_text(change(file.read_text()))
    assert f"{file}: " in refusal("import", tmp_path / "tables", "--out", tmp_path / "bag")


def test_each_person_is_a_subject_of_the_bids_data_set(exports):
    table = pd.read_csv(exports["bids"] / "participants.tsv", sep="\t")
    assert table["participant_id"].tolist() == ["sub-p01", "sub-p02"]
    first, second = (
        pd.read_csv(p, sep="\t") for p in sorted(exports["bids"].rglob("*_events.tsv"))
    )
    pd.testing.assert_series_equal(first["self_rt"], second["partner_rt"], check_names=False)


def test_the_bids_files_alone_give_the_same_decisions(tmp_path):
    bag = saved(tmp_path / "bag", short_session(20))
    hri_aif("export", bag, "--out", tmp_path / "bids", "--format", "bids")
    own, other = sorted((tmp_path / "bids").rglob("*eye1_physio.tsv.gz"))
    trials = ("--trials", next(own.parent.glob("*_events.tsv")))
    hri_aif("import", "--self", own, "--partner", other, *trials, "--out", tmp_path / "again")
    names = ["object_id", "synchrony", "action", "p_touch", "self_rt_s", "partner_rt_s"]
    before, after = (
        pd.DataFrame(decisions(path, tmp_path / "out"))[names] for path in (bag, tmp_path / "again")
    )
    pd.testing.assert_frame_equal(after, before)


def test_windows_in_bulk_are_those_that_decisions_ask_for_across_a_restart():
    session = short_session(15)
    starts = [int(session.gaze[Agent.SELF].stamp_ns[row]) for row in (0, 900)]
    runs = [Settings(at_ns, "synchrony", 1, "", {}, run_id=str(at_ns)) for at_ns in starts]
    recording = replace(session, other_inputs=runs)
    table, singly = synchrony_table(recording, {}), MeasuredWindows(recording, {})
    assert np.allclose(np.diff(table["time_s"]), 0.04)
    delay_ns = singly(starts[0]).closed_ns - singly(starts[0]).end_ns
    for row in table.iloc[::13].itertuples():
        window = singly(to_ns(row.time_s + 0.001) + delay_ns)
        assert (row.status, repr(row.synchrony)) == (window.status.name.lower(), repr(window.value))


@pytest.mark.skipif(not shutil.which("bids-validator-deno"), reason="no bids-validator-deno")
def test_the_official_validator_accepts_the_data_set(tmp_path, bag):
    odd = without_gaze([("a\tb", "s"), ("-", "")], participant="Zoë 1", partner="zo-1", value="x")
    others = [saved(tmp_path / "odd", odd), SAMPLES / "live_v1", SAMPLES / "gaze_v1"]
    hri_aif("export", bag, *others, "--out", tmp_path / "bids", "--format", "bids", "--jobs", 1)
    command = ["bids-validator-deno", tmp_path / "bids", "--json", "--max-rows", "-1"]
    issues = json.loads(subprocess.run(command, capture_output=True).stdout)["issues"]["issues"]
    assert [issue for issue in issues if issue["severity"] == "error"] == []
