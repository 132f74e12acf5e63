"""`hri-aif demo`"""

import json
import time
from collections.abc import Callable, Sequence
from importlib import import_module
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from hri_active_inference.control.kinematics import require_humanoid_extra
from hri_active_inference.control.kinematics.urdf import KNOWN_ROBOTS, OWN_ROBOT
from hri_active_inference.errors import HriError
from hri_active_inference.parameters.config import Entry, find_config, read_entries
from hri_active_inference.simulation.humanoid.laying import Laying
from hri_active_inference.values import Agent

from .options import NEW, config_options

if TYPE_CHECKING:
    from hri_active_inference.nodes.tools.demo import Demo

_WHO = {Agent.SELF.value: "robot", Agent.PARTNER.value: "person"}


def table_options(folder: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Those of `demo` and `play`."""
    options = [
        click.option(
            "--robot",
            metavar="NAME_OR_URDF",
            help=f"{', '.join(KNOWN_ROBOTS)}, or a URDF. "
            f"Default: the config's `urdf`, or {OWN_ROBOT}.",
        ),
        click.option(
            "--seed",
            type=click.IntRange(0, 2**63 - 1),
            help="Sets the layings and the person. Default: 0.",
        ),
        click.option("--out", type=NEW, metavar="DIR", help=f"Default: {folder}/<date and time>."),
    ]

    def add(command: Callable[..., None]) -> Callable[..., None]:
        command = config_options(command)
        for option in reversed(options):
            command = option(command)
        return command

    return add


@click.command()
@table_options("demo-output")
def command(robot: str | None, seed: int | None, out: Path | None, config: dict[str, Any]) -> None:
    """A simulated humanoid and person clear a table three times, through the real nodes.

    It stays on loopback, in a ROS domain of its own, and ends with a report and table.json.
    """
    robot, out, entries = read_request(robot, seed, out, config, "demo-output")

    from hri_active_inference.nodes.tools.demo import Demo
    from hri_active_inference.nodes.tools.private_graph import PrivateGraph

    click.echo("Starting the nodes. The person and the robot are simulated.")
    with PrivateGraph() as graph:
        demo = Demo(graph, robot, out / "bag", config, entries)
        click.echo(f"Watch at {demo.wait_ready()}")
        click.echo("The robot is not told whose each object is.\n")
        narrate(demo)
    write_results(demo, out)


def read_request(
    robot: str | None, seed: int | None, out: Path | None, config: dict[str, Any], folder: str
) -> tuple[str, Path, Sequence[Entry]]:
    """The robot, the output's folder, and the config file's entries. It completes `config`."""
    import_module("rclpy")  # where both are missing, say so of ROS first
    require_humanoid_extra("mujoco")
    out = out or Path(folder, time.strftime("%Y%m%d-%H%M%S"))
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
    return robot, out, entries


def narrate(demo: "Demo") -> None:
    """Run it."""
    numbers = count(1)
    for news in demo.run():
        if isinstance(news, Laying):
            click.echo(_about(news, next(numbers)))
        else:
            whose = "own" if news.owner == news.taken_by else f"{_WHO[news.owner]}'s"
            click.echo(f"  the {_WHO[news.taken_by]} takes the {news.object_id} ({whose})")


def write_results(demo: "Demo", out: Path) -> None:
    from hri_active_inference.evaluation.evaluation import evaluate

    table = json.dumps([laying.summary() for laying in demo.layings], indent=2)
    (out / "table.json").write_text(table + "\n", "utf-8")
    evaluation = evaluate([out / "bag"], out)
    click.echo("\n".join(evaluation.findings))
    click.echo(f"\nReport: {(out / 'report.html').absolute().as_uri()}")


def _about(laying: Laying, number: int) -> str:
    left = len(laying.owners) - len(laying.taken_by)
    ending = f"ended with {left} left after" if left else "was cleared in"
    text = f"Laying {number} {ending} {laying.seconds:.1f} s."
    if laying.nearest_hand_m is not None:
        text += f" The robot's moving hands kept {laying.nearest_hand_m:.2f} m from the person's."
    return text + "\n"
