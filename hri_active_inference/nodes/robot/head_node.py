"""Objects, looks and intentions in; turns of the robot's head out."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from hri_active_inference.control.head import HeadPolicy
from hri_active_inference.errors import HriError
from hri_active_inference.gaze import GazeAxes
from hri_active_inference.messages import decode, decode_gaze, encode, topics
from hri_active_inference.nodes.common import wire
from hri_active_inference.nodes.common.base import ManagedNode
from hri_active_inference.nodes.common.locator import Locator
from hri_active_inference.nodes.common.run import run
from hri_active_inference.parameters.head import HeadParameters, NeckParameters
from hri_active_inference.parameters.humanoid import UrdfParameters
from hri_active_inference.values import Agent, Intention, Look, Pose, Purpose, SceneObjects

from .necks import GazeManager, Neck, PanAndTilt

_STEP_S = 0.05
_SLOW_BIDS = (
    "the head is back from a bid too late to see the answer, so synchrony is unknown; "
    "raise head_speed, or sense the partner's gaze with a fixed camera"
)


class HeadNodeSettings(HeadParameters, NeckParameters, UrdfParameters):
    pass


class HeadNode(ManagedNode):
    NAME = "head"
    settings: HeadNodeSettings

    def configure(self) -> None:
        self._glances = self.publisher(topics.GLANCES)

    def start(self) -> None:
        self._frame, self._locate = self.settings.arm_frame, Locator(self)
        self._neck: Neck = (
            PanAndTilt(self, self._frame)
            if self.settings.head_interface == "joints"
            else GazeManager(self, self._frame, self._locate)
        )
        self._policy: HeadPolicy | None = None
        self._purpose: str | None = None  # None while the head cannot be turned
        # Of these two, only the newest message matters, so only that is decoded.
        self._newest: dict[str, bytes] = {}
        for topic in (topics.OBJECTS, topics.GAZE[Agent.PARTNER]):
            self._keep_newest(topic)
        self.subscribe_values(topics.LOOKS, self._on_look)
        self.subscribe_values(topics.INTENTIONS, self._on_intention)
        self.add_timer(_STEP_S, self._step)

    def clock_jumped(self, *, backward: bool) -> None:
        if backward:
            self._locate.forget()
            self._policy = None

    def is_ready(self) -> bool:
        return self._purpose is not None

    def diagnostics(self) -> Mapping[str, object]:
        return {"purpose": self._purpose}

    def _keep_newest(self, topic: str) -> None:
        def keep(message: bytes) -> None:
            self._newest[topic] = message

        self.subscribe(topic, keep, qos=wire.SENSOR, raw=True, expect="nothing")

    def _on_look(self, look: Look) -> None:
        if self._policy:
            self._policy.see_look(look)

    def _on_intention(self, intention: Intention) -> None:
        pose = intention.pose
        if pose.frame_id:
            pose = self._locate(pose, self._frame, intention.stamp_ns) or Pose()
        if self._policy:
            self._policy.intend(replace(intention, pose=pose))

    def _step(self) -> None:
        if not (now_ns := self.now_ns()):
            return
        try:
            eye = self._neck.eye(now_ns)
        except HriError as error:
            self._purpose = None
            self.health.problem("no_head", str(error))
            return
        if self._policy is None:
            parameters = self.settings.model_copy(update={"head_speed": self._neck.speed})
            self._policy = HeadPolicy(parameters, eye, np.random.default_rng())
        self._policy.move_eye(eye)
        self._read_objects(self._policy)
        self._read_face(self._policy)
        if turn := self._policy.step(now_ns):
            self._glances.publish(encode(turn.glance))
            self._neck.turn(turn)
            if turn.glance.purpose is Purpose.BID and self._policy.misses_answers:
                self.health.problem("slow_bids", _SLOW_BIDS)
        self._purpose = self._policy.purpose.name.lower()

    def _read_objects(self, policy: HeadPolicy) -> None:
        if not (message := self._newest.pop(topics.OBJECTS, None)):
            return
        scene = decode(SceneObjects, message)
        placed = []
        for thing in scene.objects:
            pose = replace(thing.pose, frame_id=scene.frame_id)
            if (moved := self._locate(pose, self._frame, scene.stamp_ns)) is None:
                return
            placed.append(replace(thing, pose=moved))
        policy.see_objects(replace(scene, objects=tuple(placed)))

    def _read_face(self, policy: HeadPolicy) -> None:
        if not (message := self._newest.pop(topics.GAZE[Agent.PARTNER], None)):
            return
        gaze = decode_gaze([message])
        if not gaze.valid[0]:
            return
        stamp_ns, origin, pose = int(gaze.stamp_ns[0]), gaze.channel("origin")[0], None
        if gaze.frame_id and gaze.axes is not GazeAxes.OWN and np.isfinite(origin).all():
            pose = self._locate(Pose(gaze.frame_id, tuple(origin)), self._frame, stamp_ns)
        policy.see_face(stamp_ns, np.array(pose.position) if pose else None)


def main() -> int:
    return run(HeadNode)


if __name__ == "__main__":
    raise SystemExit(main())
