"""`hri-aif evaluate`"""

from pathlib import Path
from typing import Any

import click

from hri_active_inference.evaluation.evaluation import SUMMARY, evaluate

from .study_options import cluster_option, finish, show_table, study_options


@click.command()
@study_options
@click.option("--no-report", is_flag=True, help="Write only decisions.csv and summary.json.")
@cluster_option
def command(paths: list[Path], out: Path, no_report: bool, **options: Any) -> None:
    """Run the model over recordings offline, and report.

    A RECORDING is a bag, a folder of bags, or a table of trials. Each person in it is modelled as
    self in turn. Results of an earlier run in DIR are replaced.
    """
    evaluation = evaluate(paths, out, report=not no_report, **options)
    if evaluation.findings:
        click.echo("\n".join(evaluation.findings))
    else:
        show_table(evaluation.overview)
    click.echo(f"Wrote {evaluation.report or out / 'decisions.csv'}")
    finish(evaluation.notes, evaluation.failed, out / SUMMARY)
