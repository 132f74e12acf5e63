"""The monitor and the markers beside a real inference node."""

import json
import signal

import numpy as np
import pytest
from geometry_msgs.msg import Point, PointStamped, TransformStamped
from sensor_msgs.msg import JointState
from std_msgs.msg import String
from support.graph import Graph
from support.robot import PLACES
from support.web import get
from tf2_msgs.msg import TFMessage

from hri_active_inference.control.kinematics.urdf import Urdf
from hri_active_inference.gaze import GazeAxes, GazeStream
from hri_active_inference.messages import encode, encode_gaze
from hri_active_inference.nodes.common import wire
from hri_active_inference.stamps import to_ns
from hri_active_inference.values import (
    Action,
    Agent,
    Look,
    ObjectEvent,
    ObjectState,
    SceneObject,
    SceneObjects,
    Touch,
)


@pytest.fixture(scope="module")
def cell():
    with Graph() as graph:
        parameters = {"monitor_port": 0, "partner_id": "p01", "partner_ray_frame": "seat"}
        graph.nodes = {n: graph.start(n, parameters) for n in ("inference", "monitor", "markers")}
        graph.intentions = graph.values("intentions")
        graph.gaze = graph.publisher("partner/gaze", qos=wire.SENSOR)
        graph.send_event, graph.send_touch = graph.sender("object_events"), graph.sender("touches")
        graph.wait_active(*graph.nodes.values())
        graph.wait_heard(graph.nodes["inference"], "intentions", by=3)
        graph.wait_heard(graph.nodes["inference"], "outcomes")
        yield graph


def look_left(cell):
    sample = GazeStream(np.array([cell.now_ns()]), np.array([[0.0, 2.0, 0.0]]), frame_id="headset")
    cell.gaze.publish(next(encode_gaze(sample)))


def show(cell, name, duration_s):
    cell.send_event(ObjectEvent(cell.now_ns(), name, name, to_ns(duration_s), PLACES["left"], 0.9))
    cell.wait(lambda: cell.intentions and cell.intentions[-1].event_id == name, "a decision")
    return cell.intentions[-1]


def test_markers_show_the_ray_and_follow_the_intention(cell):
    newest = {}
    cell.subscribe(
        "markers",
        lambda array: newest.update({marker.ns: marker for marker in array.markers}),
        wire.message_class("visualization_msgs/msg/MarkerArray"),
        wire.RELIABLE,
    )
    show(cell, "bowl", 60)
    cell.wait(lambda: look_left(cell) or len(newest) == 3, "markers")
    ray, ball, label = newest["partner gaze"], newest["intentions"], newest["reasons"]
    assert (ray.header.frame_id, ray.points[1].y) == ("seat", 1.0)
    assert (ball.header.frame_id, ball.pose.position.x) == ("base_link", 0.5)
    assert label.text.split() == ["bowl", "TOUCH", "prior"]
    cell.send_touch(Touch(cell.now_ns(), "bowl", Agent.PARTNER))
    cell.wait(lambda: "WITHDRAW" in newest["reasons"].text, "the withdrawal")
    assert newest["reasons"].id == label.id


def test_the_monitor_serves_what_the_graph_says(cell):
    def state():
        look_left(cell)
        cell.spin_for(0.05)
        return json.loads(get(f"{url}state").body)

    url = cell.diagnostic(cell.nodes["monitor"], "url")
    cell.send_touch(Touch(cell.now_ns(), "cup", Agent.PARTNER))
    show(cell, "cup", 0.3)
    cell.wait(lambda: (seen := state())["objects"] and seen["gaze"]["partner"]["rows"], "the trial")
    seen = state()
    assert (seen["settings"]["partner"], seen["objects"][0]["takers"]) == ("p01", ["partner"])
    assert seen["gaze"]["partner"]["rows"][-1][1:] == [90, 0]
    assert seen["gamma"]["rows"][-1][1] == 0.45
    assert seen["trials"][0]["object"] == "cup"
    assert "inference" in [node["name"] for node in seen["nodes"]]
    assert "fallback" in seen["gamma"]["note"]


