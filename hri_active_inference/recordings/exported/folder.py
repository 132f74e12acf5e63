"""The folder of one exported recording."""

import gzip
import json
import zlib
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd

from hri_active_inference.errors import HriError
from hri_active_inference.extras import require_extra
from hri_active_inference.messages import topics
from hri_active_inference.recordings.bags.implied import with_settings_spelt_out
from hri_active_inference.recordings.recording import Recording, by_stamp
from hri_active_inference.recordings.tables.frames import escaped, unescape

from .gaze import NUMBER_TYPES, gaze_from, gaze_table
from .index import CONTENTS, recording_folder
from .messages import as_table, from_table

FORMAT = 1
GAZE = "gaze"
MESSAGES = "messages/"
PARQUET = ".parquet"
# pandas reads every digit of a number only since 3.1, which deprecates this option.
_EXACTLY: dict[str, Any] = (
    {"float_precision": "round_trip"} if pd.__version__.startswith(("2.", "3.0.")) else {}
)
_UNKEPT = ("gaze", "display")
KEPT = [t for t in topics.TOPICS.values() if t.role not in _UNKEPT]


def write_recording(folder: Path, name: str, recording: Recording, suffix: str) -> None:
    """All that `read_recording` needs. `suffix` is `.csv`, `.csv.gz` or `.parquet`."""
    of_kind, recording = defaultdict(list), with_settings_spelt_out(recording)
    inputs = [*recording.events, *(recording.touches or ()), *recording.other_inputs]
    for value in (*inputs, *recording.windows, *recording.outputs, *recording.answers):
        of_kind[type(value)].append(value)
    tables = {GAZE: gaze_table(recording.gaze)} | {
        MESSAGES + topic.name: as_table(topic.value, of_kind[topic.value])
        for topic in KEPT
        # An empty table of touches says that nobody touched; none, that nobody watched.
        if of_kind[topic.value] or (topic.name == topics.TOUCHES and recording.touches is not None)
    }
    write_tables(folder, name, tables, suffix)
    contents = {"format": FORMAT, "recording": name, "suffix": suffix, "tables": list(tables)}
    (folder / CONTENTS).write_text(json.dumps(contents, indent=1) + "\n", encoding="utf-8")


def write_tables(folder: Path, name: str, tables: Mapping[str, pd.DataFrame], suffix: str) -> None:
    """Each with the recording's name in its first column."""
    for stem, table in tables.items():
        named = table.assign(recording=pd.Series(name, table.index, "string"))
        first = named[["recording", *table.columns.drop("recording", errors="ignore")]]
        save_table(folder / (stem + suffix), first)


def save_table(path: Path, table: pd.DataFrame, **options: Any) -> None:
    """In the format that its name says. `options` are those of `to_csv`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == PARQUET:
        table.to_parquet(path, index=False)
        return
    options.setdefault("lineterminator", "\r\n")  # or a lone carriage return is not quoted
    # With neither a time nor a name in its header, the same table gives the same bytes.
    with path.open("wb") as file:
        is_packed = path.suffix == ".gz"
        with gzip.GzipFile("", "wb", 4, file, mtime=0) if is_packed else file as target:
            escaped(table).to_csv(target, index=False, **options)


def read_recording(path: Path) -> Recording:
    """From the folder of a recording, or of an export that holds only one."""
    folder = recording_folder(path)
    with _reading(folder / CONTENTS):
        contents = json.loads((folder / CONTENTS).read_bytes())
        if contents["format"] > FORMAT:
            raise HriError("a later release wrote it; upgrade this package")
        suffix, tables = str(contents["suffix"]), set(contents["tables"])
    if suffix == PARQUET:
        require_extra("pyarrow", "parquet")
    with _reading(file := folder / (GAZE + suffix)):
        gaze = gaze_from(_load(file, NUMBER_TYPES))
    values: dict[str, list[Any]] = {}
    for topic in KEPT:
        if MESSAGES + topic.name in tables:
            with _reading(file := folder / (MESSAGES + topic.name + suffix)):
                values[topic.name] = from_table(topic.value, _load(file, {}))
    events, touches = values.pop(topics.OBJECT_EVENTS, []), values.pop(topics.TOUCHES, None)

    def of_role(role: topics.Role) -> list[Any]:
        return by_stamp(value for name in topics.named(role) for value in values.get(name, ()))

    return Recording(
        gaze=gaze,
        events=by_stamp(events),
        touches=touches and by_stamp(touches),
        other_inputs=of_role("input"),
        windows=values.get(topics.SYNCHRONY, ()),
        outputs=of_role("output"),
        answers=by_stamp(values.get(topics.ANSWERS, ())),
    )


def _load(path: Path, number_types: Mapping[str, str]) -> pd.DataFrame:
    """Exactly as it was written: nothing is trimmed or guessed. Other columns come as text."""
    if path.suffix == PARQUET:
        typed = pd.read_parquet(path)
        texts = typed.columns.difference(list(number_types))
        return typed.assign(**{n: typed[n].astype(object).map(_as_text) for n in texts})
    table: pd.DataFrame = pd.read_csv(
        path,
        dtype=defaultdict(lambda: "object", number_types),
        keep_default_na=False,
        na_values={name: [""] for name in number_types},
        **_EXACTLY,
    )
    if "recording" not in table:
        raise HriError("its first line is not a header with commas")
    if "stamp_ns" in number_types and _is_rounded(table):
        raise HriError("stamp_ns has lost its last digits")
    texts = table.columns.difference(list(number_types))
    return table.assign(**{name: table[name].map(unescape) for name in texts})


def _is_rounded(table: pd.DataFrame) -> bool:
    return bool(((table["stamp_ns"] / 1e9 - table["time_s"].astype(float)).abs() > 1e-4).any())


def _as_text(cell: Any) -> str:
    return "" if pd.isna(cell) else str(cell)


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (HriError, ValueError, LookupError, TypeError, EOFError, zlib.error) as error:
        cause = f"{error} is missing or unknown" if isinstance(error, KeyError) else error
        raise HriError(
            f"{path}: {cause}. An export is read as it was written; one that a spreadsheet has "
            "saved again has lost digits"
        ) from None
