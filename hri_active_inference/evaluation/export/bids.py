"""Recordings as a BIDS data set: each side of a session is one subject's behavioural run."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from hri_active_inference import __version__
from hri_active_inference.evaluation.labels import flipped, loosely
from hri_active_inference.evaluation.output import as_json, write_files
from hri_active_inference.evaluation.views import View
from hri_active_inference.gaze import GazeStream
from hri_active_inference.gaze.stream import HEAD_FRAME, TRUE_RAYS
from hri_active_inference.recordings import Recording, clocks
from hri_active_inference.recordings.exported.folder import GAZE, save_table
from hri_active_inference.recordings.exported.gaze import COMPONENTS, gaze_table
from hri_active_inference.recordings.exported.index import INDEX
from hri_active_inference.stamps import NS_PER_S, to_seconds
from hri_active_inference.values import Agent

from .dictionary import LABEL, LOOKS, SYNCHRONY, TRIALS, meaning, unit
from .tables import trials_table

SOURCE_DATA = "sourcedata"
_VERSION = "1.11.0"
_EYE = "recording-eye1"
_LONGEST_LABEL = 40
# BIDS, or the table of trials that `import` reads, gives these columns a meaning of its own.
_RESERVED = {
    *("onset", "duration", "trial_type", "response_time", "stim_file", "hed", "channel"),
    *("sample", "value", "prior", "features", "self_rt", "partner_rt"),
}
_EVENT_COLUMNS = {
    "self_rt": meaning(TRIALS, "self_rt_s"),
    "partner_rt": meaning(TRIALS, "partner_rt_s"),
    "prior": "The probability, before any trial, that the object is self's.",
    "features": "The object's categories or traits, separated by |.",
}
_README = """\
Gaze and choices of pairs who settle, without words, who takes which object.{simulated}

Each side of a session is one subject's run, and the task is the session's condition. The two runs
of a session have the same `Recording` in their sidecars, and share one clock. In `events`, self is
the subject; it holds what both did, and what the model predicted from the subject's side.
`recording-eye1` is the subject's gaze, and `recording-synchrony` is measured from both sides'.

sourcedata/ holds each recording whole, as tables, with dictionary.csv to explain them.
Written by hri_active_inference {version}.
"""


@dataclass(frozen=True)
class Run:
    """One side's files, which wait in `folder` for their names."""

    folder: Path
    recording: str
    person: str
    condition: str


def write_runs(
    folder: Path,
    name: str,
    recording: Recording,
    views: Sequence[View],
    tables: Mapping[str, pd.DataFrame],
) -> list[Run]:
    # Whole seconds, so that windows measured again from these times end where they did.
    zero_ns = (clocks.span_ns(recording) or (0, 0))[0] // NS_PER_S * NS_PER_S
    labels = recording.events[0].labels if recording.events else {}
    of_agent, runs = {view.agent: view for view in views}, []
    for agent in (agent for agent in Agent if agent in of_agent or agent in recording.gaze):
        own = labels if agent is Agent.SELF else flipped(labels)
        person = own.get("participant") or f"{name} {agent.value}"
        run = Run(folder / agent.value, name, person, own.get("condition", ""))
        runs.append(run)
        if agent in of_agent:
            _write_events(run, of_agent[agent], zero_ns)
        if agent in recording.gaze:
            _write_gaze(run, recording.gaze[agent], zero_ns)
            _write_looks(run, tables[LOOKS][tables[LOOKS]["agent"] == agent.value], zero_ns)
        if agent is Agent.SELF and len(tables[SYNCHRONY]) > 1:
            _write_synchrony(run, tables[SYNCHRONY], zero_ns)
    return runs


def finish_data_set(root: Path, runs: Sequence[Run], is_simulated: bool) -> None:
    """Give each run's files their names, and add the files that describe the whole."""
    subjects = _labels([run.person for run in runs], "person")
    tasks = _labels([run.condition for run in runs], "sharing")
    numbers: Counter[str] = Counter()
    for run in runs:
        subject = f"sub-{subjects[loosely(run.person)]}"
        stem = f"{subject}_task-{tasks[loosely(run.condition)]}"
        numbers[stem] += 1
        (target := root / subject / "beh").mkdir(parents=True, exist_ok=True)
        for file in run.folder.iterdir():
            file.rename(target / f"{stem}_run-{numbers[stem]}_{file.name}")
    people = {f"sub-{subjects[loosely(run.person)]}": run.person for run in reversed(runs)}
    table = pd.DataFrame(sorted(people.items()), columns=["participant_id", "recorded_as"])
    _save(root / "participants.tsv", table)
    description = {
        "Name": "Gaze and choices of pairs" + (" (simulated)" if is_simulated else ""),
        "BIDSVersion": _VERSION,
        "DatasetType": "raw",
        "GeneratedBy": [{"Name": "hri_active_inference", "Version": __version__}],
    }
    simulated = "\nSome or all of these data are simulated." if is_simulated else ""
    files = {
        "dataset_description.json": as_json(description),
        "participants.json": as_json({"recorded_as": {"Description": "The id in the recordings."}}),
        "README": _README.format(simulated=simulated, version=__version__),
        ".bidsignore": INDEX + "\n",
    }
    write_files(root, files)


def _labels(names: Sequence[str], otherwise: str) -> dict[str, str]:
    """For each name, loosely spelt, letters and digits that are its own in any letter case."""
    labels: dict[str, str] = {}
    taken = set()
    for name in names:
        if loosely(name) not in labels:
            label = re.sub(r"[^A-Za-z0-9]", "", name)[-_LONGEST_LABEL:] or otherwise
            while label.lower() in taken:
                label += f"n{len(labels)}"
            labels[loosely(name)] = label
            taken.add(label.lower())
    return labels


