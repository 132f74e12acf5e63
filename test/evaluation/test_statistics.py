"""Scores against scikit-learn's, and tests against worked results and their nominal rates."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import special, stats
from sklearn import metrics as reference

from benchmarks import study_quality
from hri_active_inference.evaluation import statistics
from hri_active_inference.evaluation.analysis import accuracy_deviations
from hri_active_inference.evaluation.metrics import Resampler, _weights
from hri_active_inference.evaluation.responses import study_table
from hri_active_inference.evaluation.statistics import NotComputed

SIDES = ("y", "human", "bot")


def study(random, pairs=7, effect=0.0, trials=12):
    """Values in (0, 1). Each session has its own level, and both people of a pair share theirs."""
    parts = []
    for unit in range(pairs):
        human, *bots = special.expit(
            random.normal(0, 0.3, (3, 1)) + random.normal(0, 1, (3, trials))
        )
        for person, bot in zip("ab", bots, strict=True):
            for condition, values in (("human", human + effect * (1 - human)), ("bot", bot)):
                parts += [(unit, f"{unit}{person}", condition, value) for value in values]
    return pd.DataFrame(parts, columns=["unit", "participant", "condition", "y"])


def labelled(*rows):
    plain = dict.fromkeys(("synchrony", "gamma", "action", "p_touch", "p_partner"), 0.5)
    plain |= {"agent": "self", "event_id": "e", "object_id": "cup", "reason": "", "learned": 1}
    plain |= {"self_touched": 1, "partner_touched": 0, "outcome_reason": "touched"}
    plain |= {"self_rt_s": 1.0, "partner_rt_s": np.nan, "synchrony_held": 0}
    return study_table(pd.DataFrame([plain | row for row in rows]))


@settings(max_examples=15)
@given(st.integers(0, 2**32), st.integers(0, 50))
def test_scores_equal_scikit_learns_in_the_sample_and_in_a_resample(seed, resample):
    random = np.random.default_rng(seed)
    units, truth = np.arange(120) % 6, np.arange(120) // 6 % 2 == 0
    p = np.clip(random.normal(0.4 + 0.2 * truth, 0.2), 0.1, 0.9).round(1)  # with many ties
    said, weights = p >= 0.5, {"sample_weight": _weights(6)[resample][units]}
    scores = Resampler(units).scores(truth, said, p)
    assert {name: values[resample] for name, values in scores.items()} == pytest.approx(
        {
            "accuracy": reference.accuracy_score(truth, said, **weights),
            "precision": reference.precision_score(truth, said, **weights),
            "recall": reference.recall_score(truth, said, **weights),
            "f1": reference.f1_score(truth, said, **weights),
            "auc": reference.roc_auc_score(truth, p, **weights),
            "mcc": reference.matthews_corrcoef(truth, said, **weights),
            "log_loss": reference.log_loss(truth, p, **weights),
        }
    )


def test_undefined_scores_are_no_numbers():
    nothing = np.zeros(10, bool)
    scores = Resampler(np.arange(10)).scores(nothing, nothing, np.zeros(10))
    undefined = {name for name, values in scores.items() if np.isnan(values[0])}
    assert undefined == {"precision", "recall", "f1", "auc", "mcc"}


def test_intervals_cover_the_truth_with_seven_pairs_and_need_five():
    random, resampler = np.random.default_rng(1), Resampler(np.arange(7))
    intervals = [resampler.interval(resampler.mean(random.normal(size=7))) for _ in range(1000)]
    assert 0.92 < np.mean([low < 0 < high for low, high in intervals]) < 0.97
    few = Resampler(np.arange(4))
    assert np.isnan(few.interval(few.mean(np.arange(4)))).all()


def test_the_main_test_keeps_its_rate_where_the_mixed_model_does_not():
    random = np.random.default_rng(2)
    studies = [study(random) for _ in range(400)]
    main = [statistics.contrast_of_pairs(data, *SIDES)["p"] < 0.05 for data in studies]
    assert 0.025 < np.mean(main) < 0.08
    assert (
        np.mean([statistics.mixed_model(data, *SIDES)["p"] < 0.05 for data in studies[:25]]) > 0.15
    )


def test_every_test_finds_a_difference_in_simulated_coupling():
    assert max(study_quality.between_conditions(1, gap=0.6).values()) < 0.05


@pytest.mark.soak
@pytest.mark.timeout(3600)
@pytest.mark.parametrize(
    ("measure", "test", "studies"),
    [
        (study_quality.between_conditions, study_quality.MAIN_TEST, 120),
        (study_quality.against_strangers, study_quality.STRANGERS, 60),
    ],
)
def test_simulated_studies_with_nothing_planted_alarm_at_5_percent(measure, test, studies):
    low, high = stats.binom.interval(0.99, studies, 0.05)
    assert low <= (study_quality.p_values(measure, 0.0, studies)[test] < 0.05).sum() <= high


def test_conditions_with_other_people_are_compared_by_welchs_test():
    data = study(np.random.default_rng(3), pairs=8, effect=0.5)
    data = data[(data["unit"] < 4) == (data["condition"] == "human")]
    result, means = statistics.contrast_of_pairs(data, *SIDES), data.groupby("unit")["y"].mean()
    assert result["p"] == pytest.approx(stats.ttest_ind(means[:4], means[4:], equal_var=False)[1])
    assert result["low"] > 0


def test_the_mixed_model_takes_0_and_1_and_in_balance_gives_the_mean_difference():
    data = study(np.random.default_rng(4), effect=0.3)
    data.loc[:1, "y"] = 0.0, 1.0
    logits = special.logit((data["y"] * (len(data) - 1) + 0.5) / len(data))
    means = logits.groupby(data["condition"]).mean()
    effect = statistics.mixed_model(data, *SIDES)["effect"]
    assert effect == pytest.approx(means["human"] - means["bot"])


def test_wilcoxon_counts_people():
    result = statistics.wilcoxon(study(np.random.default_rng(5), effect=0.9), *SIDES)
    assert (result["n"], result["statistic"], result["p"]) == (14, 0, pytest.approx(2 / 2**14))


@pytest.mark.parametrize(
    "test", [statistics.contrast_of_pairs, statistics.mixed_model, statistics.wilcoxon]
)
def test_too_few_pairs_or_no_variation_is_not_computed(test):
    with pytest.raises(NotComputed, match=r"needs 3 independent pairs.* has 2"):
        test(study(np.random.default_rng(6), pairs=2), *SIDES)
    with pytest.raises(NotComputed):
        test(study(np.random.default_rng(6)).assign(y=0.3), *SIDES)


def test_brown_forsythe_is_an_anova_on_distances_from_cell_medians():
    values = np.random.default_rng(7).normal(5, [[[1]], [[3]]], (2, 3, 14))
    index = pd.MultiIndex.from_product(
        [["easy", "hard"], [1, 2, 3], range(14)], names=["difficulty", "period", "unit"]
    )
    cells = pd.DataFrame({"deviation": values.ravel()}, index).reset_index()
    spread = np.abs(values - np.median(values, axis=2, keepdims=True))
    within = spread.var(axis=2, ddof=1).mean()
    difficulty, period, _ = statistics.brown_forsythe(cells)
    assert difficulty["statistic"] == pytest.approx(42 * spread.mean((1, 2)).var(ddof=1) / within)
    assert period["statistic"] == pytest.approx(28 * spread.mean((0, 2)).var(ddof=1) / within)
    assert (difficulty["df"], period["df"], period["df_error"]) == (1, 2, 78)


def test_deviations_are_from_peoples_accuracy_alone_where_leaving_can_be_right():
    alone = {"recording": "alone", "condition": "individual", "owner": "partner"}
    left = {"self_touched": 0, "learned": 0, "outcome_reason": "partner_absent"}
    human = {"recording": "pair", "condition": "human", "difficulty": "hard", "owner": "self"}
    trials = labelled(*[alone | left] * 3, alone, human, human | {"self_touched": 0}, human)
    assert accuracy_deviations(trials)["deviation"].tolist() == [0.25, -0.75, 0.25]


def test_whatever_shares_a_person_or_a_pair_is_one_unit():
    trials = labelled(
        {"recording": "1", "participant": "Ann", "partner": "bot"},
        {"recording": "2", "participant": "bob", "partner": "bot"},
        {"recording": "3", "participant": "ann", "partner": "BOB"},
        {"recording": "4", "participant": "cy", "partner": "bot", "pair": "x"},
        {"recording": "5", "pair": "X"},
        {"recording": "6"},
    )
    assert trials["unit"].tolist() == [0, 0, 0, 1, 1, 2]
