"""The sources as processes, fed over DDS."""

import signal
import time
from functools import partial
from itertools import count

import numpy as np
import pytest
from support.headset import StandInHeadset
from support.published_gaze import assert_same_synchrony_live_and_from_a_bag
from support.recordings import OtherBag
from support.scene import CAMERA, OPTICAL, START_NS, facing_robot, glances, left_deg, turned

pytest.importorskip("rclpy", reason="needs ROS 2")

from geometry_msgs.msg import PoseStamped, TransformStamped, Vector3Stamped
from rclpy.qos import QoSProfile
from rclpy.serialization import serialize_message
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo, Image, JointState
from std_msgs.msg import Bool, String

from hri_active_inference.geometry import axes
from hri_active_inference.messages import decode_gaze, encode_gaze, nanoseconds
from hri_active_inference.nodes.common import wire
from hri_active_inference.recordings import SourceMap, read_bag
from hri_active_inference.stamps import to_ns
from hri_active_inference.values import Agent

HEAD, PERSON = turned(10), facing_robot(15)


def fill(message, values):
    for name, value in zip("xyzw", values, strict=False):
        setattr(message, name, float(value))


class Robot:
    """Sources that follow its clock, as they would a bag's. Each has a namespace of its own."""

    def __init__(self, graph):
        self.graph, self.now_ns, self.nodes, self.heard = graph, START_NS, {}, {}
        self._clock = graph.publisher("/clock", Clock, wire.RELIABLE)
        self._tf_message = wire.message_class("tf2_msgs/msg/TFMessage")
        self.tf = graph.publisher("/tf", self._tf_message, wire.RELIABLE)
        static = graph.publisher("/tf_static", self._tf_message, wire.LATCHED)
        self.static = self.links([("head", CAMERA, OPTICAL)])
        static.publish(self.static)

    def start(self, name, executable, topic="partner/gaze", **settings):
        settings["use_sim_time"] = True
        self.nodes[name] = self.graph.start(executable, settings, namespace=name)
        self.heard[name] = []
        self.graph.subscribe(f"/{name}/{topic}", self.heard[name].append, raw=True)

    def header(self, frame=""):
        header = wire.header(self.now_ns)
        header.frame_id = frame
        return header

    def send_tf(self, *links):
        self.tf.publish(self.links([("base_link", "head", HEAD), *links]))

    def tick(self):
        self.now_ns += to_ns(0.05)
        self._clock.publish(Clock(clock=wire.time(self.now_ns)))

    def run(self, publish, until, what):
        """Let time pass, until what each source has sent from now on is as wanted."""
        due_s, begun_ns, gaze = 0.0, self.now_ns, {}

        def step():
            nonlocal due_s
            if time.monotonic() < due_s:
                return False
            due_s = time.monotonic() + 0.03
            self.tick()
            publish()
            for name, heard in self.heard.items():
                last = decode_gaze(heard[-3:])
                gaze[name] = last[(begun_ns < last.stamp_ns) & (last.stamp_ns <= self.now_ns)]
            return all(len(last) == 3 and until(name, last) for name, last in gaze.items())

        self.graph.wait(step, what)
        return gaze

    def says(self, name, text):
        return text in (self.graph.diagnostic(self.nodes[name], "message") or "")

    def links(self, links):
        message = self._tf_message()
        for parent, child, transform in links:
            entry = TransformStamped(header=self.header(parent), child_frame_id=child)
            fill(entry.transform.translation, transform.translation)
            fill(entry.transform.rotation, transform.rotation)
            message.transforms.append(entry)
        return message


def valid(_, gaze):
    return gaze.valid.all()


