"""Seats that speak as a page does, on a clock that the test moves."""

import json
from dataclasses import replace
from random import Random

import numpy as np
import pytest
from support.cli import hri_aif
from support.designs import FRUIT, write_design
from support.studies import saved, without_gaze
from support.study import Study
from support.web import Client, get

from hri_active_inference.errors import HriError
from hri_active_inference.evaluation.trials import trial_table
from hri_active_inference.experiment.protocol import HAND_REST_M
from hri_active_inference.experiment.seats.avatars import Avatars
from hri_active_inference.experiment.seats.head_join import HeadJoin
from hri_active_inference.experiment.seats.messages import SeatPose
from hri_active_inference.experiment.seats.page import SeatPage
from hri_active_inference.gaze import GazeAxes
from hri_active_inference.gaze.stream import HEAD_FRAME, rays
from hri_active_inference.geometry import axes
from hri_active_inference.messages import decode_gaze, encode_gaze
from hri_active_inference.parameters.simulation import SimulationParameters
from hri_active_inference.recordings import read_table
from hri_active_inference.simulation.rehearsal import Rehearsal
from hri_active_inference.stamps import to_ns, to_seconds
from hri_active_inference.values import Agent, Notice, NoticeKind, Touch
from hri_active_inference.web.server import serving

PEOPLE = FRUIT["conditions"][:1]
QUICK = {"waiting_s": 0.5, "showing_s": 1, "gaze_check_s": 0.5}


class Scripted(Study):
    """Each seat's page shows on time, unless it is `away`. Its tracker is off by `offsets`."""

    STEP_S = 0.05

    def __init__(self, folder, *, pages=(1, 2), design=None, **settings):
        self.away, self.offsets, self.late_s = {1, 2} - set(pages), {1: 0, 2: 0}, {1: 0, 2: 0}
        path = write_design(folder, **{"conditions": PEOPLE} | (design or {}))
        super().__init__(folder, design=path, **QUICK | settings)
        self.screens = self.runner.seats.screens

    def feed(self):
        for seat, screen in self.runner.seats.screens.items():
            view = screen.view
            if self.offsets[seat] is not None:
                turn = axes.about_axis(2, np.radians(self.offsets[seat] + self.now_s % 1 / 10))
                direction = axes.rotate(turn, view.direction or axes.FORWARD)
                for message in encode_gaze(rays([to_ns(self.now_s)], direction)):
                    self.runner.seats.on_gaze(seat, message)
            if seat in self.away:
                continue
            self.say(seat, "pose", time_s=self.now_s)
            onset_s = view.onset_s + self.late_s[seat]
            if view.screen == "instructions":
                self.say(seat, "reply")
            elif view.screen == "check":
                self.say(seat, "shown", time_s=self.now_s)
            elif not view.object_id or self.now_s > onset_s + view.duration_s:
                self.say(seat, "hidden")
            elif self.now_s >= onset_s:
                self.say(seat, "shown", time_s=onset_s)

    def say(self, seat, kind, **fields):
        screen = self.runner.seats.screens[seat]
        screen.receive({"type": kind, "key": screen.view.key} | fields)

    def until(self, **wanted):
        for _ in range(2000):
            if all(getattr(self.status, name) == value for name, value in wanted.items()):
                return self.status
            self.run(self.STEP_S)
        raise AssertionError(f"{wanted} never came: {self.status}")

    def begin(self, **wanted):
        self.do("start")
        return self.until(**wanted)


def test_lost_gaze_is_told_at_once_and_counted_at_the_end(tmp_path):
    study = Scripted(tmp_path, pages=(), showings=4)
    study.begin(trial=2, phase="waiting")
    study.offsets[2] = None
    study.run(1.2)
    assert (
        study.warnings == study.status.warnings == ["seat 2 has no gaze: the tracker sends nothing"]
    )
    assert study.until(result="finished").warnings == ["seat 2 lost gaze in 6 of 8 trials"]
    assert "x_people  task: seat 2 lost gaze in 6 of 8" in (tmp_path / "notes.log").read_text()


