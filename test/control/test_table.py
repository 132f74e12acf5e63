"""Detections to events, and hands to touches, with no ROS."""

import random
from math import nan

import pytest
from support.robot import WORKSPACE

from hri_active_inference.control.appearances import MAX_DETECTIONS, Appearances, Sighting
from hri_active_inference.control.touches import TouchWatcher
from hri_active_inference.errors import HriError
from hri_active_inference.parameters.robot import DetectionParameters, TouchParameters
from hri_active_inference.stamps import to_ns
from hri_active_inference.values import Agent, ObjectEvent, Pose, Reach, ReachState

STEP_NS = to_ns(0.05)
AWAY, LOST = -0.4, nan


def at(y, frame="base_link"):
    return Pose(frame, (0.5, y, 0.0))


class Camera:
    def __init__(self, *already_there):
        self.table, self.now_ns = Appearances(DetectionParameters(), WORKSPACE), to_ns(100)
        assert not self.sees(1.5, *already_there)

    def sees(self, seconds, *objects):
        events = []
        for _ in range(round(to_ns(seconds) / STEP_NS)):
            self.now_ns += STEP_NS
            events += self.table.add_frame(self.now_ns, [Sighting(n, at(y)) for n, y in objects])
        return [(event.object_id, event.pose.position[1]) for event in events]


def test_one_event_for_each_appearance():
    camera, cup = Camera(), ("cup", 0.1)
    assert not camera.sees(0.1, cup) + camera.sees(1)  # a false detection
    assert camera.sees(10, cup) == [cup]
    assert not camera.sees(1.5) + camera.sees(1, cup)  # hidden by a hand
    assert not camera.sees(3, ("cup", 0.3))  # pushed aside
    assert camera.sees(2.5) + camera.sees(1, cup) == [cup]


def test_an_object_appears_where_it_comes_to_rest_even_if_frames_miss_it():
    camera, events = Camera(), []
    for step in range(30):
        events += camera.sees(0.05, ("cup", -0.6 + 0.02 * step))
    for _ in range(10):
        events += camera.sees(0.05, ("cup", 0.1)) + camera.sees(0.05)
    assert events == [("cup", 0.1)]


def test_a_second_cup_is_an_event_but_a_second_box_or_class_is_not():
    camera, cup = Camera(), ("cup", 0.1)
    assert camera.sees(1, cup, ("cup", 0.11)) == [cup]
    assert not camera.sees(3, cup) + camera.sees(1, ("mug", 0.1)) + camera.sees(1, cup)
    assert camera.sees(1, ("cup", -0.2), cup) == [("cup", -0.2)]


def test_a_restart_and_an_outage_are_no_appearances():
    camera = Camera(("cup", 0.1))
    camera.now_ns += to_ns(60)
    assert not camera.sees(0.1) + camera.sees(2, ("cup", 0.1), ("nan", nan))


def test_a_frozen_or_flooding_detector_is_refused():
    camera = Camera()
    with pytest.raises(HriError, match="no later"):
        camera.table.add_frame(camera.now_ns, [])
    with pytest.raises(HriError, match="raise min_score"):
        camera.sees(1, *[("cup", 0.0)] * (MAX_DETECTIONS + 1))


class Tracker:
    def __init__(self, **parameters):
        def locate(pose, frame, stamp_ns):
            return pose if pose.frame_id == frame else None

        self.watcher = TouchWatcher(TouchParameters(**parameters), 30.0, locate)
        self.now_ns, self.random = to_ns(100), random.Random(1)
        self.hand(0.1, AWAY)

    def show(self, name, pose, duration_s=3.0):
        event = ObjectEvent(self.now_ns, name, "cup", to_ns(duration_s), pose)
        assert not self.watcher.on_event(event, self.now_ns)

    def hand(self, seconds, y, noise_m=1e-4):
        touches = []
        for _ in range(round(to_ns(seconds) / STEP_NS)):
            self.now_ns += STEP_NS
            if y is not None:
                hand = at(y + self.random.gauss(0, noise_m))
                touches += self.watcher.on_hand(hand, self.now_ns, self.now_ns)
            touches += self.watcher.tick(self.now_ns, blind=not self.watcher.sees_hand(self.now_ns))
        return [(touch.event_id, touch.who) for touch in touches]


def test_a_hand_touches_the_nearest_shown_object_once():
    tracker = Tracker()
    tracker.show("a", at(0.0))
    tracker.show("b", at(0.1))
    assert not tracker.hand(0.1, AWAY)
    assert tracker.hand(1, 0.06) == [("b", Agent.PARTNER)]
    assert not tracker.hand(2, AWAY) + tracker.hand(1, 0.0)  # too late for a
    assert not tracker.watcher.open_events


@pytest.mark.parametrize(("stays_s", "touches"), [(0.3, []), (0.6, [("a", Agent.PARTNER)])])
def test_putting_an_object_down_is_no_touch_but_holding_on_is(stays_s, touches):
    tracker = Tracker()
    tracker.hand(0.1, 0.0)
    tracker.show("a", at(0.0))
    assert tracker.hand(stays_s, 0.0) + tracker.hand(1, AWAY) == touches


def test_a_reach_keeps_its_object_watched_past_the_showing():
    tracker = Tracker()
    tracker.show("a", at(0.0), duration_s=1.0)
    tracker.watcher.on_reach(Reach(tracker.now_ns, "a", ReachState.STARTED), tracker.now_ns)
    assert tracker.hand(5, AWAY) + tracker.hand(0.1, 0.0) == [("a", Agent.PARTNER)]


def test_a_reach_for_an_event_that_it_missed_is_called_off():
    (touch,) = Tracker().watcher.on_reach(Reach(1, "a", ReachState.STARTED), 1)
    assert (touch.event_id, touch.who) == ("a", None)


@pytest.mark.parametrize("fault", [(None,), (LOST,), (AWAY, 0.0)], ids=["silent", "NaN", "frozen"])
def test_a_blind_tracker_casts_doubt_once_and_a_later_touch_still_counts(fault):
    tracker = Tracker()
    tracker.show("a", at(0.0))
    assert not tracker.hand(0.4, *fault)
    assert tracker.hand(1, *fault) == [("a", None)]
    assert tracker.hand(0.1, 0.0) == [("a", Agent.PARTNER)]


@pytest.mark.parametrize("pose", [Pose(), at(0.0, "elsewhere")])
def test_an_object_that_cannot_be_located_is_in_doubt(pose):
    tracker = Tracker()
    tracker.show("a", pose)
    assert tracker.hand(1, AWAY) == [("a", None)]


def test_nan_can_mean_that_no_hand_is_over_the_table():
    tracker = Tracker(unseen_hand="away")
    tracker.show("a", at(0.0))
    assert not tracker.hand(2, LOST)
    assert tracker.hand(1, None) == [("a", None)]


def test_an_old_hand_point_is_refused():
    tracker = Tracker()
    with pytest.raises(HriError, match="check the clocks"):
        tracker.watcher.on_hand(at(0.0), 1, tracker.now_ns)


def test_a_button_is_unclear_between_two_objects():
    tracker = Tracker()
    tracker.show("a", Pose())
    tracker.show("b", Pose())
    assert [touch.who for touch in tracker.watcher.on_button(tracker.now_ns)] == [None, None]
