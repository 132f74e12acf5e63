"""A folder of results, which a later run replaces whole without touching anything else in it."""

import json
import math
import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from hri_active_inference.errors import HriError
from hri_active_inference.recordings import write_table
from hri_active_inference.recordings.bags.bag import is_bag

FORMAT = 1
_LONGEST_STEM = 80

Content = pd.DataFrame | str | Callable[[Path], None]  # a table, text, or what writes the file


class ResultsFolder:
    """`index` is the JSON file that lists what a run wrote."""

    def __init__(self, path: Path, index: str, inputs: Iterable[Path]) -> None:
        self.path, self._index = path, index
        self._inputs = {source.resolve() for source in inputs}
        if path.is_file():
            raise HriError(f"{path}: it is a file; results need a folder")
        inside = any(map(_is_bag_folder, self._inputs.intersection(path.resolve().parents)))
        if inside or _is_bag_folder(path):
            raise HriError(f"{path}: it is a recording, or inside one; choose another folder")

    def write(self, files: Mapping[str, Content], index: Mapping[str, Any]) -> None:
        earlier = self._earlier_files()
        for path in (*earlier, *(self.path / name for name in (*files, self._index))):
            if path.resolve() in self._inputs:
                raise HriError(f"{path}: it is an input of this run; choose another folder")
        for path in earlier:
            path.unlink(missing_ok=True)
        folders = {f for path in earlier for f in path.parents if self.path in f.parents}
        for folder in sorted(folders, reverse=True):
            if folder.is_dir() and not any(folder.iterdir()):
                folder.rmdir()
        # The index goes first, so that the next run can clear up after one that was cut short.
        document = {"format": FORMAT, **index, "files": list(files)}
        text = json.dumps(_plain(document), indent=1, allow_nan=False)
        for name, content in {self._index: text + "\n", **files}.items():
            path = self.path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, str):
                path.write_text(content, encoding="utf-8")
            elif isinstance(content, pd.DataFrame):
                write_table(path, content)
            else:
                content(path)

    def _earlier_files(self) -> list[Path]:
        index = self.path / self._index
        if not index.exists():
            return []
        try:
            paths = [self.path / name for name in json.loads(index.read_bytes())["files"]]
        except (ValueError, LookupError, TypeError):
            raise HriError(
                f"{index}: this command did not write it; move it away or choose another folder"
            ) from None
        return [path for path in paths if self.path.resolve() in path.resolve().parents]


def file_stems(names: Iterable[str]) -> dict[str, str]:
    """A file name for each of these, that is safe and its own on any system."""
    stems, taken = {}, set()
    for number, name in enumerate(names, 1):
        stem = re.sub(r"[^A-Za-z0-9-]+", "_", name)[-_LONGEST_STEM:].strip("_-")
        stems[name] = stem if stem and stem.lower() not in taken else f"{stem}_{number}_"
        taken.add(stem.lower())
    return stems


def _is_bag_folder(path: Path) -> bool:
    return path.is_dir() and is_bag(path)


def _plain(value: Any) -> Any:
    """JSON's own types, with null for what is unknown."""
    if isinstance(value, pd.DataFrame):
        return _plain(value.to_dict("records"))
    if isinstance(value, Mapping):
        return {str(name): _plain(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    value = value.item() if isinstance(value, np.generic) else value
    unknown = value is pd.NA or (isinstance(value, float) and not math.isfinite(value))
    return None if unknown else value
