"""The inputs that a bag leaves unsaid, because it is of version 1 or another program recorded it.

A session acts only on stamped inputs. So what such a bag implies is spelt out here, once.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import median_low

from hri_active_inference.parameters.session import SessionParameters
from hri_active_inference.parameters.synchrony import SynchronyParameters
from hri_active_inference.recordings.clocks import Span, span_ns
from hri_active_inference.recordings.recording import Recording, by_stamp
from hri_active_inference.session import arrival
from hri_active_inference.stamps import to_ns
from hri_active_inference.values import (
    RECORDER,
    Input,
    Notice,
    NoticeKind,
    ObjectEvent,
    Outcome,
    Settings,
    TouchSensing,
)

# These turn off the rules that came after version 1, so that its bags give what they gave.
FIRST_VERSION_SETTINGS = {
    "late_takes": False,
    "needs_gaze": False,
    "break_ties": False,
    "hold_s": 0.0,
    "still_deg": 0.0,
}
IMPLIED = 0  # the revision of settings that no node published
_LONGEST_DELAY_NS = to_ns(10.0)  # events recorded later than this are on another clock
_ALLOWANCE_NS = to_ns(SessionParameters.model_fields["touch_allowance_s"].default)


@dataclass(frozen=True)
class BagClock:
    """How the times at which messages were recorded lie to their stamps, as the events show it."""

    offset_ns: int = 0
    was_recorded: bool = True  # False: the bag was written whole, as by `import`

    @classmethod
    def of(cls, events: Sequence[ObjectEvent], times_ns: Sequence[int]) -> "BagClock":
        offsets = [event.stamp_ns - at_ns for event, at_ns in zip(events, times_ns, strict=True)]
        if not offsets:
            return cls()
        usual_ns = median_low(offsets)
        return cls(usual_ns if abs(usual_ns) > _LONGEST_DELAY_NS else 0, any(offsets))

    def stamped(self, value: Input, time_ns: int) -> Input:
        return arrival.stamped(value, time_ns + self.offset_ns)


def with_implied_inputs(recording: Recording, clock: BagClock, bag_span: Span | None) -> Recording:
    last_ns = None
    if bag_span and (recording.outputs or recording.windows or recording.of(Notice)):
        last_ns = bag_span[1] + clock.offset_ns
    elif clock.was_recorded and recording.gaze and (span := span_ns(recording)):
        last_ns = span[1]  # gaze would have gone on
    others = [*_without_recorders_guess(recording), *_end(recording, last_ns)]
    sensing = recording.of(TouchSensing)
    touches = recording.touches
    if sensing:
        touches = touches or ([] if any(entry.sensed for entry in sensing) else None)
    elif any(o.reason == "no_touch_source" for o in recording.outputs if isinstance(o, Outcome)):
        # The topic is there because a controller reported its own touches.
        others.append(TouchSensing(0, RECORDER, sensed=False))
    # Version 1 was always measured again from its gaze, and must give what it gave.
    has_runs = any(settings.run_id for settings in recording.of(Settings))
    windows = recording.windows if has_runs else ()
    return replace(recording, touches=touches, other_inputs=by_stamp(others), windows=windows)


def with_settings_spelt_out(recording: Recording) -> Recording:
    """To be stored anew: in today's messages, nothing would show what its version implied."""
    implied = recording.implied_settings
    if not implied:
        return recording
    measuring = {
        name: implied[name] for name in implied if name in SynchronyParameters.model_fields
    }
    deciding = {name: implied[name] for name in implied if name not in measuring}
    by_node = {"synchrony": measuring, "inference": deciding}
    first_ns, _ = span_ns(recording) or (1, 1)
    unsaid = [
        Settings(first_ns, node, IMPLIED, "", {})
        for node in by_node
        if not recording.settings_of(node)
    ]
    inputs = [
        replace(value, parameters={**by_node.get(value.source, {}), **value.parameters})
        if isinstance(value, Settings)
        else value
        for value in (*unsaid, *recording.other_inputs)
    ]
    return replace(recording, other_inputs=by_stamp(inputs), implied_settings={})


def _without_recorders_guess(recording: Recording) -> Sequence[Input]:
    """The recorder says whether touches are sensed in case no inference node is there to say."""
    if all(sensing.source == RECORDER for sensing in recording.of(TouchSensing)):
        return recording.other_inputs
    return [
        value
        for value in recording.other_inputs
        if not (isinstance(value, TouchSensing) and value.source == RECORDER)
    ]


def _end(recording: Recording, last_ns: int | None) -> list[Notice]:
    kinds = {notice.kind for notice in recording.of(Notice) if notice.source == RECORDER}
    if last_ns is None or not recording.events or NoticeKind.ENDED in kinds:
        return []
    # A lab's own recording may stop with its last trial, which is whole all the same.
    end_ns = last_ns if NoticeKind.BEGAN in kinds else last_ns + _ALLOWANCE_NS
    return [Notice(end_ns, RECORDER, NoticeKind.ENDED)]
