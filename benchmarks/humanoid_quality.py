"""How well each simulated humanoid clears the table with a simulated person who does not lapse.

    python -m benchmarks.humanoid_quality [--nodes] [--robot NAME] [--seeds 20] [--set NAME=VALUE]

With `--nodes` the loop runs through the real nodes, as in the demo, and else in this process.
"""

from dataclasses import dataclass
from math import isnan

import click
import numpy as np

from hri_active_inference.control.kinematics.urdf import KNOWN_ROBOTS
from hri_active_inference.messages import topics
from hri_active_inference.parameters.config import parse_assignments
from hri_active_inference.simulation.humanoid.laying import Laying
from hri_active_inference.simulation.humanoid.layout import robot_config
from hri_active_inference.simulation.humanoid.world import World, WorldParameters
from hri_active_inference.values import Action, Agent, Intention

from .table_loop import Loop

HEADER = (
    "| robot | seeds | layings cleared | grasps that held | person's objects lifted | knocked "
    "| nearest hand | first laying | later ones | person alone | times as fast | γ known |"
)


@dataclass
class Run:
    layings: list[Laying]
    heard: list[object]
    alone: list[Laying]


def in_process(robot, config):
    loop = Loop(robot_config(robot, config) | config)
    return loop.run(), loop.heard


def through_nodes(robot, config):
    from hri_active_inference.nodes.tools.demo import Demo
    from hri_active_inference.nodes.tools.private_graph import PrivateGraph

    heard = []
    with PrivateGraph() as graph:
        graph.subscribe_values(f"/{topics.INTENTIONS}", heard.append)
        demo = Demo(graph, robot, None, config)
        demo.wait_ready()
        return [news for news in demo.run() if isinstance(news, Laying)], heard


def person_alone(robot, config):
    """The same layings, with a robot that stands still."""
    world = World(WorldParameters.pick(robot_config(robot, config) | config))
    world.partner.wants = lambda thing: True
    world.body.step = lambda: None  # nothing moves but what the person carries
    world.begin()
    while not world.is_over:
        world.step()
    return world.layings


def row(robot, runs):
    layings = [laying for run in runs for laying in run.layings]
    grasps = sum(laying.grasps for laying in layings)
    later_s = np.mean([laying.seconds for run in runs for laying in run.layings[1:]])
    alone_s = np.mean([laying.seconds for run in runs for laying in run.alone[1:]])
    nearest_m = [each.nearest_hand_m for each in layings if each.nearest_hand_m is not None]
    known = [
        not isnan(value.synchrony)
        for run in runs
        for value in run.heard
        if isinstance(value, Intention) and value.action is not Action.WITHDRAW
    ]
    cells = (
        robot,
        len(runs),
        f"{sum(each.taken_by.keys() == each.owners.keys() for each in layings)} of {len(layings)}",
        f"{grasps - sum(each.failed_grasps for each in layings)} of {grasps}",
        sum(each.owners[name] != Agent.SELF.value for each in layings for name in each.lifted),
        sum(len(each.knocked) for each in layings),
        f"{min(nearest_m):.2f} m" if nearest_m else "no arm moved",
        f"{np.mean([run.layings[0].seconds for run in runs]):.1f} s",
        f"{later_s:.1f} s",
        f"{alone_s:.1f} s",
        f"{alone_s / later_s:.2f}",
        f"{np.mean(known):.0%}" if known else "no decision",
    )
    return f"| {' | '.join(map(str, cells))} |"


@click.command(help=__doc__)
@click.option("--nodes", is_flag=True)
@click.option("--robot", "robots", multiple=True, default=list(KNOWN_ROBOTS))
@click.option("--seeds", type=click.IntRange(1), default=20)
@click.option("--first-seed", type=click.IntRange(0), default=0)
@click.option("--set", "assignments", multiple=True)
def main(nodes, robots, seeds, first_seed, assignments):
    play, rows = through_nodes if nodes else in_process, []
    for robot in robots:
        runs = []
        for seed in range(first_seed, first_seed + seeds):
            config = {"person_lapse": 0.0, "simulated_seed": seed} | parse_assignments(assignments)
            runs.append(Run(*play(robot, config), person_alone(robot, config)))
            click.echo(f"seed {seed}: {row(robot, runs[-1:])}", err=True)
        rows.append(row(robot, runs))
    click.echo("\n".join([HEADER, "|---" * (HEADER.count("|") - 1) + "|", *rows]))


if __name__ == "__main__":
    main()