def test_the_monitor_carries_the_table_and_the_robot_into_one_frame(cell):
    def scene():
        table.publish(encode(SceneObjects(cell.now_ns(), (cup,), "table")))
        header = wire.header(cell.now_ns(), "base_link")
        hand.publish(PointStamped(header=header, point=Point(x=1.0)))
        joints.publish(JointState(name=["head_pan_joint"], position=[0.5]))
        cell.spin_for(0.05)
        return json.loads(get(f"{url}scene").body)

    url = cell.diagnostic(cell.nodes["monitor"], "url")
    cup = SceneObject("cup-1", "cup", PLACES["left"], (0.1, 0.1, 0.2), ObjectState.IN_VIEW)
    table, hand = cell.publisher("objects"), cell.publisher("partner/hand", PointStamped)
    joints = cell.publisher("joint_states", JointState)
    link = TransformStamped(header=wire.header(0, "table"), child_frame_id="base_link")
    link.transform.translation.x = -0.25
    cell.publisher("/tf_static", TFMessage, wire.NEWEST).publish(TFMessage(transforms=[link]))
    description = String(data=Urdf.load("upper_body").text)
    cell.publisher("robot_description", String, wire.NEWEST).publish(description)

    cell.wait(lambda: all(map(scene().get, ("objects", "anchor", "joints"))), "the scene")
    cell.wait(lambda: scene()["hands"] == [[0.75, 0, 0], None], "the hand")
    seen = scene()
    assert (seen["anchor"]["link"], seen["anchor"]["position"]) == ("base_link", [-0.25, 0, 0])
    assert seen["joints"] == {"head_pan_joint": 0.5}
    assert json.loads(get(f"{url}robot").body)["key"] == seen["robot"]


def test_a_true_ray_is_drawn_where_it_is_though_a_frame_is_named_for_other_gaze(cell):
    rays = []
    cell.subscribe(
        "markers",
        lambda array: rays.extend(m for m in array.markers if m.header.frame_id == "world"),
        wire.message_class("visualization_msgs/msg/MarkerArray"),
        wire.RELIABLE,
    )
    direction, origin = np.array([[[-1.0, 0, 0]], [[2, 0, 1.5]]])
    sample = GazeStream(np.array([1]), direction, origin, frame_id="world", axes=GazeAxes.FRAME)
    cell.wait(lambda: cell.gaze.publish(next(encode_gaze(sample))) or rays, "the ray")
    assert [(point.x, point.y, point.z) for point in rays[0].points] == [(2, 0, 1.5), (1, 0, 1.5)]


def test_markers_show_objects_claims_looks_and_hands(cell):
    drawn = {}
    cell.subscribe(
        "markers",
        lambda array: drawn.update({(marker.ns, marker.id): marker for marker in array.markers}),
        wire.message_class("visualization_msgs/msg/MarkerArray"),
        wire.RELIABLE,
    )
    cup = SceneObject("cup-1", "cup", PLACES["left"], (0.1, 0.1, 0.2), ObjectState.IN_VIEW, 0.9)
    saw = SceneObject("saw-2", "saw", PLACES["right"], (0, 0, 0), ObjectState.HIDDEN)
    send_table, send_look = cell.sender("objects"), cell.sender("looks")
    hand = cell.publisher(
        "partner/other_hand", wire.message_class("geometry_msgs/msg/PointStamped")
    )

    def is_drawn():
        send_look(Look(cell.now_ns(), Agent.PARTNER, "saw", "saw-2"))
        send_table(SceneObjects(cell.now_ns(), (cup, saw), "base_link"))
        hand.publish(hand.msg_type(header=wire.header(0, "camera")))
        cell.spin_for(0.05)
        return {("partner look", 1), ("hands", 1)} <= drawn.keys()

    cell.wait(is_drawn, "the table's markers")
    assert (drawn["objects", 0].header.frame_id, drawn["objects", 0].scale.z) == ("base_link", 0.2)
    assert drawn["states", 1].text.split() == ["saw", "HIDDEN"]
    assert [number for group, number in drawn if group == "claims"] == [0]
    assert ("partner look", 0) not in drawn


def test_a_frozen_monitor_holds_up_no_decision_and_each_display_ends_quietly(cell):
    cell.nodes["monitor"].process.send_signal(signal.SIGSTOP)
    try:
        assert show(cell, "plate", 60).action is Action.TOUCH
    finally:
        cell.nodes["monitor"].process.send_signal(signal.SIGCONT)
    url = cell.diagnostic(cell.nodes["monitor"], "url")
    get(f"{url}state")
    cell.nodes["monitor"].process.send_signal(signal.SIGINT)
    cell.wait(lambda: json.loads(get(f"{url}state").body)["status"] == "ended", "its last words")
    assert cell.nodes["monitor"].process.wait() == 0
    for name, how in (("monitor", signal.SIGINT), ("markers", signal.SIGTERM)):
        assert cell.stop(cell.nodes[name], how) == 0
        assert "Traceback" not in cell.nodes[name].log
