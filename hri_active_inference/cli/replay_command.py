"""`hri-aif replay`"""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
import pandas as pd
from tqdm import tqdm

from hri_active_inference.errors import HriError
from hri_active_inference.evaluation.decisions import as_written
from hri_active_inference.recordings import BagWriter, Recording, write_table
from hri_active_inference.writing import refuse_others, staged_folder

from .options import EXISTING, NEW, config_options
from .recording_options import recording_options


@click.command()
@click.argument("bag", type=EXISTING)
@click.option("--out", type=NEW, required=True, metavar="DIR", help="Where the results go.")
@click.option("--rate", default=1.0, show_default=True, help="Speed; `inf` is as fast as can be.")
@config_options
@recording_options
def command(
    bag: Path,
    out: Path,
    rate: float,
    config: dict[str, Any],
    open_recording: Callable[[Path], Recording],
) -> None:
    """Play BAG through the live nodes, on loopback and in a ROS domain of their own.

    Writes decisions.csv, and the bag `outputs` with all that the nodes published. It fails if
    any message was lost or late, so its decisions are those of `evaluate`.
    """
    from hri_active_inference.nodes.tools.private_graph import PrivateGraph
    from hri_active_inference.nodes.tools.replay import Replay, node_parameters

    if not rate > 0:
        raise HriError(f"--rate is {rate}, and must be above 0")
    if (out / "outputs").exists():
        raise HriError(f"{out / 'outputs'}: a recording is already there; choose another --out")
    refuse_others(out, ["decisions.csv"])
    recording = open_recording(bag)
    if not recording.events and not recording.gaze:
        raise HriError(f"{bag}: holds neither gaze nor object events")
    with staged_folder(out) as staged, PrivateGraph() as graph:
        for node, parameters in node_parameters(recording, config).items():
            graph.start(node, parameters)
        click.echo(f"Replaying in ROS_DOMAIN_ID={os.environ['ROS_DOMAIN_ID']}", err=True)
        bar = tqdm(total=1, disable=None, bar_format="{l_bar}{bar}| {elapsed}<{remaining}")
        with BagWriter(staged / "outputs") as outputs, bar:
            replay = Replay(graph, recording, config, outputs)
            result = replay.run(rate, lambda share: bar.update(share - bar.n))
        rows = [{"agent": "self"} | trial.row() for trial in result.trials]
        decisions = pd.DataFrame(rows, columns=None if rows else ["agent"])
        write_table(staged / "decisions.csv", as_written(decisions))
    for note in (*recording.notes, *result.notes):
        click.echo(f"{bag}: {note}", err=True)
    click.echo(f"{len(rows)} decisions, none late and nothing lost: {out / 'decisions.csv'}")
