"""An XDF recording of Lab Streaming Layer. Its columns are STREAM.time and STREAM.CHANNEL."""

import logging
import shutil
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from logging.handlers import BufferingHandler
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

import pandas as pd
import pyxdf

from hri_active_inference.errors import HriError

from .text import open_binary

_MAGIC, _END_OF_FOOTER = b"XDF:", b"</info>"


class XdfFile:
    """Channels go by their labels, or by their numbers from 0. Time is the recorder's, in s."""

    place = "sample"
    decimal = "."

    def __init__(self, path: Path) -> None:
        self.notes: list[str] = []
        with TemporaryDirectory() as scratch:
            streams = _load(_without_cut_end(path, Path(scratch, "whole.xdf"), self.notes))
        self.declared_axes: dict[str, str] = {}  # by stream
        self._tables: list[pd.DataFrame] = []
        names = [str(stream["info"]["name"][0]) for stream in streams]
        seen: Counter[str] = Counter()
        for name, stream in zip(names, streams, strict=True):
            seen[name] += 1
            name += f"#{seen[name]}" if names.count(name) > 1 else ""
            if "footer" not in stream:
                self.notes.append(f"{name} has no footer, so the recording may be cut short")
            if len(stream["time_stamps"]):
                with suppress(TypeError, LookupError):
                    self.declared_axes[name] = stream["info"]["desc"][0]["axes"][0]
                columns = [f"{name}.{label}" for label in _labels(stream["info"])]
                table = pd.DataFrame(stream["time_series"], columns=columns)
                table.insert(0, f"{name}.time", stream["time_stamps"])
                self._tables.append(table.set_axis(table.index + 1))
        self.names = [name for table in self._tables for name in table.columns]

    def read(
        self, names: Collection[str], text: Collection[str] = (), *, progress: bool = False
    ) -> Iterator[pd.DataFrame]:
        for table in self._tables:
            if set(names) <= set(table.columns):
                yield table[list(names)]
                return
        raise HriError(f"{', '.join(sorted(names))} are not all of one stream")


def _without_cut_end(path: Path, copy: Path, notes: list[str]) -> Path:
    """The file; or a copy, unpacked and without the chunk that a killed recorder was writing."""
    is_packed = path.suffix.lower() != ".xdf"
    if is_packed:
        with open_binary(path) as packed, copy.open("wb") as target:
            shutil.copyfileobj(packed, target)
        path = copy
    size = path.stat().st_size
    with path.open("rb") as file:
        whole = _end_of_whole_chunks(file, size)
        file.seek(max(0, size - len(_END_OF_FOOTER)))
        if whole == size or file.read() == _END_OF_FOOTER:  # any damage lies before its end
            return path
    if not is_packed:
        shutil.copyfile(path, copy)
    with copy.open("r+b") as file:
        file.truncate(whole)
    notes.append(f"it is cut short; dropped its last {size - whole:,} bytes, part of a chunk")
    return copy


def _end_of_whole_chunks(file: IO[bytes], size: int) -> int:
    """A chunk begins with how many bytes its length has, and that length."""
    if file.read(len(_MAGIC)) != _MAGIC:
        return size
    while (start := file.tell()) < size:
        if (width := file.read(1)[0]) not in (1, 4, 8):
            return size  # not a cut, so pyxdf says what it is
        end = start + 1 + width + int.from_bytes(file.read(width), "little")
        if end > size:
            return start
        file.seek(end)
    return size


def _load(path: Path) -> list[dict[str, Any]]:
    # pyxdf logs damage and reads on.
    logger, problems = logging.getLogger("pyxdf"), BufferingHandler(1_000_000)
    logger.addHandler(problems)
    try:
        # Smoothing the stamps would spread a dropout over its neighbours.
        streams: list[dict[str, Any]] = pyxdf.load_xdf(path, dejitter_timestamps=False)[0]
    except Exception as error:  # it raises whatever its parsers do
        raise HriError(f"it is not a readable XDF file ({error})") from None
    finally:
        logger.removeHandler(problems)
    if damage := [entry for entry in problems.buffer if entry.levelno >= logging.ERROR]:
        raise HriError(f"it is damaged or cut short ({damage[0].getMessage()})")
    return streams


def _labels(info: dict[str, Any]) -> list[str]:
    count = int(info["channel_count"][0])
    try:
        labels = [channel["label"][0] for channel in info["desc"][0]["channels"][0]["channel"]]
    except (TypeError, LookupError):
        labels = []
    usable = len(set(labels) - {None, "time"}) == len(labels) == count
    return labels if usable else list(map(str, range(count)))
