"""`hri-aif demo`"""

import time
from math import isnan
from pathlib import Path
from typing import Any

import click

from hri_active_inference.errors import HriError
from hri_active_inference.evaluation.decisions import TrialRecord
from hri_active_inference.parameters.config import find_config, read_entries

from .options import NEW, config_options

_ROW = "{:>5}  {:<10}  {:<7}  {:>9}  {:>4}  {:<20}  {}"
_WHO = {(True, False): "robot", (False, True): "person", (True, True): "both"}


@click.command()
@click.option("--out", type=NEW, metavar="DIR", help="Default: demo-output/<date and time>.")
@config_options
def command(out: Path | None, config: dict[str, Any]) -> None:
    """Run a simulated person against a simulated arm, through the real nodes.

    It stays on loopback, in a ROS domain of its own, and ends with a report.
    """
    from hri_active_inference.nodes.tools.demo import Demo
    from hri_active_inference.nodes.tools.private_graph import PrivateGraph

    out = out or Path("demo-output", time.strftime("%Y%m%d-%H%M%S"))
    bag = out / "bag"
    if bag.exists():
        raise HriError(f"{bag}: a recording is already there; choose another --out")
    config_file = click.get_current_context().params["config_file"]
    entries = read_entries(find_config(config_file)) if config_file else []
    click.echo("Starting the nodes. The person and the arm are simulated.")
    with PrivateGraph() as graph:
        demo = Demo(graph, bag, config, entries)
        click.echo(f"Watch at {demo.wait_ready()}")
        click.echo("The robot is not told whose each object is. Trials start once gaze is known.\n")
        click.echo(_ROW.format("trial", "object", "whose", "synchrony", "γ", "decision", "touched"))
        for trial in demo.trials():
            click.echo(_row(trial))

    from hri_active_inference.evaluation.evaluation import evaluate

    evaluation = evaluate([bag], out)
    click.echo("\n" + "\n".join(evaluation.findings))
    click.echo(f"\nReport: {(out / 'report.html').absolute().as_uri()}")


def _row(trial: TrialRecord) -> str:
    labels, intention, outcome = trial.event.labels, trial.intention, trial.outcome
    return _ROW.format(
        labels["trial"],
        trial.event.object_id,
        {"self": "robot", "partner": "person"}.get(labels["owner"], "nobody"),
        "unknown" if isnan(intention.synchrony) else f"{intention.synchrony:.2f}",
        f"{intention.gamma:.2f}",
        f"{intention.action.name} ({intention.reason})",
        _WHO.get((outcome.self_touched, outcome.partner_touched), "nobody"),
    )