def test_sources_name_what_is_missing_give_gaze_lose_it_and_play_a_second_pass(graph):
    robot = Robot(graph)
    robot.start("tf", "robot_gaze", "self/gaze", robot_gaze_frame=CAMERA)
    robot.start("joints", "robot_gaze", "self/gaze", robot_gaze_joints=["pan:z"])
    robot.start("faces", "ros4hri")
    robot.start("vector", "gaze_topic", gaze_seen_from="head")
    robot.start("pose", "gaze_topic", gaze_message="pose")
    missing = {
        "tf": "TF links the frame 'camera_optical' to none of",
        "joints": "nothing publishes /joints/joint_states",
        "faces": "no face_<id> and gaze_<id> frames come on /tf",
        "vector": "nothing publishes /vector/driver_gaze",
        "pose": "nothing publishes /pose/driver_gaze",
    }
    before = robot.run(lambda: None, lambda name, _: robot.says(name, missing[name]), "warnings")
    assert not any(gaze.valid.any() for gaze in before.values())

    joints = graph.publisher("/joints/joint_states", JointState, wire.SENSOR)
    vectors = graph.publisher("/vector/driver_gaze", Vector3Stamped, wire.SENSOR)
    poses = graph.publisher("/pose/driver_gaze", PoseStamped, wire.RELIABLE)

    def publish():
        seen = (HEAD @ OPTICAL).inverse() @ PERSON
        robot.send_tf((CAMERA, "face_a", seen), ("face_a", "gaze_a", OPTICAL))
        joints.publish(JointState(header=robot.header(), name=["pan"], position=[np.radians(20)]))
        vector, pose = (
            Vector3Stamped(header=robot.header()),
            PoseStamped(header=robot.header(CAMERA)),
        )
        fill(vector.vector, turned(-25).vector(axes.FORWARD))
        fill(pose.pose.position, seen.translation)
        fill(pose.pose.orientation, (seen @ OPTICAL).rotation)
        vectors.publish(vector)
        poses.publish(pose)

    def check(gaze):
        found = {name: left_deg(last.direction[-1]) for name, last in gaze.items()}
        assert found == pytest.approx(
            {"tf": 10, "joints": 20, "faces": -165, "vector": -25, "pose": -165}, abs=1e-3
        )

    check(robot.run(publish, valid, "gaze"))
    robot.run(lambda: None, lambda _, gaze: not gaze.valid.any(), "invalid gaze")
    check(robot.run(publish, valid, "gaze to come back"))
    robot.now_ns = START_NS - to_ns(60)
    check(robot.run(publish, valid, "the second pass"))

    for node in robot.nodes.values():
        assert graph.stop(node, signal.SIGTERM) == 0
        assert "Traceback" not in node.log


def test_each_source_publishes_sample_for_sample_what_a_bag_of_its_input_gives(graph, tmp_path):
    robot, joints = Robot(graph), ["pan:z", "tilt:y"]
    robot.start("tf", "robot_gaze", "self/gaze", robot_gaze_frame=CAMERA)
    robot.start("joints", "robot_gaze", "self/gaze", robot_gaze_joints=joints)
    robot.start("faces", "ros4hri")
    robot.start("vector", "gaze_topic")
    robot.start("pose", "gaze_topic", gaze_message="pose")
    sections = {
        "tf": {"frame": CAMERA},
        "joints": {"topic": "/joints/joint_states", "joints": joints},
        "faces": {"face": "a"},
        "vector": {"topic": "/vector/driver_gaze"},
        "pose": {"topic": "/pose/driver_gaze"},
    }
    kinds = {"joints": JointState, "vector": Vector3Stamped, "pose": PoseStamped}
    outputs = {"/tf": robot.tf}
    for name, kind in kinds.items():
        outputs[sections[name]["topic"]] = graph.publisher(
            sections[name]["topic"], kind, wire.RELIABLE
        )
    recorded = []

    def publish():
        seconds = (robot.now_ns - START_NS) / 1e9
        angles, body = glances(seconds), turned(40, at=(seconds / 100, 1, 0))
        head, person = turned(*angles), facing_robot() @ turned(*glances(seconds, seed=1))
        seen = (head @ OPTICAL).inverse() @ person
        # The sensor's stamps lie between TF's, as they do on a robot.
        header = wire.header(robot.now_ns - to_ns(0.013), CAMERA)
        faces = robot.links([(CAMERA, "face_a", seen), ("face_a", "gaze_a", OPTICAL)])
        for entry in faces.transforms:
            entry.header.stamp = header.stamp
        vector, pose = Vector3Stamped(header=header), PoseStamped(header=header)
        fill(vector.vector, seen.vector(axes.FORWARD))
        fill(pose.pose.position, seen.translation)
        fill(pose.pose.orientation, (seen @ OPTICAL).rotation)
        state = JointState(
            header=header, name=["pan", "tilt"], position=np.radians(angles).tolist()
        )
        state.velocity = state.effort = [0.0, 0.0]  # empty ones serialise with spare bytes
        for topic, message in [
            ("/vector/driver_gaze", vector),
            ("/pose/driver_gaze", pose),
            ("/joints/joint_states", state),
            ("/tf", faces),
            ("/tf", robot.links([("odom", "base_link", body), ("base_link", "head", head)])),
        ]:
            outputs[topic].publish(message)
            recorded.append((topic, robot.now_ns, message))

    def caught_up():
        newest = (decode_gaze(heard[-1:]).stamp_ns[0] for heard in robot.heard.values())
        return robot.now_ns - min(newest) < to_ns(0.15)

    # Once all is connected, a jump back in time makes each source start afresh with the bag.
    robot.run(publish, valid, "gaze")
    robot.now_ns = begun_ns = START_NS - to_ns(60)
    robot.run(lambda: None, lambda _, gaze: not gaze.valid.any(), "a fresh start")
    recorded[:] = [("/tf_static", begun_ns, robot.static)]
    for _ in range(80):
        robot.tick()
        publish()
        graph.wait(caught_up, "the sources to keep up")
    with OtherBag(tmp_path / "bag") as bag:
        for topic, time_ns, message in recorded:
            kind = type(message)
            msgtype = f"{kind.__module__.partition('.')[0]}/msg/{kind.__name__}"
            bag.write(
                topic, time_ns, bag.store.deserialize_cdr(serialize_message(message), msgtype)
            )

    for name, section in sections.items():
        live = decode_gaze(robot.heard[name])
        live = live[live.valid & (live.stamp_ns < START_NS)]
        offline = read_bag(tmp_path / "bag", SourceMap(partner=section)).gaze[Agent.PARTNER]
        first, last = live.stamp_ns[[0, -1]]
        offline = offline[(first <= offline.stamp_ns) & (offline.stamp_ns <= last)]
        assert last - first > to_ns(3), name
        assert list(encode_gaze(live)) == list(encode_gaze(offline)), name


