"""A robot and a person at a table that is laid again and again."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from hri_active_inference.control.kinematics.head import find_head
from hri_active_inference.control.kinematics.robot import Robot
from hri_active_inference.control.kinematics.urdf import OWN_ROBOT, Urdf, UrdfError
from hri_active_inference.errors import ParameterError
from hri_active_inference.gaze import GazeAxes, GazeStream
from hri_active_inference.parameters.head import HeadParameters, NeckParameters
from hri_active_inference.parameters.humanoid import (
    HumanoidSimulationParameters,
    PlannerParameters,
    UrdfParameters,
)
from hri_active_inference.parameters.simulation import SimulationParameters
from hri_active_inference.scene import Detection
from hri_active_inference.simulation import table_person
from hri_active_inference.simulation.table_person import Habits, Posture, Seat, TablePerson
from hri_active_inference.values import Agent, ObjectState, Pose, SceneObject, Vectors

from .body import CONTROL_S, Body
from .laying import Laying
from .referee import Referee
from .sensors import Sensors
from .tableware import ITEMS, scatter

STEP_S = 2 * CONTROL_S
_STEPS_A_FRAME = 2
_LEAD_IN_S = 2.0
_PAUSE_S = 4.0  # between layings, in which the arms go back to rest
_KEEPS_AWAY_M = 0.15
_OUTLINE_POINTS = 12  # of each of the robot's hands, as the person sees them


class WorldParameters(
    UrdfParameters,
    PlannerParameters,
    HeadParameters,
    NeckParameters,
    HumanoidSimulationParameters,
    SimulationParameters,
):
    pass


class Partner(Protocol):
    """The person: a `TablePerson`, or whatever stands for a real one."""

    def step(
        self, now_s: float, objects: Sequence[SceneObject], robot: table_person.Robot
    ) -> Posture:
        """An object named in `holds` moves with that hand, and is taken when it is let go."""


@dataclass(frozen=True, eq=False)
class Readings:
    """What the sensors give in one step, in the arm's frame."""

    camera: Vectors  # its pose; it looks along x
    detections: list[Detection] | None  # None between frames
    hands: Vectors  # (2, 3)
    gaze: Vectors  # (2, 3): origin and direction

    def gaze_at(self, stamp_ns: int, frame: str) -> GazeStream:
        origin, direction = self.gaze[:, None]
        return GazeStream(
            np.array([stamp_ns]), direction, origin, frame_id=frame, axes=GazeAxes.FRAME
        )


