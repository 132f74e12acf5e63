"""`hri-aif fit`"""

from pathlib import Path
from typing import Any

import click
import pandas as pd

from hri_active_inference.evaluation.fitting import INDEX, fit
from hri_active_inference.evaluation.recovery import not_recovered

from .study_options import cluster_option, finish, show_table, study_options

recoveries_option = click.option(
    "--recoveries",
    type=click.IntRange(0, 10_000),
    default=40,
    show_default=True,
    help="Simulated people in the check of parameter recovery.",
)


@click.command()
@study_options
@recoveries_option
@cluster_option
def command(paths: list[Path], out: Path, **options: Any) -> None:
    """Fit a model to each participant's own touches, by maximum likelihood.

    A RECORDING is a bag, a folder of bags, or a table of trials. The model is dual_layer, unless
    another is set, as with `--set model=concept`. DIR gets config.yaml, fitted to everyone, and
    one config a participant. Results of an earlier fit in DIR are replaced.
    """
    result = fit(paths, out, **options)
    if result.simulated:
        click.echo("These results come from simulated data.")
    click.echo(result.fixed + "\n")
    numbers = result.parameters.columns.drop(["log_likelihood", "not_computed"], errors="ignore")
    show_table(result.parameters[[*numbers, "not_computed"]])
    click.echo(
        "\nLog loss on each person's later half, and its difference from the unfitted model:"
    )
    show_table(result.comparison.drop(columns=["pairs", "t", "df"], errors="ignore"))
    show_recovery("known parameters from the same trials", result.recovery)
    click.echo(f"\nWrote {out}")
    finish(result.notes, result.failed, out / INDEX)


def show_recovery(of_what: str, recovery: pd.DataFrame) -> None:
    if len(recovery):
        click.echo(f"\nRecovery of {of_what}:")
        show_table(recovery)
    if names := " or ".join(not_recovered(recovery)):
        click.echo(f"Do not compare people by {names}: the check did not recover known values.")
