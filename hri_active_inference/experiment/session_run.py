"""One attempt at a session, from its instructions to its finished bag."""

from collections.abc import Callable, Generator, Mapping
from functools import partial

from hri_active_inference.messages import topics
from hri_active_inference.values import TouchSensing

from . import briefing
from .attempts import Attempts, set_aside
from .protocol import SessionPlan, agent_settings
from .robot_watch import RobotWatch
from .seats.routing import partner_view
from .study_nodes import Steps, StudyNodes
from .topics import MIRROR_VIEW, OWN_VIEW, ROBOT_VIEW
from .trials_run import Room, TrialsRun


class SessionRun:
    """The seats that have a page when it begins get instructions, a check and questions.

    `report` is told each field of the task's status that may have changed.
    """

    def __init__(
        self, room: Room, plan: SessionPlan, labels: Mapping[str, str], report: Callable[..., None]
    ) -> None:
        self._room, self.plan, self._labels, self._report = room, plan, labels, report
        screens = room.seats.screens
        self._screens = {s: screens[s] for s in plan.by_seat() if screens[s].is_present}
        self.trials: TrialsRun | None = None  # while they are under way
        self.errors_deg: dict[int, float | None] = {}  # of the check, by seat
        self.robot = RobotWatch(room.warn) if partner_view(plan) == ROBOT_VIEW else None
        self.skipping = self.checking_again = False

    def present(self, order_name: str = "", other_view: str | None = None) -> Steps:
        """The trials alone."""
        plans = {OWN_VIEW: self.plan}
        if other_view:
            plans[other_view] = self.plan.by_seat().get(3 - self.plan.seat, self.plan)
        views = {view: (plan, self._labels_of(plan)) for view, plan in plans.items()}
        self.trials = trials = TrialsRun(self._room, self.plan, order_name, views, self._screens)
        presenter = trials.presenter
        while not trials.is_over:
            yield
            trials.advance()
            self._report(
                phase="lead_out" if presenter.phase == "over" else presenter.phase,
                trial=presenter.shown,
                trials=len(presenter.trials),
                waiting_for=trials.absent,
            )
        self.trials = None

    def record(self, attempts: Attempts, nodes: StudyNodes) -> Steps:
        room, plan = self._room, self.plan
        yield from self._with_each("instructions", partial(briefing.instruct, design=room.design))
        if self._screens and room.seats.has_trackers and room.settings.gaze_check:
            yield from self._check_gaze()
        self._report(phase="starting", waiting_for=[])
        agent = None
        if plan.rules.partner == "agent":
            agent = agent_settings(plan, room.now_ns(), has_gaze=room.seats.has_trackers)
        yield from nodes.make_ready(plan, attempts.bag(plan), agent)
        for earlier in attempts.counted(plan):
            set_aside(earlier, f"redone as {plan.name}")
        for _ in self._recorded_part(nodes):
            yield
            nodes.check_recording()
        self._report(phase="over", waiting_for=[])
        yield from nodes.finish_recording()

    def _recorded_part(self, nodes: StudyNodes) -> Steps:
        room, checks = self._room, nodes.keep_checking_partner(self.plan)
        room.seats.route(self.plan)
        # Inference says so only once it has an event, which may be too late for the first trial.
        for view in (OWN_VIEW, MIRROR_VIEW):
            room.link.publish(view + topics.SENSING, TouchSensing(room.now_ns(), "task", True))
        for _ in self.present(self.plan.name, partner_view(self.plan)):
            yield
            next(checks)
            if self.robot:
                self.robot.check(room.now_ns())
        room.seats.route(None)
        yield from nodes.check_partner(self.plan)
        record = partial(room.link.publish, topics.ANSWERS)
        ask = partial(briefing.question, design=room.design, now_ns=room.now_ns, record=record)
        yield from self._with_each("questions", ask)

    def _check_gaze(self) -> Steps:
        room, limit_deg = self._room, self._room.settings.gaze_check_deg
        failed = list(self._screens)
        while failed:
            checks = {
                seat: briefing.GazeCheck(self._screens[seat], room.seats.watches[seat], room.now_ns)
                for seat in failed
            }
            dot_s = room.settings.gaze_check_s
            steps = {seat: check.steps(room.design, dot_s) for seat, check in checks.items()}
            was_skipped = yield from self._wait_for("checking", steps)
            self.errors_deg |= {seat: check.error_deg for seat, check in checks.items()}
            if was_skipped:
                return
            failed = [s for s, deg in self.errors_deg.items() if deg is None or deg > limit_deg]
            for seat in failed:
                deg = self.errors_deg[seat]
                found = "a dot had no gaze" if deg is None else f"its gaze is {deg:.1f}° off"
                room.warn(f"seat {seat} failed the check: {found}")
            self.checking_again = False
            while failed and not self.checking_again:
                self._report(phase="check_failed", waiting_for=failed)
                yield
                if self.skipping:
                    self.skipping = False
                    return

    def _with_each(self, phase: str, make: Callable[..., Steps]) -> Steps:
        plans = self.plan.by_seat()
        steps = {seat: make(screen, plans[seat]) for seat, screen in self._screens.items()}
        yield from self._wait_for(phase, steps)

    def _wait_for(self, phase: str, steps: Mapping[int, Steps]) -> Generator[None, None, bool]:
        """Returns whether the experimenter skipped the rest."""
        self.skipping = False
        for seats in briefing.side_by_side(steps):
            self._report(phase=phase, waiting_for=seats)
            yield
            if self.skipping:
                for seat in seats:
                    self._screens[seat].ask(text=self._room.design.texts.wait)
                return True
        return False

    def _labels_of(self, plan: SessionPlan) -> dict[str, str]:
        labels = dict(self._labels)
        for name, seat in zip(("", "partner_"), plan.by_seat(), strict=False):
            if (error_deg := self.errors_deg.get(seat)) is not None:
                labels[f"{name}gaze_check_deg"] = f"{error_deg:.1f}"
            if (screen := self._screens.get(seat)) and screen.pose:
                labels[f"{name}device"] = screen.pose.device
        return labels