@pytest.mark.parametrize("qos", [wire.RELIABLE, wire.SENSOR], ids=["reliable", "best effort"])
def test_the_camera_node_takes_large_images_from_either_kind_of_publisher(graph, qos):
    from support.camera import face_models

    settings = {"face_models": str(face_models()), "still_sensor": True, "camera_fov_deg": 60.0}
    node = graph.start("camera_gaze", settings | {"use_sim_time": True, "source_timeout_s": 5.0})
    clock = graph.publisher("/clock", Clock, wire.RELIABLE)
    images = graph.publisher("image", Image, QoSProfile(depth=5, reliability=qos.reliability))
    stamps = graph.collect("partner/gaze", convert=lambda gaze: nanoseconds(gaze.header.stamp))
    image = Image(
        width=1280, height=720, step=3 * 1280, encoding="rgb8", data=bytes(3 * 1280 * 720)
    )
    numbers, due_s = count(), 0.0

    def send():
        stamp_ns = START_NS + next(numbers) * to_ns(0.001)
        image.header = wire.header(stamp_ns, CAMERA)
        clock.publish(Clock(clock=image.header.stamp))
        images.publish(image)
        return stamp_ns

    def is_heard():
        nonlocal due_s
        if time.monotonic() >= due_s:
            due_s = time.monotonic() + 1 / 15
            send()
        return stamps

    graph.wait_active(node)
    graph.wait(is_heard, "a first image")

    def has_matched():
        readers = graph.node.get_subscriptions_info_by_topic("image")
        return [reader.qos_profile.reliability for reader in readers] == [qos.reliability]

    graph.wait(has_matched, "one reader that is as reliable as the publisher")
    for _ in range(15 if qos is wire.RELIABLE else 0):  # and then not one is lost
        graph.wait(partial(stamps.__contains__, send()), "the image's sample")


