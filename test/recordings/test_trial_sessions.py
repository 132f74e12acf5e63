"""A study's table gives the same sessions however a lab keeps it, or names what is unclear."""

import pandas as pd
import pytest
from support.cli import hri_aif
from support.recordings import assert_same, save

from hri_active_inference.errors import HriError
from hri_active_inference.parameters.yaml_reader import parse_yaml
from hri_active_inference.recordings import read_trials
from hri_active_inference.recordings.trial_sessions import read_sessions

TOUCHES = "object_id,self_touched,partner_touched"
CLEAN = {"/p": ["cup", "saw", "pan"], "/q": ["saw", "cup", "pan"]}


def study(pair="pair", trial="trial", spelt=str, first_row_only=False):
    rows = [
        f"{'' if first_row_only and n else name[1:]},{spelt(n + 9)},{thing},1,0"
        for name, things in CLEAN.items()
        for n, thing in enumerate(things)
    ]
    return [f"{pair},{trial},{TOUCHES}", *rows]


def backwards(lines):
    return [lines[0], *lines[:0:-1]]


def sessions(tmp_path, lines):
    found = read_sessions(save(tmp_path / "t.csv", lines))
    return {each.suffix: [event.object_id for event in each.recording.events] for each in found}


@pytest.mark.parametrize(
    "lines",
    [
        study("dyad"),
        study("Dyad ID", "Trial Nr"),
        study("subject"),
        study(first_row_only=True),
        backwards(study(spelt="{:03}".format)),
        backwards(study(spelt="T{}".format)),
        [study()[0].replace(TOUCHES, "ObjectID,SelfTouched,PartnerTouched"), *study()[1:]],
        [study()[0], "p,,,,", *study()[1:], "q,,,,"],
    ],
)
def test_pairs_and_their_order_are_those_of_the_clean_table(tmp_path, lines):
    assert sessions(tmp_path, lines) == CLEAN


def test_what_was_filled_in_or_skipped_is_told_once(tmp_path):
    lines = [*study(first_row_only=True), ",12,,,"]
    found = read_sessions(save(tmp_path / "t.csv", lines))
    filled, skipped = (note for each in found for note in each.recording.notes)
    assert "empty cell of pair is read as the one above" in filled
    assert "skipped 1 rows with no object, time or touch, the first at line 8" in skipped


def test_trials_may_be_counted_anew_in_each_block_and_hold_several_objects(tmp_path):
    rows = ["2,1,c,1,0", "1,2,b,1,0", "1,1,a,1,0", "2,2,d,1,0", "2,2,e,0,1"]
    assert sessions(tmp_path, [f"block,trial,{TOUCHES}", *rows]) == {"": [*"abcde"]}


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (study("team"), "line 5: trial 9 comes again.* If 'team' tells pairs"),
        ([study("team")[0], *sorted(study()[1:], key=lambda row: row[2:])], "If 'team' tells"),
        ([line.partition(",")[2] for line in study()], "line 5: trial 9 comes again"),
        ([*study("team"), "q,,cup,1,0"], "line 5: trial 9 comes again"),
        ([*backwards(study()), "q,extra,cup,1,0"], "line 8 has no number in trial"),
        (["object_id,self_rt,partner_rt", "cup,0.5,0"], "line 2: partner_rt is 0, which may stand"),
        (["object_id,self_rt,partner_rt", "cup,-999,1"], "self_rt is -999, which may stand"),
        (["object_id,self_touch,partner_touch", "cup,1,0"], "'self_touch'.* name it self_touched"),
        (["object_id,touch_by_self", "cup,1"], "'touch_by_self' would be only a label"),
        ([f"{TOUCHES},t_onsets", "cup,1,0,5"], "name it t_onset"),
    ],
)
def test_what_would_merge_pairs_or_lose_touches_is_refused(tmp_path, lines, cause):
    with pytest.raises(HriError, match=rf"t\.csv: .*{cause}"):
        sessions(tmp_path, lines)


@pytest.mark.parametrize(
    ("name", "cause"), [("dyad", "the trials of 2 pairs"), ("team", "trial 1 comes again")]
)
def test_one_recording_does_not_get_the_trials_of_several_pairs(tmp_path, name, cause):
    lines = [f"{name},trial,t_onset,duration,object_id", "p,1,1,2,a", "p,2,5,2,b", "q,1,2,2,c"]
    with pytest.raises(HriError, match=cause):
        read_trials(save(tmp_path / "t.csv", lines))


def test_rows_with_no_number_stay_in_place_and_an_accent_has_one_spelling(tmp_path):
    rows = ["practice,S\u00e4ge,1,0", "1,Sa\u0308ge,1,0", ",cup,1,0", "2,cup,1,0"]
    found = sessions(tmp_path, [f"trial,{TOUCHES}", *rows])
    assert found == {"": ["S\u00e4ge", "S\u00e4ge", "cup", "cup"]}


def test_a_time_may_name_its_unit(tmp_path):
    clean = ["t_onset,duration,object_id,self_rt,partner_rt", "1.5,3,cup,0.25,"]
    named = ["t_onset [ms],Duration (s),object_id,self_rt_ms,partner_rt_ms", "1500,3,cup,250,"]
    assert_same(*(read_trials(save(tmp_path / "t.csv", lines)) for lines in (named, clean)))


@pytest.mark.parametrize("rt_s", [1.5, 9])
def test_a_touch_after_the_trials_end_is_a_touch(tmp_path, rt_s):
    rows = [f"{onset},1,cup,0,1,{rt_s}" for onset in (1, 20)]
    table = save(tmp_path / "t.csv", [f"t_onset,duration,{TOUCHES},partner_rt", *rows])
    hri_aif("evaluate", table, "--out", tmp_path / "out", "--no-report")
    own = pd.read_csv(tmp_path / "out" / "decisions.csv").head(2)
    assert (
        own[["partner_touched", "partner_rt_s", "learned"]].to_numpy().tolist()
        == [[1, rt_s, 1]] * 2
    )
    assert own["outcome_reason"].tolist() == ["late_take"] * 2


def test_of_a_key_that_yaml_has_twice_neither_wins():
    with pytest.raises(HriError, match="line 3: 'axes' is given twice"):
        parse_yaml("gaze:\n  axes: ros\n  axes: unity\n")
