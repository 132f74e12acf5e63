"""What each column of an export means."""

import re
from collections.abc import Iterable, Iterator

import pandas as pd

from hri_active_inference.messages import topics
from hri_active_inference.recordings.exported.folder import GAZE, KEPT, MESSAGES
from hri_active_inference.recordings.exported.gaze import COMPONENTS
from hri_active_inference.recordings.exported.messages import Column, columns_of
from hri_active_inference.resources import MESSAGE_DIR
from hri_active_inference.synchrony import Status

LOOKS, SYNCHRONY, TRIALS = "looks", "synchrony", "trials"
LABEL = "A label of the trial, as the study or `--labels` gave it."
_TOUCH = "1 if {} touched it, 0 if not; empty if a touch may have gone unseen."
_SHARED = {
    "recording": "The recording's name.",
    "agent": "Whose it is: self (the side that the model stands for) or partner.",
}
_CHANNELS = {
    "direction": "the unit vector along the gaze",
    "origin": "where the gaze ray starts",
    "pupil_position": "one eye's pupil in the headset",
    "head_direction": "the unit vector along the head's forward axis",
    "hand_position": "the working hand's position",
}
_MEANINGS = {
    GAZE: {
        "time_s": "When the sample was captured, on the recording's clock.",
        "valid": "1 if the direction was measured, else 0.",
        "left_deg": "Azimuth of the gaze from the frame's forward axis; left is positive.",
        "up_deg": "Elevation of the gaze; up is positive.",
        **{
            name: f"The {name[-1]} of {_CHANNELS[channel]}; empty if it was not measured."
            for channel, names in COMPONENTS.items()
            for name in names
        },
        "frame_id": "The frame that the vectors are in.",
        "axes": "own: x forward, y left, z up, from this side's own view. frame: the frame's, with "
        "z up. optical_frame: the frame's, with z forward and y down. unspecified: not stated.",
        "stamp_ns": "time_s, exactly.",
    },
    LOOKS: {
        "object_id": "What was looked at: an object, face for the other's face, or empty for "
        "neither. In time that no row covers, it is unknown.",
        "instance_id": "Which of several objects with that id; may be empty.",
        "onset_s": "When the look began, on the recording's clock.",
        "duration_s": "How long it lasted; empty if the recording does not show its end.",
    },
    SYNCHRONY: {
        "time_s": "The window's end, on the recording's clock.",
        "status": f"Whether it has a value: {', '.join(status.name.lower() for status in Status)}.",
    },
    TRIALS: {
        "agent": "Who is modelled as self in this row: the recording's self, or its partner.",
        "event_id": "The showing.",
        "object_id": "The object that was shown.",
        "onset_s": "When it appeared, on the recording's clock.",
        "window_end_s": "The end of the window of synchrony that the decision used.",
        "synchrony": "The synchrony that the decision used, from 0 to 1.",
        "synchrony_held": "1 if that window had no value, so that synchrony is an earlier one, "
        "faded towards 0.5. Leave those rows out of any analysis of synchrony itself.",
        "gamma": "The precision that the model decided with.",
        "action": "The decision: 1 to touch, 0 to leave.",
        "model_action": "The model's own choice, before the guard.",
        "reason": "Why it decided so.",
        "p_touch": "The model's probability that self touches the object.",
        "p_partner": "The model's probability that the partner does.",
        "g_leave": "Expected free energy of leaving it.",
        "g_touch": "Expected free energy of touching it.",
        "wait_s": "How long self would wait before reaching.",
        "self_touched": _TOUCH.format("self"),
        "partner_touched": _TOUCH.format("the partner"),
        "self_rt_s": "From the onset to self's touch.",
        "partner_rt_s": "From the onset to the partner's touch.",
        "learned": "1 if the model learned from the trial, else 0.",
        "outcome_reason": "Why it did or did not.",
        "live_match": "Whether the live nodes did the same, or why not.",
    },
}
# Columns whose field in the message has another name.
_FIELDS = {"stamp": "header", "end": "header", "start": "window_start", "synchrony": "value"}
_NOT_IN_MESSAGES = {"timed": "0 if it came with no usable stamp, and has that of its arrival"}
_UNITS = {r"_s$": "s", r"_ns$": "ns", r"_deg$": "deg", r"(origin|position)(_[xyz])?$": "m"}


def meaning(table: str, column: str) -> str:
    known = _SHARED | _MEANINGS[table]
    if column in known:
        return known[column]
    return _comment(topics.TOPICS[topics.SYNCHRONY], column) if table == SYNCHRONY else LABEL


def unit(column: str) -> str:
    return next((name for pattern, name in _UNITS.items() if re.search(pattern, column)), "")


def dictionary(columns: Iterable[tuple[str, str]]) -> pd.DataFrame:
    """A row for each of these tables' columns, and for each column of the messages."""
    described = [(table, name, meaning(table, name)) for table, name in columns]
    rows = [
        (table, name, "" if text == LABEL else unit(name), text)
        for table, name, text in (*described, *_of_messages())
    ]
    return pd.DataFrame(rows, columns=["table", "column", "unit", "description"])


def _of_messages() -> Iterator[tuple[str, str, str]]:
    for topic in KEPT:
        yield MESSAGES + topic.name, "recording", _SHARED["recording"]
        for column in columns_of(topic.value):
            yield MESSAGES + topic.name, column.name, _of_field(topic, column)


def _of_field(topic: topics.Topic, column: Column) -> str:
    text = _comment(topic, column.path.partition(".")[0])
    if words := [name.lower() for name in getattr(column.kind, "__members__", ())]:
        return f"One of {', '.join(words)}."
    return f"{text} This is its {column.path.partition('.')[2]}." if "." in column.path else text


def _comment(topic: topics.Topic, column: str) -> str:
    """The message's definition explains each field."""
    definition = (MESSAGE_DIR / f"{topic.msgtype.rpartition('/')[2]}.msg").read_text("utf-8")
    comments = dict(re.findall(r"^[^#\s]+ (\w+) +# (.*)$", definition, re.MULTILINE))
    comments |= _NOT_IN_MESSAGES
    name = column.removesuffix("_ns")
    text = str(comments.get(name) or comments[_FIELDS[name]]).replace("NaN", "empty")
    return f"{text[0].upper()}{text[1:]}."
