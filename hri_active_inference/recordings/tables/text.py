"""Opening files, packed or not, as bytes and as text."""

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from tqdm import tqdm

from hri_active_inference.errors import HriError
from hri_active_inference.text_encodings import NOT_TEXT, SAMPLE_BYTES, encoding_of

MAX_LINE = 1_000_000  # characters
MAX_EXPANSION = 100  # the most repetitive real export that was tried unpacks 12-fold
_ALWAYS_UNPACKED = 4_000_000  # bytes
_PACKED_STEP = 8192  # bytes


@contextmanager
def open_binary(path: Path, *, progress: bool = False) -> Iterator[IO[bytes]]:
    """Unpacked if the name ends in .gz or .xdfz."""
    bar = tqdm(
        desc=path.name,
        total=path.stat().st_size,
        unit="B",
        unit_scale=True,
        leave=False,
        disable=None if progress else True,
    )
    with bar, io.BufferedReader(_Counted(path, bar), 1 << 18) as file:
        is_packed = path.suffix.lower() in (".gz", ".xdfz")
        try:
            yield io.BufferedReader(_Unpacked(file), 1 << 18) if is_packed else file
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise HriError(f"its gzip compression is cut short or damaged ({error})") from None


@contextmanager
def open_text(path: Path, *, progress: bool = False) -> Iterator[IO[str]]:
    with open_binary(path) as file:
        start = file.read(SAMPLE_BYTES).rstrip(b"\0")  # a crash may leave these at the end
    with open_binary(path, progress=progress) as file:
        try:
            yield io.TextIOWrapper(file, encoding_of(start))
        except UnicodeError:
            raise HriError(f"{NOT_TEXT}; save it as CSV in UTF-8, or as .xlsx") from None


def refuse_expansion(packed: int, unpacked: int) -> None:
    if unpacked > _ALWAYS_UNPACKED + MAX_EXPANSION * packed:
        raise HriError(
            f"it unpacks to over {MAX_EXPANSION} times its size, which no recording does; if it "
            "is one, give it unpacked"
        )


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Put the file's name before any refusal."""
    try:
        yield
    except HriError as error:
        raise type(error)(f"{path}: {error}") from None
    except OSError as error:
        raise HriError(f"{path}: {error.strerror or error}") from None


class _Counted(io.FileIO):
    def __init__(self, path: Path, bar: "tqdm[Any]") -> None:
        super().__init__(path)
        self._bar = bar

    def readinto(self, buffer: Any) -> int:
        count = super().readinto(buffer) or 0
        self._bar.update(count)
        return count


class _InSmallSteps(io.RawIOBase):
    """Keeps gzip from reading far ahead, which would count as packed bytes that were used."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file

    def read(self, size: int = -1) -> bytes:
        return self._file.read(min(size, _PACKED_STEP))


class _Unpacked(io.RawIOBase):
    """A gzip file that is refused as soon as it has grown too much."""

    def __init__(self, file: IO[bytes]) -> None:
        self._packed, self._unpacked = file, gzip.GzipFile(fileobj=_InSmallSteps(file), mode="rb")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count = self._unpacked.readinto(buffer)
        refuse_expansion(self._packed.tell(), self._unpacked.tell())
        return count
