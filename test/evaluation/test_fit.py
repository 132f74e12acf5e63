"""`hri-aif fit`, and the likelihood beneath it."""

from dataclasses import replace
from typing import get_args

import numpy as np
import pandas as pd
import pytest
from scipy import optimize
from support.cli import hri_aif, refusal
from support.studies import own_view, saved, shared_out, strict_json, without_gaze

from hri_active_inference.evaluation.fitting import fit
from hri_active_inference.evaluation.likelihood import Likelihood
from hri_active_inference.evaluation.statistics import NotComputed
from hri_active_inference.inference import Evidence
from hri_active_inference.parameters import load_config
from hri_active_inference.parameters.model import ModelParameters
from hri_active_inference.session.transcript import PREDICTED, Transcript
from hri_active_inference.values import Agent, Touch

TRUTH = {"alpha": 0.4, "kappa": 0.5, "tau": 0.25}
DUAL_LAYER = {"alpha": (0.01, 1), "kappa": (0, 3), "tau": (0.15, 10)}


def person(seed, objects, showings, **parameters):
    """Someone who acts as the model does, with a partner who keeps to every other object."""
    random = np.random.default_rng(seed)
    trials = [
        (str(name), "p" * (random.random() < (0.85 if name % 2 else 0.15)))
        for _ in range(showings)
        for name in range(objects)
    ]
    transcript = own_view(without_gaze(trials)).transcript
    return transcript.acted(ModelParameters(**TRUTH | parameters), random)


def estimate(transcript, **base):
    return Likelihood.of(transcript, ModelParameters(**base)).maximise(
        np.ones(len(transcript.trials), bool)
    )


def table_of(path, people):
    rows = [
        (pair, s.object_id, int(s.self_touched), int(s.partner_touched))
        for pair, transcript in enumerate(people)
        for s in transcript.trials
    ]
    frame = pd.DataFrame(rows, columns=["pair", "object_id", "a_touched", "b_touched"])
    frame.assign(participant="../p" + frame["pair"].astype(str), partner="bot").to_csv(path)
    return path


def test_known_parameters_are_recovered():
    found = estimate(person(0, 200, 20))
    for name in ("alpha", "tau"):
        assert found.value(name) == pytest.approx(TRUTH[name], rel=0.3)
    assert found.intervals.keys() == {"alpha", "kappa"}
    for name, (low, high) in found.intervals.items():
        assert low <= TRUTH[name] <= high


@pytest.mark.parametrize(
    ("variant", "bounds"),
    [
        ({}, DUAL_LAYER),
        ({"gamma_on": "kl", "kl": "successive"}, DUAL_LAYER),
        (
            {"model": "concept"},
            {"lapse": (0.001, 0.4), "change_rate": (1e-4, 0.5), "tau": (0.1, 9)},
        ),
        ({"model": "repeat_last"}, {"lapse": (0.001, 0.4)}),
    ],
)
def test_the_maximum_is_that_of_the_models_own_probabilities(variant, bounds):
    transcript = person(1, 20, 20, **variant)
    touched = np.array([trial.self_touched for trial in transcript.trials])

    def log_likelihood(values):
        parameters = ModelParameters(**variant, **dict(zip(bounds, values, strict=True)))
        p = transcript.play(parameters)[:, PREDICTED.index("p_touch")]
        return np.log(np.where(touched, p, 1 - p)).sum()

    found = estimate(transcript, **variant)
    best = [getattr(found.parameters, name) for name in bounds]
    assert log_likelihood(best) == pytest.approx(found.log_likelihood)
    start = [getattr(ModelParameters(**TRUTH), name) for name in bounds]
    searched = optimize.minimize(lambda x: -log_likelihood(x), start, bounds=[*bounds.values()])
    assert found.log_likelihood > -searched.fun - (0.1 if "model" in variant else 0.01)


def test_concepts_parameters_lie_in_their_intervals():
    truth = {"lapse": 0.05, "change_rate": 0.15, "attention": 6.0, "tau": 0.25}
    random, base = np.random.default_rng(3), person(3, 30, 10)
    evidence = [Evidence(random.uniform(0.1, 0.7)) for _ in base.trials]
    trials = [
        replace(t, at_onset=e, at_close=e) for t, e in zip(base.trials, evidence, strict=True)
    ]
    acted = Transcript(trials, base.steps).acted(ModelParameters(model="concept", **truth), random)
    found = estimate(acted, model="concept")
    assert found.value("tau") == pytest.approx(truth["tau"], rel=0.3)
    assert found.intervals
    for name, (low, high) in found.intervals.items():
        assert low <= truth[name] <= high


