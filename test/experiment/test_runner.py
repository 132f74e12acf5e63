"""The study's runner with no ROS, on a clock that the test moves."""

from random import Random

import pytest
from support.designs import write_design
from support.robot import intention
from support.study import GAZE, Study

from hri_active_inference.errors import HriError
from hri_active_inference.experiment.attempts import ABORTED
from hri_active_inference.experiment.robot_watch import RobotWatch
from hri_active_inference.stamps import to_ns
from hri_active_inference.values import Action, Agent, Reach, ReachState, Touch

TRIALS = 12


def test_a_human_session_resets_both_views_and_gives_each_its_own_self(tmp_path):
    study = Study(tmp_path, run_only="x_human")
    assert not study.sent
    study.do("start")
    study.run(10)
    assert study.asked[-2:] == ["mirror/inference/reset_beliefs", "recorder/start"]
    study.runner.seats.on_touch(2, Touch(1, "e", None))
    assert [touch.who for touch in study.on("touches")] == [Agent.PARTNER]
    assert [touch.who for touch in study.on("mirror/touches")] == [Agent.SELF]
    study.run(100)
    assert study.status.result == "finished"
    for topic, person in (("object_events", "ann"), ("mirror/object_events", "bob")):
        assert [event.labels["participant"] for event in study.on(topic)] == [person] * TRIALS


def test_a_real_robot_gets_the_conditions_settings_and_its_touches_are_the_partners(tmp_path):
    robot = {"name": "arm", "partner": "agent", "body": "robot", "settings": {"model": "concept"}}
    study = Study(tmp_path, design=write_design(tmp_path, conditions=[robot]))
    seats = study.runner.seats
    seats.on_robot_touch(Touch(1, "before", Agent.SELF))
    study.do("start")
    study.run(10)
    settings = study.arguments["robot/inference/apply_settings"].parameters
    assert (settings["model"], settings["role"]) == ("concept", "robot")
    assert not {"robot/inference/reset_beliefs", "bot/get_state"} & set(study.asked)
    seats.on_touch(1, Touch(2, "person", None))
    seats.on_robot_touch(study.on("robot/touches")[0])  # its own message comes back
    seats.on_robot_touch(Touch(3, "robot", Agent.SELF))
    seats.on_robot_gaze(GAZE)
    assert study.on("robot/touches") == [Touch(2, "person", Agent.PARTNER)]
    assert study.on("touches") == [Touch(2, "person", Agent.SELF), Touch(3, "robot", Agent.PARTNER)]
    assert study.on("partner/gaze") == [GAZE]
    assert study.on("robot/partner/gaze")
    assert study.on("robot/object_events")
    assert not study.on("robot/touch_sensing"), "a seat is no sensor of the robot's"


@pytest.mark.parametrize(
    ("fault", "name", "words"),
    [
        ("silent", "inference/reset_beliefs", "/study/inference/reset_beliefs did not answer"),
        ("refusing", "recorder/start", "/study/recorder/start refused: inactive"),
        ("refusing", "bot/get_state", "the bot node is inactive"),
    ],
)
def test_no_object_appears_unless_every_node_is_ready(tmp_path, fault, name, words):
    study = Study(tmp_path, run_only="x_ann_bot")
    getattr(study, fault).add(name)
    study.do("start")
    study.run(30)
    assert study.failures == [study.status.result]
    assert words in study.status.result
    assert not study.sent


@pytest.mark.parametrize("node", ["bot", "mirror/inference"])
@pytest.mark.parametrize("phase", ["showing", "lead_out"])
def test_a_session_does_not_count_if_its_agent_dies(tmp_path, node, phase):
    study = Study(tmp_path, design=write_design(tmp_path), run_only="x_ann_model")
    study.do("start")
    while study.status.phase != phase:
        study.run(study.STEP_S)
    study.silent.add(f"{node}/get_state")
    study.run(30)
    assert f"/study/{node}/get_state did not answer" in study.status.result
    assert (tmp_path / "x_ann_model" / ABORTED).exists()


def test_a_robot_that_fails_is_told_of_and_one_that_ignores_its_intention_ends_the_session():
    said = []
    watch = RobotWatch(said.append)
    watch.note(Reach(1, "early", ReachState.STARTED, ""))
    for event_id in ("early", "failed", "snatched", "blind"):
        watch.note(intention(0, event_id, duration_s=3))
    watch.note(Reach(1, "failed", ReachState.FAILED, "no place is taught"))
    watch.note(Touch(1, "snatched", Agent.SELF))
    watch.note(intention(0, "blind", action=Action.WITHDRAW, reason="touches_unsensed"))
    watch.check(to_ns(100))
    assert said == [
        "the robot's reach failed in failed: no place is taught",
        "the robot left blind: it would not notice the person's touch",
    ]
    watch.note(intention(0, "ignored", duration_s=3))
    watch.check(to_ns(3))
    with pytest.raises(HriError, match="enable its controller"):
        watch.check(to_ns(4))


def test_a_redo_that_cannot_start_leaves_the_session_running(tmp_path):
    study = Study(tmp_path, run_only="x_bob_bot")
    study.do("start")
    study.run(10)
    study.silent.add("seat2/touches")
    with pytest.raises(HriError, match="nothing publishes /study/seat2/touches"):
        study.do("redo")
    study.run(100)
    assert study.status.result == "finished"


@pytest.mark.parametrize("seed", range(10))
def test_whatever_is_commanded_only_one_whole_attempt_at_a_session_counts(tmp_path, seed):
    study, random = Study(tmp_path), Random(seed)
    for _ in range(60):
        try:
            study.do(random.choice(["start", "start", "pause", "abort", "redo"]))
        except HriError:
            continue
        study.run(random.choice([0, 0.5, 3, 20, 80]))
    study.runner.interrupt("the end")
    counted = [bag.name for bag in tmp_path.glob("x_*") if not (bag / ABORTED).exists()]
    assert len({name.partition("_take")[0] for name in counted}) == len(counted) > 0
    sessions = [event.labels["session"] for event in study.on("object_events")]
    for name in counted:
        assert sessions.count(name) == (8 if "practice" in name else TRIALS)
    assert not study.failures
