"""The task's end of one seat's page, or of a scene that speaks as a page does."""

from collections.abc import Callable
from dataclasses import dataclass
from math import inf
from typing import Any

from pydantic import ValidationError

from hri_active_inference.errors import HriError

from .messages import (
    FROM_SEAT,
    Hidden,
    PartnerPose,
    Problem,
    Reply,
    SeatPose,
    Shown,
    Touched,
    View,
)


@dataclass
class Responses:
    """To the last thing that the seat was asked."""

    shown: Shown | None = None
    touched_after_s: float | None = None
    is_hidden: bool = False  # the object has gone from sight, so no touch can follow
    reply: str | None = None
    was_cut: bool = False


class SeatScreen:
    def __init__(self, steady_s: Callable[[], float], timeout_s: float) -> None:
        self._steady_s, self._timeout_s = steady_s, timeout_s
        self._heard_s = -inf
        self.listeners: list[Callable[[View | PartnerPose], None]] = []
        self.on_pose: Callable[[SeatPose], None] = lambda pose: None
        self.view, self.responses = View(), Responses()
        self.pose: SeatPose | None = None
        self.problem = ""  # why its page cannot play

    @property
    def is_present(self) -> bool:
        return self._steady_s() - self._heard_s <= self._timeout_s

    def ask(self, **view: Any) -> None:
        """Show something new to respond to. Responses to anything earlier no longer count."""
        self.responses = Responses()
        self._change(View(key=self.view.key + 1, **view))

    def show(self, **view: Any) -> None:
        """Responses that are on their way still count."""
        self._change(View(key=self.view.key, **view))

    def send(self, message: View | PartnerPose) -> None:
        for listener in self.listeners:
            listener(message)

    def cut(self) -> None:
        """Its connection has ended."""
        self._heard_s, self.responses.was_cut, self.problem = -inf, True, ""

    def receive(self, fields: Any) -> None:
        try:
            message = FROM_SEAT.validate_python(fields)
        except ValidationError as error:
            problem = error.errors()[0]
            place = ".".join(map(str, problem["loc"][:2]))
            raise HriError(
                f"a seat's message is ignored: {place}: {problem['msg'][:200]}"
            ) from None
        if isinstance(message, SeatPose):
            self.pose, self._heard_s = message, self._steady_s()
            self.on_pose(message)
        elif isinstance(message, Problem):
            self.problem = message.text
        elif message.key == self.view.key:
            self._respond(message)

    def _respond(self, message: Shown | Touched | Hidden | Reply) -> None:
        responses = self.responses
        if isinstance(message, Shown):
            responses.shown = responses.shown or message
        elif isinstance(message, Reply):
            if responses.reply is None and self._is_an_answer(message.text):
                responses.reply = message.text
        elif responses.shown and not responses.is_hidden:
            responses.is_hidden = True
            if isinstance(message, Touched):
                responses.touched_after_s = message.after_s

    def _is_an_answer(self, text: str) -> bool:
        if self.view.screen != "question" or (self.view.optional and not text):
            return True
        return text in self.view.options if self.view.options else bool(text.strip())

    def _change(self, view: View) -> None:
        if view != self.view:
            self.view = view
            self.send(view)
