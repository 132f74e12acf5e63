"""One function over many items, on all cores."""

import os
import tempfile
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import TypeVar

from joblib import Parallel, cpu_count, delayed
from tqdm import tqdm

Item = TypeVar("Item")
Result = TypeVar("Result")


def in_parallel(
    work: Callable[[Item], Result], items: Sequence[Item], what: str, jobs: int | None
) -> list[Result]:
    """Results in the order of the items, with a progress bar on a terminal."""
    jobs = min(jobs or cpu_count(), len(items))
    with ExitStack() as stack:
        results: Iterable[Result] = map(work, items)
        if jobs > 1:
            # An interrupt kills the workers, which then cannot remove their temporary files.
            scratch = stack.enter_context(tempfile.TemporaryDirectory(prefix="hri-aif-"))
            tasks = map(delayed(partial(_work_in, Path.cwd(), scratch, work)), items)
            results = stack.enter_context(closing(Parallel(jobs, return_as="generator")(tasks)))
        hidden = None if items[1:] else True
        return list(tqdm(results, what, len(items), leave=False, disable=hidden))


def _work_in(folder: Path, scratch: str, work: Callable[[Item], Result], item: Item) -> Result:
    os.chdir(folder)  # workers are reused, and keep the folder in which they were started
    usual, tempfile.tempdir = tempfile.tempdir, scratch
    try:
        return work(item)
    finally:
        tempfile.tempdir = usual
