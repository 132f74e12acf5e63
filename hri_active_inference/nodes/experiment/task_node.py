"""Presents a design's trials on `object_events`: a roster's sessions, or a single one."""

from collections.abc import Mapping

from std_srvs.srv import Trigger

from hri_active_inference.experiment.design import load_design
from hri_active_inference.experiment.runner import Runner, RunnerSettings, read_attempts
from hri_active_inference.nodes.common.base import ManagedNode
from hri_active_inference.nodes.common.run import run
from hri_active_inference.parameters.experiment import ConsoleParameters
from hri_active_inference.parameters.simulation import SimulationParameters

from .ros_link import RosLink

_TICK_S = 0.01


class TaskNodeSettings(RunnerSettings, ConsoleParameters, SimulationParameters):
    pass


class TaskNode(ManagedNode):
    NAME = "task"
    settings: TaskNodeSettings

    def configure(self) -> None:
        self._design = load_design(self.ros_parameters.chosen())
        self._attempts = read_attempts(self.settings, self._design)
        self._link = RosLink(self, has_study=self._attempts is not None)

    def start(self) -> None:
        self._runner = runner = Runner(self.settings, self._design, self._attempts, self._link)
        self._room = None
        if self._attempts:
            from .study_room import StudyRoom  # loads the web server

            self._room = StudyRoom(self, runner, self._attempts)
        self.add_timer(_TICK_S, self._tick)
        self.serve("~/start", Trigger, lambda _: runner.start(self.now_ns()))
        self.serve("~/pause", Trigger, lambda _: runner.pause())
        self.serve("~/skip", Trigger, lambda _: runner.skip())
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

    def _tick(self) -> None:
        if self._room:
            self._room.take_inputs(self.now_ns())
        self._runner.tick(self.now_ns())


def main() -> int:
    return run(TaskNode)


if __name__ == "__main__":
    raise SystemExit(main())
