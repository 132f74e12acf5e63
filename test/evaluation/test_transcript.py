"""Models driven directly give what a session gives, and never see what they predict."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.gaze_pairs import viewer
from support.studies import human_session, own_view, without_gaze

from hri_active_inference import inference
from hri_active_inference.evaluation import variants
from hri_active_inference.parameters.model import ModelParameters
from hri_active_inference.recordings import Recording
from hri_active_inference.session.transcript import PREDICTED, Transcript
from hri_active_inference.stamps import to_ns
from hri_active_inference.values import Agent, ObjectEvent, Settings

OUTCOMES = st.sampled_from(["", "s", "p", "sp"])
TRIALS = st.lists(st.tuples(st.sampled_from("abc"), OUTCOMES), min_size=1, max_size=12)


def decided(view):
    return np.array([[t.row()[name] for name in PREDICTED] for t in view.decisions.trials])


def with_synchrony(trial, value):
    return replace(trial, at_onset=trial.at_onset._replace(synchrony=value))


def played(view):
    return view.transcript.play(ModelParameters.pick(view.parameters))


def predictions(recording):
    view = own_view(recording)
    transcript, base = view.transcript, ModelParameters()
    runs = variants.play_variants(transcript, base) | variants.play_sweep(transcript, base)
    return np.array([decided(view), *runs.values()])


@pytest.mark.parametrize("model", ["dual_layer", "concept", "counts", "repeat_last"])
def test_playback_equals_the_session_across_a_reset(model):
    recording = human_session(showings=4)
    blank = inference.dump_beliefs(inference.make_model(model), "")
    midway_ns = recording.events[20].stamp_ns + to_ns(0.1)
    settings = [
        Settings(stamp_ns, "inference", revision, "", {"model": model}, blank)
        for revision, stamp_ns in enumerate((1, midway_ns), 1)
    ]
    view = own_view(replace(recording, other_inputs=settings))
    np.testing.assert_array_equal(played(view), decided(view))


def test_partners_in_full_synchrony_are_decided_with_it_at_every_window():
    events = [ObjectEvent(to_ns(9 + 0.04 * n), f"e{n}", "cup", to_ns(0.03)) for n in range(100)]
    gaze = {agent: viewer(1, 14, 50, noise=noise) for noise, agent in enumerate(Agent)}
    view = own_view(Recording(gaze=gaze, events=events, touches=[]), arrangement="side_by_side")
    synchrony = [trial.intention.synchrony for trial in view.decisions.trials]
    assert synchrony == pytest.approx([1] * 100, abs=0.01)
    assert max(synchrony) <= 1


@given(TRIALS, st.integers(1, 14))
def test_overlapping_trials_are_learned_only_once_closed(trials, duration_s):
    recording = without_gaze(trials)
    events = [replace(event, duration_ns=to_ns(duration_s)) for event in recording.events]
    view = own_view(replace(recording, events=events))
    np.testing.assert_array_equal(played(view), decided(view))


@given(TRIALS, OUTCOMES, st.data())
def test_no_prediction_sees_its_own_outcome(trials, outcome, data):
    at = data.draw(st.integers(0, len(trials) - 1))
    changed = [*trials[:at], (trials[at][0], outcome), *trials[at + 1 :]]
    before, after = predictions(without_gaze(trials)), predictions(without_gaze(changed))
    np.testing.assert_array_equal(before[:, : at + 1], after[:, : at + 1])


def test_an_outcome_and_the_gaze_after_an_onset_change_only_later_predictions():
    recording = human_session(showings=4)
    touch = recording.touches[10]
    at = [event.event_id for event in recording.events].index(touch.event_id)
    stream = recording.gaze[Agent.PARTNER]
    later = stream.stamp_ns > recording.events[at].stamp_ns
    direction = stream.direction.copy()
    direction[later] = direction[later][::-1]
    changed = replace(
        recording,
        gaze={**recording.gaze, Agent.PARTNER: replace(stream, direction=direction)},
        touches=[replace(t, who=t.who.other) if t is touch else t for t in recording.touches],
    )
    before, after = predictions(recording), predictions(changed)
    np.testing.assert_array_equal(before[:, : at + 1], after[:, : at + 1])
    assert (before != after).any(axis=(1, 2)).all()


def test_the_ablation_finds_gaze_that_tells_when_self_is_reliable():
    random = np.random.default_rng(0)
    transcript = own_view(without_gaze([("cup", "s")] * 300)).transcript
    synchrony = random.choice([0.05, 1.0], 300)
    showings = [with_synchrony(s, v) for s, v in zip(transcript.trials, synchrony, strict=True)]
    base = ModelParameters(tau=0.2)
    acted = Transcript(showings, transcript.steps).acted(base, random)
    flat = Transcript([with_synchrony(s, 0.5) for s in acted.trials], transcript.steps)
    gains = [
        np.diff(variants.play_ablation(each, base, "seed")["dual_layer", "self"]).mean()
        for each in (acted, flat)
    ]
    assert gains[0] > 0.1
    assert gains[1] == 0