class World:
    """Set `partner` to replace the simulated person. Nothing is laid until `begin`."""

    def __init__(self, parameters: WorldParameters) -> None:
        self.parameters = parameters
        self.urdf = Urdf.load(parameters.urdf or OWN_ROBOT, parameters.package_dirs)
        self.robot = robot = Robot(self.urdf, parameters)
        robot.stand(read_posture(parameters.simulated_posture, robot.model.joints))
        head = find_head(robot.model, parameters.head_joints, parameters.head_camera)
        if head is None:
            raise UrdfError("the simulation needs a head; name pan and tilt in head_joints")
        self.items = ITEMS[: parameters.laid_objects]
        self.body = Body(robot, head, parameters.head_controller, self.items)
        self._places, noise, person = np.random.default_rng(parameters.simulated_seed).spawn(3)
        self._sensors = Sensors(self.body, parameters.head_fov_deg, noise)
        self.seat = seat_at(parameters.table_min, parameters.table_max)
        owners = {item.object_id: item.owner for item in self.items}
        self.partner: Partner = TablePerson(
            self.seat,
            lambda thing: owners[thing.object_id] is Agent.PARTNER,
            Habits(lapse=parameters.person_lapse, keeps_away_m=_KEEPS_AWAY_M),
            int(person.integers(2**32)),
        )
        self.layings: list[Laying] = []  # those that have ended
        self.referee: Referee | None = None  # while the table is being cleared
        self._steps, self._next_laying_s = 0, np.inf
        self._carried: dict[int, Vectors] = {}  # by object: where it is from the person's hand
        self._laying_count = parameters.layings
        self.posture = Posture(self.seat.rests, self.seat.eyes, (-1, 0, 0), (None, None), None)
        self._take_all_away()

    @property
    def time_s(self) -> float:
        return self._steps * STEP_S

    @property
    def is_over(self) -> bool:
        return len(self.layings) == self._laying_count

    def begin(self) -> None:
        if not self.layings and not self.referee:
            self._next_laying_s = min(self._next_laying_s, self.time_s + _LEAD_IN_S)

    def finish(self) -> None:
        """End the present laying as it stands, and lay no more."""
        if self.referee:
            self.layings.append(self.referee.laying)
        self.referee, self._next_laying_s, self._laying_count = None, np.inf, len(self.layings)

    def objects(self) -> list[SceneObject]:
        """Those of the present laying that have not been put away."""
        if not self.referee:
            return []
        physics, frame = self.body.physics, self.robot.workspace.frame
        poses = zip(physics.centres.tolist(), physics.orientations.tolist(), strict=True)
        return [
            SceneObject(
                item.object_id,
                item.object_id,
                Pose(frame, tuple(centre), tuple(orientation)),
                item.size,
                ObjectState.IN_VIEW,
            )
            for item, (centre, orientation) in zip(self.items, poses, strict=True)
            if item.object_id not in self.referee.laying.taken_by
        ]

    def step(self) -> Readings:
        if self.time_s >= self._next_laying_s:
            self._lay()
        for _ in range(round(STEP_S / CONTROL_S)):
            self.body.step()
        self._steps += 1
        camera, sensors = self.body.head.pose(self.body.q), self._sensors
        self.posture = posture = self.partner.step(
            self.time_s, self._lying(), self._as_seen(camera)
        )
        if self.referee:
            self._carry(posture, self.referee.laying)
            self.referee.step(STEP_S, posture)
            self._end_if_done(self.referee)
        needs_camera = self.parameters.simulated_gaze_from == "head_camera"
        return Readings(
            camera,
            None if self._steps % _STEPS_A_FRAME else sensors.detect(camera, posture),
            sensors.track_hands(posture),
            sensors.track_gaze(camera if needs_camera else None, posture),
        )

    def _take_all_away(self) -> None:
        for number in range(len(self.items)):
            self.body.physics.put(number, np.array([-5.0, number, 0]), solid=False)

    def _lay(self) -> None:
        workspace, physics = self.robot.workspace, self.body.physics
        places = scatter(len(self.items), workspace.low, workspace.high, self._places)
        for number, (x, y, turn) in enumerate(places):
            height = self.robot.table_z + self.items[number].size[2] / 2
            physics.put(number, np.array([x, y, height]), turn, solid=True)
        self.referee, self._next_laying_s, self._carried = Referee(self.body), np.inf, {}

    def _end_if_done(self, referee: Referee) -> None:
        if referee.is_cleared or referee.laying.seconds >= self.parameters.laying_timeout_s:
            self.layings.append(referee.laying)
            self.referee = None
            if not self.is_over:
                self._next_laying_s = self.time_s + _PAUSE_S
                self._take_all_away()

    def _lying(self) -> list[SceneObject]:
        if not self.referee:
            return []
        held = {self.items[n].object_id for n in self.referee.gripped | self._carried.keys()}
        return [
            thing
            for thing in self.objects()
            if thing.object_id not in held and self.robot.workspace.contains(thing.pose.position)
        ]

    def _as_seen(self, camera: Vectors) -> table_person.Robot:
        outlines = [
            hand[np.linspace(0, len(hand) - 1, _OUTLINE_POINTS, dtype=int), :3]
            for hand in (self.referee.busy_hands if self.referee else ())
        ]
        points = [(x, y, z) for outline in outlines for x, y, z in outline.tolist()]
        return table_person.Robot(
            tuple(camera[:3, 3].tolist()), tuple(camera[:3, 0].tolist()), points
        )

    def _carry(self, posture: Posture, laying: Laying) -> None:
        physics = self.body.physics
        for number, item in enumerate(self.items):
            if item.object_id in posture.holds:
                hand = np.array(posture.hands[posture.holds.index(item.object_id)])
                offset = self._carried.setdefault(number, physics.centres[number] - hand)
                physics.put(number, hand + offset, solid=False)
            elif self._carried.pop(number, None) is not None:
                x, y, _ = physics.centres[number]
                centre = np.array([x, y, self.robot.table_z + item.size[2] / 2])
                is_put_back = self.robot.workspace.contains(centre)
                physics.put(number, centre, solid=is_put_back)
                if not is_put_back:
                    laying.taken_by[item.object_id] = Agent.PARTNER.value


def seat_at(table_min: Sequence[float], table_max: Sequence[float]) -> Seat:
    """At the far edge of the table, facing the robot."""
    (_, right, _), (edge, left, top) = table_min, table_max
    middle = (left + right) / 2
    return Seat(
        eyes=(edge + 0.15, middle, top + 0.5),
        rests=((edge - 0.1, middle - 0.2, top + 0.04), (edge - 0.1, middle + 0.2, top + 0.04)),
        drops=((edge - 0.15, middle - 0.45, top + 0.08), (edge - 0.15, middle + 0.45, top + 0.08)),
    )


def read_posture(entries: Sequence[str], joints: Sequence[str]) -> Mapping[str, float]:
    posture = {}
    for entry in filter(None, entries):
        name, _, position = (part.strip() for part in entry.partition("="))
        try:
            posture[joints[joints.index(name)]] = float(position)
        except ValueError:
            raise ParameterError(
                f"simulated_posture has {entry!r}; write a joint of the URDF, '=', and a number"
            ) from None
    return posture
