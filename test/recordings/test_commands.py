"""`import` and `synchrony`, and how they put files on one clock."""

import json
import pickle
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from support.cli import hri_aif, refusal
from support.data import public_data
from support.recordings import S, assert_same, gaze_lines, save, wandering

from hri_active_inference import synchrony
from hri_active_inference.recordings import read_bag
from hri_active_inference.recordings.assemble import Opener
from hri_active_inference.values import Agent

TRIALS = ["t_onset,t_offset,object_id,self_rt,partner_rt", "0,0.4,cup,0.25,"]


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def files(tmp_path):
    def options(own_s, partner_s):
        save(tmp_path / "a.csv", gaze_lines(start_s=own_s))
        save(tmp_path / "b.csv", gaze_lines(start_s=partner_s, seed=1))
        save(tmp_path / "trials.csv", TRIALS)
        return ["import", "--self", "a.csv", "--partner", "b.csv", "--out", "bag"]

    return options


def starts(recording):
    stamps = [stream.stamp_ns[0] for stream in recording.gaze.values()]
    return [ns / S for ns in (*stamps, recording.events[0].stamp_ns, recording.touches[0].stamp_ns)]


@pytest.mark.parametrize("storage", ["mcap", "sqlite3"])
def test_times_from_zero_or_below_get_one_common_offset(files, storage):
    command = [*files(0, -0.2), "--trials", "trials.csv", "--storage", storage]
    hri_aif(*command)
    found = read_bag("bag")
    assert starts(found) == [1, 0.8, 1, 1.25]
    assert "exists already" in refusal(*command)


def test_trials_given_later_land_where_import_would_have_put_them(files, tmp_path):
    hri_aif(*files(0, 0))
    hri_aif(*files(0, 0)[:-1], "whole", "--trials", "trials.csv")
    opener = pickle.loads(pickle.dumps(Opener(trials=tmp_path / "trials.csv")))
    assert_same(opener("bag"), read_bag("whole"))


def test_clocks_that_never_meet_are_refused_until_they_are_aligned(files, tmp_path):
    command = [*files(500, 9000), "--trials", "trials.csv"]
    assert "never overlap. Give `--partner-offset start`" in refusal(*command)
    assert "Give `--trials-offset start`" in refusal(*command, "--partner-offset", "start")
    assert "expected seconds" in refusal(*command, "--partner-offset", "nan")
    assert not (tmp_path / "bag").exists()
    hri_aif(*command, "--partner-offset", "-8499.9", "--trials-offset", "start")
    assert starts(read_bag("bag")) == [500, 500.1, 500, 500.25]


def test_a_mapping_for_one_file_leaves_the_other_to_be_recognised(files, tmp_path):
    command = files(1, 1)
    save(tmp_path / "b.csv", ["ms,az,el", "1000,0,0", "1010,5,0"])
    hri_aif(*command, "--time", "ms", "--time-unit", "ms", "--angles", "az,el", "--axes", "ros")
    assert list(map(len, read_bag("bag").gaze.values())) == [50, 2]


def test_import_needs_a_session_or_its_parts(files):
    files(0, 0)
    assert "--self and --partner" in refusal("import", "--out", "bag")
    assert "one person's gaze" in refusal("import", "a.csv", "--out", "bag")


def test_the_stitched_session_imports_whole():
    folder = public_data("stitched-session")
    sides = ["--self", folder / "self_gaze.csv", "--partner", folder / "partner_gaze.csv"]
    hri_aif("import", *sides, "--trials", folder / "trials.csv", "--out", "bag")
    found, table = read_bag("bag"), pd.read_csv(folder / "self_gaze.csv")
    np.testing.assert_allclose(found.gaze[Agent.SELF].stamp_ns / S, table["t"] + 1)
    np.testing.assert_allclose(found.gaze[Agent.SELF].direction, table[list("xyz")], atol=2e-6)
    assert (len(found.events), len(found.touches)) == (16, 16)


def measure(tmp_path, own, partner):
    paths = [save(tmp_path / n, gaze_lines(directions=d)) for n, d in (("a", own), ("b", partner))]
    printed = hri_aif("synchrony", *paths, "--out", "out", "--set", "arrangement=side_by_side")
    return printed, json.loads((tmp_path / "out" / "synchrony.json").read_text())


def test_synchrony_finds_who_leads_and_writes_the_windows_of_sliding(tmp_path):
    gaze = wandering(4020).round(6)
    printed, facts = measure(tmp_path, gaze[:-20], gaze[20:])
    assert "leads:     partner, by 0.20 s" in printed
    assert facts["synchrony"] > 0.9
    assert facts["chance"] == pytest.approx(0.5, abs=0.1)
    table, times = pd.read_csv("out/synchrony.csv"), np.arange(4000) / 100
    expected = synchrony.sliding(times, gaze[:-20], times, gaze[20:], arrangement="side_by_side")
    np.testing.assert_allclose(table["time_s"], expected.time)
    np.testing.assert_allclose(table["synchrony"], expected.value, atol=1e-3)
    assert ElementTree.parse("out/synchrony.svg").getroot().tag.endswith("svg")


def test_strangers_are_at_chance_and_nobody_leads(tmp_path):
    _, facts = measure(tmp_path, wandering(4000, 1), wandering(4000, 2))
    assert (facts["above_chance"], facts["leader"], facts["lag_s"]) == (False, None, None)


def test_files_too_short_for_a_value_are_refused(files):
    files(0, 0)
    assert "no window has a value" in refusal("synchrony", "a.csv", "b.csv")
