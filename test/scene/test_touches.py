import numpy as np
import pytest

from hri_active_inference import scene
from hri_active_inference.parameters.scene import FollowParameters
from hri_active_inference.simulation.reaches import HandPath
from hri_active_inference.stamps import to_ns

T = np.arange(0, 2.5, 1 / 60)
CUPS = [scene.Box(name, (0.4, y, 0.04), 0.08) for name, y in (("left", 0.06), ("right", -0.06))]


def going_to(end, start=(0, 0, 0.05), lift_m=0.1):
    return HandPath(np.array(start, float), np.array(end, float), 0.9, lift_m).at(T - 0.5)


def touched(followed):
    return [name for _, name in followed.touches]


def test_a_large_cube_is_touched_at_its_surface():
    cube = [scene.Box("cube", (0.4, 0, 0.1), (0.2, 0.2, 0.2))]
    assert touched(scene.follow(T, cube, going_to((0.295, 0.09, 0.19)))) == ["cube"]


def test_a_trembling_hand_touches_one_of_two_cups_once():
    hand = going_to((0.37, 0.06, 0.08)) + np.random.default_rng(0).normal(0, 0.005, (len(T), 3))
    followed = scene.follow(T, CUPS, hand)
    assert touched(followed) == ["left"]
    assert followed.touching[-1].tolist() == [True, False]


def test_a_hand_between_two_cups_is_near_both_and_touches_neither():
    followed = scene.follow(T, CUPS, going_to((0.4, 0.002, 0.06)))
    assert followed.touches == []
    assert followed.near[-1].all()


def test_a_hand_on_one_object_is_near_its_close_neighbour():
    boxes = [scene.Box("target", (0.4, 0.05, 0.04)), scene.Box("other", (0.4, -0.04, 0.04))]
    assert scene.follow(T, boxes, going_to((0.4, 0, 0.04))).near[-1].all()


@pytest.mark.parametrize("height_m", [0.095, 0.11])
def test_a_hand_that_sweeps_over_a_cup_is_only_near(height_m):
    hand = going_to((0.8, 0.06, height_m), start=(0, 0.06, height_m), lift_m=0)
    followed = scene.follow(T, CUPS[:1], hand)
    assert followed.touches == []
    assert followed.near.any()


def test_an_object_of_unknown_size_has_a_wide_band():
    unknown = [scene.Box("thing", (0.4, 0, 0.1))]
    assert touched(scene.follow(T, unknown, going_to((0.355, 0, 0.12)))) == ["thing"]
    where_a_large_one_ends = scene.follow(T, unknown, going_to((0.3, 0.08, 0.18)))
    assert where_a_large_one_ends.touches == []
    assert where_a_large_one_ends.near[-1, 0]


def test_a_turned_box_is_touched_where_it_lies():
    turn = (0, 0, np.sin(np.pi / 8), np.cos(np.pi / 8))
    rod = [scene.Box("rod", (0.4, 0, 0.02), (0.4, 0.02, 0.02), turn)]
    assert touched(scene.follow(T, rod, going_to((0.28, -0.12, 0.03)))) == ["rod"]
    assert not scene.follow(T, rod, going_to((0.28, 0.12, 0.03))).near.any()


def test_a_face_is_never_touched_or_claimed():
    face = [scene.Box("face", (0.4, 0, 0.1), 0.2, takeable=False)]
    followed = scene.follow(T, face, going_to((0.35, 0, 0.1)))
    assert followed.touches == []
    assert not followed.claim.any()


def test_each_hand_touches():
    hands = [going_to((0.38, y, 0.08), start=(0, 3 * y, 0.05)) for y in (0.06, -0.06)]
    followed = scene.follow(T, CUPS, np.stack(hands, axis=1))
    assert sorted(touched(followed)) == ["left", "right"]
    assert followed.claimed[-1].all()


def test_an_object_that_appears_under_a_hand_is_claimed_with_no_touch():
    follower, point = scene.Follower(FollowParameters()), (0.4, 0.06, 0.08)
    follower.add_hand(0, point)
    follower.set_boxes(CUPS)
    assert np.isnan(follower.snapshot(0).claim).all()
    assert [follower.add_hand(to_ns(t), point) for t in T[1:]] == [None] * (len(T) - 1)
    now = follower.snapshot(to_ns(T[-1]))
    assert now.touching.tolist() == now.claimed.tolist() == [True, False]


@pytest.mark.parametrize(("lost_from_s", "touches"), [(1.25, ["left"]), (0.6, [])])
def test_a_hand_found_on_an_object_touched_it_only_if_it_was_briefly_lost(lost_from_s, touches):
    hand = going_to((0.38, 0.06, 0.08))
    hand[(lost_from_s < T) & (T < 1.45)] = np.nan
    followed = scene.follow(T, CUPS, hand)
    assert touched(followed) == touches
    assert followed.touching[-1, 0]
