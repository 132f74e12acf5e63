"""Small tables, and the table of trials."""

import csv

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from support.recordings import S, save

from hri_active_inference.errors import HriError
from hri_active_inference.recordings import read_table, read_trials, write_table
from hri_active_inference.values import Agent, ObjectEvent, Pose, Touch

HEADER = "t_onset,t_offset,object_id,self_touched,partner_touched,self_rt,partner_rt"


def test_ids_stay_text_and_numbers_become_numbers(tmp_path):
    lines = [
        "Roster;;;;",
        "Pair ID;code;Age;ok;land",
        "1;007;2,5;TRUE;NA",
        ";;;;",
        "2;12;n/a;false;DE",
    ]
    table = read_table(save(tmp_path / "t.csv", lines))
    assert table.drop(columns="age").to_dict("list") == {
        "pair_id": ["1", "2"],
        "code": ["007", "12"],
        "ok": [True, False],
        "land": ["NA", "DE"],
    }
    np.testing.assert_array_equal(table["age"], [2.5, np.nan])
    assert table.attrs["lines"] == (3, 5)


@given(
    st.lists(
        st.text("=+-@'\",;|\t\n 1aä", min_size=1).map(str.strip).filter(bool),
        min_size=1,
        max_size=5,
    )
)
@example([";", "1\n,;"])
def test_text_never_becomes_a_formula_and_comes_back(tmp_path_factory, texts):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    write_table(path, pd.DataFrame({"object_id": texts, "=x": -1.5, "unknown": np.nan}))
    with path.open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    assert header[1] == "'=x"
    assert all(row[0][0] not in "=+-@" and row[1:] == ["-1.5", ""] for row in rows)
    table = read_table(path)
    assert table["object_id"].tolist() == texts
    assert (table["=x"] == -1.5).all()


def test_a_trial_becomes_an_event_and_its_touches(tmp_path):
    lines = [
        HEADER + ",prior,features,frame_id,x,y,z,Condition",
        "6,9,007,yes,yes,0.5,0.25,0.8,red|cup,table,1,2,3,bot",
        "1.5,4.5,b,0,0,,",
    ]
    found = read_trials(save(tmp_path / "t.csv", lines))
    pose, labels = Pose("table", (1, 2, 3)), {"condition": "bot"}
    assert found.events == [
        ObjectEvent(3 * S // 2, "2", "b", 3 * S),
        ObjectEvent(6 * S, "1", "007", 3 * S, pose, 0.8, ("red", "cup"), labels),
    ]
    assert found.touches == [
        Touch(6 * S + S // 4, "1", Agent.PARTNER),
        Touch(6 * S + S // 2, "1", Agent.SELF),
    ]


def test_what_the_table_does_not_say_stays_unknown(tmp_path):
    start = "t_onset,duration,object_id"
    assert read_trials(save(tmp_path / "a", [start, "1,2,a"])).touches is None
    found = read_trials(
        save(tmp_path / "b", [start + ",self_touched,partner_touched", "1,2,a,0,1"])
    )
    assert found.events[0].labels == {"untimed_touch": "partner"}
    assert "no reaction time" in found.notes[0]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("", "a header and no trials"),
        ("4,1,a,0,0,,\n", "line 2: the trial must end after its onset"),
        ("1,4,,0,0,,\n", "line 2: object_id is empty"),
        ("1,4,a,2,0,,\n", "self_touched is '2'"),
        ("1,4,a,,0,,\n", "self_touched is ''"),
        ("1,4,a,0,0,0.5,\n", "self_rt is given although"),
        ("1,4,a,1,0,988,\n", "must be seconds from the onset"),
        ("1,4,a,0,0,,\n\nsoon,4,a,0,0,,\n", "line 4: t_onset is 'soon'"),
        ("1,4,a,0,0,,\n1,4,a,0,0,,\n", "line 3: it repeats"),
        ("1,4,a,0,0,,\n5,8,a,1", "line 3, the last, is cut off"),
    ],
)
def test_a_faulty_trial_is_refused_by_its_line(tmp_path, rows, cause):
    (tmp_path / "t.csv").write_text(f"{HEADER}\n{rows}")
    with pytest.raises(HriError, match=rf"t\.csv: .*{cause}"):
        read_trials(tmp_path / "t.csv")


def test_missing_columns_are_named(tmp_path):
    with pytest.raises(HriError, match=r"needs t_offset or duration, and partner_touched or"):
        read_trials(save(tmp_path / "t.csv", ["t_onset,object_id,self_touched", "1,a,1"]))
