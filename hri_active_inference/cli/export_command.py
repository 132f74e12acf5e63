"""`hri-aif export`"""

from pathlib import Path
from typing import Any

import click

from hri_active_inference.evaluation.export.export import SUFFIXES, export
from hri_active_inference.recordings.exported.index import INDEX

from .study_options import finish, study_options


@click.command()
@study_options
@click.option(
    "--format", "form", type=click.Choice(list(SUFFIXES)), default="csv", show_default=True
)
def command(paths: list[Path], out: Path, **options: Any) -> None:
    """Write gaze, looks, synchrony and trials as tidy tables, or as a BIDS data set.

    A RECORDING is a bag, a folder of bags, or a table of trials. dictionary.csv explains each
    column, and `hri-aif import` turns an exported recording into a bag again. An earlier export
    in DIR is replaced.
    """
    result = export(paths, out, **options)
    count, kind = len(result.recordings), "simulated " if result.simulated else ""
    click.echo(f"Wrote {count} {kind}recording{'' if count == 1 else 's'} to {out}")
    finish(result.notes, result.failed, out / INDEX)
