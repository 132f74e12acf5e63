"""What looks, the robot's bids and short losses of gaze do to the index."""

from dataclasses import replace

import numpy as np
import pytest
from support.gaze_pairs import SECOND, between, engine_with, parameters, series, viewer
from support.looks import as_looks, later, wandering

from hri_active_inference.gaze import GazeStream
from hri_active_inference.session.windows import DeliveredWindows, WindowLog
from hri_active_inference.stamps import to_ns
from hri_active_inference.synchrony import Engine, Status, Window, joint_attention
from hri_active_inference.values import Agent, Glance, Look, Purpose

TOYS = [f"toy{n}" for n in range(8)]


def measured(engine, values, seconds, hop_s=0.1):
    for value in values:
        engine.note(value)
    return engine.measure(np.arange(1, round(seconds / hop_s) + 1) * to_ns(hop_s))


def following(seconds):
    own = wandering(1, seconds, objects=24)
    return own, later(own, 0.4)


def test_looks_alone_give_the_index():
    own, other = following(60)
    rows = measured(Engine(parameters(look_delay_s=0)), as_looks(own, other), 60)
    expected = joint_attention(own, other, hop_s=0.1)
    for name, values in (("value", expected.value), ("joint_lead", expected.lead)):
        np.testing.assert_array_equal(rows[name], values[1:601])
    np.testing.assert_array_equal(rows["status"], expected.status[1:601])
    assert np.nanmean(rows["held"]) > 0.9
    assert (rows["end_ns"] - rows["partner_seen_ns"])[20:].max() < SECOND


@pytest.mark.parametrize(("settings", "weight"), [({}, 3), ({"joint_weight": 0}, 0)])
def test_joint_attention_joins_the_rays(settings, weight):
    rays = viewer(1, 40), viewer(2, 40)
    alone = measured(engine_with(*rays), [], 40)["value"]
    rows = measured(engine_with(*rays, **settings), as_looks(*following(40)), 40)
    joint = rows["joint_attention"]
    assert (np.isnan(joint) & np.isfinite(alone)).any()
    expected = np.where(np.isnan(joint), alone, (alone + weight * joint) / (1 + weight))
    np.testing.assert_allclose(rows["value"], expected)
    assert np.isfinite(expected[150:]).all()


def test_two_cups_differ_unless_a_look_does_not_say_which():
    own, other = following(60)

    def mean(own_name, other_name):
        looks = [
            replace(look, instance_id=own_name if look.who is Agent.SELF else other_name)
            for look in as_looks(own, other)
        ]
        return np.nanmean(measured(Engine(parameters()), looks, 60)["value"])

    assert mean("a", "b") == 0.5
    assert mean("a", "a") == mean("a", "") == mean("", "b") > 0.9


def lost(stream, *spans):
    direction = stream.direction.copy()
    for span in spans:
        direction[between(stream, *span)] = np.nan
    return GazeStream(stream.stamp_ns, direction)


def test_a_loss_of_gaze_fades_the_index_and_does_not_drop_it():
    own, other = viewer(1, 40), lost(viewer(1, 40, noise=1), (15, 15.8), (25, 40))
    rows = measured(engine_with(own, other), [], 40)
    value, held = rows["value"], rows["held"]
    assert np.isnan(value[150:160]).any()
    assert held[100:260].min() > 0.95
    np.testing.assert_array_equal(held[np.isfinite(value)], value[np.isfinite(value)])
    fading = held[256:][np.isfinite(held[256:])]
    assert -0.02 < np.diff(fading).min() <= np.diff(fading).max() < 0
    assert fading[-1] == pytest.approx(0.5, abs=0.02)
    assert np.isnan(held[316:]).all()
    for settings in ({"hold_s": 0}, {"index": "minmax"}):
        rows = measured(engine_with(own, other, **settings), [], 40)
        np.testing.assert_array_equal(rows["held"], rows["value"])


