from itertools import product
from math import inf, isnan
from statistics import fmean

import pytest

from hri_active_inference.inference import make_model
from hri_active_inference.inference.kinds import KINDS
from hri_active_inference.simulation.arena import Rules, TrialResult, duel, play, score
from hri_active_inference.simulation.arena_partners import PARTNERS


def test_who_touches():
    first_only, all_land = Rules(), Rules(first_touch_only=False)
    assert first_only.touches(0.5, 0.6) == (True, False)
    assert first_only.touches(3.1, inf) == first_only.touches(inf, inf) == (False, False)
    assert all_land.touches(0.5, 0.6) == (True, True)


def test_score_of_a_session_counted_on_paper():
    def trial(pass_, name, theirs, reached, partner_reached, wait_s=0.0):
        return TrialResult(pass_, name, theirs, reached, partner_reached, reached, False, wait_s)

    session = [
        trial(0, "a", False, False, False),
        trial(0, "b", True, False, True),
        trial(1, "a", False, True, False, 1.0),
        trial(1, "b", True, True, True, 0.5),
        trial(2, "a", False, True, False),
        trial(2, "b", True, False, False),
    ]
    assert score([session]) == (0.25, 0.25, 0.25, 0.25, 0.5, 1.5)
    assert isnan(score([[session[-1]]]).wait_s)
    with pytest.raises(ValueError, match="two passes"):
        score([session[:2]])


def test_a_seed_gives_every_model_the_same_partner():
    def partner_of(name, seed):
        trials = play(make_model(name), PARTNERS["lapsing"], seed)
        return [(trial.object_id, trial.partner_reached) for trial in trials]

    assert partner_of("counts", 1) == partner_of("concept", 1) != partner_of("concept", 2)


@pytest.mark.parametrize("partner", ["lapsing", "drifting"])
def test_partners_lapse_as_often_as_stated(partner):
    trials = play(make_model("counts"), PARTNERS[partner], 1, Rules(passes=400))
    assert fmean(t.partner_reached != t.theirs for t in trials) == pytest.approx(0.1, abs=0.015)


@pytest.mark.parametrize(("first", "second"), [*product(KINDS, repeat=2)])
def test_any_two_models_agree_when_the_first_touch_decides(first, second):
    models = make_model(first, agent_name="a"), make_model(second, agent_name="b")
    last_pass = duel(*models, seed=1)[-12:]
    assert all(trial.self_reached != trial.partner_reached for trial in last_pass)
