"""`hri-aif power`"""

from pathlib import Path
from typing import Any

import click
import pandas as pd

from hri_active_inference.evaluation.power import POOL, SIGNIFICANCE, SIZES, power

from .fit_command import recoveries_option, show_recovery
from .options import NEW, config_options, input_paths
from .simulate_command import design_option
from .study_options import cluster_option, jobs_option, show_table

_ENOUGH = 0.8
_NO_EFFECT = "The pool does not show that these conditions differ at all; try a larger --pool."
_SETTING_THE_EFFECT = ("human_coupling", "bot_gaze", "bot_coupling")


def _sizes(context: click.Context, option: click.Parameter, lists: tuple[str, ...]) -> list[int]:
    return [click.INT(size, option, context) for text in lists for size in text.split(",")]


@click.command()
@click.option(
    "--pairs",
    "sizes",
    multiple=True,
    default=[",".join(map(str, SIZES))],
    show_default=True,
    callback=_sizes,
    metavar="N,N,...",
    help="The sample sizes to try.",
)
@click.option(
    "--pool",
    default=POOL,
    show_default=True,
    help="Pairs to simulate, from which the studies are drawn. More narrow the intervals.",
)
@click.option("--seed", type=click.IntRange(min=0), default=0, show_default=True)
@click.option("--out", type=NEW, metavar="DIR", help="Also write the tables here.")
@recoveries_option
@jobs_option
@config_options
@design_option
@cluster_option
def command(out: Path | None, **options: Any) -> None:
    """Say how many pairs a design needs, and which of a model's parameters it can recover.

    The main test compares synchrony between two conditions. Its power is that of the simulated
    difference, so set the smallest that matters, as with
    `--set bot_gaze=humanlike --set bot_coupling=0.5`.
    """
    result = power(out=out, inputs=input_paths(), **options)
    assumed = ", ".join(f"{name}={result.assumed[name]}" for name in _SETTING_THE_EFFECT)
    click.echo(f"These results come from simulated people, with {assumed}.")
    for effect in result.effects.to_dict("records"):
        first, second = effect["first"], effect["second"]
        click.echo(
            f"\nSynchrony in {first} less {second} is {effect['difference']:.3f} "
            f"({effect['low']:.3f} to {effect['high']:.3f}) in {effect['pairs']} simulated pairs; "
            f"dz is {effect['dz']:.2f}.\n"
            f"Power of the paired t test at p < {SIGNIFICANCE}, with its 95 % interval:"
        )
        curve = result.power[(result.power["first"] == first) & (result.power["second"] == second)]
        show_table(curve.drop(columns=["first", "second"]))
        click.echo(_NO_EFFECT if effect["low"] < 0 < effect["high"] else _verdict(curve))
    if result.not_computed:
        click.echo(f"\nThe main test is not computed: {result.not_computed}.")
    show_recovery(f"{result.model}'s parameters from one person's trials", result.recovery)
    if out:
        click.echo(f"\nWrote {out}")


def _verdict(curve: pd.DataFrame) -> str:
    likely, sure = (curve.loc[curve[name] >= _ENOUGH, "pairs"] for name in ("power", "low"))
    if likely.empty:
        return f"None of these sizes reaches a power of {_ENOUGH}."
    safely = f"with {sure.min()}" if len(sure) else "at none of these sizes"
    return f"Power reaches {_ENOUGH} with {likely.min()} pairs, and its whole interval {safely}."
