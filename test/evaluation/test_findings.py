"""The report claims no more than its data hold, and leaves nothing out unsaid."""

import json
import os
import re
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.replaying import import_vr_session
from support.studies import (
    evaluated,
    human_session,
    own_view,
    result_table,
    saved,
    trial_rows,
    with_gaze_only,
    with_labels,
    without_gaze,
)

from hri_active_inference.evaluation.evaluation import evaluate
from hri_active_inference.evaluation.report import findings
from hri_active_inference.evaluation.report.chart import Axis
from hri_active_inference.evaluation.synchrony_tables import MEASURES
from hri_active_inference.evaluation.traces import session_traces
from hri_active_inference.parameters.synchrony import SynchronyParameters
from hri_active_inference.stamps import to_ns
from hri_active_inference.values import Agent


def said(tmp_path, recording, **config):
    return " ".join(evaluate([saved(tmp_path / "bag", recording)], tmp_path, config).findings)


def texts(svg):
    return [text.text for text in ElementTree.parse(svg).findall(".//{*}text")]


def eight_trials():
    recording = human_session()
    events = recording.events[:8]
    touches = [t for t in recording.touches if t.event_id in {e.event_id for e in events}]
    return replace(recording, events=events, touches=touches)


@pytest.mark.parametrize("gap_s", [0.4, 49])
def test_no_line_is_drawn_across_time_with_no_samples(gap_s):
    recording = human_session()
    start_ns = recording.events[3].stamp_ns
    gapped = with_gaze_only(recording, lambda t: (t < start_ns) | (t > start_ns + to_ns(gap_s)))
    traces = session_traces(own_view(gapped), {}, SynchronyParameters())
    time_s, middle_s = traces.gaze[Agent.PARTNER].time_s, traces.spans[3, 0] + gap_s / 2
    assert not ((time_s[:-1] < middle_s) & (time_s[1:] > middle_s)).any()
    assert np.nanmin(time_s) < middle_s < np.nanmax(time_s)


def test_the_box_task_is_said_to_have_no_synchrony_and_to_be_worse_than_guessing(tmp_path):
    sentences = " ".join(evaluate([import_vr_session(tmp_path)], tmp_path / "out").findings)
    assert "Synchrony could not be measured for any decision" in sentences
    assert "In 11 trials the model went by an earlier value" in sentences
    assert "averaged" not in sentences
    assert "gaze was not being recorded just before the object appeared" in sentences
    assert (
        "92 % of 12 trials of 1 pair (always guessing the commoner outcome gives 96 %)" in sentences
    )
    assert "In 22 of its 24 predictions of the partner it said 50:50" in sentences


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda gaze: {}, "no gaze was recorded"),
        (lambda gaze: {Agent.SELF: gaze[Agent.SELF]}, "only one side's gaze"),
        (lambda gaze: {a: replace(s, direction=s.direction * 0 + 1) for a, s in gaze.items()}, ""),
    ],
)
def test_a_session_with_no_synchrony_says_why(tmp_path, change, cause):
    recording = eight_trials()
    sentences = said(tmp_path, replace(recording, gaze=change(recording.gaze)))
    assert re.search(
        f"Synchrony could not be measured for any decision.*{cause or 'did not move'}", sentences
    )


def test_a_mean_of_few_trials_says_how_few(tmp_path):
    recording = eight_trials()
    sentences = said(
        tmp_path, with_gaze_only(recording, lambda t: t < recording.events[1].stamp_ns)
    )
    known = (
        result_table(tmp_path, "synchrony_by_trial").query("agent == 'self'")["synchrony"].count()
    )
    assert 1 <= known <= 3
    assert f"It had a value in {known} of 8 trials of 1 pair." in sentences
    assert f"could not be measured in {8 - known} of 8 trials" in sentences


def test_a_held_value_is_marked_and_counts_as_no_measurement(tmp_path):
    recording = eight_trials()
    onset_ns = recording.events[5].stamp_ns
    said(tmp_path, with_gaze_only(recording, lambda t: (t < onset_ns - to_ns(1)) | (t > onset_ns)))
    decisions = pd.read_csv(tmp_path / "decisions.csv")
    held = decisions["synchrony_held"] == 1
    assert held[5]
    assert decisions["synchrony"][held].notna().all()
    measured = decisions["synchrony"].mask(held)
    for name in ("synchrony_by_trial", "responses"):
        np.testing.assert_allclose(result_table(tmp_path, name)["synchrony"], measured, rtol=1e-5)
    assert result_table(tmp_path, "trial_quality")["held"].tolist() == held.tolist()
    (overview,) = json.loads((tmp_path / "summary.json").read_text())["overview"]
    for mean in (overview["mean_synchrony"], result_table(tmp_path, "synchrony")["mean"][0]):
        assert mean == pytest.approx(measured.mean(), rel=1e-5)
    assert f"{decisions['synchrony'][5]:.2f} held" in (tmp_path / "report.html").read_text()


def test_a_pointer_is_not_passed_off_as_gaze(tmp_path):
    recording = with_labels(eight_trials(), lambda old: {**old, "gaze_source": "pointer"})
    assert "In 8 trials of 1 pair, the mouse pointer stood in for gaze" in said(tmp_path, recording)


