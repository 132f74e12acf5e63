from collections import Counter
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from support.robot import intention
from support.session import Bench, event

from benchmarks.head_quality import figures
from hri_active_inference.control.head import HeadPolicy
from hri_active_inference.gaze import GazeStream
from hri_active_inference.parameters.head import HeadParameters
from hri_active_inference.parameters.synchrony import SynchronyParameters
from hri_active_inference.simulation.laid_table import Conditions, LaidTable
from hri_active_inference.stamps import to_ns, to_seconds
from hri_active_inference.synchrony import Engine
from hri_active_inference.values import (
    Action,
    Agent,
    Glance,
    Intention,
    Look,
    ObjectState,
    Pose,
    Purpose,
    SceneObject,
    SceneObjects,
)

EYE, FACE_AT = np.array([0.0, 0.0, 0.55]), np.array([1.2, 0.2, 0.5])
THINGS = tuple(
    SceneObject(f"cup {n}", "cup", Pose("", (0.5, y, 0.04)), (0, 0, 0), ObjectState.IN_VIEW)
    for n, y in enumerate((-0.6, -0.1, 0.1, 0.6))
)
NO_CAMERA = {"head_camera_sees": [], "bid_every_s": 0}


def turns(seconds, looks_at=lambda _: "", things=THINGS, said=None, is_there=True, **settings):
    """`looks_at` gives the instance at a time, and `said` the intention of a step."""
    policy, made = HeadPolicy(HeadParameters(**settings), EYE, np.random.default_rng(0)), []
    for step in range(1, round(20 * seconds)):
        now_ns = step * to_ns(0.05)
        policy.see_objects(SceneObjects(now_ns, things))
        if is_there:
            name = looks_at(step / 20)
            policy.see_face(now_ns, FACE_AT)
            policy.see_look(Look(now_ns, Agent.PARTNER, name[:3], name[3:] and name, to_ns(0.6)))
        if said and step in said:
            policy.intend(said[step])
        made += filter(None, [policy.step(now_ns)])
    return made


def of(made, purpose):
    return [turn for turn in made if turn.glance.purpose is purpose]


def touch(**changes):
    pose = Pose("base_link", THINGS[1].pose.position)
    return replace(
        intention(0), **{"pose": pose, "valid_until_ns": to_ns(9), "times_taken": 0, **changes}
    )


def test_it_rests_on_the_face_and_follows_each_look_once():
    made = turns(12, lambda at_s: "cup 2" if 3 < at_s < 9 else "", **NO_CAMERA)
    assert [turn.glance.purpose.name for turn in made] == ["FACE", "FOLLOW", "FACE"]
    assert [turn.point.tolist() for turn in made[1:]] == [[0.5, 0.1, 0.04], FACE_AT.tolist()]
    assert 3.3 <= to_seconds(made[1].glance.stamp_ns) < 3.5
    assert made[1].glance.hides_partner_ns == 0
    assert len(turns(12, lambda _: "cup 2", head_follows=False, **NO_CAMERA)) == 1


def test_it_looks_at_an_object_and_then_at_the_partner_only_before_a_first_take():
    _, target, back = turns(8, said={60: touch()}, **NO_CAMERA)
    assert (target.glance.purpose, back.glance.purpose) == (Purpose.TARGET, Purpose.FACE)
    assert (target.glance.stamp_ns, tuple(target.point)) == (to_ns(3), THINGS[1].pose.position)
    for said in (
        {60: touch(times_taken=1)},
        {60: touch(pose=Pose())},
        {2: touch(), 3: touch(action=Action.WITHDRAW)},
    ):
        assert len(turns(8, said=said, **NO_CAMERA)) == 1


def test_bids_are_drawn_evenly_from_what_the_partner_is_not_after():
    things = (replace(THINGS[0], claim=0.9), *THINGS[1:])
    made = turns(200, lambda _: "cup 1", things, bid_every_s=1, response_s=0.5, head_camera_sees=[])
    bids = [turn.glance for turn in of(made, Purpose.BID)]
    assert {frozenset((b.instance_id, *b.alternatives)) for b in bids} == {
        frozenset(("cup 2", "cup 3"))
    }
    assert min(Counter(bid.instance_id for bid in bids).values()) > 0.38 * len(bids) > 25


def test_a_slower_head_bids_only_for_what_it_is_back_from_in_time():
    bids = [turn.glance for turn in of(turns(60, head_speed=1.5), Purpose.BID)]
    assert {bid.instance_id for bid in bids} == {"cup 1", "cup 2"}
    assert max(bid.hides_partner_ns for bid in bids) <= to_ns(1.7)


@pytest.mark.parametrize(("speed", "misses"), [(2.0, False), (0.8, True)])
def test_a_head_that_is_too_slow_to_see_any_answer_says_so(speed, misses):
    policy = HeadPolicy(HeadParameters(head_speed=speed), EYE, np.random.default_rng(0))
    policy.see_objects(SceneObjects(0, THINGS))
    policy.see_look(Look(0, Agent.PARTNER, ""))
    made = [policy.step(to_ns(at_s)) for at_s in (1, 5)]
    assert (made[1].glance.purpose, policy.misses_answers) == (Purpose.BID, misses)