def _write_events(run: Run, view: View, zero_ns: int) -> None:
    events = [trial.event for trial in view.decisions.trials]
    trials = trials_table([view]).drop(columns=["agent", "recording", "onset_s", "window_end_s"])
    names: dict[str, str] = {}
    for old in trials:
        name = re.sub(r"[^\w.]+", "_", str(old))
        while name.lower() in _RESERVED or name in names.values() or not name:
            name = f"label_{name}"
        names[str(old)] = name
    names |= {"self_rt_s": "self_rt", "partner_rt_s": "partner_rt"}
    times = pd.DataFrame(
        {
            "onset": [to_seconds(event.stamp_ns - zero_ns) for event in events],
            "duration": [to_seconds(event.duration_ns) for event in events],
        }
    )
    table = times.join(trials.rename(columns=names)).assign(
        prior=np.array([event.prior for event in events], np.float64),
        features=["|".join(event.features) for event in events],
    )
    columns = {new: _described(TRIALS, old) for old, new in names.items()}
    columns |= {n: columns.get(n, {}) | {"Description": text} for n, text in _EVENT_COLUMNS.items()}
    _save_with_sidecar(run, "events.tsv", table.sort_values("onset", kind="stable"), columns)


def _write_gaze(run: Run, stream: GazeStream, zero_ns: int) -> None:
    samples = gaze_table({Agent.SELF: stream})
    measured = [name for channel in stream.channels() for name in COMPONENTS[channel]]
    measured += ["frame_id", "axes"]
    table = pd.DataFrame(
        {
            "timestamp": (samples["stamp_ns"] - zero_ns) / NS_PER_S,
            "x_coordinate": -samples["left_deg"],
            "y_coordinate": samples["up_deg"],
        }
    ).join(samples[measured])
    system = "eye-in-head" if stream.frame_id == HEAD_FRAME else "custom"
    sidecar = {
        "PhysioType": "eyetrack",
        "RecordedEye": "cyclopean",
        "SampleCoordinateSystem": "gaze-in-world" if stream.axes in TRUE_RAYS else system,
        "SampleCoordinateSystemDescription": "Angles from the forward axis of the frame_id.",
        "x_coordinate": {"Description": "Azimuth of the gaze; right is positive.", "Units": "deg"},
        "y_coordinate": _described(GAZE, "up_deg"),
        **{name: _described(GAZE, name) for name in measured},
    }
    _save_series(run, f"{_EYE}_physio.tsv.gz", table, sidecar)


def _write_looks(run: Run, looks: pd.DataFrame, zero_ns: int) -> None:
    if looks.empty:
        return
    table = looks.drop(columns="agent").rename(columns=lambda name: name.removesuffix("_s"))
    table = table[["onset", "duration", "object_id", "instance_id"]]
    table = table.assign(onset=(table["onset"] - to_seconds(zero_ns)).round(6))
    sidecar = {
        "Description": "What the subject looked at. n/a as the object is no object and no face.",
        "Columns": list(table),
        "OnsetSource": "timestamp",
        **{name: _described(LOOKS, name) for name in ("object_id", "instance_id")},
    }
    _save_with_sidecar(run, f"{_EYE}_physioevents.tsv.gz", table, sidecar)


def _write_synchrony(run: Run, windows: pd.DataFrame, zero_ns: int) -> None:
    table = windows.drop(columns=["time_s", "status"])
    sidecar = {"PhysioType": "generic", **{str(n): _described(SYNCHRONY, str(n)) for n in table}}
    table.insert(0, "timestamp", (windows["time_s"] - to_seconds(zero_ns)).round(6))
    _save_series(run, "recording-synchrony_physio.tsv.gz", table, sidecar)


def _save_series(run: Run, name: str, table: pd.DataFrame, sidecar: Mapping[str, Any]) -> None:
    times = table["timestamp"].to_numpy()
    steps = np.diff(np.unique(times))
    if not len(steps):  # one sample has no rate, which BIDS demands
        return
    timing = {
        "SamplingFrequency": round(1 / float(np.median(steps)), 3),
        "StartTime": times[0],
        "Columns": list(table),
        "timestamp": {"Description": "The time, on the clock of the events.", "Units": "s"},
    }
    _save_with_sidecar(run, name, table, timing | dict(sidecar))


def _described(table: str, column: str) -> dict[str, str]:
    text = meaning(table, column)
    return {"Description": text} | (
        {"Units": unit(column)} if unit(column) and text != LABEL else {}
    )


def _save_with_sidecar(run: Run, name: str, table: pd.DataFrame, keys: Mapping[str, Any]) -> None:
    _save(run.folder / name, table)
    sidecar = {"TaskName": run.condition or "sharing", "Recording": run.recording, **keys}
    write_files(run.folder, {name.partition(".")[0] + ".json": as_json(sidecar)})


def _save(path: Path, table: pd.DataFrame) -> None:
    """No cell of BIDS is empty, or holds a tab or a line break. A packed table has no header."""
    texts = {
        str(name): column.astype("string").str.replace(r"[\t\r\n]", " ", regex=True).str.strip()
        for name, column in table.items()
        if not pd.api.types.is_numeric_dtype(column)
    }
    table = table.assign(**{name: text.mask(text.fillna("") == "") for name, text in texts.items()})
    has_header = path.suffix != ".gz"
    save_table(path, table, sep="\t", na_rep="n/a", header=has_header, lineterminator="\n")