@pytest.mark.parametrize(
    ("value", "held", "used"), [(0.7, 0, 0.7), (np.nan, 0.8, 0.8), (np.nan, 0, np.nan)]
)
def test_a_session_takes_the_held_value_unless_its_publisher_left_it_unset(value, held, used):
    log = WindowLog([Window(0, SECOND, SECOND, SECOND, Status.STALE, value, held=held)])
    np.testing.assert_equal(DeliveredWindows(log, 0).fresh(SECOND)[0].value, used)


def test_a_head_at_rest_is_unknown_whatever_its_encoders_noise():
    partner = viewer(1)
    noise = np.random.default_rng(0).normal(0, np.radians(0.006), (len(partner), 3))
    head = GazeStream(partner.stamp_ns, noise + np.array([1, 0, 0]))
    assert set(series(head, partner).status) == {Status.FROZEN}
    assert Status.OK in series(head, partner, still_deg=0).status


def bids_and_looks(seconds, answered, seed=0):
    """A robot that follows every look, and bids each 5 s; a partner who answers some."""
    random = np.random.default_rng(seed)
    partner = wandering(seed, seconds, favour=0.6)
    values = as_looks(later(partner, 0.3), partner)
    values += [Glance(to_ns(start + 0.3), Purpose.FOLLOW, toy) for start, _, toy in partner]
    for at_s in range(3, seconds, 5):
        drawn, *others = random.permutation(TOYS).tolist()
        values.append(Glance(to_ns(at_s), Purpose.BID, drawn, alternatives=tuple(others)))
        if random.random() < answered:
            values += [Look(to_ns(at_s + s), Agent.PARTNER, drawn) for s in (0.6, 0.9, 1.2)]
    return values


@pytest.mark.parametrize(("answered", "least", "most"), [(0, 0.45, 0.55), (1, 0.85, 1)])
def test_a_robot_that_follows_measures_only_the_answers_to_its_bids(answered, least, most):
    engine = engine_with(viewer(1, 60), viewer(1, 60, noise=1))
    rows = measured(engine, bids_and_looks(900, answered), 900, hop_s=1)
    assert np.nanmean(rows["joint_attention"]) > 0.9
    np.testing.assert_array_equal(rows["value"][1:], rows["response"][1:])
    assert np.isfinite(rows["value"][6:]).all()
    assert least < np.nanmean(rows["value"]) < most


def test_a_bid_whose_answer_was_not_seen_says_nothing():
    bid = Glance(to_ns(2), Purpose.BID, "cup", alternatives=("saw",))
    looks = [Look(to_ns(at_s), Agent.PARTNER, "cup", "", SECOND) for at_s in (1, 4.1)]
    rows = measured(Engine(parameters()), [bid, *looks], 12, hop_s=1)
    assert rows["status"][[4, 11]].tolist() == [Status.WARMING_UP, Status.STALE]
    assert np.isnan(rows["held"]).all()


@pytest.mark.parametrize("seed", range(3))
def test_a_window_is_the_same_however_it_is_fed_and_asked_for(seed):
    random = np.random.default_rng(seed)
    rays = viewer(1, 50), lost(viewer(1, 50, noise=1), (12, 14), (22, 50))
    values = [v for v in bids_and_looks(40, 0.5, seed) if isinstance(v, Look) or v.stamp_ns > 25e9]
    values = sorted((v for v in values if not 8e9 < v.stamp_ns < 18e9), key=lambda v: v.stamp_ns)
    whole = measured(engine_with(*rays), values, 55, hop_s=0.04)
    assert (np.isnan(whole["value"]) & np.isfinite(whole["held"])).sum() > 100
    engine = engine_with(*rays)
    for row in np.sort(random.choice(len(whole), 6 ** (seed + 1), replace=False)):
        end_ns = whole["end_ns"][row]
        while values and values[0].stamp_ns <= end_ns + random.integers(SECOND):
            engine.note(values.pop(0))
        assert repr(engine.measure(np.array([end_ns])).tolist()) == repr([whole[row].tolist()])
    assert engine.ignored == 0
    engine.note(Look(0, Agent.SELF, "cup"))
    assert engine.ignored == 1
