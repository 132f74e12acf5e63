"""The agent as the robot of docs/sessions.md: a study and a robot, each with its real nodes."""

import re
import shlex
import threading
from contextlib import contextmanager
from random import Random

import pytest
import yaml

pytest.importorskip("rclpy", reason="needs ROS 2")

from geometry_msgs.msg import Point, PointStamped
from std_srvs.srv import SetBool
from support.data import ROOT
from support.live_study import finish_session, launch, open_console, run_study
from support.recordings import values_in

from hri_active_inference.nodes.common import wire
from hri_active_inference.parameters import write_config
from hri_active_inference.recordings import Bag, read_bag
from hri_active_inference.values import Agent

PAGE = (ROOT / "docs" / "sessions.md").read_text("utf-8")
# A busy machine holds a node up for longer than a robot should put up with.
PATIENT = {"heartbeat_timeout_s": 5, "hand_timeout_s": 5, "intention_age_s": 5}


@contextmanager
def resting_hand(graph):
    hands = graph.publisher("/study/robot/partner/hand", PointStamped)
    is_over, tremor = threading.Event(), Random(0)

    def track():
        while not is_over.wait(0.05):
            point = Point(x=tremor.gauss(1.1, 0.0005), z=0.2)
            hands.publish(
                PointStamped(header=wire.header(graph.now_ns(), "base_link"), point=point)
            )

    thread = threading.Thread(target=track)
    thread.start()
    try:
        yield
    finally:
        is_over.set()
        thread.join()


@pytest.mark.soak
@pytest.mark.timeout(600)
def test_the_robot_takes_what_is_left_to_it_once_its_controller_is_enabled(graph):
    design = yaml.safe_load(re.search(r"```yaml\n(.*?)```", PAGE, re.DOTALL)[1])
    design["objects"] = [{"id": "ball", "category": "toys"}]  # and ann takes fruit
    design["timing"] = {"lead_in_s": 1, "showings": 4}
    words = shlex.split(re.search(r"^hri-aif (run robot .*)", PAGE, re.MULTILINE)[1])
    write_config(graph.home / "robot.yaml", PATIENT)
    with (
        launch(graph, *words, "config:=robot.yaml", "monitor:=false", "markers:=false") as robot,
        run_study(graph, design, "rehearsal:=true", person_lapse=0) as study,
        resting_hand(graph),
    ):
        robot.nodes()
        with open_console(study) as console:
            console.wait(lambda m: m["type"] == "state" and m["seats"][0]["trail"])
            finish_session(console, result="the robot meant to reach, and did not")
        assert graph.call("/study/robot/controller/enable", SetBool, data=True).success
        with open_console(study) as console:
            finish_session(console)
        for running in (study, robot):
            running.ctrl_c()
            assert running.exit_code() == 0
    bag = graph.home / "bags_rehearsal" / "x_ann_arm_take2"
    recording = read_bag(bag)
    assert recording.events[0].labels["agent.body"] == "robot"
    with Bag(bag) as opened:
        outcomes = values_in(opened, "/robot/outcomes")
    taken = [outcome.event_id for outcome in outcomes if outcome.self_touched]
    assert len(outcomes) == 4
    assert taken
    assert [(t.event_id, t.who) for t in recording.touches] == [(e, Agent.PARTNER) for e in taken]
