"""Presents the protocol's trials on `object_events`: a roster's sessions, or a single one."""

import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from std_msgs.msg import String
from std_srvs.srv import Trigger

from hri_active_inference.errors import HriError
from hri_active_inference.experiment.attempts import Attempts, set_aside
from hri_active_inference.experiment.presenter import Presenter
from hri_active_inference.experiment.protocol import (
    BOT,
    SessionPlan,
    pair_sessions,
    session_trials,
    trial_event,
)
from hri_active_inference.experiment.status import TASK_STATUS, TaskStatus
from hri_active_inference.messages import encode, topics
from hri_active_inference.nodes.common import wire
from hri_active_inference.nodes.common.base import ManagedNode
from hri_active_inference.nodes.common.run import run
from hri_active_inference.parameters.simulation import ProtocolParameters, TaskParameters

from .seats import Seats
from .study_crew import Crew, Steps
from .study_wire import MIRROR

_TICK_S = 0.01
_PLAN_FIELDS = ("condition", "participant", "partner", "seat", "category")


class TaskNodeSettings(ProtocolParameters, TaskParameters):
    pass


class TaskNode(ManagedNode):
    NAME = "task"
    settings: TaskNodeSettings

    def configure(self) -> None:
        self._attempts = self._read_roster() if self.settings.roster else None
        self._events = self.publisher(topics.OBJECT_EVENTS)
        if self._attempts:
            self._mirror_events = self.publisher(f"{MIRROR}/{topics.OBJECT_EVENTS}")
        self._statuses = self.publisher(TASK_STATUS, String, wire.NEWEST)

    def start(self) -> None:
        self._plan: SessionPlan | None = None  # the session under way, or else the last one
        self._steps: Steps | None = None
        self._presenter: Presenter | None = None
        self._status = TaskStatus()
        if self._attempts:
            self._seats, self._crew = Seats(self), Crew(self, self.settings.confirm_timeout_s)
        self._rest("")
        self.add_timer(_TICK_S, self._tick)
        self.serve("~/start", Trigger, self._on_start)
        self.serve("~/pause", Trigger, self._on_pause)
        self.serve("~/abort", Trigger, self._on_abort)
        self.serve("~/redo", Trigger, self._on_redo)

    def stop(self) -> None:
        self._abort("the task node was stopped")

    def on_parameters(self) -> None:
        if self._steps is None:
            self._rest(self._status.result)

    def clock_jumped(self, *, backward: bool) -> None:
        self._abort("the clock jumped")

    def diagnostics(self) -> Mapping[str, object]:
        return self._status.model_dump()

    # Commands

    def _on_start(self, request: Any) -> str:
        if self._presenter and self._presenter.pausing:
            self._presenter.pausing = False
            return f"going on with {self._status.session}"
        if self._steps:
            raise HriError(f"{self._status.session} is under way")
        return self._begin(self._upcoming())

    def _on_pause(self, request: Any) -> str:
        if self._presenter is None:
            raise HriError("no trials are being presented")
        self._presenter.pausing = True
        return "pausing before the next object; `start` goes on"

    def _on_abort(self, request: Any) -> str:
        if self._steps is None:
            raise HriError("no session is under way")
        self._refuse_while_closing()
        session = self._status.session
        self._abort("aborted by the experimenter")
        return f"aborted {session}"

    def _on_redo(self, request: Any) -> str:
        self._refuse_while_closing()
        named = self._attempts.named(self.settings.run_only) if self._attempts else None
        plan = self._plan if self._steps else named or self._plan
        if plan is None:
            raise HriError("no session has run since the node started; name one in run_only")
        if self._attempts is None:
            self._abort("redone")
            return self._begin(self._upcoming())
        self._seats.check(plan)  # before anything is given up
        self._abort("redone")
        return self._begin(self._attempts.new_attempt(plan))

    def _refuse_while_closing(self) -> None:
        # The recorder is about to take the bag's mark away.
        if self._status.phase == "over":
            raise HriError(f"{self._status.session} is being saved; `redo` it in a moment")

    # A session

    def _read_roster(self) -> Attempts:
        from hri_active_inference.experiment.roster import read_roster  # loads pandas

        pairs = read_roster(Path(self.settings.roster).expanduser())
        sessions = [plan for pair in pairs for plan in pair_sessions(pair, self.settings)]
        return Attempts(Path(self.settings.study_dir).expanduser().absolute(), sessions)

    def _upcoming(self) -> SessionPlan:
        if self._attempts:
            return self._attempts.upcoming(self.settings.run_only)
        condition = self.settings.single_condition
        partner = BOT if condition == "bot" else "partner"
        take = self._plan.take + 1 if self._plan else 1
        name = time.strftime("%Y%m%d-%H%M%S")
        return SessionPlan(name, condition, "self", partner, "kitchen", take=take)

    def _begin(self, plan: SessionPlan) -> str:
        if self.now_ns() == 0:
            raise HriError("use_sim_time is set, but nothing publishes /clock")
        if self._attempts:
            self._seats.check(plan)
        self._plan = plan
        self._steps = (
            self._record(plan, self._attempts) if self._attempts else self._present(plan, "")
        )
        about = {name: getattr(plan, name) for name in _PLAN_FIELDS}
        self._announce(TaskStatus(phase="starting", session=plan.name, **about))
        return f"starting {plan.name}"

    def _record(self, plan: SessionPlan, attempts: Attempts) -> Steps:
        yield from self._crew.make_ready(plan, attempts.bag(plan))
        for earlier in attempts.counted(plan):
            set_aside(earlier, f"redone as {plan.name}")
        self._seats.route(plan)
        for _ in self._present(plan, plan.name):
            yield
            self._crew.check_recording()
        yield from self._crew.finish()

    def _present(self, plan: SessionPlan, order_name: str) -> Steps:
        trials = session_trials(order_name, plan, self.settings)
        presenter = self._presenter = Presenter(trials, self.settings, self._tick_ns)
        views = [(plan, self._events)]
        if self._attempts and plan.condition == "human":
            views.append((plan.seen_by_partner(), self._mirror_events))
        showing_s, simulated = self.settings.showing_s, self.settings.label_simulated
        while presenter.phase != "over":
            yield
            if trial := presenter.advance(self._tick_ns):
                for view, publisher in views:
                    event = trial_event(view, trial, self._tick_ns, showing_s, simulated=simulated)
                    publisher.publish(encode(event))
            if presenter.phase != self._status.phase:
                news = {"phase": presenter.phase, "trial": presenter.shown, "trials": len(trials)}
                self._announce(self._status.model_copy(update=news))

    def _tick(self) -> None:
        self._tick_ns = self.now_ns()  # read out here, as a jump of the clock ends the steps
        if self._steps is None:
            return
        try:
            next(self._steps)
        except StopIteration:
            self._rest("finished")
        except HriError as error:
            self.health.problem("session_failed", str(error), error=True, always_log=True)
            self._abort(str(error))

    def _abort(self, reason: str) -> None:
        if self._steps is None or self._plan is None:
            return
        try:
            if self._attempts:
                self._crew.abort()
                if (bag := self._attempts.bag(self._plan)).is_dir():
                    set_aside(bag, reason)
        finally:
            self._rest(reason)

    def _rest(self, result: str) -> None:
        self._steps = self._presenter = None
        upcoming = ""
        if self._attempts:
            self._seats.route(None)
            with suppress(HriError):  # `start` says why there is none
                upcoming = self._upcoming().name
        self._announce(TaskStatus(result=result, upcoming=upcoming))

    def _announce(self, status: TaskStatus) -> None:
        if status.session != self._status.session or status.upcoming != self._status.upcoming:
            self.get_logger().info(status.summary())
        self._status = status
        self._statuses.publish(String(data=status.model_dump_json()))


def main() -> int:
    return run(TaskNode)


if __name__ == "__main__":
    raise SystemExit(main())
