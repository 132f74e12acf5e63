import numpy as np
import pytest
from support.urdfs import every_robot, load_urdf

from hri_active_inference.control.kinematics.urdf import OWN_ROBOT, Urdf, UrdfError

pytest.importorskip("pinocchio", reason="needs the humanoid extra")

from hri_active_inference.control.kinematics.head import find_head
from hri_active_inference.control.kinematics.model import RobotModel

HEADS = {
    OWN_ROBOT: ("head_pan_joint", "head_tilt_joint"),
    "talos": ("head_2_joint", "head_1_joint"),
    "tiago_pro": ("head_1_joint", "head_2_joint"),
}


def edited(old, new):
    text = Urdf.load(OWN_ROBOT).text
    assert old in text
    return Urdf(text.replace(old, new))


@every_robot
def test_the_head_is_found_and_aims_its_camera(robot):
    model = RobotModel(load_urdf(robot))
    head = find_head(model)
    assert head.joints == HEADS[robot]
    rest, random = model.configuration(), np.random.default_rng(0)
    for point in head.pose(rest)[:3, 3] + random.uniform((0.7, -0.5, -0.4), (1, 0.5, 0), (20, 3)):
        q = rest.copy()
        q[[head.pan, head.tilt]] = head.look_at(rest, point)
        pose = head.pose(q)
        ray = point - pose[:3, 3]
        assert ray @ pose[:3, 0] / np.linalg.norm(ray) > np.cos(np.radians(0.1))


def test_a_point_behind_the_head_turns_it_no_further_than_its_limit():
    model = RobotModel(load_urdf(OWN_ROBOT))
    pan, _ = find_head(model).look_at(model.configuration(), (-1, 0.2, 0.6))
    assert pan == 1.5


def test_positions_can_be_given_in_any_link_of_the_base():
    urdf = edited(
        "</robot>",
        '<link name="table"/><joint name="t" type="fixed"><parent link="base_link"/>'
        '<child link="table"/><origin xyz="1 0 0" rpy="0 0 3.14159265"/></joint></robot>',
    )
    model = RobotModel(urdf, "/table")
    neck = model.link_pose(model.configuration(), "neck_link")
    assert neck[:3, 3] == pytest.approx((1, 0, 0.49), abs=1e-6)
    with pytest.raises(UrdfError, match="fixed to the URDF's base"):
        RobotModel(urdf, "head_link")


def test_a_mesh_is_found_in_its_package_or_named(tmp_path):
    box = '<box size="0.14 0.16 0.13"/>'
    (tmp_path / "my_robot").mkdir()
    file = tmp_path / "my_robot" / "robot.urdf"
    file.write_text(edited(box, '<mesh filename="package://my_robot/head.obj"/>').text)
    with pytest.raises(UrdfError, match=r"head\.obj is not found"):
        _ = RobotModel(Urdf.load(str(file))).shapes
    corners = "v 0 0 0\nv 0.3 0 0\nv 0 0.1 0\nv 0 0 0.1\nf 1 2 3\nf 1 2 4\nf 1 3 4\nf 2 3 4\n"
    file.with_name("head.obj").write_text(corners)
    model = RobotModel(Urdf.load("package://my_robot/robot.urdf", [tmp_path]))
    (head,) = [shape for shape in model.shapes if shape.body == model.index("head_tilt_joint")]
    assert np.ptp(head.vertices, axis=0) == pytest.approx((0.3, 0.1, 0.1))


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("</robot>", "", "not valid XML"),
        ("</robot>", '<x:a xmlns:x="http://www.ros.org/wiki/xacro"/></robot>', "run `xacro`"),
        ('mimic joint="left_finger_joint"', 'mimic joint="left_thumb_joint"', "no motor"),
        ('<child link="neck_link"/>', '<child link="nowhere"/>', "no valid robot"),
        ("left_elbow_joint", "neck_joint", "Name the two in head_joints"),
    ],
)
def test_a_faulty_urdf_is_refused_with_its_cause(old, new, cause):
    with pytest.raises(UrdfError, match=cause):
        find_head(RobotModel(edited(old, new)))
