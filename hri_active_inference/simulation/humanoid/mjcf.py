"""The robot, the table and the objects as a MuJoCo model.

The robot comes from the Pinocchio model, with each collision shape as its convex hull, so whatever
URDF the planner reads can be simulated. Joints that nothing drives are welded where they stand.
"""

from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, fromstring, tostring

import mujoco
import numpy as np
import pinocchio as pin

from hri_active_inference.control.kinematics.gripper import Gripper
from hri_active_inference.control.kinematics.model import RobotModel, as_text
from hri_active_inference.control.kinematics.robot import Robot
from hri_active_inference.values import Vectors

from .tableware import Item

STEP_S = 0.005
_SERVO_LAG_S = 0.03  # by which a joint trails its command
_GRIP_N = 25.0
# URDFs give no inertia of a motor's rotor. A weak motor has one that it can speed up this quickly.
_ROTOR_KG_M2, _ROTOR_RAD_S2 = 0.3, 80.0
# Bits of contype and conaffinity: each arm meets the other, the table and the objects.
_TABLE, OBJECT, _ARMS = 1, 2, (4, 8)
OBJECT_MEETS = _TABLE | OBJECT | sum(_ARMS)
_SKELETON = f"""
<mujoco>
  <compiler angle="radian" balanceinertia="true" boundmass="0.01" boundinertia="1e-6"/>
  <option timestep="{STEP_S}" integrator="implicitfast" cone="elliptic" impratio="10">
    <flag multiccd="enable"/>
  </option>
  <default>
    <geom solref="0.01 1" solimp="0.95 0.99 0.001" contype="0" conaffinity="0"/>
    <mesh maxhullvert="48"/>
    <equality solref="0.01 1" solimp="0.99 0.999 0.001"/>
  </default>
  <asset/><worldbody/><equality/><actuator/>
</mujoco>
"""


def build(robot: Robot, head_joints: Sequence[int], items: Sequence[Item]) -> mujoco.MjModel:
    """Joints and their actuators bear the URDF's names, as do the bodies that they carry."""
    root = fromstring(_SKELETON)
    asset, world, equality, actuators = root[-4:]
    model, low, high = (
        robot.model,
        *np.array([robot.parameters.table_min, robot.parameters.table_max]),
    )
    table = {"pos": as_text((low + high) / 2), "size": as_text((high - low) / 2)}
    SubElement(world, "geom", table, name="table", type="box", contype=str(_TABLE))
    SubElement(world, "geom", type="plane", size="9 9 1", pos=f"0 0 {low[2] - 0.7}", contype="1")
    driven = {*head_joints, *(body for limb in robot.limbs for body in limb.bodies)}
    bodies = _add_bodies(world, model, robot.posture, driven)
    arm_of = {
        body: bit for limb, bit in zip(robot.limbs, _ARMS, strict=False) for body in limb.bodies
    }
    grippers = [limb.gripper for limb in robot.limbs if limb.gripper]
    fingers = {body for gripper in grippers for body in gripper.fingers}
    for number, shape in enumerate(model.shapes):
        SubElement(asset, "mesh", name=f"hull{number}", vertex=as_text(shape.vertices))
        geom = SubElement(bodies[shape.body], "geom", type="mesh", mesh=f"hull{number}")
        if bit := arm_of.get(shape.body):
            geom.attrib |= {"contype": str(bit), "conaffinity": str(_TABLE | sum(_ARMS) & ~bit)}
        if shape.body in fingers:
            geom.attrib |= {"condim": "4", "friction": "1.2 0.02 0.001"}  # rubber pads
    for joint in sorted(driven):
        name, slides = model.joints[joint], model.axis(joint)[1]
        rotor = min(_ROTOR_KG_M2, _effort(model, joint) / _ROTOR_RAD_S2)
        armature = 2.0 if slides else 0.01 if joint in fingers else rotor
        kind = {"type": "slide" if slides else "hinge", "axis": as_text(model.axis(joint)[0])}
        SubElement(bodies[joint], "joint", kind, name=name, armature=str(armature))
        if tie := model.urdf.mimics.get(name):
            line = f"{tie.offset} {tie.multiplier} 0 0 0"
            SubElement(equality, "joint", joint1=name, joint2=tie.leader, polycoef=line)
        else:
            gripper = next((gripper for gripper in grippers if gripper.joint == joint), None)
            _add_servo(actuators, model, joint, gripper)
    for item in items:
        body = SubElement(world, "body", name=item.object_id)
        SubElement(body, "freejoint")
        x, y, z = np.array(item.size) / 2
        shape_of = (
            {"type": "cylinder", "size": f"{x} {z}"}
            if item.is_round
            else {"type": "box", "size": f"{x} {y} {z}"}
        )
        meets = {"contype": str(OBJECT), "conaffinity": str(OBJECT_MEETS)}
        SubElement(body, "geom", shape_of | meets, name=item.object_id, mass=str(item.mass_kg))
    return mujoco.MjModel.from_xml_string(tostring(root, encoding="unicode"))


def _add_bodies(
    world: Element, model: RobotModel, posture: Vectors, driven: set[int]
) -> dict[int, Element]:
    welded = posture.copy()
    welded[list(driven)] = 0
    poses, bodies = model.poses(welded), {-1: world}
    for joint, parent in enumerate(model.parents):
        pose = np.linalg.inv(poses[parent]) @ poses[joint]
        place = {"pos": as_text(pose[:3, 3]), "xyaxes": as_text(pose[:3, :2].T)}
        body = SubElement(bodies[parent], "body", place, name=model.joints[joint], gravcomp="1")
        inertia: pin.Inertia = model.pin.inertias[joint + 1]
        full = (inertia.inertia + 1e-6 * np.eye(3))[(0, 1, 2, 0, 0, 1), (0, 1, 2, 1, 2, 2)]
        mass = {"mass": str(inertia.mass), "fullinertia": as_text(full)}
        SubElement(body, "inertial", mass, pos=as_text(inertia.lever))
        bodies[joint] = body
    return bodies


def _effort(model: RobotModel, joint: int) -> float:
    return float(model.pin.effortLimit[joint]) or 100.0


def _add_servo(actuators: Element, model: RobotModel, joint: int, gripper: Gripper | None) -> None:
    """A stiff position loop. A gripper's squeezes with a set force, whatever its gearing."""
    gain, effort = 4000.0, _effort(model, joint)
    if gripper:
        gearing = float(np.ptp(gripper.gaps_m) / np.ptp(gripper.positions))
        effort = _GRIP_N * gearing
        gain = effort * gearing / 0.004
    elif model.axis(joint)[1]:
        gain *= 10
    name = model.joints[joint]
    loop = {"kp": str(gain), "kv": str(gain * _SERVO_LAG_S), "forcerange": f"{-effort} {effort}"}
    SubElement(actuators, "position", loop, name=name, joint=name)
