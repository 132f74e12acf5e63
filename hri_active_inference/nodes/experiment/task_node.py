"""Presents a design's trials on `object_events`: a roster's sessions, or a single one."""

from collections.abc import Mapping
from functools import partial

from rclpy.subscription import Subscription
from std_msgs.msg import String
from std_srvs.srv import Trigger

from hri_active_inference.experiment.design import load_design
from hri_active_inference.experiment.runner import Runner, RunnerSettings, read_attempts
from hri_active_inference.experiment.seats import SEAT_GAZE, SEAT_TOUCHES
from hri_active_inference.experiment.topics import RECORDING, ROBOT_VIEW
from hri_active_inference.messages import topics
from hri_active_inference.nodes.common import wire
from hri_active_inference.nodes.common.base import ManagedNode
from hri_active_inference.nodes.common.run import run
from hri_active_inference.values import Agent

from .ros_link import RosLink

_TICK_S = 0.01


class TaskNode(ManagedNode):
    NAME = "task"
    settings: RunnerSettings

    def configure(self) -> None:
        self._design = load_design(self.ros_parameters.chosen())
        self._attempts = read_attempts(self.settings, self._design)
        self._link = RosLink(self, has_study=self._attempts is not None)

    def start(self) -> None:
        self._runner = runner = Runner(self.settings, self._design, self._attempts, self._link)
        self._heartbeat: Subscription | None = None
        if self._attempts:
            self._listen_to_study(runner)
        self.add_timer(_TICK_S, self._tick)
        self.serve("~/start", Trigger, lambda _: runner.start(self.now_ns()))
        self.serve("~/pause", Trigger, lambda _: runner.pause())
        self.serve("~/abort", Trigger, lambda _: runner.abort())
        self.serve("~/redo", Trigger, lambda _: runner.redo(self.now_ns()))

    def stop(self) -> None:
        self._runner.interrupt("the task node was stopped")

    def on_parameters(self) -> None:
        self._runner.change_settings(self.settings)

    def clock_jumped(self, *, backward: bool) -> None:
        self._runner.interrupt("the clock jumped")

    def diagnostics(self) -> Mapping[str, object]:
        return self._runner.status.model_dump()

    def _listen_to_study(self, runner: Runner) -> None:
        gaze_type = wire.topic_class(topics.GAZE[Agent.SELF])
        for seat, gaze in SEAT_GAZE.items():
            on_gaze = partial(runner.seats.on_gaze, seat)
            self.subscribe(gaze, on_gaze, gaze_type, wire.SENSOR, raw=True)
            self.subscribe_values(SEAT_TOUCHES[seat], partial(runner.seats.on_touch, seat))
        robot_gaze, seats = ROBOT_VIEW + topics.GAZE[Agent.SELF], runner.seats
        self.subscribe(robot_gaze, seats.on_robot_gaze, qos=wire.SENSOR, raw=True, expect="nothing")
        self.subscribe_values(ROBOT_VIEW + topics.TOUCHES, seats.on_robot_touch, expect="nothing")
        self._heartbeat = self.subscribe(
            RECORDING, lambda bag: runner.nodes.on_heartbeat(bag.data), String, expect="messages"
        )

    def _tick(self) -> None:
        if self._heartbeat and self._runner.is_running:
            wire.drain(self._heartbeat)
        self._runner.tick(self.now_ns())


def main() -> int:
    return run(TaskNode)


if __name__ == "__main__":
    raise SystemExit(main())
