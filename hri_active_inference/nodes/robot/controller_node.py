"""Intentions in; an arm's commands, reaches and self's touches out."""

import time
from collections.abc import Callable, Mapping
from typing import Any

from rclpy.qos import qos_profile_sensor_data
from std_msgs.msg import Bool
from std_srvs.srv import SetBool

from hri_active_inference.control.arm import Now
from hri_active_inference.control.controller import Controller
from hri_active_inference.control.topics import CONTACT
from hri_active_inference.messages import encode, topics
from hri_active_inference.nodes.common import wire
from hri_active_inference.nodes.common.base import ManagedNode
from hri_active_inference.nodes.common.run import run
from hri_active_inference.parameters.robot import (
    ArmParameters,
    ControllerParameters,
    WorkspaceParameters,
)
from hri_active_inference.values import Reach, Touch

from .arm_links import ServoLink, TrajectoryLink

_TICK_S = 0.01
_DISCOVERY_S = 3.0


class ControllerNodeSettings(ControllerParameters, ArmParameters, WorkspaceParameters):
    pass


class ControllerNode(ManagedNode):
    NAME = "controller"
    settings: ControllerNodeSettings

    def configure(self) -> None:
        is_servo = self.settings.arm_interface == "servo"
        self._link = ServoLink(self, self._now) if is_servo else TrajectoryLink(self, self._now)
        self._reaches = self.publisher(topics.REACHES)
        self._touches = self.publisher(topics.TOUCHES)
        self._controller = Controller(
            self._link.arm,
            self.settings,
            report=self._report,
            warn=self.health.problem,
        )

    def start(self) -> None:
        controller = self._controller
        self._patient_until_s = time.monotonic() + _DISCOVERY_S
        self._link.listen()
        self._pass_on(topics.TOUCHES, controller.on_touch)
        self._pass_on(topics.INTENTIONS, controller.on_intention)
        self._pass_on(topics.OUTCOMES, controller.on_outcome)
        self.subscribe(
            topics.GAMMA,
            lambda _: controller.on_heartbeat(self._now()),
            qos=qos_profile_sensor_data,
            raw=True,
            expect="messages",
        )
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
        self._controller.disable(self._now(), "the controller was shut down")

    def clock_jumped(self, *, backward: bool) -> None:
        self._controller.on_clock_jump(self._now())
        if backward:
            self._link.forget()

    def is_ready(self) -> bool:
        controller, now = self._controller, self._now()
        is_heard = self._link.commands.get_subscription_count() > 0
        return is_heard and controller.arm.is_measured(now) and controller.has_heartbeat(now)

    def diagnostics(self) -> Mapping[str, object]:
        controller, now = self._controller, self._now()
        is_measured = controller.arm.is_measured(now)
        is_heard = self._link.commands.get_subscription_count() > 0
        is_overdue = time.monotonic() > self._patient_until_s
        if is_overdue and not is_measured:
            self.health.problem("arm_unmeasured", f"no fresh position from {self._link.source}")
        if is_overdue and not is_heard:
            text = f"nothing listens to {self._link.commands.topic_name}; remap it to the arm's"
            self.health.problem("arm_unheard", text)
        return {
            "enabled": controller.is_enabled,
            "ready": self.is_ready(),
            "arm": controller.arm.phase.value,
            "open_reaches": controller.open_reaches,
        }

    def _now(self) -> Now:
        return Now(self.now_ns(), time.monotonic_ns())

    def _pass_on(self, topic: str, take: Callable[[Any, Now], None]) -> None:
        self.subscribe_values(topic, lambda value: take(value, self._now()))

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
        if self._controller.open_reaches or not self._controller.arm.is_idle:
            for subscription in self.subscriptions:
                wire.drain(subscription)
        self._controller.tick(self._now())

    def _report(self, value: Reach | Touch) -> None:
        (self._touches if isinstance(value, Touch) else self._reaches).publish(encode(value))


def main() -> int:
    return run(ControllerNode)


if __name__ == "__main__":
    raise SystemExit(main())
