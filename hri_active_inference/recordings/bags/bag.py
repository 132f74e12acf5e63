"""A bag as its storage files have it. `metadata.yaml` only says what should be there."""

import re
import shutil
import sqlite3
import struct
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from typing import Any

import yaml
from mcap.exceptions import McapError
from rosbags.rosbag2 import ReaderError
from rosbags.serde import SerdeError

from hri_active_inference.errors import HriError
from hri_active_inference.messages.layouts import NEWEST_FIRST, PACKAGE, own_store

from .definitions import message_files, store_for
from .ros1 import Ros1File
from .storage import McapFile, Message, SqliteFile, Topic, zstd

METADATA = "metadata.yaml"
OFFSET_ENTRY = "hri_aif_clock_offset_ns"
_STORAGE_NAME = re.compile(r".*\.(mcap|db3)(\.zstd)?")
_ZSTD_FRAME = b"\x28\xb5\x2f\xfd"  # no CDR message begins like this
_KINDS: dict[str, type[McapFile | SqliteFile | Ros1File]] = {
    ".mcap": McapFile,
    ".db3": SqliteFile,
    ".bag": Ros1File,
}
# What the libraries raise on bytes that are not what they should be.
_DAMAGE = (
    *(ReaderError, sqlite3.Error, zstd.ZstdError, struct.error, yaml.YAMLError, EOFError),
    *(ValueError, TypeError, LookupError, ArithmeticError, MemoryError, RuntimeError),
    *(AttributeError, McapError),
)


class DamagedBagError(HriError):
    """Messages that a bag should hold cannot be read."""


def is_bag(path: Path) -> bool:
    if path.is_dir():
        return (path / METADATA).exists() or bool(_storage_files(path))
    return (
        bool(_STORAGE_NAME.fullmatch(path.name)) or path.name == METADATA or path.suffix == ".bag"
    )


