"""How every command writes: out of sight first, and then into place in one step.

However a command ends, its target holds the old results or the new. What a killed command leaves
is hidden, and the next one to write there clears it away.
"""

import ctypes
import glob
import hashlib
import os
import shutil
import sys
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from itertools import islice
from pathlib import Path
from uuid import uuid4

from filelock import FileLock, Timeout

from hri_active_inference.errors import HriError

SCRATCH = ".hri-aif-partial"
_TWIN = ".hri-aif-twin-"
_LONGEST_NAME = 50  # characters of a target's name that go into a hidden one
_MOST_LINKED = 10_000
_WAIT_S = 60.0
_AT_FDCWD, _RENAME_EXCHANGE = -100, 2

# Gives the names, relative to a folder, of the files in it that a command may replace.
Earlier = Callable[[Path], Collection[str]]


class WriteError(HriError):
    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(f"{path}: cannot be written ({cause}); it is as it was")
        self.cause = cause


def refuse_existing(path: Path) -> None:
    if os.path.lexists(path):
        raise HriError(f"{path} exists already and is never overwritten; choose another name")


def refuse_others(folder: Path, names: Iterable[str], earlier: Collection[str] = ()) -> None:
    """Refuse if writing these files would replace any but the `earlier` ones."""
    if os.path.lexists(folder) and not folder.is_dir():
        raise HriError(f"{folder}: it is a file; results need a folder")
    for name in names:
        between = [folder / parent for parent in Path(name).parents[:-1]]
        taken = [path for path in between if path.is_symlink() or path.is_file()]
        if name not in earlier and os.path.lexists(folder / name):
            taken.append(folder / name)
        if taken:
            raise HriError(
                f"{taken[0]}: this command did not write it; move it away or choose another folder"
            )


def is_unused(folder: Path) -> bool:
    """Whether it is absent or empty."""
    return not folder.exists() or (
        folder.is_dir() and all(path.name == SCRATCH for path in folder.iterdir())
    )


def files_in(folder: Path) -> list[str]:
    """Relative names, with forward slashes, in order."""
    paths = (path for path in folder.rglob("*") if path.is_symlink() or not path.is_dir())
    return sorted(path.relative_to(folder).as_posix() for path in paths)


