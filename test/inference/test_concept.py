import itertools
from math import exp, log, nan

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hri_active_inference.inference import make_model


def concept(*partner_touches, **params):
    model = make_model("concept", **params)
    for touched in partner_touches:
        model.observe("cup", False, touched)
    return model


def test_one_trial_is_bayes_rule_and_then_a_chance_of_change():
    at_first, touches = np.array([0.425, 0.425, 0.05, 0.1]), np.array([0.1, 0.9, 0.5, 0.5])
    expected = 0.99 * at_first * touches / (at_first @ touches) + 0.01 * at_first
    assert list(concept(True).beliefs("cup").values()) == pytest.approx(expected)


@pytest.mark.parametrize("prior", [0.3, 0.7, 0.95])
def test_the_wait_minimises_expected_free_energy(prior):
    decision = concept().decide("cup", 1.0, prior)
    openness = 4 * prior * (1 - prior)
    fixed = 1 - 0.15 * openness
    belief = np.array([fixed * prior, fixed * (1 - prior), 0.15 * openness])
    touches = np.array([0.1, 0.9, 0.5])
    p, doubt = belief @ touches, belief @ [0, 1, 0.5]

    def entropy(x):
        return -x * np.log(x) - (1 - x) * np.log(1 - x)

    information = entropy(p) - belief @ entropy(touches)
    waits = np.linspace(0, 1, 1001)
    seen = 1 - np.exp(-2 * waits)
    g_touch = 0.9 * (2 * p - 1 + doubt * (1 - seen) + 0.06 * waits) - 0.1 * information * seen
    g_leave = 0.9 * (1 - 2 * p) - 0.1 * information
    assert decision.p_partner == pytest.approx(p)
    assert decision.free_energy == pytest.approx((g_leave, g_touch.min()), abs=1e-6)
    assert decision.p_touch == pytest.approx(1 / (1 + exp(g_touch.min() - g_leave)))
    assert decision.wait_s == pytest.approx(waits[g_touch.argmin()] * (prior > 0.5), abs=1e-3)


def test_it_leaves_an_unknown_object_then_gives_way_less_and_less():
    assert concept().decide("cup", 0.7).action == 0
    waits = [concept(*[False] * n).decide("cup", 0.7).wait_s for n in (1, 3, 10)]
    assert 1.0 >= waits[0] > waits[1] > waits[2]
    assert waits[0] > 0.9
    assert waits[2] < 0.2


def test_a_pre_empted_partner_teaches_only_as_far_as_it_gave_way():
    blind, gave_way, saw = concept(False), concept(False), concept(False, False)
    before = blind.beliefs("cup")["ours"]
    blind.observe("cup", True, None)
    gave_way.decide("cup", nan)
    gave_way.observe("cup", True, None)
    assert blind.beliefs("cup")["ours"] == pytest.approx(before, abs=0.005)
    assert before < gave_way.beliefs("cup")["ours"] < saw.beliefs("cup")["ours"]


def test_shadowing_a_person_who_is_always_first_it_learns_that_the_object_is_theirs_to_take():
    model = concept()
    for _ in range(6):
        model.decide("cup", nan)
        model.observe("cup", True, None)
    assert model.decide("cup", nan).p_partner < 0.15


def test_a_trial_without_attention_teaches_less_whichever_call_says_so():
    attending, told, remembered = concept(), concept(), concept()
    attending.observe("cup", False, True, synchrony=0.9)
    told.decide("cup", 0.9)
    told.observe("cup", False, True, synchrony=0.1)
    remembered.decide("cup", 0.1)
    remembered.observe("cup", False, True)
    assert told.beliefs("cup") == remembered.beliefs("cup")
    assert told.beliefs("cup")["theirs"] < attending.beliefs("cup")["theirs"] - 0.1


def test_what_a_prior_of_zero_rules_out_stays_ruled_out():
    model = concept()
    for _ in range(30):
        assert model.decide("knife", 0.9, 0.0).action == 0
        model.observe("knife", False, False)
    assert model.beliefs("knife") == {"ours": 0, "theirs": 1, "turns": 0, "unsettled": 0}


