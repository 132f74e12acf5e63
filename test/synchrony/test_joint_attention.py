import numpy as np
import pytest
from support.data import public_data
from support.looks import later, wandering

from benchmarks.joint_attention_quality import separation
from hri_active_inference.errors import HriError
from hri_active_inference.parameters.scene import JointAttentionParameters
from hri_active_inference.stamps import to_ns
from hri_active_inference.synchrony import JointAttentionEngine, Status, joint_attention
from hri_active_inference.values import Agent


@pytest.mark.parametrize(("toys", "least_auc"), [(24, 0.87), (3, 0.70)])
def test_real_partners_are_told_from_rolled_ones(toys, least_auc):
    found = separation(public_data("toy-play"), toys)
    assert found.auc >= least_auc
    assert found.rolled_mean == pytest.approx(0.5, abs=0.05)
    assert found.known_share > 0.7


@pytest.mark.parametrize(("objects", "favour"), [(2, 1), (24, 1), (200, 1), (8, 0.3)])
def test_strangers_are_at_chance_whatever_they_both_like(objects, favour):
    a, b = (wandering(seed, 3000, objects, favour=favour) for seed in (1, 2))
    assert np.nanmean(joint_attention(a, b, hop_s=1).value) == pytest.approx(0.5, abs=0.04)


def test_a_follower_is_joint_and_the_other_leads():
    a = wandering(1, objects=24)
    led, following = joint_attention(a, later(a, 0.4)), joint_attention(later(a, 0.4), a)
    assert np.nanmean(led.value) > 0.95
    assert np.nanmean(led.lead) > 0.8
    np.testing.assert_array_equal(following.value, led.value)
    np.testing.assert_array_equal(following.lead, -led.lead)


def test_staring_at_one_object_together_is_chance():
    stare = [(0, 200, "cup")]
    assert set(joint_attention(stare, stare, hop_s=1).value[100:]) == {0.5}


def test_unknown_has_a_reason_and_no_number():
    a, b = wandering(1, 100), wandering(2, 40, start=10)
    series = joint_attention(a, b, hop_s=1)
    status = dict(zip(series.time, series.status, strict=True))
    expected = [Status.MISSING, Status.WARMING_UP, Status.OK, Status.STALE]
    assert [status[second] for second in (5, 13, 45, 70)] == expected
    assert (np.isnan(series.value) == (series.status != Status.OK)).all()
    assert np.isnan(series.lead[series.status != Status.OK]).all()
    assert set(joint_attention(a, []).status) == {Status.MISSING}
    assert len(joint_attention([], []).time) == 0


@pytest.mark.parametrize("cut_s", [31.3, 77.77])
def test_a_value_knows_nothing_of_what_comes_later(cut_s):
    both = wandering(1, 120), wandering(2, 120)
    known = ([(s, min(e, cut_s), name) for s, e, name in looks if s < cut_s] for looks in both)
    whole, early = joint_attention(*both), joint_attention(*known)
    count = np.searchsorted(early.time, cut_s)
    assert np.isfinite(early.value[:count]).sum() > 100
    np.testing.assert_array_equal(early.value[:count], whole.value[:count])
    np.testing.assert_array_equal(early.lead[:count], whole.lead[:count])


@pytest.mark.parametrize("seed", range(3))
def test_the_engine_agrees_however_it_is_fed_and_asked(seed):
    start = 1.7e9
    a, b = (wandering(n, 80, 4, start) + wandering(n + 2, 80, 4, start + 400) for n in (1, 2))
    whole, random = joint_attention(a, b), np.random.default_rng(seed)
    changes = sorted(
        (to_ns(at), agent.name, what)
        for agent, looks in ((Agent.SELF, a), (Agent.PARTNER, b))
        for first, last, name in looks
        for at, what in ((first, name), (last, None))
    )
    engine = JointAttentionEngine(JointAttentionParameters())
    for row in np.sort(random.choice(len(whole.time), 10 ** (seed + 1), replace=False)):
        while changes and changes[0][0] <= whole.stamp_ns[row] + random.integers(10**9):
            stamp_ns, agent, what = changes.pop(0)
            engine.look(Agent[agent], stamp_ns, what)
        now = engine.measure(whole.stamp_ns[row])
        np.testing.assert_array_equal(
            [now.status[0], now.value[0], now.lead[0]],
            [whole.status[row], whole.value[row], whole.lead[row]],
        )
    with pytest.raises(HriError, match="in order"):
        engine.measure(to_ns(start - 1))


@pytest.mark.parametrize(
    ("looks", "params", "words"),
    [
        ([(2, 1, "cup")], {}, "start ≤ end"),
        ([(0, float("nan"), "cup")], {}, "finite"),
        ([(0, 1)], {}, "looks_a holds"),
        ([(0, 1e9, "cup")], {}, "unit of time"),
        ([], {"hop_s": 0}, "hop_s"),
        ([], {"joint_lag": 1}, "joint_lag_s"),
    ],
)
def test_bad_input_is_refused(looks, params, words):
    with pytest.raises(HriError, match=words):
        joint_attention(looks, [], **params)
