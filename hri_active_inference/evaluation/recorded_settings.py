"""The settings of an offline run: the user's, over the recorded ones, over the defaults."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from hri_active_inference import inference
from hri_active_inference.errors import HriError
from hri_active_inference.parameters import Parameters
from hri_active_inference.parameters.model import ModelParameters
from hri_active_inference.parameters.session import SessionParameters
from hri_active_inference.parameters.synchrony import SynchronyParameters
from hri_active_inference.recordings import Recording
from hri_active_inference.stamps import LAST_STAMP_NS
from hri_active_inference.values import Settings

Config = Mapping[str, Any]

_GROUPS: dict[str, list[type[Parameters]]] = {
    "synchrony": [SynchronyParameters],
    "inference": [ModelParameters, SessionParameters],
}


def is_as_recorded(recording: Recording, config: Config, node: str) -> bool:
    """Whether the user's settings leave all that a node ran with as it was."""
    implied = recording.implied_settings
    return all(
        group.pick({**implied, **recorded, **config}) == group.pick({**implied, **recorded})
        for recorded in [entry.parameters for entry in recording.settings_of(node)] or [{}]
        for group in _GROUPS[node]
    )


def synchrony_settings(recording: Recording, config: Config) -> list[Settings]:
    """One entry for each run of the synchrony node. The first holds from stamp 0."""
    runs = recording.settings_of("synchrony") or [Settings(0, "synchrony", 1, "", {})]
    implied = recording.implied_settings
    return [
        replace(
            run,
            stamp_ns=run.stamp_ns if number else 0,
            parameters=SynchronyParameters.pick(
                {**implied, **run.parameters, **config}
            ).model_dump(),
        )
        for number, run in enumerate(runs)
    ]


def synchrony_parameters(recording: Recording, config: Config) -> SynchronyParameters:
    """Those of the last run, for measures that take the whole recording at once."""
    return SynchronyParameters.pick(synchrony_settings(recording, config)[-1].parameters)


def inference_settings(recording: Recording, config: Config) -> list[Settings]:
    """The settings to start with, at stamp 0, and each later change."""
    defaults = {
        "role": "shadow",
        "break_ties": False,  # a coin is no prediction of a person
        "presence": "gaze" if recording.gaze else "assumed",
        **recording.implied_settings,
    }
    first_ns = first_end_ns = LAST_STAMP_NS
    if recording.events:
        first_ns = recording.events[0].stamp_ns
        first_end_ns = min(event.stamp_ns + event.duration_ns for event in recording.events)
    recorded = recording.settings_of("inference")
    start = recorded[0] if recorded else Settings(0, "inference", 1, "", {})
    changes: list[Settings] = []
    for entry in recorded:
        if entry.stamp_ns <= first_ns:
            start = replace(entry, beliefs=entry.beliefs or start.beliefs)
        elif entry is start or not _repeats(entry, changes[-1] if changes else start):
            changes.append(entry)
        elif not changes and entry.stamp_ns < first_end_ns:
            # It was sent for the recorder, with what had been learned before the bag began.
            start = replace(start, beliefs=entry.beliefs or start.beliefs)
    return [_layered(entry, defaults, config) for entry in (replace(start, stamp_ns=0), *changes)]


def _repeats(entry: Settings, earlier: Settings) -> bool:
    """Whether it was only sent again, for a new subscriber."""
    return replace(entry, stamp_ns=0, beliefs="") == replace(earlier, stamp_ns=0, beliefs="")


def _layered(settings: Settings, defaults: Config, config: Config) -> Settings:
    values = {**defaults, **settings.parameters, **config}
    model = ModelParameters.pick(values)
    beliefs = settings.beliefs
    if beliefs:
        inference.parse_beliefs(beliefs, ModelParameters.pick(settings.parameters))  # is it whole?
        try:
            inference.parse_beliefs(beliefs, model)
        except HriError:  # the user chose another kind of model, which has to start blank
            beliefs = inference.dump_beliefs(inference.model_from(model), settings.partner_id)
    parameters = model.model_dump() | SessionParameters.pick(values).model_dump()
    return replace(settings, parameters=parameters, beliefs=beliefs)
