"""All that the report needs of one view, taken while its gaze is in memory."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from uuid import uuid4

import joblib
import pandas as pd

from hri_active_inference.parameters.model import ModelParameters
from hri_active_inference.parameters.synchrony import SynchronyParameters
from hri_active_inference.recordings.summary import describe_stream
from hri_active_inference.values import Agent, Answer, Vectors

from . import gaze_measures, labels, variants
from .gaze_measures import PERIOD_MEASURES, Periods
from .look_pair import measure_looks, tells_of_attention
from .quality import why_no_synchrony
from .recorded_settings import Config
from .shifts import SHIFTED_HOP_S
from .traces import SessionTraces, session_traces
from .views import View


@dataclass
class Details:
    """Arrays and `measures` have a row for each of its trials. What does not apply is empty."""

    recording: str
    agent: Agent
    periods: list[Periods]
    synchrony: SynchronyParameters
    variants: dict[str, Vectors] = field(default_factory=dict)
    sweep: dict[float, Vectors] = field(default_factory=dict)
    ablation: dict[tuple[str, str], Vectors] = field(default_factory=dict)
    measures: pd.DataFrame | None = None
    gaze_file: Path | None = None  # both streams, kept until strangers have been compared
    # Only in self's view:
    no_synchrony: list[str] = field(default_factory=list)  # why, or empty where it was measured
    quality: list[dict[str, Any]] = field(default_factory=list)
    trajectories: dict[Agent, Vectors] = field(default_factory=dict)
    answers: Sequence[Answer] = ()
    traces: SessionTraces | None = None
    attention: dict[str, Any] = field(default_factory=dict)  # the summary of its looks


def gaze_details(view: View, synchrony: SynchronyParameters, scratch: Path) -> Details:
    """Only what the tables of synchrony need."""
    trials, gaze = view.decisions.trials, view.recording.gaze
    # Strangers are compared by their rays, which gives no chance for an index that looks joined.
    of_rays = not tells_of_attention(view.recording)
    periods = [Periods.of(t.event, t.intention.window_end_ns if of_rays else None) for t in trials]
    details = Details(view.session.name, view.agent, periods, synchrony)
    if _has_partner(view) and len(gaze) == len(Agent):
        streams = gaze[Agent.SELF], gaze[Agent.PARTNER]
        rows = [gaze_measures.period_measures(*streams, trial, synchrony) for trial in periods]
        details.measures = pd.DataFrame(rows, columns=PERIOD_MEASURES)
        details.gaze_file = scratch / uuid4().hex
        joblib.dump(streams, details.gaze_file)
    return details


def _has_partner(view: View) -> bool:
    return not all(labels.is_alone(event.labels) for event in view.recording.events)


def details_of(
    view: View, config: Config, synchrony: SynchronyParameters, scratch: Path
) -> Details:
    details = gaze_details(view, synchrony, scratch)
    gaze, name = view.recording.gaze, view.session.name
    # A robot's touches were its model's doing. Another model would have met other outcomes.
    if _has_partner(view) and view.parameters["role"] != "robot":
        transcript, base = view.transcript, ModelParameters.pick(view.parameters)
        details.variants = variants.play_variants(transcript, base)
        details.sweep = variants.play_sweep(transcript, base)
        if any(trial.has_synchrony for trial in transcript.trials):
            details.ablation = variants.play_ablation(
                transcript, base, f"{name} {view.agent.value}"
            )
    if view.agent is Agent.SELF:
        details.traces = session_traces(view, config, synchrony)
        if tells_of_attention(view.recording):
            coarse = synchrony.model_copy(update={"hop_s": SHIFTED_HOP_S})
            details.attention = measure_looks(view.recording, coarse).summary()
        details.answers = view.recording.answers
        details.no_synchrony = why_no_synchrony(view)
        details.quality = [
            {"recording": name, "side": agent.value, **describe_stream(stream)}
            for agent, stream in gaze.items()
        ]
        if details.measures is not None:
            events = [trial.event for trial in view.decisions.trials]
            details.trajectories = gaze_measures.trajectories(gaze, events, synchrony.signal)
    return details
