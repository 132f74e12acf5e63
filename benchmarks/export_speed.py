"""`export`, and reading it back, in CPU time."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from hri_active_inference.evaluation.export.export import SUFFIXES, export
from hri_active_inference.recordings.exported.folder import read_recording

from .evaluate_speed import HOUR_OF_SHOWINGS, write_session
from .timing import Row, duration


def _cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def _row(what: str, tenth_s: float, hour_s: float) -> Row:
    beside = f"a tenth of it: {duration(tenth_s)}"
    return Row(f"{what}, an hour at 120 Hz", duration(hour_s), beside, hour_s / tenth_s, at_most=12)


def rows() -> Iterator[Row]:
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        bags = [write_session(folder / str(part), HOUR_OF_SHOWINGS // part) for part in (10, 1)]
        export(bags[:1], folder / "warm", form="parquet")
        for form in SUFFIXES:
            outs = {bag: folder / f"{form}{bag.name}" for bag in bags}
            writes = [partial(export, [bag], out, form=form) for bag, out in outs.items()]
            yield _row(f"`export --format {form}`", *map(_cpu_seconds, writes))
            reads = [partial(read_recording, out) for out in outs.values()]
            yield _row("reading that export", *map(_cpu_seconds, reads))