@pytest.mark.parametrize("model", get_args(ModelParameters.model_fields["model"].annotation))
def test_every_model_is_fitted_and_its_config_gives_that_likelihood(tmp_path, model):
    # Someone takes an object after its trial has closed, which corrects what that had taught.
    transcript = person(4, 4, 10)
    trials = [
        (t.object_id, "s" * t.self_touched + "p" * t.partner_touched) for t in transcript.trials
    ]
    recording = without_gaze([*trials, ("0", ""), ("0", "s")], partner="bot")
    missed = recording.events[-2]
    late = Touch(missed.stamp_ns + missed.duration_ns + 10**9, missed.event_id, Agent.PARTNER)
    bag = saved(tmp_path / "bag", replace(recording, touches=[*recording.touches, late]))
    hri_aif("fit", bag, "--out", tmp_path / "fit", "--set", f"model={model}", "--recoveries", 0)
    config = ("--config", tmp_path / "fit" / "config.yaml")
    hri_aif("evaluate", bag, "--out", tmp_path / "again", "--no-report", *config)
    rows = pd.read_csv(tmp_path / "again" / "decisions.csv")
    assert rows["outcome_reason"].iloc[-2] == "late_take"
    logs = np.log(np.where(rows["self_touched"], rows["p_touch"], 1 - rows["p_touch"]))
    everyone = strict_json(tmp_path / "fit" / "fit.json")["parameters"][-1]
    assert everyone["log_likelihood"] == pytest.approx(logs.sum())


def test_with_two_showings_alpha_cannot_be_told_and_keeps_its_value():
    found = estimate(person(2, 100, 2), alpha=0.7)
    assert np.isnan(found.value("alpha"))
    assert found.parameters.alpha == 0.7


@pytest.mark.parametrize(
    ("trials", "cause"),
    [
        ([("cup", "s"), ("saw", "p")] * 10, "never wrong"),
        ([(str(n), "s") for n in range(20)], "no object was shown twice"),
        ([("cup", "s")] * 5, "needs 10"),
    ],
)
def test_where_there_is_no_maximum_there_is_no_number(trials, cause):
    with pytest.raises(NotComputed, match=cause):
        estimate(own_view(without_gaze(trials)).transcript)


def test_fit_writes_configs_that_load_and_predict_held_out_trials_better(tmp_path):
    table = table_of(tmp_path / "trials.csv", [person(seed, 10, 20) for seed in range(4)])
    out = tmp_path / "fit"
    printed = hri_aif("fit", table, "--out", out, "--jobs", 1, "--recoveries", 12)
    assert "γ0 cannot be told apart" in printed
    configs = sorted(out.rglob("*.yaml"))
    assert [path.name for path in configs] == ["config.yaml", *(f"p{n}.yaml" for n in range(4))]
    everyone = ModelParameters(**load_config(configs[0]))
    assert (everyone.gamma0, everyone.guard) == (0.9, True)
    assert everyone.tau == pytest.approx(TRUTH["tau"], rel=0.4)
    index = strict_json(out / "fit.json")
    comparison = {row["model"]: row for row in index["comparison"]}
    assert comparison["dual_layer, fitted to other pairs"]["high"] < 0
    assert index["recovery"][-1]["rank_correlation"] > 0.5
    hri_aif("evaluate", table, "--out", out, "--no-report", "--config", configs[0])
    assert strict_json(out / "summary.json")["recordings"][0]["parameters"]["tau"] == everyone.tau


def test_fit_says_what_its_recovery_check_did_not_recover(tmp_path):
    table = table_of(tmp_path / "trials.csv", [person(2, 100, 2)])
    out = tmp_path / "fit"
    printed = hri_aif("fit", table, "--out", out, "--jobs", 1, "--recoveries", 12)
    assert "Do not compare people by alpha" in printed
    assert "tau" not in strict_json(out / "fit.json")["not_recovered"]


def test_held_out_trials_play_no_part_in_their_own_fit(tmp_path):
    transcript = person(5, 10, 20)
    last = transcript.trials[-1]
    changed = Transcript(
        [*transcript.trials[:-1], replace(last, self_touched=not last.self_touched)], []
    )
    totals = []
    for number, each in enumerate((transcript, changed)):
        table = table_of(tmp_path / f"{number}.csv", [each])
        comparison = fit([table], tmp_path / "fit", recoveries=0, jobs=1).comparison
        totals.append(100 * comparison.set_index("model")["log_loss"])
    earlier = Likelihood.of(transcript, ModelParameters()).maximise(np.arange(200) < 100).parameters
    p = transcript.play(earlier)[-1, PREDICTED.index("p_touch")]
    change = (totals[1] - totals[0])["dual_layer, fitted to the person"]
    assert abs(change) == pytest.approx(abs(np.log(p / (1 - p))))


def test_what_cannot_be_fitted_is_refused(tmp_path):
    command = ("fit", saved(tmp_path / "bag", shared_out(10)), "--out", tmp_path / "fit")
    assert "nothing to fit" in refusal(*command, "--set", "role=robot")
    assert "there is no config.yaml" in refusal(*command, "--recoveries", 0, "--jobs", 1)
    assert not list((tmp_path / "fit").rglob("*.yaml"))
