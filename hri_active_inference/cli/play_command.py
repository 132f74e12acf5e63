"""`hri-aif play`"""

from pathlib import Path
from typing import Any

import click

from .demo_command import narrate, read_request, table_options, write_results


@click.command()
@table_options("play-output")
def command(robot: str | None, seed: int | None, out: Path | None, config: dict[str, Any]) -> None:
    """Clear a table with the simulated humanoid, in your browser and through the real nodes.

    Your pointer is your hand, and stands in for your gaze. It ends with your report.
    """
    robot, out, entries = read_request(robot, seed, out, config, "play-output")

    from hri_active_inference.nodes.tools.play import Play
    from hri_active_inference.nodes.tools.private_graph import PrivateGraph

    click.echo("Starting the nodes. The robot and the table are simulated.")
    with PrivateGraph() as graph:
        config["play_report"] = str((out / "report.html").absolute())
        play = Play(graph, robot, out / "bag", config, entries)
        click.echo(f"Play at {play.wait_ready()}\n")
        narrate(play)
        play.stop_all_but_the_page()
        write_results(play, out)  # the page takes the report as its node ends