def test_a_scene_with_no_check_is_still_warned_of_gaze_that_keeps_far_off(tmp_path):
    study = Scripted(tmp_path, pages=())
    study.offsets[1] = 40
    study.run(3)
    assert "seat 1's gaze keeps about 40° off centre" in study.do("start")


def test_the_check_finds_an_offset_in_degrees_and_nothing_is_recorded_until_it_passes(tmp_path):
    study = Scripted(tmp_path)
    study.offsets = {1: 1.5, 2: 40}
    assert study.begin(phase="check_failed").waiting_for == [2]
    assert study.runner.session.errors_deg == pytest.approx({1: 1.5, 2: 40}, rel=0.05)
    study.offsets[2] = None
    study.begin(phase="checking", waiting_for=[2])
    study.until(phase="check_failed")
    assert study.runner.session.errors_deg[2] is None
    assert "recorder/start" not in study.asked
    study.offsets[2] = 3
    study.begin(trial=1)
    labels = study.on("mirror/object_events")[0].labels
    assert (labels["gaze_check_deg"], labels["partner_gaze_check_deg"]) == ("3.0", "1.5")


def test_going_on_after_a_failed_check_leaves_its_mark(tmp_path):
    study = Scripted(tmp_path)
    study.offsets[1] = 10
    study.begin(phase="check_failed")
    study.do("skip")
    study.until(trial=1)
    assert float(study.on("object_events")[0].labels["gaze_check_deg"]) > 9
    assert "skipped the check" in (tmp_path / "notes.log").read_text()


def test_the_onset_is_the_participants_frame_and_each_reaction_time_is_its_own_seats(tmp_path):
    study = Scripted(tmp_path, gaze_check=False)
    study.late_s = {1: 0.012, 2: 0.047}
    study.begin(trial=1)
    (event,), view = study.on("object_events"), study.screens[1].view
    assert to_seconds(event.stamp_ns) == pytest.approx(view.onset_s + 0.012)
    study.run(0.5)
    for after_s in (0.4321, 0.45):
        study.say(2, "touched", after_s=after_s)
    study.run(0.1)
    assert study.on("touches") == [
        Touch(event.stamp_ns + to_ns(0.4321), event.event_id, Agent.PARTNER)
    ]
    assert [(s.view.object_id, s.view.text) for s in study.screens.values()] == [
        ("", "Your partner took it."),
        ("", "You took it."),
    ]


def test_seats_that_show_an_object_far_apart_spoil_its_trial(tmp_path):
    study = Scripted(tmp_path, gaze_check=False)
    study.late_s[2] = 0.3
    study.begin(trial=1)
    assert (
        study.on("object_events")[0].labels["spoiled"] == "the seats showed the object 0.30 s apart"
    )
    assert len(study.on("notices")) == len(study.on("mirror/notices")) == 1


@pytest.mark.parametrize("seed", range(12))
def test_a_seat_that_goes_away_spoils_at_most_one_trial_which_is_marked(tmp_path, seed):
    study, random = Scripted(tmp_path, gaze_check=False, showings=2), Random(seed)
    study.begin(trial=1)
    study.run(random.uniform(0, 3))
    study.away.add(seat := random.choice([1, 2]))
    if seed % 2:
        study.screens[seat].cut()  # a reload; otherwise it falls silent
    gone_ns = to_ns(study.now_s)
    study.run(8)
    assert (study.status.phase, study.status.waiting_for) == ("paused", [seat])
    back_ns, study.away = to_ns(study.now_s), set()
    study.until(result="finished")
    events, notices = study.on("object_events"), study.on("notices")
    missed = [e for e in events if e.stamp_ns < back_ns and e.stamp_ns + e.duration_ns >= gone_ns]
    assert len(events) == 4
    assert len(missed) == len(notices) <= 1
    for event, notice in zip(missed, notices, strict=True):
        assert 0 < notice.stamp_ns - event.stamp_ns < event.duration_ns


