"""Offline trials beside the live ones that the bag recorded, with the cause of each difference."""

from collections.abc import Iterator, Sequence
from math import isclose, isnan

from hri_active_inference.recordings import Recording
from hri_active_inference.session import LATE_TAKE
from hri_active_inference.stamps import to_seconds
from hri_active_inference.values import Action, Intention, Notice, NoticeKind, Outcome, Settings

from .decisions import TrialRecord

SAME = "same"
CAUSES = {
    "not_decided": "had no live decision: the inference node was not running, or refused the event",
    "not_closed": "never closed live: the inference node or the recorder ended first",
    "lost_input": "differ from the live run, as the bag lacks some of what the nodes had",
    "late_input": "differ from the live run, as an input reached the inference node late",
    "measured_again": "differ from the live run, as synchrony was measured again from the gaze",
    "other_beliefs": "differ from the live run, as earlier trials taught it something else",
    "unexplained": "differ from the live run, and the bag does not show why",
}
_MOST_NAMED = 5
_FROM_INPUTS = (
    *("no_touch_source", "unclear_touch", "touched_elsewhere", "claimed", "object_moved"),
    *("object_gone", "partner_busy", "too_soon", "not_seen", LATE_TAKE),
)


def match_live(
    recording: Recording, settings: Sequence[Settings], trials: Sequence[TrialRecord]
) -> list[str]:
    """For each trial, `SAME` or one of `CAUSES`."""
    live, unrecorded_ns = _live_trials(recording)
    losses = [n for n in recording.of(Notice) if n.kind is NoticeKind.LOST]
    reloads_ns = [entry.stamp_ns for entry in settings if entry.beliefs]
    # From each of these stamps until beliefs are next loaded, the two models may differ.
    apart_ns = unrecorded_ns + [loss.stamp_ns for loss in losses]
    matches = []
    for trial in trials:
        onset_ns = trial.event.stamp_ns
        intention, outcome = live.get(_key(trial.intention), (None, None))
        match = _compare(trial, intention, outcome)
        if match != SAME and any(_overlaps(trial, loss) for loss in losses):
            match = "lost_input"
        elif (
            match == "unexplained"
            and not recording.windows
            and _synchrony_differs(trial, intention)
        ):
            match = "measured_again"
        elif match == "unexplained":
            loaded_ns = max((stamp for stamp in reloads_ns if stamp <= onset_ns), default=0)
            if any(loaded_ns <= stamp <= trial.outcome.stamp_ns for stamp in apart_ns):
                match = "other_beliefs"
            elif recording.windows and onset_ns - trial.event.duration_ns < _first_ns(recording):
                match = "lost_input"
        if match != SAME:
            apart_ns.append(onset_ns)
        matches.append(match)
    return matches


def match_notes(trials: Sequence[TrialRecord], matches: Sequence[str]) -> Iterator[str]:
    for cause, words in CAUSES.items():
        ids = [t.event.event_id for t, match in zip(trials, matches, strict=True) if match == cause]
        if ids:
            named = ", ".join(ids[:_MOST_NAMED] + (["…"] if len(ids) > _MOST_NAMED else []))
            yield f"{len(ids)} of {len(trials)} trials {words} ({named})"


def loss_notes(recording: Recording) -> Iterator[str]:
    losses = [notice for notice in recording.of(Notice) if notice.kind is NoticeKind.LOST]
    for topic in dict.fromkeys(loss.topic for loss in losses):
        own = [loss for loss in losses if loss.topic == topic]
        yield (
            f"the recorder lost {sum(loss.count for loss in own)} messages of {topic}, between "
            f"{to_seconds(own[0].stamp_ns):.1f} s and {to_seconds(own[-1].until_ns or 0):.1f} s"
        )


def _key(intention: Intention) -> tuple[str, int]:
    return intention.event_id, intention.valid_until_ns


def _first_ns(recording: Recording) -> int:
    return recording.windows[0].closed_ns


def _live_trials(
    recording: Recording,
) -> tuple[dict[tuple[str, int], tuple[Intention, Outcome | None]], list[int]]:
    """Each live decision with its outcome; and when trials closed that the bag has no event of."""
    recorded = {(event.event_id, event.stamp_ns + event.duration_ns) for event in recording.events}
    live: dict[tuple[str, int], tuple[Intention, Outcome | None]] = {}
    newest: dict[str, Intention] = {}
    unrecorded_ns = []
    for output in sorted(recording.outputs, key=lambda o: (o.stamp_ns, isinstance(o, Outcome))):
        if isinstance(output, Outcome):
            intention = newest.get(output.event_id)
            if intention and live[_key(intention)][1] and output.reason != LATE_TAKE:
                intention = None  # it is of a later event with that id
            if intention:
                live[_key(intention)] = intention, output
            if not intention or _key(intention) not in recorded:
                unrecorded_ns.append(output.stamp_ns)
        elif output.action is not Action.WITHDRAW:
            newest[output.event_id] = output
            live.setdefault(_key(output), (output, None))
    return live, unrecorded_ns


def _compare(trial: TrialRecord, intention: Intention | None, outcome: Outcome | None) -> str:
    if intention is None:
        return "not_decided"
    if outcome is None:
        return "late_input" if intention.reason == "expired" else "not_closed"
    if _same_decision(intention, trial.intention) and _same_outcome(outcome, trial.outcome):
        return SAME
    if trial.outcome.reason == "not_seen" and outcome.learned:
        return "lost_input"  # the partner's look at it came before the bag began
    was_overtaken = intention.settings_revision != trial.intention.settings_revision or (
        trial.intention.reason == "claimed" != intention.reason
    )
    if intention.late or outcome.late or was_overtaken or _facts(outcome) != _facts(trial.outcome):
        return "late_input"
    return "unexplained"


def _facts(outcome: Outcome) -> tuple[object, ...]:
    """What an outcome has from the trial's inputs alone, whatever the beliefs and the gaze."""
    doubted = outcome.reason in _FROM_INPUTS and outcome.reason
    return outcome.stamp_ns, outcome.self_touched, outcome.partner_touched, doubted


def _same_decision(a: Intention, b: Intention) -> bool:
    numbers = zip(*((i.synchrony, i.gamma, i.p_touch, i.p_partner) for i in (a, b)), strict=True)
    return (a.action, a.reason) == (b.action, b.reason) and all(_close(*pair) for pair in numbers)


def _close(x: float, y: float) -> bool:
    return isclose(x, y, abs_tol=1e-4) or (isnan(x) and isnan(y))


def _synchrony_differs(trial: TrialRecord, live: Intention | None) -> bool:
    return live is not None and not _close(trial.intention.synchrony, live.synchrony)


def _same_outcome(a: Outcome, b: Outcome) -> bool:
    one, other = ((o.self_touched, o.partner_touched, o.learned, o.reason) for o in (a, b))
    return one == other


def _overlaps(trial: TrialRecord, loss: Notice) -> bool:
    return loss.stamp_ns <= trial.outcome.stamp_ns and trial.event.stamp_ns <= (loss.until_ns or 0)
