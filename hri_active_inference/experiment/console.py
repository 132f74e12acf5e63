"""The experimenter's page: what it shows, and the commands that it sends."""

from collections.abc import Callable, Mapping
from math import inf
from typing import Any

import numpy as np

from hri_active_inference.errors import HriError
from hri_active_inference.stamps import to_ns
from hri_active_inference.web.channel import OPENED, Channel
from hri_active_inference.web.server import Site

from .attempts import Attempts
from .report_job import ReportJob
from .runner import Runner
from .seats.gaze_watch import left_and_up_deg
from .status import FINISHED

_PERIOD_S = 0.2
_TRAIL_NS, _TRAIL_POINTS = to_ns(2.0), 40


class Console:
    """Fill `links` with each seat's addresses once they are served."""

    def __init__(self, runner: Runner, attempts: Attempts, clock_s: Callable[[], float]) -> None:
        self._runner, self._attempts = runner, attempts
        self._channel, self.report = Channel(clock_s), ReportJob(attempts.folder)
        self.site = Site("console/index.html", files=self.report.file, channel=self._channel)
        self.links: dict[int, list[str]] = {}
        self._sent_s, self._session = -inf, ""

    def tick(self, now_ns: int, steady_s: float) -> None:
        status = self._runner.status
        for message in self._channel.receive():
            if message["type"] == OPENED:
                self._send_roster()
            elif message["type"] == "command":
                self._channel.send({"type": "outcome"} | self._obey(message, now_ns))
            self._sent_s = -inf
        if status.session != self._session:
            self._session = status.session
            self._send_roster()
            if status.result == FINISHED and not status.upcoming:
                self.report.close()  # one that is being made lacks this session
                self.report.start()
        if self._channel.is_open and steady_s - self._sent_s >= _PERIOD_S:
            self._sent_s = steady_s
            self._channel.send(self._state())

    def _obey(self, message: Mapping[str, Any], now_ns: int) -> dict[str, object]:
        runner, name, text = self._runner, message.get("name"), str(message.get("text", ""))
        commands: dict[str, Callable[[], str]] = {
            "start": lambda: runner.start(now_ns, text),
            "redo": lambda: runner.redo(now_ns, text),
            "pause": runner.pause,
            "skip": runner.skip,
            "abort": runner.abort,
            "note": lambda: runner.note(text),
            "report": self._make_report,
        }
        try:
            if str(name) not in commands:
                raise HriError("there is no such command")
            return {"name": name, "success": True, "text": commands[str(name)]()}
        except HriError as error:
            return {"name": str(name)[:20], "success": False, "text": str(error)}

    def _make_report(self) -> str:
        if self._runner.is_running:
            raise HriError("a session is under way")
        return self.report.start()

    def _send_roster(self) -> None:
        sessions = [
            {
                "name": plan.stem,
                "pair": plan.pair,
                "condition": plan.condition,
                "people": [view.participant for view in plan.by_seat().values()],
                "is_done": is_done,
                "attempts": attempts,
            }
            for plan, attempts, is_done in self._attempts.progress()
        ]
        runner = self._runner
        self._channel.send(
            {
                "type": "roster",
                "title": runner.design.title,
                "folder": str(self._attempts.folder),
                "is_rehearsal": runner.settings.rehearsal,
                "has_trackers": runner.seats.has_trackers,
                "check_limit_deg": runner.settings.gaze_check_deg,
                "sessions": sessions,
            }
        )

    def _state(self) -> dict[str, object]:
        runner, session = self._runner, self._runner.session
        trials = session.trials if session and runner.is_running else None
        return {
            "type": "state",
            "status": runner.status.model_dump(),
            "is_pausing": bool(trials and trials.pausing),
            "can_redo": session is not None,
            "seats": list(map(self._seat, runner.seats.screens)),
            "notes": list(runner.journal.lines) if runner.journal else [],
            "report": self.report.state(),
        }

    def _seat(self, seat: int) -> dict[str, object]:
        runner, session = self._runner, self._runner.session
        screen, recent = runner.seats.screens[seat], runner.seats.watches[seat].recent()
        last = session.plan.by_seat().get(seat) if session else None
        upcoming = runner.next_plan.by_seat().get(seat) if runner.next_plan else None
        plan = last if runner.is_running else upcoming
        pose = screen.pose if screen.is_present else None
        if len(recent):
            recent = recent[recent.stamp_ns > recent.stamp_ns.max() - _TRAIL_NS]
        loss, trail = runner.seats.gaze_loss(seat), recent.direction[recent.valid]
        trail = trail[:: -max(1, len(trail) // _TRAIL_POINTS)][::-1]
        is_another = plan and last and plan.participant != last.participant
        errors = session.errors_deg if session and not is_another else {}
        return {
            "seat": seat,
            "links": self.links.get(seat, []),
            "person": plan.participant if plan else "",
            "category": plan.category if plan else "",
            "device": pose.device if pose else "",
            "round_trip_s": pose.round_trip_s if pose else None,
            "problem": screen.problem,
            "gaze_warning": runner.seats.gaze_warning(seat),
            "valid_share": float(np.mean(recent.valid)) if len(recent) and not loss else None,
            "trail": [] if loss else left_and_up_deg(trail).round(1).tolist(),
            "is_checked": seat in errors,
            "check_deg": errors.get(seat),
        }
