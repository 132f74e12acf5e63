"""The state of the robot and of the objects, and what happens to it."""

from collections.abc import Mapping, Sequence

import mujoco
import numpy as np

from hri_active_inference.control.kinematics.robot import Robot
from hri_active_inference.values import Vectors

from . import mjcf
from .tableware import Item


class Physics:
    """Joints are numbered as in the robot's model, and objects as in `items`."""

    def __init__(self, robot: Robot, head_joints: Sequence[int], items: Sequence[Item]) -> None:
        self.robot, self.items = robot, items
        self.model = model = mjcf.build(robot, head_joints, items)
        self.data = mujoco.MjData(model)
        names = robot.model.joints
        simulated = [model.joint(number).name for number in range(model.njnt - len(items))]
        self._joints = np.array([names.index(name) for name in simulated])
        self._motors = {names.index(model.actuator(n).name): n for n in range(model.nu)}
        # Each joint of the robot is one number, and the objects come after them.
        self._object_poses = self.data.qpos[len(simulated) :].reshape(-1, 7)
        self._object_speeds = self.data.qvel[len(simulated) :].reshape(-1, 6)
        self._object_geoms = np.array([model.geom(item.object_id).id for item in items])
        self._object_bodies = model.geom_bodyid[self._object_geoms]
        self._arm_of_geom = np.full(model.ngeom, -1)
        for number, limb in enumerate(robot.limbs):
            bodies = [model.body(names[body]).id for body in limb.bodies]
            self._arm_of_geom[np.isin(model.geom_bodyid, bodies)] = number

    @property
    def q(self) -> Vectors:
        q = self.robot.posture.copy()
        q[self._joints] = self.data.qpos[: len(self._joints)]
        return q

    @property
    def velocity(self) -> Vectors:
        velocity = np.zeros_like(self.robot.posture)
        velocity[self._joints] = self.data.qvel[: len(self._joints)]
        return velocity

    @property
    def centres(self) -> Vectors:
        return np.asarray(self._object_poses[:, :3])

    @property
    def orientations(self) -> Vectors:
        """x, y, z, w."""
        return np.asarray(self._object_poses[:, (4, 5, 6, 3)])

    def set_joints(self, q: Vectors) -> None:
        self.data.qpos[: len(self._joints)] = q[self._joints]
        self.command(list(self._motors), q[list(self._motors)])
        mujoco.mj_forward(self.model, self.data)

    def command(self, joints: Sequence[int], positions: Vectors) -> None:
        self.data.ctrl[[self._motors[joint] for joint in joints]] = positions

    def put(self, item: int, centre: Vectors, turn: float | None = None, *, solid: bool) -> None:
        """Set an object down at rest. One that is not `solid` floats, and meets nothing."""
        self._object_poses[item, :3], self._object_speeds[item] = centre, 0
        if turn is not None:
            self._object_poses[item, 3:] = np.cos(turn / 2), 0, 0, np.sin(turn / 2)
        geom, body = self._object_geoms[item], self._object_bodies[item]
        self.model.geom_contype[geom] = mjcf.OBJECT * solid
        self.model.geom_conaffinity[geom] = mjcf.OBJECT_MEETS * solid
        weight = -self.model.opt.gravity[2] * self.model.body_mass[body]
        self.data.xfrc_applied[body, 2] = 0 if solid else weight

    def step(self) -> None:
        mujoco.mj_step(self.model, self.data)

    def contacts(self) -> Mapping[int, set[int]]:
        """By arm, the objects that it touches; -1 stands for the table or the other arm."""
        found: dict[int, set[int]] = {}
        pairs = self.data.contact.geom
        for pair in (pairs, pairs[:, ::-1]):
            for own, other in pair[self._arm_of_geom[pair[:, 0]] >= 0].tolist():
                item = other - int(self._object_geoms[0])
                found.setdefault(int(self._arm_of_geom[own]), set()).add(max(item, -1))
        return found

    def first_hit(self, origin: Vectors, direction: Vectors, ignored: str) -> int | None:
        """The object that a ray meets first, if any. It passes through one body of the robot."""
        hit, through = np.array([-1], np.int32), self.model.body(ignored).id
        mujoco.mj_ray(self.model, self.data, origin, direction, None, True, through, hit)
        return int(hit[0] - self._object_geoms[0]) if hit[0] in self._object_geoms else None
