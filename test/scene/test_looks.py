import numpy as np
import pytest

from hri_active_inference import scene
from hri_active_inference.parameters.scene import FollowParameters
from hri_active_inference.stamps import to_ns

EYE = np.array([0, 0, 0.4])
LEFT, RIGHT, AWAY, LOST = (0.6, 0.06, 0.04), (0.6, -0.06, 0.04), (0.6, 0.6, 0.4), (np.nan,) * 3
CUPS = [scene.Box("left", LEFT, 0.08), scene.Box("right", RIGHT, 0.08)]


def looks(script, boxes=CUPS, rate_hz=100, noise_deg=0.0, **params):
    """The script is a list of (seconds, the point looked at)."""
    rays = np.concatenate([np.tile(at - EYE, (round(s * rate_hz), 1)) for s, at in script])
    rays /= np.linalg.norm(rays, axis=1, keepdims=True)
    rays += np.random.default_rng(0).normal(0, np.radians(noise_deg), rays.shape)
    t = np.arange(len(rays)) / rate_hz
    return scene.follow(t, boxes, gaze_origin=EYE, gaze_direction=rays, **params).looks


def about(*expected):
    return [(pytest.approx(a, abs=0.08), pytest.approx(b, abs=0.08), n) for a, b, n in expected]


@pytest.mark.parametrize(("rate_hz", "noise_deg"), [(15, 0), (60, 1), (250, 1.5)])
def test_looks_start_and_end_with_the_gaze(rate_hz, noise_deg):
    found = looks([(1, LEFT), (1, RIGHT), (1, AWAY), (1, LEFT)], CUPS, rate_hz, noise_deg)
    assert found == about((0, 1, "left"), (1, 2, "right"), (3, 4, "left"))


def test_a_blink_is_bridged_and_a_loss_is_not():
    assert looks([(1, LEFT), (0.3, LOST), (1, LEFT)]) == about((0, 2.3, "left"))
    assert looks([(1, LEFT), (1, LOST), (1, LEFT)]) == about((0, 1, "left"), (2, 3, "left"))


def test_a_sweep_across_an_object_is_no_look():
    assert looks([(1, LEFT), (0.05, RIGHT), (1, LEFT)]) == about((0, 2.05, "left"))


def test_the_trackers_error_is_allowed_for():
    beside = [(1, (0.6, 0.14, 0.04))]
    assert looks(beside) == about((0, 1, "left"))
    assert looks(beside, gaze_error_deg=0.5) == []


def test_a_nearer_object_hides_one_behind_and_ones_own_face_hides_nothing():
    boxes = [
        scene.Box("behind", (1.0, 0, 0.4), 0.1),
        scene.Box("own face", EYE, 0.2, takeable=False),
        scene.Box("face", (0.6, 0.03, 0.4), 0.2, takeable=False),
    ]
    assert looks([(1, (1, 0, 0.4))], boxes) == about((0, 1, "face"))
    assert looks([(1, (-1, 0, 0.4))], boxes) == []


def test_a_small_object_on_a_tray_is_seen():
    boxes = [scene.Box("tray", (0.6, 0, -0.01), (0.4, 0.5, 0.02)), CUPS[0]]
    assert looks([(1, LEFT), (1, (0.5, -0.15, 0))], boxes) == about((0, 1, "left"), (1, 2, "tray"))


def looking_left():
    follower = scene.Follower(FollowParameters())
    follower.set_boxes(CUPS)
    for step in range(51):
        follower.add_gaze(to_ns(step / 100), EYE, LEFT - EYE)
    return follower, scene.Look(0, to_ns(0.5), "left")


def test_the_look_going_on_ends_with_its_object():
    follower, look = looking_left()
    assert follower.set_boxes(CUPS[::-1]) is None
    assert follower.snapshot(to_ns(0.5)).look == look
    assert follower.set_boxes(CUPS[1:]) == look
    assert follower.snapshot(to_ns(0.5)).look is None


def test_the_look_going_on_ends_when_the_tracker_falls_silent():
    follower, look = looking_left()
    assert follower.end_lost_look(to_ns(0.6)) is None
    assert follower.snapshot(to_ns(1)).look is None
    assert [follower.end_lost_look(to_ns(1)) for _ in range(2)] == [look, None]
