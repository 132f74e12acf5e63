"""Lost gaze, and the rules that leave out trials, sessions and people."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.cli import hri_aif, refusal
from support.studies import (
    evaluated,
    human_session,
    own_view,
    result_table,
    saved,
    strict_json,
    trial_rows,
    with_gaze_only,
)

from hri_active_inference.errors import HriError
from hri_active_inference.evaluation.evaluation import evaluate
from hri_active_inference.evaluation.exclusion import RULES, screen
from hri_active_inference.evaluation.quality import lost_gaze
from hri_active_inference.evaluation.responses import study_table
from hri_active_inference.parameters.exclusion import ExclusionParameters
from hri_active_inference.stamps import to_ns
from hri_active_inference.values import Agent, Glance, Purpose


@pytest.fixture(scope="module")
def flawed(tmp_path_factory):
    """Each pair has a flaw of its own."""
    rows = trial_rows(trials=24)
    rows.loc[1, "self_rt"], rows.loc[2, "partner_rt"], rows.loc[3, "self_rt"] = 0.05, 12, 2.5
    rows.loc[rows["pair"] == "x3", "owner"] = rows["owner"].map(
        {"self": "partner", "partner": "self"}
    )
    decisions = evaluated(tmp_path_factory.mktemp("flawed"), rows, report=False).decisions
    trials = study_table(decisions).assign(self_gaze_lost=0.0, partner_gaze_lost=0.0)
    own = trials["agent"] == "self"
    trials.loc[own & (trials["session"] == "x1_1"), "self_gaze_lost"] = 0.4
    trials.loc[
        ~own & (trials["session"] == "x2_2") & (trials["trial"] == "7"), "self_gaze_lost"
    ] = 0.9
    return trials


def excluded(trials, **config):
    """Each session's excluded trials, which must be the same in both views."""
    gone = trials[screen(trials, config).excluded != ""]
    assert (gone.groupby("showing").size() == 2).all()
    numbers = gone[gone["agent"] == "self"].groupby("session")["trial"].agg(" ".join)
    return {name: "all" if len(text.split()) == 24 else text for name, text in numbers.items()}


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        ({}, {}),
        ({"min_rt_s": 0.1}, {"x0_1": "2"}),
        ({"max_rt_s": 10}, {"x0_1": "3"}),
        ({"max_rt_deviations": 8}, {"x0_1": "2 3 4"}),
        ({"max_trial_gaze_lost": 0.5}, {"x2_2": "7"}),
        ({"max_session_gaze_lost": 0.3}, {"x1_1": "all"}),
        ({"max_rt_deviations": 8, "max_trials_excluded": 0.1}, {"x0_1": "all"}),
        ({"min_accuracy": 0.5}, {"x3_1": "all", "x3_2": "all"}),
        ({"exclude_people": ["B2"]}, {"x2_1": "all", "x2_2": "all"}),
        ({"exclude_sessions": ["trials.csv/x1/x1_2/a1/b1"]}, {"x1_2": "all"}),
        ({"min_rt_s": 0.1, "exclusion_rules": "none"}, {}),
    ],
)
def test_each_rule_removes_its_own_flaw_for_both_people(flawed, config, expected):
    assert excluded(flawed, **config) == expected


def test_rules_that_do_not_apply_are_still_counted(flawed):
    steps = screen(flawed, {}).steps.set_index("rule")
    assert (steps["trials_left"] == 192).all()
    failing = steps["trials_failing"]
    assert failing[["max_session_gaze_lost", "min_rt_s", "min_accuracy"]].tolist() == [24, 1, 48]


def test_every_setting_is_a_rule():
    assert {rule.setting for rule in RULES} | {"exclusion_rules"} == {
        *ExclusionParameters.model_fields
    }


@settings(max_examples=8)
@given(st.floats(0, 0.95), st.floats(1.05, 20), st.floats(0.3, 1))
def test_the_counts_add_up_at_every_step(flawed, least, most, share):
    config = {"min_rt_s": least, "max_rt_s": most, "max_trials_excluded": share}
    screening = screen(flawed, config | {"exclusion_rules": "all"})
    steps = screening.steps
    assert (-steps["trials_left"].diff()[1:] == steps["trials_failing"][1:]).all()
    left = flawed[screening.excluded == ""]
    assert steps["trials_left"].iloc[-1] == (left["agent"] == "self").sum()
    assert steps["people_left"].iloc[-1] == left["participant"].nunique()