def test_the_camera_node_needs_a_calibration_and_a_face(graph):
    from support.camera import SIZE, face_models, lens, photograph, portrait

    robot = Robot(graph)
    robot.start("camera", "camera_gaze", face_models=str(face_models()))
    images = graph.publisher("/camera/image", Image, wire.RELIABLE)
    infos = graph.publisher("/camera/camera_info", CameraInfo, wire.SENSOR)
    # Small enough to pass DDS's default buffers whole, and so resized from its calibration.
    small = {"width": SIZE[0] // 2, "height": SIZE[1] // 2, "step": SIZE[0] // 2}
    projection = np.column_stack([lens(), np.zeros(3)]).ravel()

    def showing(people, *, calibrated=True):
        pixels = photograph(HEAD, people).reduce(2).convert("L").tobytes()

        def publish():
            robot.send_tf()
            header = robot.header(CAMERA)
            images.publish(Image(header=header, encoding="mono8", data=pixels, **small))
            if calibrated:
                infos.publish(CameraInfo(width=SIZE[0], height=SIZE[1], p=projection))

        return publish

    def refused(text):
        return lambda name, gaze: robot.says(name, text) and not gaze.valid.any()

    face = {0: portrait()}
    text = "no calibration has come on /camera/camera_info"
    robot.run(showing(face, calibrated=False), refused(text), "the warning")
    gaze = robot.run(showing(face), valid, "gaze")["camera"]
    assert gaze.frame_id == "base_link"
    assert (-gaze.direction[:, 0] > np.cos(np.radians(15))).all()
    robot.run(showing({}), refused("no face is seen"), "invalid gaze")


def test_the_vive_node_publishes_refuses_in_one_line_and_releases_the_device(
    graph, tmp_path, monkeypatch
):
    pytest.importorskip("openvr", reason="needs the vive extra")
    headset, heard = StandInHeadset(tmp_path / "headset"), []
    with monkeypatch.context() as patch:
        for name in ("HOME", "XDG_CONFIG_HOME"):
            patch.setenv(name, str(tmp_path))
        bare = graph.start("vive", namespace="bare")
    graph.running.remove(bare)  # it is meant to end
    for name, value in headset.environment.items():
        monkeypatch.setenv(name, value)
    node = graph.start("vive", {"sranipal_library": headset.library, "gaze_of": "self"})
    graph.subscribe("self/gaze", heard.append, raw=True)

    assert bare.process.wait(120) == 1
    assert "110 (InitError_Init_PathRegistryNotFound); install SteamVR" in bare.log
    graph.wait(lambda: heard and decode_gaze(heard[-1:]).valid.all(), "gaze")
    assert decode_gaze(heard[-1:]).direction[0, 1] > 0.15
    graph.wait(lambda: decode_gaze(heard).valid.sum() > 200, "more gaze")
    assert_same_synchrony_live_and_from_a_bag(tmp_path / "bag", list(heard), window_s=0.5)
    assert graph.stop(node) == 0
    assert headset.calls[-2:] == ["Release", "Cleanup"]
    assert "Traceback" not in node.log + bare.log


def test_a_newcomer_is_a_stranger_until_ros4hri_names_them(graph, tmp_path):
    robot = Robot(graph)
    robot.start("lab", "ros4hri", stranger_after_s=1.0)
    beliefs = {"partner_id": "p01", "beliefs_dir": str(tmp_path)}
    inference = graph.start("inference", beliefs, namespace="lab")
    settings = graph.values("/lab/settings")
    graph.wait_active(inference)
    graph.wait_heard(inference, "/lab/settings", by=2)

    def sits(face, partner_id):
        seen = (HEAD @ OPTICAL).inverse() @ PERSON
        links = (CAMERA, f"face_{face}", seen), (f"face_{face}", f"gaze_{face}", OPTICAL)
        robot.run(
            lambda: robot.send_tf(*links),
            lambda _, gaze: gaze.valid.all() and settings and settings[-1].partner_id == partner_id,
            f"the partner to be '{partner_id}'",
        )

    sits("a", "p01")
    back_ns = robot.now_ns + to_ns(2)
    robot.run(robot.send_tf, lambda _, gaze: gaze.stamp_ns[0] > back_ns, "an absence")
    sits("b", "")
    # As hri_person_manager has them: latched, and below each person's id.
    ids = wire.message_class("hri_msgs/msg/IdsList")
    said = {"tracked": ids(ids=["anonymous_person_x", "ben", "7 odd"])}
    for person, is_anonymous in (("anonymous_person_x", True), ("ben", False)):
        said |= {
            f"{person}/face_id": String(data="b"),
            f"{person}/anonymous": Bool(data=is_anonymous),
        }
    for topic, message in said.items():
        graph.publisher(f"/humans/persons/{topic}", type(message), wire.NEWEST).publish(message)
    sits("b", "ben")
