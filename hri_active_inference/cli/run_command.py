"""`hri-aif run`"""

from functools import partial

import click

from hri_active_inference.errors import HriError
from hri_active_inference.nodes.launching.description import Launch
from hri_active_inference.nodes.launching.launches import LAUNCHES
from hri_active_inference.nodes.launching.supervisor import supervise


class _LaunchCommand(click.Command):
    def __init__(self, name: str, launch: Launch) -> None:
        words = click.Argument(["words"], nargs=-1, metavar="[NAME:=VALUE]...")
        super().__init__(name, callback=self._run, params=[words], help=launch.summary)
        self._launch = launch

    def _run(self, words: tuple[str, ...]) -> None:
        supervise(self._launch.nodes(dict(map(_split, words))), partial(click.echo, err=True))

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        rows = [
            (f"{name}:={default or ''}", f"Required. {meaning}" if default is None else meaning)
            for name, (default, meaning) in self._launch.arguments.items()
        ]
        with formatter.section("Arguments, with their defaults"):
            formatter.write_dl(rows)


def _split(word: str) -> tuple[str, str]:
    name, separator, value = word.partition(":=")
    if not separator:
        raise HriError(f"'{word}' is not an argument; write NAME:=VALUE")
    return name, value


command = click.Group(
    "run",
    [_LaunchCommand(name, launch) for name, launch in LAUNCHES.items()],
    help="""Start what the launch file of this name starts, with the same arguments.

    The nodes run in your own ROS domain until Ctrl-C, so `robot` can move a real arm.
    """,
)
