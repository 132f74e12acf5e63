"""A robot's joints and links, and where they are."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any
from xml.etree import ElementTree

import numpy as np
import pinocchio as pin

from hri_active_inference.values import Vectors

from .shapes import Shape
from .urdf import Urdf, UrdfError

_ORIGIN = "hri_aif_origin"
_UNBOUNDED = 1e6  # rad
_ASSUMED_SPEED = 1.0  # rad/s, for a joint whose URDF gives none


class RobotModel:
    """Pinocchio's model of a robot on a fixed base, in the frame of one of its links.

    A configuration `q` has one position for each of `joints`, continuous and mimic ones included.
    Joint `i` carries body `i`, which is all the links that are fixed to it; body -1 is the base.
    Poses are 4×4 matrices.
    """

    def __init__(self, urdf: Urdf, frame: str = "") -> None:
        self.urdf = urdf
        self._tree = _with_plain_joints(urdf.tree())
        self.pin = _build(self._tree)
        self.root = str(next(f.name for f in self.pin.frames if f.type == pin.FrameType.BODY))
        self.frame = frame.lstrip("/") or self.root
        if self.frame != self.root:
            if self.frame not in urdf.links or self.link(self.frame)[0] >= 0:
                raise UrdfError(
                    f"arm_frame is '{self.frame}'; set it to a link that is fixed to the URDF's "
                    f"base, such as '{self.root}'"
                )
            _add_origin(self._tree, self.root, np.linalg.inv(self.link(self.frame)[1]))
            self.pin = _build(self._tree)
        self.data = self.pin.createData()
        self.joints: list[str] = list(self.pin.names)[1:]
        self.parents: list[int] = [parent - 1 for parent in list(self.pin.parents)[1:]]
        self.lower: Vectors = np.array(self.pin.lowerPositionLimit)
        self.upper: Vectors = np.array(self.pin.upperPositionLimit)
        speeds = np.array(self.pin.velocityLimit)
        self.speed: Vectors = np.where(speeds > 0, speeds, _ASSUMED_SPEED)
        self._index = {name: index for index, name in enumerate(self.joints)}
        ties = {name: tie for name, tie in urdf.mimics.items() if name in self._index}
        self.leaders = {self.index(name): self.index(tie.leader) for name, tie in ties.items()}
        self._ties = np.array([(t.multiplier, t.offset) for t in ties.values()]).reshape(-1, 2)

    def index(self, joint: str) -> int:
        if joint not in self._index:
            raise UrdfError(f"the URDF has no moving joint '{joint}'")
        return self._index[joint]

    def link(self, name: str) -> tuple[int, Vectors]:
        """The body that a link belongs to, and its pose in that body."""
        if name not in self.urdf.links:
            raise UrdfError(f"the URDF has no link '{name}'")
        frame = self.pin.frames[self.pin.getFrameId(name, pin.FrameType.BODY)]
        joint = frame.parentJoint if hasattr(frame, "parentJoint") else frame.parent  # before 3.0
        return int(joint) - 1, np.array(frame.placement.homogeneous)

    def chain(self, body: int) -> list[int]:
        """The joints from the base to a body."""
        return [*self.chain(self.parents[body]), body] if body >= 0 else []

    def below(self, joint: int) -> list[int]:
        """The bodies that a joint moves, its own first."""
        return [body - 1 for body in self.pin.subtrees[joint + 1]]

    def configuration(self, positions: Mapping[str, float] | None = None) -> Vectors:
        """Joints that are not named stand as near to 0 as they can. Unknown names are ignored."""
        q = np.clip(0.0, self.lower, self.upper)
        for name, position in (positions or {}).items():
            if name in self._index:
                q[self._index[name]] = position
        return self.with_mimics(q)

    def with_mimics(self, q: Vectors) -> Vectors:
        """Set the mimic joints of `q` from their leaders, in place."""
        q[list(self.leaders)] = q[list(self.leaders.values())] * self._ties[:, 0] + self._ties[:, 1]
        return q

    def poses(self, q: Vectors, bodies: Iterable[int] | None = None) -> Vectors:
        """(n, 4, 4). By default of all bodies, and last of the base, so that -1 finds it."""
        pin.forwardKinematics(self.pin, self.data, q)
        placed = self.data.oMi
        chosen = [*range(len(self.joints)), -1] if bodies is None else bodies
        return np.array([placed[body + 1].homogeneous for body in chosen])

    def link_pose(self, q: Vectors, name: str) -> Vectors:
        body, offset = self.link(name)
        return np.asarray(self.poses(q, [body])[0] @ offset)

    def jacobian(self, q: Vectors, body: int) -> Vectors:
        """(6, joints): the body's linear and then angular velocity, in its own axes."""
        found = pin.computeJointJacobian(self.pin, self.data, q, body + 1)
        return np.asarray(found).reshape(6, -1)

    def axis(self, joint: int) -> tuple[Vectors, bool]:
        """A joint's axis in its body, and whether it slides along it."""
        motion = self.jacobian(self.configuration(), joint)[:, joint]
        slides = bool(np.linalg.norm(motion[:3]) > 0.5)
        return (motion[:3] if slides else motion[3:]).copy(), slides

    @cached_property
    def shapes(self) -> list[Shape]:
        """The convex hull of each `<collision>`. Meshes are read only when this is asked for."""
        for mesh in self._tree.iterfind("link/collision/geometry/mesh"):
            mesh.set("filename", str(self.urdf.mesh(mesh.get("filename", ""))))
        text = ElementTree.tostring(self._tree, encoding="unicode")
        try:
            found = pin.buildGeomFromUrdfString(self.pin, text, pin.GeometryType.COLLISION)
        except (ValueError, RuntimeError) as error:
            raise UrdfError(f"the URDF's collision shapes cannot be read: {error}") from None
        return [
            Shape.of(int(part.parentJoint) - 1, part.geometry, np.array(part.placement.homogeneous))
            for part in found.geometryObjects
        ]