class Bag:
    """An open bag: a folder, or one bare storage file. Use it in a `with`.

    An `HriError` raised inside the `with` is given the bag's name.
    """

    def __init__(self, path: Path | str, msg_paths: Sequence[Path] = ()) -> None:
        path = Path(path)
        self.path = path.parent if path.name == METADATA else path
        self.topics: dict[str, Topic] = {}
        self.notes: list[str] = []
        self.clock_offset_ns = 0  # added to the clock of the files that it came from
        self._msg_paths = msg_paths
        self._files: list[McapFile | SqliteFile | Ros1File] = []
        self._stack = ExitStack()

    def __enter__(self) -> "Bag":
        try:
            with _as_damage():
                self._open()
        except BaseException as error:
            self.__exit__(type(error), error, None)
            raise
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        self._stack.close()
        if isinstance(error, HriError):
            raise HriError(f"{self.path}: {error}") from None

    @property
    def storage(self) -> str:
        return self._files[0].storage

    @property
    def count(self) -> int:
        return sum(topic.count for topic in self.topics.values())

    @property
    def span_ns(self) -> tuple[int, int] | None:
        """The first and last bag time."""
        spans = [file.span_ns for file in self._files if any(t.count for t in file.topics)]
        return (min(s[0] for s in spans), max(s[1] for s in spans)) if spans else None

    def messages(self, topics: Collection[str]) -> Iterator[Message]:
        """Topic, bag time and serialised message, in the order in which they were written."""
        expected, seen = sum(self.topics[name].count for name in set(topics)), 0
        with _as_damage():
            for file in self._files if expected else ():
                for message in file.messages(topics):
                    seen += 1
                    if message[2][:4] == _ZSTD_FRAME:
                        message = (*message[:2], zstd.decompress(message[2]))
                    yield message
        if seen != expected:
            raise DamagedBagError(
                f"the bag is damaged: {seen} of {expected} messages could be read"
            )

    def can_decode(self, topic: str) -> bool:
        """Whether a definition of the topic's type is at hand."""
        entry = self.topics[topic]
        if entry.definition or entry.msgtype in own_store().types:
            return True
        return entry.msgtype in message_files(self._msg_paths)

    def decoder(self, topic: str) -> Callable[[bytes], Any]:
        """Turns a topic's serialised messages into objects."""
        msgtype, definition = self.topics[topic].msgtype, self.topics[topic].definition
        # With no definition, one of our own messages may be of any version.
        is_any_version = not definition and msgtype.startswith(f"{PACKAGE}/")
        versions = NEWEST_FIRST if is_any_version else NEWEST_FIRST[:1]
        stores = [store_for(msgtype, definition, self._msg_paths, version) for version in versions]

        def decode(raw: bytes) -> Any:
            for store in stores:
                try:
                    return store.deserialize_cdr(raw, msgtype)
                except (SerdeError, IndexError):
                    continue
            raise HriError(
                f"a message on {topic} is damaged, or does not fit the definition of {msgtype}"
            )

        return decode

    def decoded(self, topic: str) -> Iterator[Any]:
        """One topic's messages as objects."""
        decode = self.decoder(topic)
        return (decode(raw) for _, _, raw in self.messages([topic]))

    def _open(self) -> None:
        if not self.path.exists():
            raise HriError("no such bag")
        if not is_bag(self.path):
            raise HriError(
                "this is not a rosbag2: expected a folder with .mcap or .db3 files, one of them, "
                "or a ROS 1 .bag"
            )
        listed = None
        if not self.path.is_dir():
            paths = [self.path]
        elif (self.path / METADATA).exists():
            paths, listed = self._read_metadata()
        else:
            paths = _storage_files(self.path)
            self.notes.append(
                f"it has no {METADATA}, as when a recorder is killed, so its last moments may be "
                "missing; `ros2 bag reindex` writes one"
            )
        for path in paths:
            self._open_file(path)
        was_killed = self.path.is_dir() and listed is None
        # Only the file that a killed recorder was writing may lack its end.
        if any(file.unfinished for file in self._files[: -1 if was_killed else None]):
            raise HriError(
                "the bag is cut short. To read what is left, put its storage file in a folder "
                f"with no {METADATA} and give that folder"
            )
        if self.count < (listed or 0):
            raise HriError(f"the bag is damaged: it holds {self.count} of {listed} messages")

    def _read_metadata(self) -> tuple[list[Path], int]:
        try:
            text = (self.path / METADATA).read_bytes()
            loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
            facts = yaml.load(text, loader)["rosbag2_bagfile_information"]
            # Old bags list their files with the folder's name, in either system's spelling.
            paths = [self.path / PureWindowsPath(p).name for p in facts["relative_file_paths"]]
            self.clock_offset_ns = int((facts.get("custom_data") or {}).get(OFFSET_ENTRY, 0))
            listed = int(facts["message_count"])
        except _DAMAGE:
            raise HriError(
                f"its {METADATA} is damaged; move it away to read the storage files directly"
            ) from None
        if missing := [path.name for path in paths if not path.is_file()]:
            raise HriError(f"{METADATA} lists {', '.join(missing)}, which is missing")
        if not paths:
            raise HriError(f"{METADATA} lists no storage file")
        return paths, listed

    def _open_file(self, path: Path) -> None:
        if path.suffix == ".zstd":
            packed, path = path, self._scratch() / path.stem
            with zstd.open(packed) as source, path.open("wb") as target:
                shutil.copyfileobj(source, target)
        file = _KINDS.get(path.suffix, SqliteFile)(path, self._scratch)
        self._stack.callback(file.close)
        self._files.append(file)
        for topic in file.topics:
            before = self.topics.setdefault(topic.name, replace(topic, count=0))
            if before.msgtype != topic.msgtype:
                raise HriError(f"{topic.name} holds both {before.msgtype} and {topic.msgtype}")
            self.topics[topic.name] = replace(before, count=before.count + topic.count)

    def _scratch(self) -> Path:
        return Path(self._stack.enter_context(TemporaryDirectory()))


def _storage_files(folder: Path) -> list[Path]:
    """In the order of their numbers: `_10` comes after `_9`."""
    files = (file for file in folder.iterdir() if _STORAGE_NAME.fullmatch(file.name))
    return sorted(files, key=lambda file: (len(file.name.partition(".")[0]), file.name))


@contextmanager
def _as_damage() -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise DamagedBagError(f"the bag is damaged or cut short ({error})") from None
