"""Runs sessions at an experimenter's command: a roster's, or a single one. It is told the time."""

import time
from contextlib import suppress
from pathlib import Path

from hri_active_inference.errors import HriError
from hri_active_inference.messages import topics
from hri_active_inference.parameters.experiment import ProtocolParameters, TaskParameters

from .attempts import Attempts, set_aside
from .design import Design
from .link import Link
from .presenter import Presenter
from .protocol import BOT, SessionPlan, agent_settings, pair_sessions, session_trials, trial_event
from .seats import Seats, partner_view
from .status import FINISHED, TaskStatus
from .study_nodes import Steps, StudyNodes
from .topics import OWN_VIEW, ROBOT_VIEW

_PLAN_FIELDS = ("condition", "participant", "partner", "seat", "category")


class RunnerSettings(ProtocolParameters, TaskParameters):
    pass


def read_attempts(settings: RunnerSettings, design: Design) -> Attempts | None:
    """The roster's sessions and their bags; None without a roster."""
    if not settings.roster:
        return None
    from .roster import read_roster  # loads pandas

    pairs = read_roster(Path(settings.roster).expanduser(), design)
    sessions = [plan for pair in pairs for plan in pair_sessions(pair, design)]
    return Attempts(Path(settings.study_dir).expanduser().absolute(), sessions)


class Runner:
    """A command returns what it did, or raises `HriError` with why it cannot.

    Without `attempts` there is no study: sessions are only presented, with no seats or recording.
    """

    def __init__(
        self, settings: RunnerSettings, design: Design, attempts: Attempts | None, link: Link
    ) -> None:
        self._design = design
        self._settings, self._attempts, self._link = settings, attempts, link
        self.seats, self.nodes = Seats(link), StudyNodes(link, settings.confirm_timeout_s)
        self._plan: SessionPlan | None = None  # the session under way, or else the last one
        self._steps: Steps | None = None
        self._presenter: Presenter | None = None
        self._now_ns = 0
        self._rest("")

    @property
    def is_running(self) -> bool:
        return self._steps is not None

    def change_settings(self, settings: RunnerSettings) -> None:
        self._settings = settings
        if not self.is_running:
            self._rest(self.status.result)

    def tick(self, now_ns: int) -> None:
        self._now_ns = now_ns
        if self._steps is None:
            return
        try:
            next(self._steps)
        except StopIteration:
            self._rest(FINISHED)
        except HriError as error:
            self._link.report_failure(str(error))
            self.interrupt(str(error))

    def interrupt(self, reason: str) -> None:
        """End any session under way, and mark its bag with the reason."""
        if self._steps is None or self._plan is None:
            return
        try:
            if self._attempts:
                self.nodes.abort_recording()
                if (bag := self._attempts.bag(self._plan)).is_dir():
                    set_aside(bag, reason)
        finally:
            self._rest(reason)

    # Commands

    def start(self, now_ns: int) -> str:
        if self._presenter and self._presenter.pausing:
            self._presenter.pausing = False
            return f"going on with {self.status.session}"
        if self.is_running:
            raise HriError(f"{self.status.session} is under way")
        return self._begin(self._upcoming(), now_ns)

    def pause(self) -> str:
        if self._presenter is None:
            raise HriError("no trials are being presented")
        self._presenter.pausing = True
        return "pausing before the next object; `start` goes on"

    def abort(self) -> str:
        if not self.is_running:
            raise HriError("no session is under way")
        self._refuse_while_closing()
        session = self.status.session
        self.interrupt("aborted by the experimenter")
        return f"aborted {session}"

    def redo(self, now_ns: int) -> str:
        self._refuse_while_closing()
        named = self._attempts.named(self._settings.run_only) if self._attempts else None
        plan = self._plan if self.is_running else named or self._plan
        if plan is None:
            raise HriError("no session has run since the node started; name one in run_only")
        if self._attempts is None:
            self.interrupt("redone")
            return self._begin(self._upcoming(), now_ns)
        self.seats.check(plan)  # before anything is given up
        self.interrupt("redone")
        return self._begin(self._attempts.new_attempt(plan), now_ns)

    def _refuse_while_closing(self) -> None:
        # The recorder is about to take the bag's mark away.
        if self.status.phase == "over":
            raise HriError(f"{self.status.session} is being saved; `redo` it in a moment")

    # A session

    def _upcoming(self) -> SessionPlan:
        if self._attempts:
            return self._attempts.upcoming(self._settings.run_only)
        kind = self._settings.single_condition
        rules = next((rules for rules in self._design.conditions if rules.partner == kind), None)
        if rules is None:
            raise HriError(f"single_condition is '{kind}', and the design has no such partner")
        partner = BOT if kind == "bot" else "partner"
        category, other = self._design.categories
        attempt = self._plan.attempt + 1 if self._plan else 1
        name = time.strftime("%Y%m%d-%H%M%S")
        return SessionPlan(name, rules, "self", partner, category, other, attempt=attempt)

    def _begin(self, plan: SessionPlan, now_ns: int) -> str:
        if now_ns == 0:
            raise HriError("use_sim_time is set, but nothing publishes /clock")
        if self._attempts:
            self.seats.check(plan)
        self._plan, self._now_ns = plan, now_ns
        self._steps = (
            self._record(plan, self._attempts) if self._attempts else self._present(plan, "")
        )
        about = {name: getattr(plan, name) for name in _PLAN_FIELDS}
        about["partner_kind"] = "robot" if partner_view(plan) == ROBOT_VIEW else plan.rules.partner
        self._announce(TaskStatus(phase="starting", session=plan.name, **about))
        return f"starting {plan.name}"

    def _record(self, plan: SessionPlan, attempts: Attempts) -> Steps:
        is_agent = plan.rules.partner == "agent"
        agent = agent_settings(plan, self._now_ns, has_gaze=True) if is_agent else None
        yield from self.nodes.make_ready(plan, attempts.bag(plan), agent)
        for earlier in attempts.counted(plan):
            set_aside(earlier, f"redone as {plan.name}")
        self.seats.route(plan)
        for _ in self._present(plan, plan.name):
            yield
            self.nodes.check_recording()
        yield from self.nodes.finish_recording()

    def _present(self, plan: SessionPlan, order_name: str) -> Steps:
        trials = session_trials(order_name, plan, self._design)
        presenter = self._presenter = Presenter(trials, plan.rules.timing, self._now_ns)
        views = {OWN_VIEW: plan}
        if self._attempts and (other := partner_view(plan)):
            views[other] = plan.by_seat().get(3 - plan.seat, plan)
        labels = {"simulated": "true"} if self._settings.label_simulated else {}
        while presenter.phase != "over":
            yield
            if trial := presenter.advance(self._now_ns):
                for view, seen in views.items():
                    event = trial_event(seen, trial, self._now_ns, **labels)
                    self._link.publish(view + topics.OBJECT_EVENTS, event)
            if presenter.phase != self.status.phase:
                news = {"phase": presenter.phase, "trial": presenter.shown, "trials": len(trials)}
                self._announce(self.status.model_copy(update=news))

    def _rest(self, result: str) -> None:
        self._steps = self._presenter = None
        self.seats.route(None)
        upcoming = ""
        if self._attempts:
            with suppress(HriError):  # `start` says why there is none
                upcoming = self._upcoming().name
        self._announce(TaskStatus(result=result, upcoming=upcoming))

    def _announce(self, status: TaskStatus) -> None:
        self.status = status
        self._link.announce(status)
