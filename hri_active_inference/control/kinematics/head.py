"""The head's pan and tilt joints, and the camera that they aim."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from hri_active_inference.values import Vectors

from .model import RobotModel
from .urdf import UrdfError

_HEAD = re.compile("head|neck", re.I)
_CAMERAS = ("(rgb_|color).*optical", "optical", "camera.*link|camera$", "camera|eye|gaze")
OPTICAL = np.array([[0.0, -1, 0], [0, 0, -1], [1, 0, 0]])  # forward, left and up, as columns
_ALIGNED = 0.8  # the least cosine between a joint's axis and the direction that it stands for


@dataclass(frozen=True, eq=False)
class Head:
    model: RobotModel
    pan: int  # indices into `model.joints`
    tilt: int
    camera: str  # a link; the head's own if the URDF shows no camera
    body: int
    view: Vectors  # the camera's pose in `body`, turned so that x is forward and z is up

    @property
    def joints(self) -> tuple[str, str]:
        """The names of the pan and of the tilt joint."""
        return self.model.joints[self.pan], self.model.joints[self.tilt]

    def pose(self, q: Vectors) -> Vectors:
        """Where the camera is. It looks along x, and z is up in its picture."""
        return np.asarray(self.model.poses(q, [self.body])[0] @ self.view)

    def look_at(self, q: Vectors, point: ArrayLike) -> Vectors:
        """Pan and tilt that aim the camera at a point, or as near as their limits allow."""
        both, q = [self.pan, self.tilt], q.copy()
        for _ in range(20):
            pose = self.pose(q)
            x, y, z = (np.asarray(point) - pose[:3, 3]) @ pose[:3, :3]
            missing = np.array([0, -np.arctan2(z, np.hypot(x, y)), np.arctan2(y, x)])
            turns = self.view[:3, :3].T @ self.model.jacobian(q, self.body)[3:, both]
            step = np.linalg.lstsq(turns[1:], missing[1:], rcond=1e-3)[0]
            before = q[both]
            wanted = before + np.clip(0.8 * step, -0.5, 0.5)
            q[both] = np.clip(wanted, self.model.lower[both], self.model.upper[both])
            if np.abs(q[both] - before).max() < 1e-4:
                break
        return np.asarray(q[both])


def find_head(model: RobotModel, joints: Sequence[str] = (), camera: str = "") -> Head | None:
    """The head, from its joints' names and axes; None if the robot has none.

    `joints` names pan and tilt, and `camera` the link that they aim, where the URDF leaves doubt.
    """
    if joints and len(joints) != 2:
        raise UrdfError("name two joints of the head: pan, and then tilt")
    found = [model.index(name) for name in joints] or _pan_and_tilt(model)
    if not found:
        return None
    last = max(found, key=lambda joint: len(model.chain(joint)))
    links = [name for name in model.urdf.links if model.link(name)[0] in model.below(last)]
    if camera and camera.lstrip("/") not in links:
        raise UrdfError(f"the head's joints move no link '{camera}'; they move {', '.join(links)}")
    likely = (name for words in _CAMERAS for name in links if re.search(words, name, re.I))
    camera = camera.lstrip("/") or next(likely, links[0])
    body, view = model.link(camera)
    if "optical" in camera:
        view[:3, :3] = view[:3, :3] @ OPTICAL
    else:
        upright = model.link_pose(model.configuration(), camera)[:3, :3]
        if upright[0, 0] < 0.5:  # its x is not forward, so take the base's axes
            view[:3, :3] = view[:3, :3] @ upright.T
    return Head(model, found[0], found[1], camera, body, view)


def _pan_and_tilt(model: RobotModel) -> list[int]:
    poses = model.poses(model.configuration())
    axes = {
        joint: poses[joint, :3, :3] @ model.axis(joint)[0]
        for joint, name in enumerate(model.joints)
        if _HEAD.search(name) and joint not in model.leaders and not model.axis(joint)[1]
    }
    pans, tilts = ([j for j, axis in axes.items() if abs(axis[i]) > _ALIGNED] for i in (2, 1))
    if axes and (len(pans), len(tilts)) != (1, 1):
        names = ", ".join(model.joints[joint] for joint in axes)
        raise UrdfError(f"which of {names} pan and tilt the head? Name the two in head_joints")
    return pans + tilts