@pytest.mark.parametrize(
    ("config", "cause"),
    [({"exclude_people": ["a9"]}, "has no 'a9'"), ({"max_rt_s": 0.01}, "192 by max_rt_s")],
)
def test_a_misspelt_name_or_an_empty_study_is_refused(flawed, config, cause):
    with pytest.raises(HriError, match=cause):
        screen(flawed, config)


def test_excluding_a_person_gives_the_results_of_a_study_without_them(tmp_path):
    rows = trial_rows(rt=lambda row: 0.2 * (row["condition"] == "far"))
    without = evaluated(tmp_path / "without", rows[rows["pair"] != "x3"])
    dropped = evaluated(tmp_path / "dropped", rows, exclude_people=["b3"])
    assert dropped.findings[0].startswith("The exclusion rules removed 24 of 96 trials.")
    assert dropped.findings[1:] == without.findings
    pd.testing.assert_frame_equal(dropped.overview, without.overview)
    for name in ("behaviour", "behaviour_tests", "order_effects", "models", "accuracy"):
        tables = (result_table(tmp_path / run / "out", name) for run in ("dropped", "without"))
        pd.testing.assert_frame_equal(*tables)


def test_lost_gaze_counts_missing_and_invalid_samples_alike():
    recording = human_session()
    event, own = recording.events[5], recording.gaze[Agent.SELF]
    whole = replace(own, direction=np.tile([1.0, 0, 0], (len(own), 1)))
    lost = (own.stamp_ns >= event.stamp_ns) & (own.stamp_ns < event.stamp_ns + to_ns(2))
    invalid = replace(whole, direction=np.where(lost[:, None], np.nan, whole.direction))
    share = 2 / (float(event.labels["waiting_s"]) + event.duration_ns / 1e9)
    for stream in (invalid, whole[~lost]):
        found = lost_gaze(own_view(replace(recording, gaze={Agent.SELF: stream})))
        assert found["self_gaze_lost"][4:7].tolist() == pytest.approx([0, share, 0], abs=0.025)
        assert found["partner_gaze_lost"].isna().all()


@pytest.mark.parametrize(("away_s", "lost_s"), [([(0, 2)], 0), ([(-1, 3), (0.5, 0.5)], 1), ([], 2)])
def test_a_robots_glance_away_is_no_loss_of_its_partners_gaze(away_s, lost_s):
    recording = human_session()
    event, seen = recording.events[5], recording.gaze[Agent.PARTNER]
    whole = replace(seen, direction=np.tile([1.0, 0, 0], (len(seen), 1)))
    lost = (seen.stamp_ns >= event.stamp_ns) & (seen.stamp_ns < event.stamp_ns + to_ns(2))
    glances = [
        Glance(event.stamp_ns + to_ns(at_s), Purpose.TABLE, hides_partner_ns=to_ns(for_s))
        for at_s, for_s in away_s
    ]
    turning = replace(recording, gaze={Agent.PARTNER: whole[~lost]}, other_inputs=glances)
    watched_s = float(event.labels["waiting_s"]) + event.duration_ns / 1e9 - 2 * bool(glances)
    found = lost_gaze(own_view(turning))["partner_gaze_lost"]
    assert found[5] == pytest.approx(lost_s / watched_s, abs=0.04)


def test_the_command_excludes_only_when_asked_and_says_so(tmp_path):
    recording, out = human_session(), tmp_path / "out"
    half_ns = recording.events[12].stamp_ns
    bag = saved(tmp_path / "bag", with_gaze_only(recording, lambda stamps: stamps < half_ns))
    plain = evaluate([bag], out, report=False)
    assert "excluded" not in plain.decisions
    assert plain.overview["trials"].tolist() == [24]
    hri_aif("evaluate", bag, "--out", out, "--set", "max_trial_gaze_lost=0.6")
    decisions = pd.read_csv(out / "decisions.csv").query("agent == 'self'")
    assert (decisions["excluded"][12:] == "max_trial_gaze_lost").all()
    gone = decisions["excluded"].count()
    assert f"{gone} by max_trial_gaze_lost" in strict_json(out / "summary.json")["notes"][0]
    assert len(result_table(out, "synchrony_by_trial")) == 2 * (24 - gone)
    assert "leave no trial" in refusal(
        "evaluate", bag, "--out", out, "--set", "exclusion_rules=all"
    )
