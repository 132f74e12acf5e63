"""Runs sessions at an experimenter's command: a roster's, or a single one. It is told the time."""

import time
from collections import defaultdict
from contextlib import suppress
from math import inf
from pathlib import Path
from typing import Any

from hri_active_inference.errors import HriError
from hri_active_inference.parameters.experiment import (
    ProtocolParameters,
    SeatParameters,
    TaskParameters,
)

from .attempts import Attempts, set_aside
from .design import Design
from .journal import Journal
from .link import Link
from .protocol import BOT, SessionPlan, pair_sessions
from .seats.routing import Seats, partner_view
from .session_run import SessionRun
from .status import FINISHED, TaskStatus
from .study_nodes import Steps, StudyNodes
from .topics import ROBOT_VIEW
from .trials_run import Room

_PLAN_FIELDS = ("condition", "participant", "partner", "seat", "category")
_SKIPPABLE = ("instructions", "checking", "check_failed", "questions")
_WATCH_S = 0.1


class RunnerSettings(ProtocolParameters, TaskParameters, SeatParameters):
    pass


def read_attempts(settings: RunnerSettings, design: Design) -> Attempts | None:
    """The roster's sessions and their bags; None without a roster."""
    if not settings.roster:
        return None
    from .roster import read_roster  # loads pandas

    pairs = read_roster(Path(settings.roster).expanduser(), design)
    sessions = [plan for pair in pairs for plan in pair_sessions(pair, design)]
    folder = Path(settings.study_dir).expanduser().resolve()
    # A rehearsal's bags must neither count as sessions done, nor be evaluated with real ones.
    return Attempts(Path(f"{folder}_rehearsal") if settings.rehearsal else folder, sessions)


