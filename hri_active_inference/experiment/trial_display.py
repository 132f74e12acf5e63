"""One trial on the seats' pages: when its object really appeared, and what each person did."""

from collections.abc import Iterator, Mapping
from typing import Any

from hri_active_inference.parameters.experiment import SeatParameters
from hri_active_inference.stamps import to_ns, to_seconds
from hri_active_inference.values import Agent, ObjectEvent, Touch

from .design.texts import Texts
from .protocol import PlannedTrial, SessionPlan
from .seats.avatars import has_avatar
from .seats.screen import SeatScreen
from .spoiled import lost_reason

CUE_NS = to_ns(0.3)  # how long before its onset a page is told of an object
_CLOCKS_APART_NS = to_ns(0.25)


def usual_view(plan: SessionPlan) -> dict[str, Any]:
    """What a seat shows throughout a session's trials."""
    return {"category": plan.category, "has_partner": has_avatar(plan)}


class TrialDisplay:
    """Asks the seats to show an object at `due_ns`. Set `event` once that has been published."""

    def __init__(
        self,
        trial: PlannedTrial,
        plan: SessionPlan,
        screens: Mapping[int, SeatScreen],
        due_ns: int,
        settings: SeatParameters,
    ) -> None:
        self.trial, self._plan, self._screens, self._settings = trial, plan, screens, settings
        self._due_ns, self._plans = due_ns, plan.by_seat()
        self._duration_ns = to_ns(plan.rules.timing.showing_s)
        self.event: ObjectEvent | None = None
        self.spoiled = ""  # why
        self._first: Touch | None = None
        self._unsettled = set(screens)  # the seats from which a touch may yet come
        left_m = trial.pose.position[1] - plan.rules.timing.scene_position[1]
        for seat, screen in screens.items():
            screen.ask(
                screen="trial",
                object_id=trial.item.id,
                handle=trial.handle,
                left_m=left_m if seat == plan.seat else -left_m,
                onset_s=to_seconds(due_ns),
                duration_s=plan.rules.timing.showing_s,
                **usual_view(self._plans[seat]),
            )

    @property
    def is_settled(self) -> bool:
        return not self._unsettled

    def onset_ns(self, now_ns: int) -> int | None:
        """The participant's, once each seat has told of its own or has failed to."""
        shown = {
            seat: to_ns(screen.responses.shown.time_s)
            for seat, screen in self._screens.items()
            if screen.responses.shown
        }
        is_late = now_ns > self._due_ns + to_ns(self._settings.seat_timeout_s)
        for seat in self._screens.keys() - shown.keys():
            if now_ns < self._due_ns or not (is_late or self._is_gone(seat)):
                return None
            self._spoil(f"seat {seat} did not show the object")
        for seat, onset_ns in list(shown.items()):
            if not self._due_ns - _CLOCKS_APART_NS < onset_ns < now_ns + _CLOCKS_APART_NS:
                self._spoil(f"seat {seat}'s clock is off")
                del shown[seat]
        onsets = list(shown.values()) or [min(self._due_ns, now_ns)]
        if (gap_s := to_seconds(max(onsets) - min(onsets))) > self._settings.onset_gap_s:
            self._spoil(f"the seats showed the object {gap_s:.2f} s apart")
        return onsets[0] if onsets[0] <= now_ns else None

    def touches(self) -> Iterator[tuple[int, Touch]]:
        """New ones, by seat. Each is stamped by its own seat's reaction time, which is exact."""
        for seat in sorted(self._unsettled):
            responses = self._screens[seat].responses
            if self.event and responses.is_hidden:
                self._unsettled.remove(seat)
                after_s = responses.touched_after_s
                if after_s is not None and after_s <= to_seconds(self._duration_ns):
                    who = Agent.SELF if seat == self._plan.seat else Agent.PARTNER
                    touch = Touch(self.event.stamp_ns + to_ns(after_s), self.event.event_id, who)
                    self.note(touch)
                    yield seat, touch

    def note(self, touch: Touch) -> None:
        """Anyone's touch, as the participant's view has it."""
        is_ours = self.event and touch.event_id in ("", self.event.event_id)
        if is_ours and (self._first is None or touch.stamp_ns < self._first.stamp_ns):
            self._first = touch

    def lost_seat(self, now_ns: int) -> tuple[int, int] | None:
        """A seat that has just spoiled the trial by going away, and when it was last there."""
        if self.event is None:
            return None
        end_ns = self.event.stamp_ns + self._duration_ns
        is_late = now_ns > end_ns + to_ns(self._settings.seat_timeout_s)
        for seat in [seat for seat in self._unsettled if is_late or self._is_gone(seat)]:
            self._unsettled.remove(seat)
            pose = self._screens[seat].pose
            last_ns = min(to_ns(pose.time_s) if pose else 0, end_ns - 1, now_ns)
            if self._first is None or last_ns < self._first.stamp_ns:
                self._spoil(lost_reason(seat))
                return seat, max(last_ns, self.event.stamp_ns + 1)
        return None

    def refresh(self, texts: Texts, *, is_over: bool) -> None:
        """Take the object away once it is taken, and give any feedback."""
        for seat, screen in self._screens.items():
            if self._first or self.spoiled or (is_over and seat not in self._unsettled):
                text = self._feedback(seat, texts, is_over)
                screen.show(screen="trial", text=text, **usual_view(self._plans[seat]))

    def _feedback(self, seat: int, texts: Texts, is_over: bool) -> str:
        plan, first = self._plans[seat], self._first
        if self.spoiled or plan.rules.feedback == "none" or (first and first.who is None):
            return ""
        took = first is not None and (first.who is Agent.SELF) == (seat == self._plan.seat)
        is_theirs = plan.category in ("", self.trial.category)
        # Someone whose object was snatched has made no choice to judge.
        has_chosen = took or first is None or not is_theirs
        if plan.rules.feedback == "correct" and is_over and self.is_settled and has_chosen:
            return texts.right if took == is_theirs else texts.wrong
        if first is None:
            return texts.nobody_took if self.is_settled else ""
        return texts.you_took if took else texts.partner_took

    def _is_gone(self, seat: int) -> bool:
        screen = self._screens[seat]
        return screen.responses.was_cut or not screen.is_present

    def _spoil(self, reason: str) -> None:
        self.spoiled = self.spoiled or reason
        self._unsettled.clear()
