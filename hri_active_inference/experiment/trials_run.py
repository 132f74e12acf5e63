"""A session's trials, as events for the nodes and as views for the seats that have a page."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from hri_active_inference.messages import topics
from hri_active_inference.parameters.experiment import SeatParameters
from hri_active_inference.stamps import to_seconds
from hri_active_inference.values import Agent, Notice, NoticeKind, ObjectEvent, Touch

from .design import Design
from .link import Link
from .presenter import Presenter
from .protocol import PlannedTrial, SessionPlan, session_trials, trial_event
from .seats.routing import Seats
from .seats.screen import SeatScreen
from .spoiled import SPOILED
from .trial_display import CUE_NS, TrialDisplay, usual_view


@dataclass(frozen=True)
class Room:
    """What all of a study's sessions share."""

    design: Design
    settings: SeatParameters
    link: Link
    seats: Seats
    now_ns: Callable[[], int]
    warn: Callable[[str], None]


class TrialsRun:
    """`views` are the session as each namespace has it, with the further labels of its events."""

    def __init__(
        self,
        room: Room,
        plan: SessionPlan,
        order_name: str,
        views: Mapping[str, tuple[SessionPlan, Mapping[str, str]]],
        screens: Mapping[int, SeatScreen],
    ) -> None:
        self._room, self._plan, self._views, self._screens = room, plan, views, screens
        trials = session_trials(order_name, plan, room.design)
        self.presenter = Presenter(trials, plan.rules.timing, room.now_ns())
        self.pausing = False
        self.event: ObjectEvent | None = None  # the newest, in the participant's view
        self.takers: dict[str, Agent | None] = {}  # by event
        self._display: TrialDisplay | None = None

    @property
    def absent(self) -> list[int]:
        return [seat for seat, screen in self._screens.items() if not screen.is_present]

    @property
    def is_over(self) -> bool:
        return self.presenter.phase == "over" and not self._is_unsettled

    @property
    def _is_unsettled(self) -> bool:
        return self._display is not None and not self._display.is_settled

    def note(self, touch: Touch) -> None:
        self.takers.setdefault(touch.event_id, touch.who)
        if self._display:
            self._display.note(touch)

    def advance(self) -> None:
        now_ns, presenter, display = self._room.now_ns(), self.presenter, self._display
        if display and display.event is None:
            if (onset_ns := display.onset_ns(now_ns)) is not None:
                display.event = self._publish(presenter.show(onset_ns), onset_ns, display.spoiled)
            return
        if display:
            self._follow(display, now_ns)
        presenter.pausing = self.pausing or bool(self.absent)
        is_due = presenter.phase == "waiting" and presenter.until_ns - now_ns <= CUE_NS
        if self._screens and is_due and not presenter.pausing:
            if not self._is_unsettled:
                trial, due_ns = presenter.upcoming, max(presenter.until_ns, now_ns + CUE_NS)
                settings = self._room.settings
                self._display = TrialDisplay(trial, self._plan, self._screens, due_ns, settings)
            return
        if shown := presenter.advance(now_ns):
            self._publish(shown, now_ns, "")
        self._refresh()

    def call_off(self, source: str, stamp_ns: int) -> None:
        """Withdraw any reach, and let the open trial teach nothing."""
        notice = Notice(stamp_ns, source, NoticeKind.INTERRUPTED)
        for view in self._views:
            self._room.link.publish(view + topics.NOTICES, notice)

    def _publish(self, trial: PlannedTrial, onset_ns: int, spoiled: str) -> ObjectEvent:
        marks = {SPOILED: spoiled} if spoiled else {}
        events = {
            view: trial_event(plan, trial, onset_ns, **labels, **marks)
            for view, (plan, labels) in self._views.items()
        }
        for view, event in events.items():
            self._room.link.publish(view + topics.OBJECT_EVENTS, event)
        if spoiled:
            self._spoil(trial, spoiled, "task", onset_ns + 1)
        self.event = next(iter(events.values()))
        return self.event

    def _follow(self, display: TrialDisplay, now_ns: int) -> None:
        for seat, touch in display.touches():
            self._room.seats.on_touch(seat, touch)
        if lost := display.lost_seat(now_ns):
            self._spoil(display.trial, display.spoiled, f"seat{lost[0]}", lost[1])

    def _spoil(self, trial: PlannedTrial, reason: str, source: str, stamp_ns: int) -> None:
        self.call_off(source, stamp_ns)
        self._room.warn(f"trial {trial.number} is spoiled: {reason}")

    def _refresh(self) -> None:
        phase, texts = self.presenter.phase, self._room.design.texts
        if self._display and phase in ("showing", "feedback"):
            self._display.refresh(texts, is_over=phase == "feedback")
            return
        for seat, plan in self._plan.by_seat().items():
            if screen := self._screens.get(seat):
                if phase == "paused":
                    screen.show(text=texts.paused, **usual_view(plan))
                elif phase == "break":
                    until_s = to_seconds(self.presenter.until_ns)
                    screen.show(text=texts.rest, until_s=until_s, **usual_view(plan))
                else:
                    screen.show(screen="cross", **usual_view(plan))
