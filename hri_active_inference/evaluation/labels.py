"""What a trial's labels say: tidied, filled in from tables, and turned round for the partner."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from hri_active_inference.errors import HriError
from hri_active_inference.experiment.spoiled import SPOILED, lost_seats, spoiled_labels
from hri_active_inference.recordings import Recording, read_text_table
from hri_active_inference.recordings.tables.cells import loosely as loosely
from hri_active_inference.values import Notice, ObjectEvent

Labels = Mapping[str, str]

BOT = "bot"
HUMAN = "human"
AGENT = "agent"
NOBODY = "none"
PRACTICE = "practice"
ALONE = (PRACTICE, "individual")  # the paper's conditions with no partner
ROSTER, _PARTNERS_ROSTER = ROSTERS = ("roster.", "partner_roster.")
_SEATS = (f"{ROSTER}first_", f"{ROSTER}second_")
_MACHINES = (BOT, AGENT)
_WORDS = ("condition", "difficulty", "owner", "partner_kind", "simulated")  # case means nothing
_SIDES = {"self": "partner", "partner": "self"}
_KEYS = ("recording", "event_id", "object_id")


def tidy(labels: Labels) -> dict[str, str]:
    """Names in lower case, and empty labels left out."""
    tidied = {}
    for name, text in labels.items():
        name, text = name.strip().lower(), text.strip()
        if name in _WORDS or (name == "partner" and text.lower() in _MACHINES):
            text = text.lower()
        if name and text:
            tidied[name] = text
    return tidied


def partner_kind(labels: Mapping[Any, str]) -> str:
    """`none`, `bot`, `agent` or `human`: as labelled, or else as the paper's names imply."""
    if labels.get("partner_kind") in (NOBODY, HUMAN, *_MACHINES):
        return labels["partner_kind"]
    if labels.get("condition") in ALONE:
        return NOBODY
    names = labels.get("partner"), labels.get("condition")
    return next((name for name in _MACHINES if name in names), HUMAN)


def is_alone(labels: Labels) -> bool:
    return partner_kind(labels) == NOBODY


def may_face_a_person(labels: Labels) -> bool:
    return partner_kind(labels) == HUMAN


def compared_first(names: Iterable[str]) -> list[str]:
    """In alphabetical order, but with the paper's own comparison first where a study has it."""
    return sorted(names, key=lambda name: (name != HUMAN, name != BOT, name))


def _own_columns(names: Iterable[str]) -> set[str]:
    """The roster's columns that have a value for each of the two people."""
    prefixes = (*_SEATS, _PARTNERS_ROSTER)
    return {name.removeprefix(p) for name in names for p in prefixes if name.startswith(p)}


def roster_columns(names: Iterable[str]) -> list[str]:
    """The labels from the roster. One that is there for each seat counts as the person's own."""
    names = [name for name in names if name.startswith(ROSTER)]
    seats = {seat + name.removeprefix(ROSTER) for name in names for seat in _SEATS}
    return [name for name in names if name not in seats]


def flipped(labels: Labels) -> dict[str, str]:
    """The labels of a trial as the partner saw it."""
    names = {"participant": "partner", "partner": "participant"}
    for column in _own_columns(labels):
        own, other = (prefix + column for prefix in ROSTERS)
        names |= {own: other, other: own}
    return {
        names.get(name, name): _SIDES.get(text, text)
        if name in ("owner", "untimed_touch")
        else text
        for name, text in labels.items()
    }


@dataclass(frozen=True)
class LabelTable:
    """Labels for recordings, sessions, objects or single trials. They win over a bag's own."""

    path: Path
    keys: tuple[str, ...]
    rows: Mapping[tuple[str, ...], Labels]

    @classmethod
    def read(cls, path: Path) -> "LabelTable":
        table = read_text_table(path)
        lines = table.attrs["lines"]
        if "recording" not in table:
            table = table.rename(columns={"bag": "recording"})
        keys = tuple(key for key in _KEYS if key in table) or ("session",)
        if keys[0] not in table:
            raise HriError(
                f"{path}: a table of labels needs a column that says which trials a row is for: "
                f"{', '.join(_KEYS)} or session; it has {', '.join(table.columns)}"
            )
        rows: dict[tuple[str, ...], Labels] = {}
        for line, row in zip(lines, table.to_dict("records"), strict=True):
            key = tuple(_folded(row.pop(name)) for name in keys)
            labels = tidy({str(name): text for name, text in row.items()})
            if rows.setdefault(key, labels) != labels:
                raise HriError(
                    f"{path}: line {line} gives {'/'.join(key)} other labels than before"
                )
        return cls(path, keys, rows)

    def find(self, recording: str, event: ObjectEvent, labels: Labels) -> Labels | None:
        """A recording goes by its name in the results, or by the last part of that."""
        values = {**labels, "event_id": event.event_id, "object_id": event.object_id}
        for name in (recording, recording.rpartition("/")[2]):
            values["recording"] = name
            key = tuple(_folded(values.get(column, "")) for column in self.keys)
            if key in self.rows:
                return self.rows[key]
        return None


def _folded(name: str) -> str:
    return loosely(name).replace("\\", "/").rstrip("/")


def _lookalikes(events: Sequence[ObjectEvent]) -> Iterator[str]:
    """The live nodes take ids as they are, so these are told and not joined."""
    first: dict[str, str] = {}
    for name in dict.fromkeys(event.object_id for event in events):
        if (other := first.setdefault(loosely(name).rstrip("."), name)) != name:
            yield f"the ids {other!a} and {name!a} look alike, but count as two objects"


def relabelled(name: str, recording: Recording, tables: Sequence[LabelTable]) -> Recording:
    losses = lost_seats(recording.of(Notice))
    labels = [tidy(event.labels) | spoiled_labels(event, losses) for event in recording.events]
    notes = [*recording.notes, *_lookalikes(recording.events)]
    notes += [
        f"{event.event_id} is spoiled, and its outcome counts as unknown: {own[SPOILED]}"
        for event, own in zip(recording.events, labels, strict=True)
        if SPOILED in own
    ]
    for table in tables:
        missed = 0
        for event, own in zip(recording.events, labels, strict=True):
            found = table.find(name, event, own)
            own.update(found or {})
            missed += found is None
        if missed:
            notes.append(f"{table.path} has no row for {missed} of its {len(labels)} trials")
    events = [replace(e, labels=own) for e, own in zip(recording.events, labels, strict=True)]
    return replace(recording, events=events, notes=notes)
