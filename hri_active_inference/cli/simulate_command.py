"""`hri-aif simulate`"""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from hri_active_inference.simulation.study_files import TRUTH_FILE, write_study

from .options import NEW, config_options


def design_option(command: Callable[..., None]) -> Callable[..., None]:
    """Add `--design`, as short for `--set design=FILE`. It goes below `config_options`."""

    @click.option("--design", metavar="FILE", help="A design file.  [default: the paper's study]")
    @wraps(command)
    def with_design(design: str | None, config: dict[str, Any], **others: Any) -> None:
        command(config=config | {"design": design} if design else config, **others)

    return with_design


@click.command("simulate")
@click.option("--pairs", type=click.IntRange(1, 10_000), default=7, show_default=True)
@click.option("--seed", type=click.IntRange(min=0), default=0, show_default=True)
@click.option("--out", type=NEW, required=True, metavar="DIR", help="A new or empty folder.")
@click.option("--jobs", type=click.IntRange(min=1), help="Processes to use.  [default: all cores]")
@config_options
@design_option
def command(pairs: int, seed: int, out: Path, jobs: int | None, config: dict[str, Any]) -> None:
    """Simulate a whole study, one bag a session.

    In the paper's, each person has a practice, an individual and a bot session, and each pair a
    human one. The same seed and settings give the same bags.
    Try `--set human_coupling=0.3`.
    """
    bags = write_study(out, pairs, seed, config, jobs)
    click.echo(f"Wrote {bags} simulated sessions and {TRUTH_FILE} to {out}")
