from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from benchmarks.reach_trials import Samples, grid, simulated
from hri_active_inference import scene
from hri_active_inference.errors import HriError
from hri_active_inference.parameters.scene import FollowParameters
from hri_active_inference.stamps import to_ns

CUPS = grid(3, 4, 0.08, 0.12)


def reach(seed, **options):
    return simulated(CUPS, 60, 0.002, np.random.default_rng(seed), **options)[0]


@pytest.mark.parametrize("seed", range(4))
def test_live_equals_the_whole_recording_however_the_boxes_are_ordered(seed):
    samples, random = reach(seed), np.random.default_rng(seed)
    hands = np.stack([samples.hand, np.resize(reach(seed + 9).hand, samples.hand.shape)], axis=1)
    hands[random.random(hands.shape[:2]) < 0.1] = np.nan
    hands[30:60] = samples.direction[20:50] = np.nan
    whole = scene.follow(samples.t, CUPS, hands, samples.origin, samples.direction)

    follower, touches, looks = scene.Follower(FollowParameters()), [], []
    for i, t in enumerate(samples.t):
        order = random.permutation(len(CUPS))
        follower.set_boxes([CUPS[k] for k in order])
        looks.append(follower.add_gaze(to_ns(t), samples.origin[i], samples.direction[i]))
        touches += [(t, follower.add_hand(to_ns(t), hands[i, hand], hand)) for hand in (0, 1)]
        now = follower.snapshot(to_ns(t))
        np.testing.assert_allclose(now.claim, whole.claim[i, order], atol=1e-9)
        for name in ("claimed", "touching", "near"):
            assert (getattr(now, name) == getattr(whole, name)[i, order]).all()
    assert [touch for touch in touches if touch[1]] == whole.touches != []
    expected = [(to_ns(start), to_ns(end), name) for start, end, name in whole.looks]
    assert [look for look in [*looks, now.look] if look] == expected != []
    assert follower.trust.value == pytest.approx(whole.trust.value)


def test_a_claim_knows_nothing_of_later_samples():
    samples = reach(0)
    np.testing.assert_array_equal(
        samples[:130].follow(CUPS).claim, samples.follow(CUPS).claim[:130]
    )


@pytest.mark.parametrize("seed", range(3))
def test_any_frame_whose_z_is_up_and_any_clock_give_the_same(seed):
    samples, random = reach(seed), np.random.default_rng(seed)
    turn, shift = Rotation.from_euler("z", random.uniform(0, 6)), random.uniform(-5, 5, 3)
    boxes = [
        replace(box, centre=turn.apply(box.centre) + shift, orientation=turn.as_quat())
        for box in CUPS
    ]
    hand, eye = (turn.apply(np.array(points)) + shift for points in (samples.hand, samples.origin))
    moved = Samples(samples.t + 1.7e9, hand, eye, turn.apply(samples.direction)).follow(boxes)
    np.testing.assert_allclose(moved.claim, samples.follow(CUPS).claim, atol=1e-3)


def test_with_nothing_sensed_the_claim_is_unknown():
    samples = reach(0).without_gaze()
    samples.hand[130:] = np.nan
    followed = samples.follow(CUPS)
    assert np.isfinite(followed.claim[:140]).all()
    assert np.isnan(followed.claim[150:]).all()
    assert not followed.claimed[150:].any()


def test_a_stare_claims_nothing():
    samples = reach(0)[:80]
    alone = scene.follow(samples.t, CUPS, None, samples.origin, samples.direction)
    assert 0.1 < alone.claim.max() <= 0.25
    assert not alone.claimed.any()
    assert not samples.follow(CUPS, trust=scene.GazeTrust(30, 0)).claimed.any()


def test_a_glitch_of_the_tracker_is_no_touch():
    samples = reach(0)[:80]
    samples.hand[60] = CUPS[-1].centre
    followed = samples.follow(CUPS)
    assert followed.touches == []
    assert not followed.claimed[61:].any()


@pytest.mark.parametrize(("looks_first", "low", "high"), [(1.0, 0.7, 1), (0.0, 0, 0.2)])
def test_trust_is_learned_and_carried_over(looks_first, low, high):
    trust = None
    for seed in range(40):
        trust = reach(seed, looks_first=looks_first).follow(CUPS, trust=trust).trust
    assert low < trust.value < high


def test_trust_learns_from_a_cue_and_a_touch():
    first, cue = scene.GazeTrust(), {"cup": 0.9, "bowl": 0.0, "fork": 0.0}
    assert scene.learn_trust(first, cue, "cup").value > first.value
    assert scene.learn_trust(first, cue, "bowl").value < first.value
    assert scene.learn_trust(first, dict.fromkeys(cue, 0.0), "cup") == first


def test_no_boxes_and_no_samples_are_fine():
    assert reach(0).follow([]).claim.shape[1] == 0
    assert reach(0)[:0].follow(CUPS).claim.shape == (0, 12)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: scene.follow([1, 0], CUPS), "goes back"),
        (lambda: scene.follow([np.nan], CUPS), "finite times"),
        (lambda: scene.follow([0], CUPS, np.zeros((2, 3))), "hand must be"),
        (lambda: scene.follow([0], CUPS, gaze_direction=[[1, 0, 0]]), "both"),
        (lambda: scene.follow([0], CUPS + CUPS[:1]), "'0-0'"),
        (lambda: scene.follow([0], grid(15, 15, 0.03, 0.05)), "at most 200"),
        (lambda: scene.follow([0], [scene.Box("cup", (0, np.nan, 0))]), "centre of 'cup'"),
        (lambda: scene.follow([0], [scene.Box("cup", (0, 0, 0), (1, 1))]), "size of 'cup'"),
        (lambda: scene.follow([0], [scene.Box("cup", (0, 0, 0), -1)]), "negative"),
        (lambda: scene.follow([0], [scene.Box("cup", (0, 0, 0), 1, [0] * 4)]), "orientation"),
        (lambda: scene.follow([0], CUPS, near_margin_m=0.01), "touch_margin_m"),
        (lambda: scene.Follower(FollowParameters()).add_hand(0, (0, 0, 0), 2), "0 or 1"),
        (lambda: scene.Follower(FollowParameters()).add_hand(0, (0, 0)), "3 numbers"),
        (lambda: scene.GazeTrust(-1, 0), "negative"),
        (lambda: scene.learn_trust(scene.GazeTrust(), {"cup": 1.0}, "bowl"), "'bowl'"),
    ],
)
def test_bad_input_is_refused(call, words):
    with pytest.raises(HriError, match=words):
        call()
