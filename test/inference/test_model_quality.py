"""The claims of docs/model.md, on fewer sessions."""

from functools import cache

import pytest
from support.data import public_data

from benchmarks import model_quality as quality
from hri_active_inference.simulation.arena import Rules
from hri_active_inference.simulation.arena_partners import PARTNERS

SEEDS = range(1000, 1080)


@cache
def against(name, partner, **params):
    return quality.against(name, partner, SEEDS, **params)


def test_concept_halves_the_errors_under_lapses_and_waits_little():
    concept = against("concept", "lapsing")
    assert concept.errors <= against("dual_layer", "lapsing").errors / 2
    assert concept.wait_s <= 0.5


@pytest.mark.parametrize("partner", PARTNERS)
def test_concept_is_no_worse_with_any_partner(partner):
    concept, dual_layer = against("concept", partner), against("dual_layer", partner)
    assert concept.errors <= dual_layer.errors
    assert concept.taken <= dual_layer.taken


def test_concept_is_no_worse_against_itself():
    concept, dual_layer = (quality.against_itself(n, SEEDS) for n in ("concept", "dual_layer"))
    assert concept.errors <= dual_layer.errors
    assert concept.taken <= dual_layer.taken


def test_true_synchrony_beats_shuffled():
    shuffled = against("concept", "drifting", shuffle=True)
    assert against("concept", "drifting").errors < 0.9 * shuffled.errors


def test_where_every_reach_lands_two_agents_come_to_agree():
    rules = Rules(passes=40, first_touch_only=False)
    assert quality.against_itself("dual_layer", range(5), rules).trials_to_agreement < 14
    assert quality.against_itself("concept", range(5), rules).trials_to_agreement < 8


def test_the_default_predicts_own_actions_in_the_joint_simon_task():
    trials = quality.joint_simon(public_data("joint-simon"))
    assert quality.predict("dual_layer", trials).own_accuracy >= 0.95


def test_concept_matches_counts_on_held_out_joint_simon_pairs():
    trials = quality.held_out(quality.joint_simon(public_data("joint-simon")))
    concept, counts = (quality.predict(name, trials) for name in ("concept", "counts"))
    assert concept.partner_log_loss <= counts.partner_log_loss
    assert concept.partner_accuracy >= counts.partner_accuracy - 0.001


def test_concept_predicts_held_out_exes_pairs():
    trials = quality.held_out(quality.exes(public_data("exes")))
    assert quality.predict("concept", trials).partner_log_loss <= 0.5