def test_bids_name_classes_where_looks_do():
    things = (
        *THINGS[:2],
        *(replace(THINGS[n], object_id=name) for n, name in ((2, "saw"), (3, "pen"))),
    )
    bid = of(turns(5, lambda _: "pen", things), Purpose.BID)[0].glance
    assert (bid.instance_id, {bid.object_id, *bid.alternatives}) == ("", {"cup", "saw"})


# A place is due after 4 s. It then waits for a bid and a glance of under 3 s each, for each view.
@pytest.mark.parametrize(("things", "longest_s"), [(THINGS[1:3], 7), (THINGS, 16)])
def test_a_head_camera_keeps_seeing_the_face_and_the_table(things, longest_s):
    made = turns(80, lambda at_s: f"cup {int(at_s) % 4}", things)
    view = HeadPolicy(HeadParameters(), EYE, None).view
    for place in (thing.pose.position for thing in things):
        seen_ns = [
            0,
            *(turn.arrives_ns for turn in made if view.sees(turn.point, place)),
            to_ns(80),
        ]
        assert to_seconds(np.diff(seen_ns).max()) < longest_s
    assert len(of(made, Purpose.BID)) > 8
    for away, back in pairwise(made):
        if away.glance.purpose is not Purpose.FACE:
            assert back.glance.purpose is Purpose.FACE
            away_ns = back.arrives_ns - away.glance.stamp_ns
            assert abs(away.glance.hides_partner_ns - away_ns) < to_ns(0.06) < away_ns < to_ns(2.5)


def test_it_searches_for_a_face_that_it_has_not_found_and_makes_no_bids():
    made = turns(15, is_there=False, head_camera_sees=["partner"])
    assert {turn.glance.purpose for turn in made} == {Purpose.FACE}
    assert len({tuple(turn.point) for turn in made}) == 5


@pytest.mark.parametrize(
    ("turned_s", "hidden_s", "lost_s"), [(5, 0, 6.2), (5, 2, 8.2), (5.9, 2, 6.2), (5, 60, 11.2)]
)
def test_looking_away_on_purpose_is_no_loss_if_the_partner_was_there(turned_s, hidden_s, lost_s):
    stamps = np.arange(500) * to_ns(0.01)
    engine = Engine(SynchronyParameters())
    rays = np.random.default_rng(0).normal([1, 0, 0], 0.1, (500, 3))
    engine.add(Agent.PARTNER, GazeStream(stamps, rays))
    engine.note(Glance(to_ns(turned_s), Purpose.TARGET, hides_partner_ns=to_ns(hidden_s)))
    bench = Bench(engine.newest)  # no hands are tracked, so the reach rests on gaze alone
    assert bench.submit(event(4, "a", duration_s=9, prior=0.9)).action is Action.TOUCH
    for at_s in np.arange(4, 12.5, 0.05):
        bench.advance(at_s)
    _, withdrawal = bench.intentions
    assert (withdrawal.action, withdrawal.reason) == (Action.WITHDRAW, "gaze_lost")
    assert to_seconds(withdrawal.stamp_ns) == pytest.approx(lost_s, abs=0.11)


def test_the_index_stays_known_while_a_head_camera_follows_and_bids():
    table = LaidTable(0, Conditions(has_head=True))
    table.clear()
    away = [v for v in table.heard if isinstance(v, Glance) and v.hides_partner_ns]
    assert {glance.purpose for glance in away} >= {Purpose.FOLLOW, Purpose.BID, Purpose.TARGET}
    answered_ns = next(g.stamp_ns for g in away if g.purpose is Purpose.BID) + to_ns(3)
    later = [v for v in table.heard if isinstance(v, Intention) and v.stamp_ns > answered_ns]
    assert later
    assert np.isfinite([decision.synchrony for decision in later]).all()


@pytest.mark.soak
@pytest.mark.parametrize(("responsiveness", "least", "most"), [(0.0, 0.4, 0.6), (0.8, 0.7, 1.0)])
def test_with_a_head_camera_alone_the_index_tells_who_responds(responsiveness, least, most):
    found = figures(range(8), responsiveness, {})
    assert least <= found["index"] <= most
    assert found["known"] >= 0.8


def test_an_object_in_any_corner_of_a_bare_workspace_comes_into_the_picture():
    box = {"workspace_min": [0.2, -0.6, 0.0], "workspace_max": [0.7, 0.6, 0.2]}
    policy, aims = HeadPolicy(HeadParameters(**box), EYE, np.random.default_rng(0)), []
    for now_ns in range(1, to_ns(30), to_ns(0.05)):
        policy.see_objects(SceneObjects(now_ns, ()))
        policy.see_face(now_ns, FACE_AT)
        if turn := policy.step(now_ns):
            aims.append(turn.point)
    corners = [(x, y, 0.04) for x in (0.24, 0.66) for y in (-0.56, 0.56)]
    assert np.any([policy.view.sees(aim, corners) for aim in aims], axis=0).all()