def sha256_of(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while chunk := file.read(1 << 20):
            digest.update(chunk)
    return digest.hexdigest()


@contextmanager
def new_path(path: Path) -> Iterator[Path]:
    """Yields where to create a file or folder, which becomes `path` if the block ends well."""
    refuse_existing(path)
    with _scratch(_beside(path, SCRATCH), path) as scratch:
        staged = scratch / path.name
        yield staged
        _flush(staged)
        refuse_existing(path)
        staged.rename(path)


def save_new(path: Path, text: str) -> None:
    """Save text, but never over another file."""
    with new_path(path) as staged:
        staged.write_text(text, encoding="utf-8")


@contextmanager
def staged_folder(path: Path, earlier: Earlier = lambda folder: ()) -> Iterator[Path]:
    """Yields an empty folder. If the block ends well, its files replace the `earlier` in `path`.

    All else in `path` stays, and the whole is refused if anything else is in the way.
    """
    refuse_others(path, ())
    folder = path.resolve()
    # Inside a folder that exists, the file system and the access rights are sure to be its own.
    with _scratch(folder / SCRATCH if folder.exists() else _beside(folder, SCRATCH), path) as work:
        staged = work / "new"
        staged.mkdir()
        yield staged
        _flush(staged)
        if not folder.exists():
            staged.rename(folder)
        elif work.is_relative_to(folder):
            _swap_in(folder, work.relative_to(folder), earlier)
        else:  # someone made the folder meanwhile
            with _scratch(folder / SCRATCH, path) as inside:
                staged.rename(inside / staged.name)
                _swap_in(folder, inside.relative_to(folder), earlier)


def _swap_in(folder: Path, work: Path, earlier: Earlier) -> None:
    """`work`, which is relative to the folder, holds `new` and is to take the old files."""
    old, new = earlier(folder), sorted(files_in(folder / work / "new"), key=_index_first)
    refuse_others(folder, new, old)
    with _behind_a_twin(folder, earlier) as hidden:
        _move_all(
            [(hidden / name, hidden / work / "old" / name) for name in old]
            + [(hidden / work / "new" / name, hidden / name) for name in new]
        )
        _remove_emptied(hidden, old)


def _index_first(name: str) -> bool:
    """A list of files that is in place before them lets the next run tell whose they are."""
    return "/" in name or not name.endswith(".json")


def _beside(path: Path, suffix: str) -> Path:
    return path.with_name(f".{path.name[:_LONGEST_NAME]}{suffix}")


@contextmanager
def _scratch(home: Path, target: Path) -> Iterator[Path]:
    """An empty folder in `home`, for one process at a time. Failures are told of `target`."""
    # Its name is new, as the workers of a killed command may still be writing into the last one.
    work, lock = home / uuid4().hex[:8], home / "lock"
    try:
        with _turn_at(lock):
            try:
                work.mkdir()
                for left_by_a_kill in set(home.iterdir()) - {work, lock}:
                    shutil.rmtree(left_by_a_kill, ignore_errors=True)
                yield work
            finally:
                shutil.rmtree(work, ignore_errors=True)
                with suppress(OSError):  # on Windows, letting go of the lock removes it
                    lock.unlink()
    except WriteError as error:
        raise WriteError(target, error.cause) from None
    except OSError as error:
        is_ours = error.filename is None or SCRATCH in str(error.filename)
        raise WriteError(target, (is_ours and error.strerror) or str(error)) from None
    finally:
        with suppress(OSError):
            home.rmdir()


def _turn_at(lock: Path) -> AbstractContextManager[object]:
    """Wait for the lock. Whoever had it removes its folder, which must then be made anew."""
    deadline = time.monotonic() + _WAIT_S
    while time.monotonic() < deadline:
        with suppress(Timeout, FileNotFoundError):
            lock.parent.mkdir(parents=True, exist_ok=True)
            return FileLock(lock).acquire(timeout=0.1)
    raise WriteError(lock, "another command is writing it")


def _flush(path: Path) -> None:
    """Or a power cut could leave the new name on an empty file. Some disks say only now that
    they are full."""
    for file in [path / name for name in files_in(path)] if path.is_dir() else [path]:
        with file.open("rb+") as opened:
            os.fsync(opened.fileno())


def _move_all(moves: list[tuple[Path, Path]]) -> None:
    """Make all of these moves or, after an error or an interrupt, none."""
    begun = []
    try:
        for source, target in moves:
            target.parent.mkdir(parents=True, exist_ok=True)
            begun.append((source, target))
            source.rename(target)
    except BaseException:
        for source, target in reversed(begun):
            if target.exists() and not source.exists():
                target.rename(source)
        raise


def _remove_emptied(folder: Path, names: Iterable[str]) -> None:
    inner = {folder / parent for name in names for parent in Path(name).parents[:-1]}
    for path in sorted(inner, reverse=True):
        with suppress(OSError):
            path.rmdir()


@contextmanager
def _behind_a_twin(folder: Path, earlier: Earlier) -> Iterator[Path]:
    """Yields the folder under a hidden name, while a twin of hard links stands in its place.

    So all that the block changes shows at once, and the folder stays the one that shells and
    file managers have open. Where there can be no twin, it is changed in plain sight.
    """
    prefix = _beside(folder, _TWIN) if folder.name else folder / _TWIN
    for left_by_a_kill in prefix.parent.glob(f"{glob.escape(prefix.name)}*"):
        _discard(left_by_a_kill, earlier)
    twin, itself = prefix.with_name(prefix.name + uuid4().hex[:8]), folder.stat()
    try:
        with suppress(OSError):
            if _may_have_a_twin(folder):
                shutil.copytree(folder, twin, symlinks=True, copy_function=os.link)
                _exchange(folder, twin)
        yield folder if os.path.samestat(itself, folder.stat()) else twin
    finally:
        if not os.path.samestat(itself, folder.stat()):
            _exchange(folder, twin)
        _discard(twin, earlier)


def _may_have_a_twin(folder: Path) -> bool:
    return (
        sys.platform == "linux"
        and not os.path.ismount(folder)
        and not Path.cwd().is_relative_to(folder)
        and not any(islice(folder.rglob("*"), _MOST_LINKED, None))
    )


def _exchange(one: Path, other: Path) -> None:
    """Swap two names in one step. Python has no call for it."""
    renameat2 = getattr(ctypes.CDLL(None), "renameat2", None)
    names = _AT_FDCWD, os.fsencode(one), _AT_FDCWD, os.fsencode(other)
    if renameat2 is None or renameat2(*names, _RENAME_EXCHANGE):
        raise OSError(f"it cannot change places with {other}")


def _discard(twin: Path, earlier: Earlier) -> None:
    """Remove it, but never the last name of a file that someone else wrote."""
    with suppress(OSError, HriError):
        ours = earlier(twin)
        shutil.rmtree(twin / SCRATCH, ignore_errors=True)
        for name in sorted(files_in(twin), key=_index_first, reverse=True):
            path = twin / name
            if name in ours or path.is_symlink() or path.stat().st_nlink > 1:
                path.unlink()
        for path in (*sorted(twin.rglob("*"), reverse=True), twin):
            path.rmdir()
