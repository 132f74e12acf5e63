"""`hri-aif demo`"""

import json
import time
from itertools import count
from pathlib import Path
from typing import Any

import click

from hri_active_inference.control.kinematics import require_humanoid_extra
from hri_active_inference.control.kinematics.urdf import KNOWN_ROBOTS, OWN_ROBOT
from hri_active_inference.errors import HriError
from hri_active_inference.parameters.config import find_config, read_entries
from hri_active_inference.simulation.humanoid.laying import Laying
from hri_active_inference.values import Agent

from .options import NEW, config_options

_WHO = {Agent.SELF.value: "robot", Agent.PARTNER.value: "person"}


@click.command()
@click.option(
    "--robot",
    metavar="NAME_OR_URDF",
    help=f"{', '.join(KNOWN_ROBOTS)}, or a URDF. Default: the config's `urdf`, or {OWN_ROBOT}.",
)
@click.option(
    "--seed", type=click.IntRange(0, 2**63 - 1), help="Sets the layings and the person. Default: 0."
)
@click.option("--out", type=NEW, metavar="DIR", help="Default: demo-output/<date and time>.")
@config_options
def command(robot: str | None, seed: int | None, out: Path | None, config: dict[str, Any]) -> None:
    """A simulated humanoid and person clear a table three times, through the real nodes.

    It stays on loopback, in a ROS domain of its own, and ends with a report and table.json.
    """
    from hri_active_inference.nodes.tools.private_graph import PrivateGraph

    require_humanoid_extra("mujoco")
    from hri_active_inference.nodes.tools.demo import Demo

    out = out or Path("demo-output", time.strftime("%Y%m%d-%H%M%S"))
    bag = out / "bag"
    if bag.exists():
        raise HriError(f"{bag}: a recording is already there; choose another --out")
    config_file = click.get_current_context().params["config_file"]
    entries = read_entries(find_config(config_file)) if config_file else []
    robot = robot or config.get("urdf") or OWN_ROBOT
    if robot not in KNOWN_ROBOTS and "://" not in robot:  # the nodes run in folders of their own
        robot = str(Path(robot).expanduser().absolute())
    if "package_dirs" in config:
        config["package_dirs"] = [
            str(Path(d).expanduser().absolute()) for d in config["package_dirs"]
        ]
    if seed is not None:
        config["simulated_seed"] = seed
    click.echo("Starting the nodes. The person and the robot are simulated.")
    with PrivateGraph() as graph:
        demo = Demo(graph, robot, bag, config, entries)
        click.echo(f"Watch at {demo.wait_ready()}")
        click.echo("The robot is not told whose each object is.\n")
        numbers = count(1)
        for news in demo.run():
            if isinstance(news, Laying):
                click.echo(_about(news, next(numbers)))
            else:
                whose = "own" if news.owner == news.taken_by else f"{_WHO[news.owner]}'s"
                click.echo(f"  the {_WHO[news.taken_by]} takes the {news.object_id} ({whose})")

    from hri_active_inference.evaluation.evaluation import evaluate

    table = json.dumps([laying.summary() for laying in demo.layings], indent=2)
    (out / "table.json").write_text(table + "\n", "utf-8")
    evaluation = evaluate([bag], out)
    click.echo("\n".join(evaluation.findings))
    click.echo(f"\nReport: {(out / 'report.html').absolute().as_uri()}")


def _about(laying: Laying, number: int) -> str:
    left = len(laying.owners) - len(laying.taken_by)
    ending = f"ended with {left} left after" if left else "was cleared in"
    text = f"Laying {number} {ending} {laying.seconds:.1f} s."
    if laying.nearest_hand_m is not None:
        text += f" The robot's moving hands kept {laying.nearest_hand_m:.2f} m from the person's."
    return text + "\n"