def test_a_spoiled_trial_is_unknown_in_the_results_even_if_the_partner_took_its_object(tmp_path):
    recording = without_gaze([("cup", "s"), ("saw", "p"), ("cup", "")], partner="bot")
    lost = [Notice(e.stamp_ns + 9, "seat1", NoticeKind.INTERRUPTED) for e in recording.events[1:]]
    bag = saved(tmp_path / "bag", replace(recording, other_inputs=lost))
    hri_aif("evaluate", bag, "--out", tmp_path / "out", "--no-report")
    assert "e2 is spoiled" in (tmp_path / "out" / "summary.json").read_text()
    decisions = read_table(tmp_path / "out" / "decisions.csv")
    assert list(decisions["spoiled"].notna()) == [False, True, True]
    assert list(trial_table(decisions, ())["known"]) == [True, False, False]


def test_right_and_wrong_are_told_only_when_no_touch_can_follow(tmp_path):
    alone = {"name": "alone", "partner": "none", "feedback": "correct"}
    study = Scripted(tmp_path, design={"conditions": [alone]}, gaze_check=False, feedback_s=0.5)
    study.do("start")
    for trial in (1, 2):
        study.until(trial=trial)
        study.say(1, "touched", after_s=0.01)
        study.run(0.2)
        assert study.screens[1].view.text == "You took it."
        study.until(phase="feedback")
        is_own = study.on("object_events")[-1].labels["owner"] == "self"
        assert study.screens[1].view.text == ("You chose right." if is_own else "You chose wrong.")


def test_a_break_is_shown_with_its_end(tmp_path):
    study = Scripted(tmp_path, gaze_check=False, break_every=1, break_s=2)
    study.begin(phase="break")
    for screen in study.screens.values():
        assert screen.view.text == "Have a short break."
        assert screen.view.until_s == pytest.approx(study.now_s + 2, abs=0.1)


def test_only_a_fitting_answer_is_recorded_and_a_skip_keeps_the_bag(tmp_path):
    questions = [
        {"id": "a", "text": "?", "scale": [-1, 1]},
        {"id": "b", "text": "?", "optional": True},
    ]
    study = Scripted(tmp_path, design={"questions": questions}, gaze_check=False)
    study.begin(phase="questions")
    for text in ("2", "", "-1", ""):
        study.say(2, "reply", text=text)
        study.run(0.1)
    with pytest.raises(HriError, match=r"reply\.text"):
        study.say(1, "reply", text="x" * 2001)
    assert study.status.waiting_for == [1]
    study.do("skip")
    study.until(result="finished")
    assert [(a.participant, a.question_id, a.text, a.value) for a in study.on("answers")] == [
        ("bob", "a", "-1", -1),
        ("bob", "b", "", None),
    ]


@pytest.mark.parametrize("partner", ["bot", "human", "agent"])
def test_a_seats_link_gives_nothing_away_and_commands_nothing(tmp_path, partner):
    (tmp_path / "toys_1.png").write_bytes(b"picture")
    objects = [{"id": "toys_1", "category": "toys", "picture": "toys_1.png", "difficulty": "hard"}]
    design = {"objects": objects, "conditions": [{"name": "secret", "partner": partner}]}
    study, refused = Scripted(tmp_path, design=design, gaze_check=False), []
    page = SeatPage(study.screens[1], study.runner.design, study.runner.settings, float)
    with (
        serving([page.site], 0, "port") as address,
        Client(link := page.site.link(address)) as seat,
    ):
        seat.send(type="command", name="start")
        while not refused:
            page.take_messages(refused.append)
        assert not study.runner.is_running
        study.begin(result="finished")
        heard = [seat.receive()]
        while "Thank you" not in heard[-1].get("text", ""):
            heard.append(seat.receive())
        (name, look), *_ = heard[0]["looks"].items()
        assert get(link + look["picture"]).body == b"picture"
        assert get(link + "files/toys_1.png").status == get(link + "state").status == 404
    assert name in {message.get("look") for message in heard}
    said = json.dumps(heard).lower()
    assert "fruit" in said
    assert [
        word for word in ("toys", "hard", "secret", partner, "owner", "bob") if word in said
    ] == []


