import pytest

from hri_active_inference import inference
from hri_active_inference.errors import HriError
from hri_active_inference.parameters.model import ModelParameters
from hri_active_inference.session.belief_store import BeliefStore


def taught():
    model = inference.make_model("dual_layer")
    model.observe("cup", False, True)
    return model


def test_each_partner_has_their_own_beliefs_and_a_stranger_none(tmp_path):
    store = BeliefStore(tmp_path)
    store.save("p1", taught())
    store.save("", taught())
    known = {name: len(store.load(name, ModelParameters()).objects()) for name in ("p1", "p2", "")}
    assert known == {"p1": 1, "p2": 0, "": 0}


def test_a_renamed_file_is_not_applied_to_another_person(tmp_path):
    store = BeliefStore(tmp_path)
    store.save("p1", taught())
    store.path("p1").rename(store.path("p2"))
    with pytest.raises(HriError, match="about 'p1', not 'p2'"):
        store.load("p2", ModelParameters())


def test_beliefs_in_use_are_refused_to_a_second_user_until_the_first_lets_go(tmp_path):
    first, second = BeliefStore(tmp_path), BeliefStore(tmp_path)
    with first.locked("p1"), second.locked("p2"), first.locked(""), second.locked(""):
        refused = pytest.raises(HriError, match="another inference node")
        with refused, second.locked("p1"):
            pass
    with second.locked("p1"):
        second.save("p1", taught())