class Runner:
    """A command returns what it did, or raises `HriError` with why it cannot.

    Without `attempts` there is no study: sessions are only presented, with no seats or recording.
    """

    def __init__(
        self, settings: RunnerSettings, design: Design, attempts: Attempts | None, link: Link
    ) -> None:
        self.settings, self.design, self.attempts, self._link = settings, design, attempts, link
        self.seats, self.nodes = Seats(link, settings), StudyNodes(link, settings.confirm_timeout_s)
        self.journal = Journal(attempts.folder) if attempts else None
        self.session: SessionRun | None = None  # the one under way, or else the last one
        self._room = Room(design, settings, link, self.seats, lambda: self._now_ns, self._warn)
        self._steps: Steps | None = None
        self._now_ns, self._watched_s = 0, -inf
        self._pair = ""  # that of a session which the experimenter picked
        self._mishaps: list[str] = []  # of this session
        self._blind: defaultdict[int, set[int]] = defaultdict(set)  # by seat, trials with no gaze
        self._gaze_warnings: list[str] = []
        self._rest("")

    @property
    def is_running(self) -> bool:
        return self._steps is not None

    def change_settings(self, settings: RunnerSettings) -> None:
        self.settings, self._pair = settings, ""
        if not self.is_running:
            self._rest(self.status.result)

    def tick(self, now_ns: int) -> None:
        self._now_ns = now_ns
        self.seats.tick(now_ns)
        if self.attempts and self._link.steady_s() - self._watched_s >= _WATCH_S:
            self._watch_gaze()
        if self._steps is None:
            return
        try:
            next(self._steps)
        except StopIteration:
            self._end(FINISHED)
        except HriError as error:
            self._link.report_failure(str(error))
            self.interrupt(str(error))

    def interrupt(self, reason: str) -> None:
        """End any session under way, and mark its bag with the reason."""
        if self._steps is None or self.session is None:
            return
        try:
            if self.attempts:
                if self.session.trials:
                    self.session.trials.call_off("task", self._now_ns)
                self.nodes.abort_recording()
                if (bag := self.attempts.bag(self.session.plan)).is_dir():
                    set_aside(bag, reason)
        finally:
            self._end(reason)

    # Commands. `only` names one of the roster's sessions.

    def start(self, now_ns: int, only: str = "") -> str:
        if self.session and self.is_running:
            if not only and self.status.phase == "check_failed":
                self.session.checking_again = True
                return "checking again"
            if only or not (self.session.trials and self.session.trials.pausing):
                raise HriError(f"{self.status.session} is under way")
            self.session.trials.pausing = False
            return f"going on with {self.status.session}"
        return self._begin(self._upcoming(only), now_ns, is_picked=bool(only))

    def pause(self) -> str:
        if not (self.is_running and self.session and self.session.trials):
            raise HriError("no trials are being presented")
        self.session.trials.pausing = True
        return "pausing before the next object; `start` goes on"

    def skip(self) -> str:
        if self.session is None or self.status.phase not in _SKIPPABLE:
            raise HriError("no instructions, check or questions are being waited for")
        self.session.skipping = True
        what = "check" if self.status.phase.startswith("check") else self.status.phase
        self._warn(f"the experimenter skipped the {what}")
        return f"skipping the {what}"

    def abort(self) -> str:
        if not self.is_running:
            raise HriError("no session is under way")
        self._refuse_while_closing()
        session = self.status.session
        self.interrupt("aborted by the experimenter")
        return f"aborted {session}"

    def redo(self, now_ns: int, only: str = "") -> str:
        self._refuse_while_closing()
        if only and self.is_running:
            raise HriError(f"{self.status.session} is under way")
        named = self.attempts.named(only or self.settings.run_only) if self.attempts else None
        last = self.session.plan if self.session and not only else None
        plan = last if self.is_running else named or last
        if plan is None:
            raise HriError("no session has run since the node started; name one in run_only")
        if self.attempts is None:
            self.interrupt("redone")
            return self._begin(self._upcoming(), now_ns)
        self.seats.check(plan)  # before anything is given up
        self.interrupt("redone")
        return self._begin(self.attempts.new_attempt(plan), now_ns, is_picked=bool(only))

    def note(self, text: str) -> str:
        if self.journal is None or not text.strip():
            raise HriError("there is nothing to note")
        self.journal.add(self.session.plan.name if self.session else "", "experimenter", text)
        return "noted"

    def _refuse_while_closing(self) -> None:
        # The recorder is about to take the bag's mark away.
        if self.status.phase == "over":
            raise HriError(f"{self.status.session} is being saved; `redo` it in a moment")

    # A session

    def _upcoming(self, only: str = "") -> SessionPlan:
        if self.attempts:
            if self._pair and not only:
                with suppress(HriError):
                    return self.attempts.upcoming(self._pair)
            return self.attempts.upcoming(only or self.settings.run_only)
        kind = self.settings.single_condition
        rules = next((rules for rules in self.design.conditions if rules.partner == kind), None)
        if rules is None:
            raise HriError(f"single_condition is '{kind}', and the design has no such partner")
        partner = BOT if kind == "bot" else "partner"
        category, other = self.design.categories
        attempt = self.session.plan.attempt + 1 if self.session else 1
        name = time.strftime("%Y%m%d-%H%M%S")
        return SessionPlan(name, rules, "self", partner, category, other, attempt=attempt)

    def _begin(self, plan: SessionPlan, now_ns: int, *, is_picked: bool = False) -> str:
        if now_ns == 0:
            raise HriError("use_sim_time is set, but nothing publishes /clock")
        warnings = []
        if self.attempts:
            self.seats.check(plan)
            warnings = list(filter(None, map(self.seats.gaze_warning, plan.by_seat())))
        self._now_ns, self._pair = now_ns, plan.pair if is_picked else self._pair
        self._mishaps, self._gaze_warnings = [], []
        self._blind.clear()
        self.session = session = SessionRun(self._room, plan, self._labels(), self._update)
        self._steps = (
            session.record(self.attempts, self.nodes) if self.attempts else session.present()
        )
        about = {name: getattr(plan, name) for name in _PLAN_FIELDS}
        about["partner_kind"] = "robot" if partner_view(plan) == ROBOT_VIEW else plan.rules.partner
        self._announce(TaskStatus(phase="starting", session=plan.name, **about))
        return "; ".join([f"starting {plan.name}", *warnings])

    def _labels(self) -> dict[str, str]:
        labels = {} if self.seats.has_trackers else {"gaze_source": "pointer"}
        if self.settings.rehearsal:
            labels["simulated"] = "true"
        return labels | self.settings.labels()

    def _end(self, result: str) -> None:
        for seat, trials in sorted(self._blind.items()):
            self._warn(f"seat {seat} lost gaze in {len(trials)} of {self.status.trial} trials")
        self._log(result)
        self._gaze_warnings = []
        self._rest(result)

    def _rest(self, result: str) -> None:
        self._steps = None
        self.seats.route(None)
        plan = self.session.plan if self.session and result == FINISHED else None
        for seat, screen in self.seats.screens.items():
            texts = self.design.texts
            screen.ask(text=texts.thanks if plan and seat in plan.by_seat() else texts.wait)
        self.next_plan: SessionPlan | None = None
        if self.attempts:
            with suppress(HriError):  # `start` says why there is none
                self.next_plan = self._upcoming()
        upcoming = self.next_plan.name if self.next_plan else ""
        self._announce(TaskStatus(result=result, upcoming=upcoming, warnings=self._warnings()))

    # What the experimenter is told

    def _watch_gaze(self) -> None:
        self._watched_s = now_s = self._link.steady_s()
        for watch in self.seats.watches.values():
            watch.update(now_s)
        is_watched = (
            self.session and self.is_running and self.status.phase not in ("questions", "over")
        )
        seats = self.session.plan.by_seat() if self.session and is_watched else {}
        for seat in seats:
            if self.status.phase == "showing" and self.seats.gaze_loss(seat):
                self._blind[seat].add(self.status.trial)
        warnings = list(filter(None, map(self.seats.gaze_warning, seats)))
        for text in warnings:
            if text not in self._gaze_warnings:
                self._link.warn(text)
                self._log(text)
        self._gaze_warnings = warnings
        self._update(warnings=self._warnings())

    def _warnings(self) -> list[str]:
        return [*self._gaze_warnings, *self._mishaps[-10:]]

    def _warn(self, text: str) -> None:
        self._mishaps.append(text)
        self._link.warn(text)
        self._log(text)

    def _log(self, text: str) -> None:
        try:
            if self.journal and self.session:
                self.journal.add(self.session.plan.name, "task", text)
        except HriError as error:
            self._link.warn(str(error))

    def _update(self, **news: Any) -> None:
        if any(getattr(self.status, name) != value for name, value in news.items()):
            self._announce(self.status.model_copy(update=news))

    def _announce(self, status: TaskStatus) -> None:
        self.status = status
        self._link.announce(status)