def test_a_machines_hand_rests_beside_the_cross_and_reaches_for_an_objects_side(tmp_path):
    study = Scripted(tmp_path, design={"conditions": FRUIT["conditions"][1:]}, gaze_check=False)
    study.begin(trial=1)
    avatars, plan, told = Avatars(study.runner.seats), study.runner.session.plan, []
    study.screens[1].listeners.append(told.append)
    place = plan.rules.timing.scene_position
    for avatars.machine_hand in (np.add(place, HAND_REST_M), place):
        avatars.send(plan, 0.2)
    np.testing.assert_allclose([pose.hand for pose in told], [(0.25, 0.17, -0.18), (0, 0.1, 0)])


def test_gaze_in_the_head_is_turned_by_the_heads_pose_at_its_stamp():
    join = HeadJoin("seat1")
    for time_s, left_deg, sign in ((10, 20, 1), (10.1, 30, -1)):
        head = sign * axes.about_axis(2, np.radians(left_deg))
        join.add_pose(SeatPose(type="pose", time_s=time_s, head=head.tolist(), eyes=(0, 0.1, 0)))
    eye = rays([to_ns(10.05), to_ns(11)], [axes.from_angles(10, 0)] * 2, HEAD_FRAME)
    for message in encode_gaze(replace(eye, axes=GazeAxes.OWN)):
        join.hold(message, to_ns(11))
    assert not join.release(to_ns(11.2))
    joined = decode_gaze(join.release(to_ns(11.3)))
    np.testing.assert_allclose(joined.direction[0], axes.from_angles(35, 0), atol=1e-4)
    np.testing.assert_allclose(joined.origin[0], (0, 0.1, 0))
    assert joined.valid.tolist() == [True, False], "a stale pose is not reused"


@pytest.mark.parametrize("delay_s", [0, 0.1])
def test_gaze_waits_for_the_pose_of_a_turning_head_on_a_slow_link(delay_s):
    join, joined = HeadJoin("seat1"), []
    for now_s in np.arange(10, 10.6, 0.01):
        head = axes.about_axis(2, np.radians(100 * (now_s - delay_s - 10)))
        join.add_pose(SeatPose(type="pose", time_s=now_s - delay_s, head=head.tolist()))
        eye = rays([to_ns(now_s)], axes.from_angles(-100 * (now_s - 10), 0), HEAD_FRAME)
        join.hold(*encode_gaze(eye), to_ns(now_s))
        joined += join.release(to_ns(now_s))
    assert len(joined) >= 59 - 100 * delay_s
    np.testing.assert_allclose(decode_gaze(joined).direction[:, 1], 0, atol=1e-3)


def test_simulated_people_play_a_whole_session(tmp_path):
    class Rehearsed(Study):
        STEP_S, people = 0.05, None

        def feed(self):
            parameters = SimulationParameters(person_lapse=0)
            self.people = self.people or Rehearsal(self.runner, parameters, lambda seat: False)
            self.people.tick(to_ns(self.now_s))

        def request(self, service, argument=""):
            (tmp_path / "bags_rehearsal").mkdir(exist_ok=True)
            return super().request(service, argument)

    design = write_design(tmp_path, conditions=PEOPLE, questions=[{"id": "q", "text": "?"}])
    folder = str(tmp_path / "bags")
    study = Rehearsed(tmp_path, design=design, rehearsal=True, study_dir=folder, showings=2)
    study.run(1)
    study.do("start")
    study.run(35)
    assert study.status.result == "finished"
    owners = [event.labels["owner"] for event in study.on("object_events")]
    assert [touch.who.value for touch in study.on("touches")] == owners
    assert len(study.on("answers")) == 2
