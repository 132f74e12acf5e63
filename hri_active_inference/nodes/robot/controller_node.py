"""Intentions in; an arm's commands, reaches and self's touches out."""

import time
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np
from geometry_msgs.msg import PointStamped
from rclpy.qos import qos_profile_sensor_data
from std_msgs.msg import Bool
from std_srvs.srv import SetBool

from hri_active_inference.control.clock import Now
from hri_active_inference.control.controller import Controller
from hri_active_inference.control.keep_away import KeepAway
from hri_active_inference.control.topics import CONTACT, HAND, OTHER_HAND
from hri_active_inference.messages import encode, nanoseconds, topics
from hri_active_inference.nodes.common import wire
from hri_active_inference.nodes.common.base import ManagedNode
from hri_active_inference.nodes.common.health import Expect
from hri_active_inference.nodes.common.locator import Locator
from hri_active_inference.nodes.common.run import run
from hri_active_inference.parameters.humanoid import PlannerParameters, UrdfParameters
from hri_active_inference.parameters.robot import (
    ControllerParameters,
    KeepAwayParameters,
)
from hri_active_inference.values import ObjectState, Pose, Reach, SceneObjects, Touch

from .arm_links import LINKS

_TICK_S = 0.01
_DISCOVERY_S = 5.0


class ControllerNodeSettings(
    ControllerParameters, PlannerParameters, UrdfParameters, KeepAwayParameters
):
    pass


class ControllerNode(ManagedNode):
    NAME = "controller"
    settings: ControllerNodeSettings

    def configure(self) -> None:
        self._keep_away = KeepAway(self.settings)
        self._link = LINKS[self.settings.arm_interface](self, self._now, self._keep_away)
        self._reaches = self.publisher(topics.REACHES)
        self._touches = self.publisher(topics.TOUCHES)
        self._controller = Controller(
            self._link.limbs,
            self.settings,
            report=self._report,
            warn=self.health.problem,
        )

    def start(self) -> None:
        controller, heartbeats = self._controller, self._controller.heartbeats
        self._patient_until_s = time.monotonic() + _DISCOVERY_S
        self._locator = Locator(self)
        self._link.listen()
        self._pass_on(topics.TOUCHES, controller.on_touch)
        self._pass_on(topics.INTENTIONS, controller.on_intention)
        self._pass_on(topics.OUTCOMES, controller.on_outcome)
        self._pass_on(topics.SENSING, heartbeats.on_sensing, expect="nothing")
        self.subscribe_values(topics.OBJECTS, self._on_objects, expect="nothing")
        self.subscribe(
            topics.GAMMA,
            lambda _: heartbeats.on_gamma(self._now()),
            qos=qos_profile_sensor_data,
            raw=True,
            expect="messages",
        )
        for hand in (HAND, OTHER_HAND):
            on_hand = partial(self._on_hand, hand)
            self.subscribe(hand, on_hand, PointStamped, qos_profile_sensor_data, expect="nothing")
        needs_contact = self.settings.completion == "contact"
        self.subscribe(
            CONTACT,
            self._on_contact,
            Bool,
            wire.SENSOR,
            expect="publisher" if needs_contact else "nothing",
        )
        self.serve("~/enable", SetBool, self._enable)
        self.add_timer(_TICK_S, self._tick)

    def stop(self) -> None:
        # The watchdog is left armed, so that it repeats the stop.
        self._controller.disable(self._now(), "the controller was shut down")

    def clock_jumped(self, *, backward: bool) -> None:
        self._controller.on_clock_jump(self._now())
        if backward:
            self._link.forget()
            self._locator.forget()

    def is_ready(self) -> bool:
        return not self._problems() and not self._controller.heartbeats.silent(self._now())

    def diagnostics(self) -> Mapping[str, object]:
        controller, problems = self._controller, self._problems()
        if problems and time.monotonic() > self._patient_until_s:
            self.health.problem("arm_not_ready", "; ".join(problems))
        if silent := controller.heartbeats.silent(self._now()):
            problems.append(f"`{silent}` is silent")
        limbs = controller.limbs.all
        phases = [f"{limb.name}: {limb.phase.value}" for limb in limbs]
        return {
            "enabled": controller.is_enabled,
            "ready": not problems,
            "waits_for": "; ".join(problems) or "nothing",
            "arm": limbs[0].phase.value if len(limbs) == 1 else ", ".join(phases),
            "open_reaches": controller.open_reaches,
        }

    def _problems(self) -> list[str]:
        now = self._now()
        return [text for limb in self._controller.limbs.all if (text := limb.problem(now))]

    def _now(self) -> Now:
        return Now(self.now_ns(), time.monotonic_ns())

    def _pass_on(
        self, topic: str, take: Callable[[Any, Now], None], expect: Expect = "publisher"
    ) -> None:
        self.subscribe_values(topic, lambda value: take(value, self._now()), expect=expect)

    def _on_objects(self, scene: SceneObjects) -> None:
        self._controller.limbs.objects = [o for o in scene.objects if o.state != ObjectState.GONE]

    def _on_hand(self, hand: str, message: Any) -> None:
        now, frame, point = self._now(), self.settings.arm_frame, message.point
        stamp_ns = nanoseconds(message.header.stamp) or now.ros_ns
        pose = Pose(message.header.frame_id or frame, (point.x, point.y, point.z))
        if located := self._locator(pose, frame, stamp_ns):
            self._keep_away.see(hand, stamp_ns, np.array(located.position), now)

    def _on_contact(self, message: Any) -> None:
        if message.data:
            self._controller.on_contact(self._now())

    def _enable(self, request: Any) -> str:
        if request.data:
            self._controller.enable(self._now())
            return "enabled: the arm will reach for objects that appear from now on"
        self._controller.disable(self._now(), "the controller was disabled")
        return "disabled: the arm stays where it is"

    def _tick(self) -> None:
        # Read first, so that no input is taken for silent that came while this tick was held up.
        steady_ns = time.monotonic_ns()
        if self._controller.open_reaches or self._controller.is_moving:
            for subscription in list(self.subscriptions):
                wire.drain(subscription)
        if self._link.watchdog:
            self._link.watchdog.beat(armed=self._controller.is_moving)
        self._controller.tick(Now(self.now_ns(), steady_ns))

    def _report(self, value: Reach | Touch) -> None:
        (self._touches if isinstance(value, Touch) else self._reaches).publish(encode(value))


def main() -> int:
    return run(ControllerNode)


if __name__ == "__main__":
    raise SystemExit(main())
