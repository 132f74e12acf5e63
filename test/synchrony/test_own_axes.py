"""True rays, and the rule that turns them into each partner's own axes."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.gaze_pairs import SECOND, between, engine_with, parameters, series, viewer
from support.published_gaze import assert_same_synchrony_live_and_from_a_bag
from support.recordings import OtherBag
from support.scene import turned

from hri_active_inference.evaluation.gaze_measures import trajectories
from hri_active_inference.gaze import GazeAxes, GazeStream
from hri_active_inference.geometry import axes
from hri_active_inference.messages import decode_gaze, encode_gaze
from hri_active_inference.recordings import read_bag
from hri_active_inference.simulation import eyes
from hri_active_inference.synchrony import Engine, period_measures
from hri_active_inference.synchrony.own_axes import OwnAxes
from hri_active_inference.values import Agent, ObjectEvent, Pose
from hri_active_inference.web.board import Board

OWN = viewer(1, 20, 60, start_ns=SECOND)
FOLLOWER = viewer(1, 20, 60, delay=0.15, noise=1, start_ns=SECOND)
MIRRORED = replace(FOLLOWER, direction=FOLLOWER.direction * (1, -1, 1))


def placed(stream, left_deg, at, kind=GazeAxes.FRAME, frame="world"):
    """The true rays of someone who stands so."""
    return replace(
        stream,
        direction=turned(left_deg).vector(stream.direction),
        origin=None if at is None else np.tile(np.array(at, float), (len(stream), 1)),
        frame_id=frame,
        axes=kind,
    )


def facing_pair(left_deg=0, kind=GazeAxes.FRAME):
    across = turned(left_deg).point((2, 0, 1.5))
    return placed(OWN, left_deg, (0, 0, 1.5), kind), placed(MIRRORED, left_deg + 180, across, kind)


def mean(a, b, **changes):
    return np.nanmean(series(a, b, **changes).value)


@pytest.mark.parametrize("kind", [GazeAxes.FRAME, GazeAxes.UNSPECIFIED])
@pytest.mark.parametrize("left_deg", [0, 40, 90, 200])
@pytest.mark.parametrize("arrangement", ["facing", "side_by_side"])
def test_the_geometry_says_how_partners_stand_whatever_the_setting(kind, left_deg, arrangement):
    expected = pytest.approx(mean(OWN, FOLLOWER), abs=0.01)
    a, b = facing_pair(left_deg, kind)
    assert mean(a, b, arrangement=arrangement) == expected
    beside = placed(FOLLOWER, left_deg, turned(left_deg).point((0, 0.7, 1.5)), kind)
    assert mean(a, beside, arrangement=arrangement) == expected


@pytest.mark.parametrize(
    "partner",
    [
        placed(MIRRORED, 180, None),
        placed(MIRRORED, 180, None, GazeAxes.UNSPECIFIED),
        placed(MIRRORED, 180, (2, 0, 1.5), frame="camera"),
        placed(MIRRORED, 180, (-2, 0, 1.5)),
        replace(MIRRORED, frame_id="headset"),
    ],
    ids=["no origin", "undeclared", "another frame", "back to back", "eye in head"],
)
def test_the_setting_holds_where_the_geometry_does_not_say(partner):
    own = placed(OWN, 0, (0, 0, 1.5))
    assert mean(own, partner, arrangement="facing") > 0.95
    assert mean(own, partner, arrangement="side_by_side") < 0.7


@pytest.mark.parametrize("frame", ["", "headset", "world", "odom", "camera_optical_frame"])
@pytest.mark.parametrize("at", [None, (0, 0.03, 0), (-2, 0, 1.5)])
@pytest.mark.parametrize("arrangement", ["facing", "side_by_side"])
def test_gaze_with_x_forward_is_left_exactly_as_it_is_in_any_frame(frame, at, arrangement):
    a = placed(OWN, 0, at and (0, 0, 0), GazeAxes.UNSPECIFIED, frame)
    b = placed(MIRRORED, 0, at, GazeAxes.UNSPECIFIED, frame)
    b.direction[0] = (0, 1, 0)
    bare = (GazeStream(stream.stamp_ns, stream.direction) for stream in (a, b))
    found, expected = series(a, b, arrangement=arrangement), series(*bare, arrangement=arrangement)
    np.testing.assert_array_equal(found.value, expected.value)
    np.testing.assert_array_equal(found.distance, expected.distance)


def test_the_left_of_someone_who_faces_an_optical_frame_is_its_right():
    seen = axes.from_ros(turned(180).vector(MIRRORED.direction), "optical")
    partner = GazeStream(MIRRORED.stamp_ns, seen, frame_id="camera", axes=GazeAxes.OPTICAL_FRAME)
    assert mean(OWN, partner, arrangement="facing") == pytest.approx(mean(OWN, FOLLOWER), abs=0.01)


def test_head_and_hand_turn_with_the_gaze_and_the_pupil_does_not():
    pupils = OWN.direction / 100, MIRRORED.direction / 100
    a, b = (
        replace(s, head_direction=s.direction, hand_position=s.direction, pupil_position=pupil)
        for s, pupil in zip(facing_pair(90), pupils, strict=True)
    )
    assert mean(a, b, head_weight=10, hand_weight=10) > 0.95
    assert mean(a, b, signal="pupil") > 0.95


def test_a_ray_that_stands_still_is_frozen_though_forward_still_changes():
    a, b = facing_pair()
    b.direction[between(b, 10, 30)] = (-1, 0.5, 0)
    found = series(a, b)
    assert np.isnan(found.value[found.time > 11]).all()


@settings(max_examples=10, deadline=None)
@given(st.integers(0, 1000))
def test_a_window_depends_on_no_later_sample_and_not_on_order_or_chunks(seed):
    random, (a, b) = np.random.default_rng(seed), facing_pair(70)
    twins = replace(b[::30], direction=random.normal(size=(40, 3)))  # other values, same stamps
    b = GazeStream.concatenate([replace(b[:100], frame_id="base_link"), b[100:], twins])
    ends = np.arange(9, 16) * SECOND + random.integers(SECOND)
    expected = engine_with(a, b).measure(ends)
    engine = Engine(parameters())
    for since_ns, end_ns, row in zip([0, *ends], ends, expected, strict=False):
        for agent, stream in zip(Agent, (a, b), strict=True):
            rows = random.permutation(np.flatnonzero(stream.stamp_ns <= end_ns))
            for chunk in np.array_split(rows[stream.stamp_ns[rows] > since_ns], 7):
                engine.add(agent, decode_gaze(list(encode_gaze(stream[chunk]))))
        (found,) = engine.measure(np.array([end_ns]))
        assert (found["value"], found["distance"]) == pytest.approx((row["value"], row["distance"]))
    assert np.isfinite(expected["value"][1:]).all()


def test_a_first_glance_aside_upsets_nothing_live_or_from_a_bag(tmp_path):
    own, follower = (
        viewer(1, 60, 30, delay=d, noise=n, start_ns=SECOND) for d, n in [(0, 0), (0.15, 1)]
    )
    left = 180 - np.degrees(np.arctan(follower.direction[:, 1]))
    down = -np.degrees(np.arctan(follower.direction[:, 2]))
    left[0] += 90
    with OtherBag(tmp_path / "poses") as bag:
        for stamp_ns, *angles in zip(follower.stamp_ns, left, down, strict=True):
            pose = bag.pose(Pose("", (2, 0, 1.5), turned(*angles).rotation))
            bag.write("/p", stamp_ns, bag.make("PoseStamped", bag.header(stamp_ns, "world"), pose))
    (partner,) = read_bag(tmp_path / "poses", {"partner/gaze": "/p"}).gaze.values()
    found = assert_same_synchrony_live_and_from_a_bag(
        tmp_path / "gaze", list(encode_gaze(partner)), list(encode_gaze(own)), hop_s=0.2
    )
    assert np.nanmin(found.value) > 0.85
    assert np.nanmean(found.value) > 0.98


def test_a_partner_who_has_changed_seats_is_followed():
    own, follower = viewer(1, 70, 30), viewer(1, 70, 30, delay=0.15, noise=1)
    across = placed(replace(follower, direction=follower.direction * (1, -1, 1)), 180, (2, 0, 1))
    partner = GazeStream.concatenate([across[:600], placed(follower, 0, (0, 1, 1))[600:]])
    found = series(placed(own, 0, (0, 0, 1)), partner, arrangement="facing")
    assert np.nanmean(found.value[found.time > 55]) > 0.95


def test_period_measures_and_trajectories_use_the_same_axes():
    a, b = facing_pair(120)
    period = 15 * SECOND, 18 * SECOND, parameters()
    expected = period_measures(OWN, FOLLOWER, *period)
    assert period_measures(a, b, *period) == pytest.approx(expected, rel=0.1)
    later = replace(b, stamp_ns=b.stamp_ns + 100 * SECOND)
    assert period_measures(a, later, *period, 100 * SECOND) == period_measures(a, b, *period)
    events = [ObjectEvent(15 * SECOND, "e", "cup", 3 * SECOND)]
    found = trajectories({Agent.SELF: a, Agent.PARTNER: b}, events, "direction")
    own = trajectories({Agent.SELF: OWN, Agent.PARTNER: MIRRORED}, events, "direction")
    np.testing.assert_allclose([*found.values()], [*own.values()], atol=0.1)


def test_the_monitor_and_the_bot_see_a_true_ray_in_own_axes():
    board, (a, b) = Board(), facing_pair(120)
    for agent, stream in zip(Agent, (a, b), strict=True):
        board.gaze[agent].add_samples(stream, 100)
    view = board.view(100)
    assert view["settings"]["arrangement"] == "facing"
    for trace in view["gaze"].values():
        assert np.abs([row[1] for row in trace["rows"]]).max() < 45
    bots = (eyes.BotEyes(eyes.Scene(), 1.0, 0).sample(a.stamp_ns, seen) for seen in (a, OWN))
    np.testing.assert_allclose(*(bot.direction[600:] for bot in bots), atol=0.1)


def test_following_starts_afresh_when_the_clock_jumps_back():
    own_axes, (a, b) = OwnAxes(), facing_pair()
    own_axes.follow(Agent.SELF, b)
    assert (own_axes.follow(Agent.SELF, a[:60]).direction[:, 0] > 0.8).all()