def test_it_passes_the_guard_after_a_lone_touch_only_and_then_gives_way_in_full():
    model = concept(*[False] * 5, True, max_wait_s=2.0)
    decision = model.decide("cup", 0.9)
    assert (decision.action, decision.reason, decision.wait_s) == (1, "lapse_or_turn", 2.0)
    model.observe("cup", False, True)
    assert model.decide("cup", 0.9).action == 0


@given(st.lists(st.tuples(st.booleans(), st.floats(0, 1)), max_size=30), st.floats(0, 1))
def test_no_prior_or_synchrony_lets_it_reach_against_a_firm_claim(trials, prior):
    model, touches = concept(), []
    for touched, synchrony in trials:
        decision = model.decide("cup", synchrony, prior)
        if touches[-2:] == [True, True] or (any(touches) and touches.count(False) < 2):
            assert decision.action == 0
        if decision.action and any(touches[-3:]):
            assert decision.wait_s == 1.0
        model.observe("cup", False, touched)
        touches.append(touched)


def test_it_takes_turns():
    model, actions = concept(), []
    for showing in range(20):
        theirs = showing % 2 == 0
        action = model.decide("cup", 0.7).action
        took = bool(action) and not theirs
        model.observe("cup", took, None if took else theirs)
        actions.append(action)
    assert actions[10:] == [0, 1] * 5


def _taught_categories(objects):
    model = concept()
    for number in range(objects):
        for _ in range(2):
            model.observe(f"pot {number}", False, False, features=["kitchen", "red"])
            model.observe(f"saw {number}", False, True, features=["garage", "red"])
    return model


def test_features_carry_over_once_several_objects_agree():
    model = _taught_categories(4)
    pan, drill, ball = (
        model.decide("new", 0.7, features=[f]) for f in ("kitchen", "garage", "red")
    )
    assert (pan.action, drill.action, ball.action) == (1, 0, 0)
    assert pan.wait_s > 0.9
    assert drill.p_partner > 0.7
    assert ball.p_partner == pytest.approx(0.5, abs=0.02)
    early = _taught_categories(1).decide("new", 0.7, features=["kitchen"])
    assert (early.action, early.reason) == (0, "unsure")


def test_a_feature_counts_as_the_mixture_of_telling_and_idle_features_says():
    model = _taught_categories(3)
    feature = model.state.features["kitchen"]
    weights = np.array([0.125, 0.125, 0.75]) * np.array([0.95, 0.05, 0.5]) ** feature.ours
    ours = weights @ [0.95, 0.05, 0.5] / weights.sum()
    assert feature.log_odds() == pytest.approx(log(ours / (1 - ours)))


def test_one_text_is_not_taken_for_a_list_of_features():
    with pytest.raises(TypeError, match="list of texts"):
        concept().decide("cup", 0.5, features="kitchen")


def _face_each_other(first, second, with_event_ids=False):
    actions = []
    for showing in range(60):
        event_id = f"e{showing}" if with_event_ids else ""
        a, b = (model.decide("cup", 0.5, event_id=event_id).action for model in (first, second))
        first.observe("cup", a, b)
        second.observe("cup", b, a)
        actions.append((a, b))
    return actions


@pytest.mark.parametrize("guard", [True, False])
def test_two_unnamed_agents_break_the_tie(guard, monkeypatch):
    # Their coins go by how many models were made before.
    monkeypatch.setattr("hri_active_inference.inference.learner._unnamed", itertools.count())
    for _ in range(20):
        actions = _face_each_other(concept(guard=guard), concept(guard=guard))
        assert set(actions[-5:]) <= {(0, 1), (1, 0)}
        assert len(set(actions[-5:])) == 1 or not guard  # without it, they may take turns


def test_named_agents_break_it_alike_every_time_and_favour_neither():
    def run(name, other):
        return _face_each_other(concept(agent_name=name), concept(agent_name=other), True)

    assert run("", "left") == run("/", "/left")
    wins = sum(run(f"a{n}", f"b{n}")[-1][0] for n in range(60))
    assert 20 <= wins <= 40
