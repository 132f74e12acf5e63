"""What a session's people do before and after its trials: read, pass the check, and answer."""

from collections.abc import Callable, Iterator, Mapping
from statistics import fmean

from hri_active_inference.geometry.axes import from_angles
from hri_active_inference.stamps import to_ns
from hri_active_inference.values import Answer

from .design import Design
from .design.texts import filled
from .protocol import SessionPlan
from .seats.gaze_watch import GazeWatch
from .seats.screen import SeatScreen
from .study_nodes import Steps

CHECK_TARGETS_DEG = ((0, 0), (10, 7), (-10, 7), (-10, -7), (10, -7))  # to the left, and up
_SETTLING = 0.4  # the share of a target's time in which the eyes are still finding it
_DELIVERY_NS = to_ns(0.2)


def instruct(screen: SeatScreen, plan: SessionPlan, design: Design) -> Steps:
    texts, rules = design.texts, plan.rules
    usual = texts.alone if rules.partner == "none" else texts.together
    text = rules.instructions or (texts.practice if rules.practice else usual)
    text = filled(text, plan.category, plan.other_category)
    screen.ask(screen="instructions", text=text, options=(texts.ready,), category=plan.category)
    while screen.responses.reply is None:
        yield
    screen.ask(text=texts.wait)


class GazeCheck:
    """`error_deg` is the mean angle between gaze and five dots; None if one had no gaze."""

    def __init__(self, screen: SeatScreen, watch: GazeWatch, now_ns: Callable[[], int]) -> None:
        self._screen, self._watch, self._now_ns = screen, watch, now_ns
        self.error_deg: float | None = None

    def steps(self, design: Design, dot_s: float) -> Steps:
        screen = self._screen
        errors: list[float | None] = []
        for left, up in CHECK_TARGETS_DEG:
            target = tuple(from_angles(left, up).tolist())
            text = "" if errors else design.texts.check  # it would draw the eyes off later dots
            screen.ask(screen="check", text=text, direction=target)
            while (shown := screen.responses.shown) is None:
                yield
            until_ns = min(to_ns(shown.time_s), self._now_ns()) + to_ns(dot_s * (3 if text else 1))
            while self._now_ns() < until_ns + _DELIVERY_NS:
                yield
            since_ns = until_ns - to_ns(dot_s * (1 - _SETTLING))
            errors.append(self._watch.error_deg(shown.direction or target, since_ns, until_ns))
        known = [error for error in errors if error is not None and error >= 0]
        self.error_deg = fmean(known) if len(known) == len(errors) else None
        screen.ask(text=design.texts.wait)


def question(
    screen: SeatScreen,
    plan: SessionPlan,
    design: Design,
    now_ns: Callable[[], int],
    record: Callable[[Answer], None],
) -> Steps:
    for asked in design.questions_after(plan.rules):
        words = filled(asked.text, plan.category, plan.other_category)
        screen.ask(
            screen="question",
            text=words,
            options=asked.options,
            ends=asked.ends or (),
            optional=asked.optional,
        )
        while (text := screen.responses.reply) is None:
            yield
        value = float(text) if asked.scale and text else None
        record(Answer(now_ns(), plan.name, plan.participant, asked.id, words, text, value))
    screen.ask(text=design.texts.thanks)


def side_by_side(steps: Mapping[int, Steps]) -> Iterator[list[int]]:
    """Take each seat's steps at its own pace. Yields the seats that have yet to finish."""
    left = dict(steps)
    while left := {seat: step for seat, step in left.items() if next(step, True) is None}:
        yield list(left)
