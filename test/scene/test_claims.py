import numpy as np
import pytest
from support.data import public_data

from benchmarks.reach_trials import grid
from benchmarks.scene_quality import TABLES, on_recording, on_table
from hri_active_inference import scene
from hri_active_inference.simulation.reaches import HandPath

both_ways = pytest.mark.parametrize("whole", [True, False], ids=["whole", "single trials"])
CUPS = TABLES["12 cups, 12 cm apart"]


@both_ways
def test_the_persons_contacts_are_found_and_claimed_early(whole):
    figures = on_recording(public_data("box-reaches"), "person", whole=whole)
    assert figures.found >= 0.97
    assert figures.other_touched <= 0.01
    assert figures.in_time >= 0.97
    assert figures.lead_s >= 0.62
    assert figures.wrong <= 0.02


@both_ways
def test_a_slow_and_noisy_tracker_still_claims_early(whole):
    folder = public_data("box-reaches")
    figures = on_recording(folder, "person", whole=whole, every=3, noise_m=0.005)
    assert figures.in_time >= 0.93
    assert figures.lead_s >= 0.5
    assert figures.wrong <= 0.04


@both_ways
@pytest.mark.parametrize("only_misleading", [False, True])
def test_misleading_gaze_does_not_mislead(whole, only_misleading):
    folder = public_data("box-reaches")
    figures = on_recording(folder, "actor", whole=whole, only_misleading=only_misleading)
    assert figures.lead_s >= 0.33
    assert figures.wrong <= 0.05


@pytest.mark.parametrize("name", TABLES)
def test_claims_come_before_contact_and_are_right_on_any_table(name):
    figures, claims_on_return = on_table(TABLES[name], count=150)
    assert figures.found >= 0.95
    assert figures.other_touched <= 0.05
    assert figures.lead_s >= 0.1
    assert figures.wrong <= 0.1
    assert claims_on_return <= 0.1


@pytest.mark.parametrize(("rate_hz", "noise_m"), [(15, 0.002), (250, 0.002), (30, 0.01)])
def test_claims_hold_at_any_rate_and_noise(rate_hz, noise_m):
    figures, _ = on_table(CUPS, rate_hz, noise_m, count=60)
    assert figures.lead_s >= 0.2
    assert figures.wrong <= 0.1


@pytest.mark.parametrize("rate_hz", [15, 60, 250])
@pytest.mark.parametrize("noise_m", [0, 0.005, 0.01])
@pytest.mark.parametrize("boxes", [grid(1, 1, 0.08, 0), CUPS], ids=["one", "twelve"])
def test_a_resting_hand_claims_nothing(rate_hz, noise_m, boxes):
    t = np.arange(0, 60, 1 / rate_hz)
    hand = np.random.default_rng(0).normal((0, 0, 0.04), noise_m, (len(t), 3))
    assert not scene.follow(t, boxes, hand).claimed.any()


@pytest.mark.parametrize("duration_s", [0.6, 1.2, 2.5])
@pytest.mark.parametrize("lift_m", [0, 0.1])
def test_a_plain_reach_of_any_pace_is_claimed_until_the_hand_leaves(duration_s, lift_m):
    boxes, t = grid(1, 3, 0.08, 0.25), np.arange(0, 7, 1 / 60)
    rest, cup = np.array([-0.2, 0, 0.05]), np.array(boxes[2].centre)
    out, back = HandPath(rest, cup, duration_s, lift_m), HandPath(cup, rest, 1, lift_m)
    followed = scene.follow(t, boxes, out.at(t - 1) + back.at(t - 5) - cup)
    [(touch_s, _)] = followed.touches
    assert t[followed.claimed[:, 2]][0] < touch_s - 0.15 * duration_s
    assert not followed.claimed[:, :2].any()
    assert not followed.claimed[t > 5.7].any()
