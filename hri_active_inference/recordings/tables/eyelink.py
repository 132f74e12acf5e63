"""The samples of an EyeLink recording that EDF2ASC has made text of."""

import io
import re
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby, islice
from pathlib import Path

import pandas as pd

from hri_active_inference.errors import HriError

from .text import MAX_LINE, open_text

_KEYWORD = re.compile(r"^(MSG|START)\s+\d|^\*\* (CONVERTED FROM|TYPE:|DATE:)", re.MULTILINE)
_SAMPLE = re.compile(r"\d+(\.\d+)?[ \t]+[-\d.]+[ \t]+[-\d.]+[ \t]+[\d.]")
_COORDS = re.compile(r"MSG\s+\d+\s+GAZE_COORDS\s+" + r"\s+".join([r"(-?\d+(?:\.\d+)?)"] * 4))
_BOTH_EYES_FLAGS = re.compile(r"\s[I.][C.][R.][C.][R.](\s|$)")
_CHUNK = 200_000


def is_eyelink(start: str) -> bool:
    """By the start of its text."""
    return bool(_KEYWORD.search(start))


class EyeLinkFile:
    """A sample is its time in ms, then x, y and the pupil's size for each eye, left first."""

    place = "line"
    decimal = "."

    def __init__(self, path: Path) -> None:
        self._path = path
        self.names = ["eyelink_time", "left_x", "left_y", "right_x", "right_y"]
        self.notes: list[str] = []
        self.pixels: tuple[float, float] | None = None  # the screen's, once it has been read

    def read(
        self, names: Collection[str], text: Collection[str] = (), *, progress: bool = False
    ) -> Iterator[pd.DataFrame]:
        for (eyes, rate_hz), samples in groupby(self._samples(progress), lambda sample: sample[0]):
            while chunk := list(islice(samples, _CHUNK)):
                yield self._table(chunk, eyes, rate_hz)[list(names)]

    def _samples(self, progress: bool) -> Iterator[tuple[tuple[tuple[str, ...], float], int, str]]:
        """Each with its block's eyes and rate, and its line."""
        eyes: tuple[str, ...] = ()
        rate_hz, is_recording, count = 0.0, True, 0
        with open_text(self._path, progress=progress) as file:
            for number, line in enumerate(iter(lambda: file.readline(MAX_LINE), ""), 1):
                if is_recording and _SAMPLE.match(line):
                    if not line.endswith("\n"):
                        self.notes.append(f"dropped line {number}, the last, which is cut off")
                        continue
                    eyes = eyes or ("left", "right")[: 2 if _BOTH_EYES_FLAGS.search(line) else 1]
                    count += 1
                    yield (eyes, rate_hz), number, line
                elif line.startswith(("START", "SAMPLES")):
                    words, is_recording = line.split(), True
                    eyes = tuple(eye for eye in ("left", "right") if eye.upper() in words)
                    rate = re.search(r"RATE\s+(\d+)", line)
                    rate_hz = float(rate[1]) if rate else 0.0
                    if words[0] == "SAMPLES" and "GAZE" not in words:
                        raise HriError(
                            f"line {number}: its samples are not gaze on the screen; convert the "
                            "EDF file with `edf2asc -sg`"
                        )
                elif line.startswith("END"):
                    is_recording = False
                elif found := _COORDS.match(line):
                    left, top, right, bottom = map(float, found.groups())
                    self.pixels = (right - left + 1, bottom - top + 1)
        if not count:
            raise HriError("it has no samples; convert the EDF file without `-e` or `-ns`")

    def _table(
        self, chunk: Sequence[tuple[object, int, str]], eyes: tuple[str, ...], rate_hz: float
    ) -> pd.DataFrame:
        names = ["eyelink_time", *(f"{eye}_{part}" for eye in eyes for part in ("x", "y", "size"))]
        lines = io.StringIO("".join(line for _, _, line in chunk))
        try:
            table = pd.read_csv(
                lines, sep=r"\s+", names=names, usecols=range(len(names)), na_values=["."]
            )
        except ValueError:
            raise HriError(f"from line {chunk[0][1]}, its samples have too few cells") from None
        table = table.set_axis([number for _, number, _ in chunk]).reindex(columns=self.names)
        if rate_hz > 1000:  # two samples share each millisecond
            times = table["eyelink_time"]
            table["eyelink_time"] = times + 0.5 * (times == times.shift())
        return table
