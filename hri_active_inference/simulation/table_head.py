"""The robot's head at the laid table: its real policy and synchrony, on a simulated neck."""

from collections.abc import Mapping
from math import inf, isnan
from typing import Any

import numpy as np

from hri_active_inference import scene
from hri_active_inference.control.head import HeadPolicy
from hri_active_inference.gaze import GazeAxes, GazeStream
from hri_active_inference.geometry import axes
from hri_active_inference.parameters.head import HeadParameters
from hri_active_inference.parameters.synchrony import SynchronyParameters
from hri_active_inference.stamps import to_ns
from hri_active_inference.synchrony import Engine, Window
from hri_active_inference.values import Agent, Glance, Intention, Look, SceneObjects

from .table_person import Point

_LAG_NS = to_ns(0.06)  # from a goal to the start of the turn
_FINDING_NS = to_ns(0.15)  # a face that comes into the picture gives gaze after this long
_DETECTOR_SHARE = 0.85  # of the field of view, in which the scene may count on the detector


class TableHead:
    def __init__(self, eye: Point, settings: Mapping[str, Any], seed: int) -> None:
        self._eye, self._parameters = eye, HeadParameters.pick(settings)
        self._policy = HeadPolicy(self._parameters, np.array(eye), np.random.default_rng([seed, 1]))
        self._engine = Engine(SynchronyParameters.pick(settings))
        self._facing = self._from = self._to = np.array([1.0, 0.0, 0.0])
        self._start_ns, self._duration_ns, self._face_since_ns = 0, 1, inf
        self._rays: list[tuple[int, Point, Point]] = []
        self._partners_eyes = eye

    @property
    def facing(self) -> Point:
        x, y, z = self._facing.tolist()
        return x, y, z

    def window(self, stamp_ns: int) -> Window:
        """A `WindowSource`."""
        if self._rays:
            stamps, *directions = map(np.array, zip(*self._rays, strict=True))
            self._rays.clear()
            for agent, rays, eye in zip(
                Agent, directions, (self._eye, self._partners_eyes), strict=True
            ):
                origin = np.tile(eye, (len(stamps), 1))
                stream = GazeStream(
                    stamps, rays, origin=origin, frame_id="table", axes=GazeAxes.FRAME
                )
                self._engine.add(agent, stream)
        return self._engine.newest(stamp_ns)

    def hear(self, value: object) -> None:
        if isinstance(value, Look | Glance):
            self._engine.note(value)
        if isinstance(value, Look):
            self._policy.see_look(value)
        elif isinstance(value, Intention):
            self._policy.intend(value)

    def step(self, now_ns: int, objects: SceneObjects | None) -> list[Glance]:
        if objects:
            self._policy.see_objects(objects)
        share = min(max((now_ns - self._start_ns) / self._duration_ns, 0.0), 1.0)
        self._facing = axes.unit(self._from + share**2 * (3 - 2 * share) * (self._to - self._from))
        if (turn := self._policy.step(now_ns)) is None:
            return []
        self._from, self._to = self._facing, axes.unit(turn.point - self._eye)
        self._start_ns, self._duration_ns = now_ns + _LAG_NS, turn.duration_ns
        return [turn.glance]

    def gaze_of(self, now_ns: int, eyes: Point, ray: Point) -> Point:
        """The partner's ray, as far as the robot senses it."""
        if "partner" in self._parameters.head_camera_sees:
            is_pictured = self._view(1.0).covers(np.array([eyes]))[0]
            self._face_since_ns = min(self._face_since_ns, now_ns) if is_pictured else inf
            if now_ns - self._face_since_ns < _FINDING_NS:
                ray = np.nan, np.nan, np.nan
        if not isnan(ray[0]):
            self._policy.see_face(now_ns, np.array(eyes))
        self._partners_eyes = eyes
        self._rays.append((now_ns, self.facing, ray))
        return ray

    def detected(
        self, frame: list[scene.Detection]
    ) -> tuple[list[scene.Detection], scene.View | None]:
        if "table" not in self._parameters.head_camera_sees:
            return frame, None
        is_pictured = self._view(1.0).covers(np.reshape([d.position for d in frame], (-1, 3)))
        return [d for d, seen in zip(frame, is_pictured, strict=True) if seen], self._view(
            _DETECTOR_SHARE
        )

    def _view(self, share: float) -> scene.View:
        x, y, z = self.facing
        pan, down = np.arctan2(y, x), -np.arcsin(z)
        i, j, k, w = axes.compose(axes.about_axis(2, pan), axes.about_axis(1, down)).tolist()
        width, height = self._parameters.head_fov_deg
        return scene.View(self._eye, (i, j, k, w), (share * width, share * height))
