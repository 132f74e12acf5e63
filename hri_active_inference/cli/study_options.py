"""What the commands over whole studies share: their inputs, and how they end."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from functools import wraps
from pathlib import Path
from typing import Any

import click
import pandas as pd

from hri_active_inference.errors import HriError
from hri_active_inference.evaluation.labels import LabelTable
from hri_active_inference.evaluation.sources import Loader
from hri_active_inference.parallel import on_cluster
from hri_active_inference.recordings import Recording

from .options import EXISTING, NEW, config_options, input_paths
from .recording_options import echo_notes, recording_options

_MOST_NOTES = 20

jobs_option = click.option(
    "--jobs", type=click.IntRange(1, 1024), help="Processes. [default: one a core]"
)


def study_options(command: Callable[..., None]) -> Callable[..., None]:
    """The command gets `paths`, `out`, `config`, `load` and `jobs`."""

    @click.argument("paths", metavar="RECORDING...", nargs=-1, required=True, type=EXISTING)
    @click.option("--out", required=True, type=NEW, metavar="DIR", help="Folder for the results.")
    @click.option(
        "--labels",
        "label_files",
        multiple=True,
        type=EXISTING,
        metavar="FILE",
        help="A table of labels by recording, session, object_id or event_id. Repeatable.",
    )
    @jobs_option
    @config_options
    @recording_options
    @wraps(command)
    def with_study(
        label_files: Sequence[Path], open_recording: Callable[[Path], Recording], **others: Any
    ) -> None:
        labels = [LabelTable.read(path) for path in label_files]
        command(load=Loader(open_recording, labels, input_paths()), **others)

    return with_study


def cluster_option(command: Callable[..., None]) -> Callable[..., None]:
    """Add `--cluster` to a command that has `--out`."""

    @click.option(
        "--cluster",
        metavar="ADDRESS",
        help="Do the work on this Dask scheduler, such as tcp://127.0.0.1:8786.",
    )
    @wraps(command)
    def with_cluster(cluster: str | None, out: Path | None, **others: Any) -> None:
        near = (out or Path()).resolve()
        shared = next(folder for folder in (near, *near.parents) if folder.is_dir())
        with on_cluster(cluster, shared) if cluster else nullcontext():
            command(out=out, **others)

    return with_cluster


def show_table(table: pd.DataFrame) -> None:
    """Without the columns that are empty."""
    filled = table.loc[:, (table.notna() & (table != "")).any()]
    click.echo(filled.to_string(index=False, na_rep="", float_format="{:.3f}".format))


def finish(notes: Sequence[str], failed: Sequence[str], index: Path) -> None:
    """Show the notes, and end with an error if any source failed."""
    echo_notes(notes[:_MOST_NOTES])
    if len(notes) > _MOST_NOTES:
        echo_notes([f"{len(notes) - _MOST_NOTES} more notes are in {index}"])
    if failed:
        raise HriError("\n".join(["the results are incomplete:", *failed]))
