"""The bags and tables of trials that a command was given."""

import hashlib
import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from hri_active_inference.errors import HriError
from hri_active_inference.experiment.attempts import ABORTED
from hri_active_inference.recordings import Recording, read_bag
from hri_active_inference.recordings.bags.bag import METADATA, is_bag
from hri_active_inference.recordings.exported.index import is_export, recording_folders
from hri_active_inference.recordings.tables.frames import is_table
from hri_active_inference.recordings.trial_sessions import read_sessions
from hri_active_inference.values import Settings
from hri_active_inference.writing import sha256_of

from .labels import LabelTable, relabelled

# A table gives each side's response, whatever the other did.
_TABLE_SETTINGS = Settings(0, "inference", 1, "", {"first_touch_only": False})


@dataclass(frozen=True)
class RecordingPath:
    path: Path
    name: str

    @property
    def is_table(self) -> bool:
        return is_table(self.path)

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
    needs_events: bool = True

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
        if self.needs_events and not any(session.recording.events for session in sessions):
            raise HriError(
                f"{source.path}: it has no object events, so there is nothing to decide; "
                "`hri-aif info` lists its topics, and `hri-aif import --trials` adds trials"
            )
        return [
            replace(s, recording=relabelled(s.name, s.recording, self.label_tables))
            for s in sessions
        ]


def find_sources(paths: Sequence[Path]) -> list[RecordingPath]:
    """Each path, or a plain folder's bags, exports or lone table, once each and named apart."""
    found: dict[Path, RecordingPath] = {}
    for path in paths:
        path = path.parent if path.name == METADATA else path
        searched = path.is_dir() and not is_bag(path)
        bags = list(_bags_under(path)) if searched else []
        named = [RecordingPath(bag, bag.relative_to(path).as_posix()) for bag in bags]
        if searched and not named and is_export(path):
            named = [RecordingPath(each, each.resolve().name) for each in recording_folders(path)]
        elif searched and not named:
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
    for session in read_sessions(source.path):
        recording = replace(session.recording, other_inputs=[_TABLE_SETTINGS])
        yield RecordedSession(source.name + session.suffix, recording, session.timed)
