"""The bags and tables of trials that a command was given."""

import hashlib
import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from hri_active_inference.errors import HriError
from hri_active_inference.experiment.attempts import ABORTED
from hri_active_inference.recordings import Recording, read_bag, read_table
from hri_active_inference.recordings.bags.bag import METADATA, is_bag
from hri_active_inference.recordings.trials import trials_from
from hri_active_inference.values import Settings
from hri_active_inference.writing import sha256_of

from .labels import LabelTable, loosely, relabelled

_TABLE_SUFFIXES = {".csv", ".tsv", ".txt"}
_TABLE_NAMES = {
    f"{side}_{kind}": f"{agent}_{kind}"
    for side, agent in (("a", "self"), ("b", "partner"))
    for kind in ("touched", "rt")
}
_SESSION_COLUMNS = ("pair", "session", "participant", "partner")
# A table gives each side's response, whatever the other did.
_TABLE_SETTINGS = Settings(0, "inference", 1, "", {"first_touch_only": False})
_MOST_NAMED_COLUMNS = 12
_UNTIMED_TRIAL_S = 60.0  # longer than any reaction, so that rows are learned one after another


@dataclass(frozen=True)
class RecordingPath:
    path: Path
    name: str

    @property
    def is_table(self) -> bool:
        return self.path.is_file() and not _TABLE_SUFFIXES.isdisjoint(
            suffix.lower() for suffix in self.path.suffixes[-2:]
        )

    def why_aborted(self) -> str:
        marker = (self.path if self.path.is_dir() else self.path.parent) / ABORTED
        if not marker.is_file():
            return ""
        return marker.read_text("utf-8", "replace").strip() or "no reason given"

    def hashes(self) -> dict[str, str]:
        """SHA-256 of each of its files."""
        files = sorted(self.path.iterdir()) if self.path.is_dir() else [self.path]
        return {file.name: sha256_of(file) for file in files if file.is_file()}


@dataclass(frozen=True)
class RecordedSession:
    """One bag, or the rows of one session in a table."""

    name: str
    recording: Recording
    timed: bool = True  # False: only the order of its trials is known

    def fingerprint(self) -> str:
        """The same for two copies of a recording, however they are stored."""
        digest = hashlib.sha256(repr((self.recording.events, self.recording.touches)).encode())
        for stream in self.recording.gaze.values():
            digest.update(stream.direction[::64].tobytes())
        return digest.hexdigest()


@dataclass(frozen=True)
class Loader:
    """How to open a source, and which labels to add."""

    open_bag: Callable[[Path], Recording] = read_bag
    label_tables: Sequence[LabelTable] = ()
    also_read: Sequence[Path] = ()  # such as a config or a mapping

    def paths(self, sources: Sequence[RecordingPath]) -> list[Path]:
        """Of all that is read for these sources."""
        return (
            [each.path for each in sources]
            + [t.path for t in self.label_tables]
            + [*self.also_read]
        )

    def __call__(self, source: RecordingPath) -> list[RecordedSession]:
        if source.is_table:
            sessions = list(_table_sessions(source))
        else:
            sessions = [RecordedSession(source.name, self.open_bag(source.path))]
        if not any(session.recording.events for session in sessions):
            raise HriError(
                f"{source.path}: it has no object events, so there is nothing to decide; "
                "`hri-aif info` lists its topics, and `hri-aif import --trials` adds trials"
            )
        return [
            replace(s, recording=relabelled(s.name, s.recording, self.label_tables))
            for s in sessions
        ]


def find_sources(paths: Sequence[Path]) -> list[RecordingPath]:
    """Each path, or a plain folder's bags or lone table, once each and named apart."""
    found: dict[Path, RecordingPath] = {}
    for path in paths:
        path = path.parent if path.name == METADATA else path
        searched = path.is_dir() and not is_bag(path)
        bags = list(_bags_under(path)) if searched else []
        named = [RecordingPath(bag, bag.relative_to(path).as_posix()) for bag in bags]
        if searched and not named:
            named = _lone_table(path)
        for source in named or [RecordingPath(path, path.resolve().name)]:
            found.setdefault(source.path.resolve(), source)
    uses = Counter(source.name for source in found.values())
    return [s if uses[s.name] == 1 else replace(s, name=s.path.as_posix()) for s in found.values()]


def _lone_table(folder: Path) -> list[RecordingPath]:
    """Several tables may be one lab recording, so then nothing is guessed."""
    inside = [
        RecordingPath(path, path.name) for path in folder.iterdir() if not path.name.startswith(".")
    ]
    tables = [source for source in inside if source.is_table]
    return tables if len(tables) == 1 else []


def _bags_under(top: Path) -> Iterator[Path]:
    for folder, inner, _ in os.walk(top, onerror=_raise):
        paths = [Path(folder, name) for name in sorted(inner) if not name.startswith(".")]
        bags = [path for path in paths if is_bag(path)]
        inner[:] = [path.name for path in paths if path not in bags]
        yield from bags


def _raise(error: OSError) -> None:
    raise error


def _table_sessions(source: RecordingPath) -> Iterator[RecordedSession]:
    table = read_table(source.path, text=["features", "condition", *_SESSION_COLUMNS])
    if "object_id" not in table:
        raise HriError(
            f"{source.path}: a table of trials needs object_id, self_touched and partner_touched; "
            f"it has {', '.join(table.columns[:_MOST_NAMED_COLUMNS])}"
            f"{', …' * (table.shape[1] > _MOST_NAMED_COLUMNS)}. "
            "Gaze files go through `hri-aif import` first"
        )
    lines = np.array(table.attrs["lines"])
    table = table.rename(columns={a: b for a, b in _TABLE_NAMES.items() if b not in table})
    timed = "t_onset" in table
    for name, part in _sessions(table):
        if not timed:
            if "trial" in part and part["trial"].dtype.kind in "if" and part["trial"].is_unique:
                part = part.sort_values("trial")
            onsets = 2 * _UNTIMED_TRIAL_S * np.arange(1, len(part) + 1)
            part = part.assign(t_onset=onsets, t_offset=onsets + _UNTIMED_TRIAL_S)
        part.attrs["lines"] = lines[part.index].tolist()
        recording = replace(trials_from(part, source.path), other_inputs=[_TABLE_SETTINGS])
        # Their one note is about times, which mean nothing here.
        recording = recording if timed else replace(recording, notes=())
        yield RecordedSession(source.name + name, recording, timed)


def _sessions(table: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """Each session's rows, and what to add to the table's name for it."""
    names = [name for name in (*_SESSION_COLUMNS, "condition") if name in table]
    cells = table[names].fillna("")
    folded = cells.map(loosely)
    keys = [name for name in names if folded[name].nunique() > 1]
    if "condition" in keys:
        # Blocks of a condition are sessions, unless others are named. Mixed conditions are not.
        people = [folded[name] for name in keys[:-1]] or np.zeros(len(table))
        blocks = folded["condition"] != folded["condition"].groupby(people).shift()
        if "session" in keys or folded[blocks].duplicated().any():
            keys.pop()
    if not keys:
        yield "", table
        return
    for _, rows in folded.groupby(keys, sort=False):
        spelt = cells.loc[rows.index[0], keys]
        yield "".join(f"/{cell}" for cell in spelt if cell), table.loc[rows.index]