def test_every_accuracy_has_its_base_rate(tmp_path):
    recording = without_gaze([(f"o{n}", "sp") for n in range(9)] + [("o9", "")], difficulty="hard")
    assert said(tmp_path, recording).count("90 %") == 3  # with self's base rate, and not its 10 %
    assert set(result_table(tmp_path, "models")["base_rate"]) == {0.9}
    rates = result_table(tmp_path, "accuracy")[["partner_base_rate", "self_base_rate"]]
    assert set(rates.to_numpy().ravel()) == {0.9}
    assert "base rate" in texts(tmp_path / "figures" / "figure8_partner_accuracy.svg")


@pytest.mark.parametrize(
    ("config", "name"),
    [
        ({"model": "concept"}, "concept"),
        ({"model": "counts"}, "counts"),
        ({"kl": "successive"}, "dual_layer (kl=successive, gamma_on=risk)"),
    ],
)
def test_the_findings_are_all_of_the_model_in_use_and_name_it(tmp_path, config, name):
    first, second, *_ = evaluated(tmp_path, trial_rows(1, ("near",)), **config).findings
    assert first.startswith(f"The model “{name}” predicted")
    losses = result_table(tmp_path / "out", "models").query("metric == 'log_loss'")
    loss = losses[(losses["model"] == name) & (losses["target"] == "partner")]["value"].item()
    assert f"“{name}” has a log loss of {loss:.3f}" in second


@pytest.mark.parametrize(
    ("index_p", "distance", "expected"),
    [
        (0.01, -1, "The same shows in DTW distance while waiting."),
        (0.01, 1, "disagree: gaze was closer in the b condition by DTW distance while waiting."),
        (0.5, -1, "disagree: gaze was closer in the a condition by DTW distance while waiting."),
    ],
)
def test_measures_that_disagree_are_named(index_p, distance, expected):
    same = {"first": "a", "second": "b", "low": 0, "high": 2, "pairs": 7, "n_trials": 70}
    p = [index_p, 0.01, 1, 1, 1]
    tests = {"measure": MEASURES, "difference": [1, distance, 1, 1, 1], "p": p, "p_holm": p}
    (sentence,) = findings.between_conditions(pd.DataFrame(same | tests | {"effect_size": 0.8}))
    assert sentence.startswith("The synchrony index was")
    assert "dz = 0.80" in sentence.replace("\xa0", " ")
    assert sentence.endswith(expected)


def test_figures_hold_every_condition(tmp_path):
    names = tuple(f"a very long name for a condition, which ends in number {n}" for n in range(8))
    evaluated(tmp_path, trial_rows(2, names, trials=4))
    for figure in ("behaviour", "figure7_min_free_energy", "figure8_partner_accuracy"):
        labels = " ".join(texts(tmp_path / "out" / "figures" / f"{figure}.svg"))
        assert all(f"number {n}" in labels for n in range(8)), figure


def test_conditions_with_no_synchrony_get_a_reason_and_no_empty_panel(tmp_path):
    for pair in (1, 2):
        recording = human_session(pair)
        saved(tmp_path / "study" / f"seen{pair}", recording)
    unseen = with_labels(replace(recording, gaze={}), lambda old: {**old, "condition": "dark"})
    saved(tmp_path / "study" / "unseen", unseen)
    evaluate(
        [tmp_path / "study"], tmp_path / "out", {"window_s": 30.0, "min_valid_share": 0.7}, jobs=1
    )
    labels = texts(tmp_path / "out" / "figures" / "synchrony.svg")
    assert labels[labels.index("dark") + 1] == "unknown: too little gaze from both"


def test_a_large_study_has_a_page_with_every_trial_for_each_session(tmp_path):
    report = evaluated(tmp_path, trial_rows(2, ("near",), trials=640)).report
    links = re.findall(r'href="(sessions/[^"]+)"', report.read_text("utf-8"))
    assert len(links) == 2
    page = (report.parent / links[0]).read_text("utf-8")
    assert page.count('<td data-h="Trial">640<') == 2


@given(st.lists(st.floats(-1e9, 1e9) | st.just(np.nan), max_size=4), st.integers(4, 7))
def test_an_axis_holds_any_values_and_has_ticks(values, most):
    axis = Axis.over("", values, most)
    places = axis.place([*np.array(values)[~np.isnan(values)], *axis.ticks])
    assert ((places > -1e-6) & (places < 1 + 1e-6)).all()
    assert 1 <= len(axis.ticks) <= most + 1


@pytest.mark.parametrize("seed", range(int(os.environ.get("HRI_AIF_EXAMPLES", 4))))
def test_a_study_with_holes_anywhere_gets_a_report_with_no_false_number(tmp_path, seed):
    random = np.random.default_rng(seed)
    conditions = tuple(random.permutation(["human", "bot", "practice", "all"])[: 1 + seed % 3])
    rows = trial_rows(random.integers(1, 6), conditions, random.integers(1, 7), seed)
    rows["roster.hand"] = random.choice(["left", "right", "7"], len(rows))
    for column in ("order", "owner", "difficulty", "self_rt", "partner_rt", "roster.hand"):
        if column in rows:
            rows[column] = rows[column].mask(random.random(len(rows)) < random.choice([0, 0.5, 1]))
    evaluation = evaluated(tmp_path, rows, role=str(random.choice(["shadow", "shadow", "robot"])))
    page = evaluation.report.read_text("utf-8")
    assert evaluation.findings
    assert not re.search(r"\b(nan|inf|None)\b", page)
