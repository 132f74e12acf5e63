"""A folder of results, which a later run replaces whole without touching anything else in it."""

import hashlib
import json
import math
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from hri_active_inference.errors import HriError
from hri_active_inference.recordings import write_table
from hri_active_inference.recordings.bags.bag import is_bag
from hri_active_inference.writing import files_in, refuse_others, sha256_of, staged_folder

FORMAT = 2
_HASHES = "files_sha256"
_LONGEST_STEM = 80
# Format 1 has no hashes. Its files were written just after their index, so later ones are edits.
_FORMAT_1_WRITING_S = 60.0

# A table, text, bytes, or what writes the file.
Content = pd.DataFrame | str | bytes | Callable[[Path], None]


class ResultsFolder:
    """`index` is the JSON file that lists what a run wrote, with the hash of each file.

    Create it before the work, so that a folder that will not do is refused at once. `names` are
    files that the run is sure to write.
    """

    def __init__(
        self, path: Path, index: str, inputs: Iterable[Path], names: Iterable[str] = ()
    ) -> None:
        self.path, self._index = path, index
        self._inputs = {source.resolve() for source in inputs}
        inside = any(map(_is_bag_folder, self._inputs.intersection(path.resolve().parents)))
        if inside or _is_bag_folder(path):
            raise HriError(f"{path}: it is a recording, or inside one; choose another folder")
        self._refuse_inputs(path, names)
        refuse_others(path, [index, *names], self._earlier(path))

    def write(self, files: Mapping[str, Content], index: Mapping[str, Any]) -> None:
        self._refuse_inputs(self.path, files)
        with self.staged() as staged:
            write_files(staged, files)
            self.add_index(staged, index)

    def staged(self) -> AbstractContextManager[Path]:
        """For results too large to hold: write into the folder that it yields, then `add_index`."""
        return staged_folder(self.path, self._earlier)

    def add_index(self, staged: Path, index: Mapping[str, Any]) -> None:
        hashes = {name: sha256_of(staged / name) for name in files_in(staged)}
        document = _plain({"format": FORMAT, **index, "files": list(hashes), _HASHES: hashes})
        document[_HASHES][self._index] = _own_hash(document)
        write_files(staged, {self._index: as_json(document)})

    def _refuse_inputs(self, folder: Path, names: Iterable[str]) -> None:
        for path in (folder / name for name in names):
            if path.resolve() in self._inputs:
                raise HriError(f"{path}: it is an input of this run; choose another folder")

    def _earlier(self, folder: Path) -> list[str]:
        """What an earlier run wrote, with the index last. It is refused if any has changed."""
        index = folder / self._index
        if not index.is_file():
            return []
        try:
            unchanged = _unchanged(index)
        except (ValueError, LookupError, TypeError, AttributeError):
            return []  # so it is someone else's file
        self._refuse_inputs(folder, unchanged)
        for name, is_unchanged in unchanged.items():
            if not is_unchanged:
                remedy = "move it away or " if name != self._index else ""
                raise HriError(
                    f"{folder / name}: it has changed since this command wrote it; "
                    f"{remedy}choose another folder"
                )
        return list(unchanged)


def write_files(folder: Path, files: Mapping[str, Content]) -> None:
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str):
            path.write_text(content, encoding="utf-8")
        elif isinstance(content, bytes):
            path.write_bytes(content)
        elif isinstance(content, pd.DataFrame):
            write_table(path, content)
        else:
            content(path)


def as_json(document: Any) -> str:
    return json.dumps(_plain(document), indent=1, allow_nan=False) + "\n"


def _unchanged(index: Path) -> dict[str, bool]:
    """For each listed file that is still there, and the index, whether it is as it was written."""
    document, folder = json.loads(index.read_bytes()), index.parent
    names = [
        name
        for name in document["files"]
        if (folder / name).is_file() and (folder / name).resolve() == folder.resolve() / name
        if not Path(name).is_absolute()
    ]
    if document["format"] == 1:
        written_by = index.stat().st_mtime + _FORMAT_1_WRITING_S
        return {n: (folder / n).stat().st_mtime <= written_by for n in (*names, index.name)}
    hashes = document[_HASHES]
    own = hashes.pop(index.name)
    unchanged = {name: sha256_of(folder / name) == hashes[name] for name in names}
    return unchanged | {index.name: own == _own_hash(document)}


def _own_hash(document: Mapping[str, Any]) -> str:
    return hashlib.sha256(json.dumps(document).encode()).hexdigest()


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