def _with_plain_joints(robot: ElementTree.Element) -> ElementTree.Element:
    """Make each joint one number: Pinocchio would store a continuous one as cosine and sine."""
    for part in [part for part in robot if part.tag not in ("link", "joint")]:
        robot.remove(part)
    for link in robot.findall("link"):
        for visual in link.findall("visual"):
            link.remove(visual)
    for joint in robot.findall("joint"):
        if joint.get("type") in ("floating", "planar"):
            joint.set("type", "fixed")
        if joint.get("type") == "continuous":
            joint.set("type", "revolute")
            limit = joint.find("limit")
            if limit is None:
                limit = ElementTree.SubElement(joint, "limit", effort="0", velocity="0")
            limit.attrib |= {"lower": str(-_UNBOUNDED), "upper": str(_UNBOUNDED)}
    return robot


def _build(robot: ElementTree.Element) -> Any:
    try:
        return pin.buildModelFromXML(ElementTree.tostring(robot, encoding="unicode"))
    except (ValueError, RuntimeError):
        raise UrdfError("the URDF describes no valid robot; `check_urdf` tells why") from None


def _add_origin(robot: ElementTree.Element, root: str, pose: Vectors) -> None:
    ElementTree.SubElement(robot, "link", name=_ORIGIN)
    joint = ElementTree.SubElement(robot, "joint", name=f"{_ORIGIN}_joint", type="fixed")
    ElementTree.SubElement(joint, "parent", link=_ORIGIN)
    ElementTree.SubElement(joint, "child", link=root)
    angles = pin.rpy.matrixToRpy(np.ascontiguousarray(pose[:3, :3]))
    ElementTree.SubElement(joint, "origin", xyz=as_text(pose[:3, 3]), rpy=as_text(angles))


def as_text(numbers: Any) -> str:
    """Numbers as an XML attribute holds them."""
    return " ".join(f"{number:.9g}" for number in np.ravel(numbers))
