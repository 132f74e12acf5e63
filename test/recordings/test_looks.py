import json
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from support.cli import hri_aif, refusal
from support.data import public_data
from support.looks import as_looks, later, wandering
from support.recordings import gaze_lines, save

from hri_active_inference.recordings import read_bag, read_table
from hri_active_inference.recordings.looks import read_looks
from hri_active_inference.synchrony import joint_attention
from hri_active_inference.values import Look

OWN = [(round(start, 3), round(end, 3), name) for start, end, name in wandering(1, 90, start=1)]


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def table(looks, **columns):
    return pd.DataFrame(looks, columns=["start", "end", "object"]).assign(**columns)


def write(name, *tables):
    pd.concat(tables).to_csv(name, index=False)
    return name


def facts(*arguments):
    printed = hri_aif("synchrony", *arguments, "--out", "out")
    with open("out/synchrony.json") as file:  # noqa: PTH123
        return printed, json.load(file)["joint_attention"]


def test_two_tables_give_joint_attention_and_who_leads():
    other = later(OWN, -0.4)
    printed, found = facts(write("a.csv", table(OWN)), write("b.csv", table(other)))
    assert "leads:           partner; self was first" in printed
    assert found["joint_attention"] > 0.9
    assert found["chance"] == pytest.approx(0.5, abs=0.1)
    windows, expected = read_table("out/synchrony.csv"), joint_attention(OWN, other)
    np.testing.assert_allclose(windows["joint_attention"], expected.value)
    np.testing.assert_allclose(windows["joint_lead"], expected.lead)
    assert ElementTree.parse("out/synchrony.svg").getroot().tag.endswith("svg")
    assert facts("a.csv", "b.csv", "--partner-offset", 0.8)[1]["leader"] == "self"


def test_strangers_are_at_chance_and_nobody_leads():
    both = write("both.csv", table(OWN, who="A"), table(wandering(2, 90), who="B"))
    _, found = facts(both)
    assert (found["above_chance"], found["leader"]) == (False, None)


def test_an_imported_table_comes_back_and_sets_gamma(tmp_path):
    own = later(OWN, -1)
    both = write("both.csv", table(later(own, 0.4), who="partner"), table(own, who="Self"))
    (tmp_path / "trials.csv").write_text("t_onset,duration,object_id\n2,1,cup\n40,1,cup\n")
    assert f"{len(OWN)} of self" in hri_aif(
        "import", both, "--trials", "trials.csv", "--out", "bag"
    )
    assert read_bag("bag").of(Look) == as_looks(OWN, later(OWN, 0.4))
    assert "--save-map" not in hri_aif("info", "bag")
    hri_aif("evaluate", "bag", "--out", "results", "--no-report")
    decisions = read_table("results/decisions.csv").query("agent == 'self'")
    assert decisions["synchrony"].isna().tolist() == [True, False]
    assert decisions["gamma"].iloc[1] > 0.8


def test_looks_go_beside_gaze(tmp_path):
    rays = np.random.default_rng(0).normal([1, 0, 0], 0.2, (60, 3)).repeat(50, axis=0)
    gaze = save(tmp_path / "gaze.csv", gaze_lines(directions=rays))
    both = write("both.csv", table(OWN, who="A"), table(later(OWN, 0.4), who="B"))
    printed, _ = facts(gaze, gaze, "--looks", both)
    assert "\nsynchrony: " in printed
    assert "\njoint attention: " in printed
    windows = read_table("out/synchrony.csv")
    assert windows[["synchrony", "joint_attention"]].notna().all(axis=1).any()
    assert "who" in refusal("synchrony", gaze, gaze, "--looks", write("a.csv", table(OWN)))
    late = write("late.csv", *(table(later(OWN, 900), who=who) for who in "AB"))
    assert "never overlap" in refusal("synchrony", gaze, gaze, "--looks", late)


def test_a_table_as_people_save_it_gives_the_same(tmp_path):
    (tmp_path / "clean.csv").write_text("start,end,object\n1.5,2,cup\n2.5,3,face\n4,5,cup\n")
    (tmp_path / "saved.csv").write_text(
        "Coded by lab 2\n\nStart Time;End Time;AOI\n2,5;3;FACE\n1,5;2; cup\n;;\n3;4;\n4;5;Cup\n"
    )
    saved = read_looks("saved.csv")
    assert saved.other_inputs == read_looks("clean.csv").other_inputs
    assert "skipped 1 rows" in saved.notes[0]


@pytest.mark.parametrize(
    ("tables", "words"),
    [
        ([table([(2, 1, "cup")])], "line 2: the look ends before it starts"),
        ([table([(1, 2, "cup"), ("soon", 4, "cup")])], "line 3: start is 'soon'"),
        ([table([(1, None, "cup")])], "line 2: end is empty"),
        ([table([(1, 2, "")])], "no look"),
        ([table(OWN).assign(start=lambda t: t.start * 1e3, end=lambda t: t.end * 1e3)], "seconds"),
        ([table(OWN, who=who) for who in "ABC"], "names 3 people"),
        ([table(wandering(n, 90), pair=n) for n in (1, 2)], "--where pair==1"),
        ([table(OWN[:3], who=who) for who in "AB"], "no window has a value"),
        ([table(OWN)], "one person's"),
    ],
)
def test_a_table_that_cannot_be_one_pairs_looks_is_refused(tables, words):
    assert words in refusal("synchrony", write("looks.csv", *tables))


def test_a_real_child_and_parent_are_above_chance():
    looks, options = public_data("toy-play") / "looks.csv", ("--set", "hop_s=0.5")
    assert "--where pair==1" in refusal("synchrony", looks)
    _, found = facts(looks, "--where", "pair==1", *options)
    sides = "--where", "self:who==parent", "--where", "partner:who==child"
    _, turned = facts(looks, looks, "--where", "pair==1", *sides, *options)
    assert (turned["self_led"], turned["partner_led"]) == (found["partner_led"], found["self_led"])
    assert found["above_chance"]
    assert found["chance"] == pytest.approx(0.5, abs=0.06)
