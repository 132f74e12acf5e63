"""`hri-aif power`."""

import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.power import TTestPower
from support.cli import hri_aif, refusal
from support.studies import strict_json

from hri_active_inference.evaluation.power import pair_means, power_curve, simulate_pool

DESIGN = """
categories: [fruit, toys]
objects: [{id: apple, category: fruit}, {id: ball, category: toys}]
conditions: [{name: people, partner: human}, {name: machine, partner: %s}]
timing: {showings: 5, lead_in_s: 6, waiting_s: 0.5, showing_s: 2}
"""


def design(folder, partner="bot"):
    (path := folder / "design.yaml").write_text(DESIGN % partner)
    return path


@pytest.mark.parametrize("dz", [0.0, 0.4, 1.0])
def test_with_normal_differences_the_power_is_the_textbooks(dz):
    drawn = np.random.default_rng(0).normal(size=2000)
    differences = (drawn - drawn.mean()) / drawn.std() + dz
    for row in power_curve(differences, (5, 20), 0):
        assert row["power"] == pytest.approx(TTestPower().power(dz, row["pairs"], 0.05), abs=0.025)


def test_the_interval_allows_for_a_small_pool():
    random, truth = np.random.default_rng(1), TTestPower().power(0.6, 12, 0.05)
    rows = [next(power_curve(random.normal(0.6, 1, 40), [12], seed)) for seed in range(20)]
    assert sum(row["low"] <= truth <= row["high"] for row in rows) >= 17
    assert np.median([row["high"] - row["low"] for row in rows]) < 0.7


def test_the_pool_gives_the_difference_that_evaluate_reports(tmp_path):
    file, study, out = design(tmp_path), tmp_path / "study", tmp_path / "out"
    hri_aif("simulate", "--design", file, "--pairs", 3, "--seed", 4, "--out", study, "--jobs", 1)
    hri_aif("evaluate", study, "--out", out, "--jobs", 1)
    main_test = pd.read_csv(out / "tables" / "contrasts.csv").iloc[0]
    means = pair_means(simulate_pool(3, 4, {"design": str(file)}, 1))
    levels = means.groupby("condition")["synchrony"].mean()
    difference = levels[main_test["first"]] - levels[main_test["second"]]
    assert (main_test["test"], main_test["difference"]) == ("paired t", pytest.approx(difference))


def test_power_rises_with_pairs_and_recovery_is_of_the_chosen_model(tmp_path):
    printed = hri_aif(
        *("power", "--design", design(tmp_path, "agent"), "--pairs", "3,12", "--pool", 10),
        *("--set", "model=repeat_last", "--recoveries", 12, "--jobs", 1, "--out", tmp_path),
    )
    few, many = pd.read_csv(tmp_path / "power.csv").itertuples()
    assert few.low <= few.power < many.power <= many.high
    assert many.power > 0.9
    assert "simulated people" in printed
    assert [row["parameter"] for row in strict_json(tmp_path / "power.json")["recovery"]] == [
        "lapse"
    ]


def test_one_condition_has_no_main_test(tmp_path):
    options = ("--pool", 10, "--recoveries", 0, "--jobs", 1, "--set", "showings=1")
    assert "not computed" in hri_aif("power", "--design", design(tmp_path, "none"), *options)


@pytest.mark.parametrize("option", ["--pairs=2", "--pairs=5,x", "--pairs=99999", "--pool=3"])
def test_sizes_that_make_no_sense_are_refused(option):
    assert "Error" in refusal("power", option)
