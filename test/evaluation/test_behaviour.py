"""Accuracy, reaction times, order, the roster and questionnaires, against worked results."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.multitest import multipletests
from support.studies import evaluated, result_table, saved, shared_out, trial_rows

from hri_active_inference.evaluation import labels, statistics
from hri_active_inference.evaluation.behaviour_tables import roster_factors
from hri_active_inference.evaluation.evaluation import evaluate
from hri_active_inference.evaluation.responses import responses, study_table
from hri_active_inference.evaluation.statistics import NotComputed
from hri_active_inference.values import Answer


def planted(row):
    pair = int(row["pair"][1:])
    design = 0.2 * (row["condition"] == "far") + 0.1 * (row["difficulty"] == "tricky")
    return design - 0.15 * row["order"] + 0.5 * (pair >= 4) + 0.05 * pair


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    rows, folder = trial_rows(8, rt=planted), tmp_path_factory.mktemp("study")
    pair = rows["pair"].str[1:].astype(int)
    rows["roster.group"] = np.where(pair >= 4, np.where(pair % 2, "Old", "old"), "young")
    rows["roster.age"], rows["roster.remark"] = 20 + pair, "secret " + rows["pair"]
    return rows, evaluated(folder, rows), folder / "out"


def row_of(out, table, **keys):
    rows = result_table(out, table)
    (row,) = rows[(rows[list(keys)] == pd.Series(keys)).all(axis=1)].to_dict("records")
    return row


def test_reaction_times_are_means_over_pairs_of_each_persons_median(study):
    rows, _, out = study
    medians = rows.groupby(["condition", "pair"])[["self_rt", "partner_rt"]].median().mean(axis=1)
    levels = result_table(out, "behaviour").query("outcome == 'rt_s' and difficulty.isna()")
    assert levels["mean"].tolist() == pytest.approx(medians.groupby("condition").mean().tolist())
    test = row_of(out, "behaviour_tests", factor="condition", outcome="rt_s")
    steps = medians["far"] - medians["near"]
    assert test["p"] == pytest.approx(stats.ttest_rel(medians["far"], medians["near"]).pvalue)
    assert test["effect_size"] == pytest.approx(steps.mean() / steps.std())
    assert (test["pairs"], test["n_trials"]) == (8, 192)


def test_planted_effects_are_found_under_any_names(study):
    _, evaluation, out = study
    for table, factor, size in (
        ("behaviour_tests", "difficulty", -0.1),
        ("behaviour_tests", "condition × difficulty", 0.0),
        ("order_effects", "order", -0.15),
        ("roster_tests", "roster.group", 0.7),
    ):
        row = row_of(out, table, factor=factor, outcome="rt_s")
        assert row["difference"] == pytest.approx(size, abs=0.03 + size**2 / 10), factor
        assert (row["p_holm"] < 0.05) == bool(size), factor
    findings = " ".join(evaluation.findings)
    assert "reaction time fell from one session to the next" in findings
    assert "reaction time rose with age" in findings
    assert set(result_table(out, "deviations")["difficulty"]) == {"plain", "tricky"}
    right = row_of(out, "behaviour", condition="far", difficulty="tricky", outcome="correct")
    assert (right["mean"], right["base_rate"], right["n_trials"]) == (1, 0.5, 48)


def test_remarks_in_the_roster_are_no_factor_and_stay_off_the_page(study):
    *_, out = study
    assert "8 different" in row_of(out, "roster_tests", factor="roster.remark")["not_computed"]
    assert "secret" not in (out / "report.html").read_text("utf-8")


def crossover(random, pairs=8, balanced=True):
    first = np.arange(pairs) % 2 if balanced else np.zeros(pairs, int)
    cells = [(n, "ab"[k], 1 + (k != first[n])) for n in range(pairs) for k in (0, 1)]
    cells = pd.DataFrame(cells, columns=["unit", "condition", "position"])
    level = random.normal(0, 3, pairs)[cells["unit"]] + 2 * (cells["condition"] == "a")
    return cells.assign(y=level + random.normal(size=len(cells)))


def test_the_order_effect_is_a_crossovers_period_effect():
    cells = crossover(np.random.default_rng(1), pairs=9)
    steps = cells["y"][::2].to_numpy() - cells["y"][1::2].to_numpy()
    expected = stats.ttest_ind(steps[1::2], steps[::2])
    found = statistics.order_effect(cells, "y")
    assert (found["t"], found["p"], found["df"]) == pytest.approx((*expected, 7))


def test_one_order_for_all_cannot_show_an_order_effect():
    with pytest.raises(NotComputed, match="order cannot be told from condition"):
        statistics.order_effect(crossover(np.random.default_rng(2), balanced=False), "y")


def test_effect_sizes_between_pairs_equal_their_textbook_forms():
    x, y = (pd.Series(row) for row in np.random.default_rng(3).normal(size=(2, 9)))
    slope = statistics.slope_of_pairs(x, y)
    assert (slope["effect_size"], slope["p"]) == pytest.approx(tuple(stats.pearsonr(x, y)))
    groups = pd.DataFrame({"unit": range(9), "condition": [*"aaaabbbbb"], "y": y})
    cohens_d = stats.ttest_ind(y[:4], y[4:]).statistic * np.sqrt(1 / 4 + 1 / 5)
    hedges_g = statistics.contrast_of_pairs(groups, "y", "a", "b")["effect_size"]
    assert hedges_g == pytest.approx(cohens_d * (1 - 3 / 27))


@given(st.lists(st.floats(0, 1), min_size=1, max_size=8))
def test_holms_p_passes_over_tests_that_were_not_computed(p):
    adjusted = statistics.with_holm(pd.DataFrame({"p": [np.nan, *p], "not_computed": ""}))["p_holm"]
    expected = multipletests(p, method="holm")[1]
    assert adjusted.tolist() == pytest.approx([np.nan, *expected], nan_ok=True)


def test_each_person_keeps_their_own_roster_values_in_the_partners_view():
    own = {"roster.site": "lab", "roster.first_age": "20", "roster.age": "20"}
    assert labels.flipped(own) == {"roster.site": "lab", "roster.first_age": "20"} | {
        "partner_roster.age": "20"
    }
    assert labels.flipped(own | {"partner_roster.age": "31"})["roster.age"] == "31"
    assert labels.roster_columns(own) == ["roster.site", "roster.age"]


def test_an_agent_is_no_person_and_any_condition_can_be_alone(tmp_path):
    rows = trial_rows(3, ("solo", "all", "model"), trials=4)
    rows["partner_kind"] = rows["condition"].map({"solo": "none", "all": "human", "model": "agent"})
    rows["partner"] = rows["partner"].mask(rows["condition"] == "model", "agent")
    evaluation = evaluated(tmp_path, rows)
    overview = evaluation.overview.set_index("condition")
    assert overview["pairs"].tolist() == [3, 3, 3]
    assert overview["partner_accuracy"].isna().tolist() == [False, False, True]
    assert set(evaluation.decisions.query("agent == 'partner'")["condition"]) == {"all"}


def test_where_a_robot_is_self_the_person_is_its_partner(tmp_path):
    rows = trial_rows(1, ("near",), trials=4)
    decisions = evaluated(tmp_path, rows, report=False, role="robot").decisions
    people = responses(study_table(decisions, decisions["recording"]))
    assert set(people["participant"]) == {"b0"}
    assert people["rt_s"].tolist() == pytest.approx(rows["partner_rt"].tolist(), nan_ok=True)
    assert set(people["correct"].dropna()) == {1}


def test_a_spoiled_trial_has_no_reaction_time_and_is_neither_right_nor_wrong(tmp_path):
    rows = trial_rows(1, ("near",), trials=4).assign(spoiled=["", "a seat was hidden", "", ""])
    people = responses(study_table(evaluated(tmp_path, rows, report=False).decisions))
    assert people.groupby("trial")[["rt_s", "correct"]].count().sum(axis=1).tolist() == [3, 0, 3, 3]


def test_ratings_are_compared_between_conditions_and_a_skip_is_no_value(tmp_path):
    for pair in range(4):
        for condition, rating in (("near", 6 + pair % 2), ("far", 1 + pair // 3)):
            a, b = f"a{pair}", f"b{pair}"
            answers = [
                Answer(1, "s", a, "trust", "I trusted them.", "4", 4.0),  # changed afterwards
                Answer(2, "s", a, "trust", "I trusted them.", str(rating), float(rating)),
                Answer(3, "s", b, "trust", "I trusted them.", ""),
                Answer(4, "s", b, "remarks", "Anything else?", "<b>=fine"),
            ]
            recording = shared_out(condition=condition, participant=a, partner=b)
            saved(tmp_path / "study" / f"{condition}{pair}", replace(recording, answers=answers))
    evaluation = evaluate([tmp_path / "study"], out := tmp_path / "out", jobs=1)
    near = row_of(out, "answer_means", question_id="trust", condition="near")
    assert (near["mean"], near["n_answers"], near["skipped"]) == (6.5, 4, 4)
    assert "the rating of “trust” was lower for “far” than for “near”" in str(evaluation.findings)
    assert "&lt;b&gt;=fine" in evaluation.report.read_text("utf-8")
    assert "8 answers of 4 pairs" in (out / "figures" / "ratings.svg").read_text("utf-8")


def test_a_rosters_numbers_may_be_spelt_in_several_ways_or_be_missing(tmp_path):
    rows = trial_rows(pairs=6)

    def tests(name, ages, visits):
        for column, values in (("roster.age", ages), ("roster.visits", visits)):
            rows[column] = rows["pair"].map({f"x{n}": value for n, value in enumerate(values)})
        people = responses(study_table(evaluated(tmp_path / name, rows, report=False).decisions))
        return roster_factors(people.assign(position=1))[1]

    clean = tests("a", ["20", "21.5", "23", "31", "40", ""], "111222")
    typed = tests("b", ["20", "21,5", "23.0", "31", "40", "n/a"], [1, "1.0", 1, 2, "2,0", 2])
    pd.testing.assert_frame_equal(typed, clean)
    assert clean.dropna(subset="p").groupby("factor")["pairs"].max().tolist() == [5, 6]
