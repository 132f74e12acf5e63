"""`hri-aif doctor`"""

from typing import Any

import click

from .options import config_options

_COLOURS = {"ok": "green", "warning": "yellow", "fault": "red"}


@click.command()
@click.option("--namespace", default="/", help="Namespace of the pair's topics.")
@click.option(
    "--seconds",
    type=click.FloatRange(1, 600),
    default=4.0,
    show_default=True,
    help="How long to listen.",
)
@config_options
def command(namespace: str, seconds: float, config: dict[str, Any]) -> None:
    """Listen to a live set-up, and say what is wrong and how to mend it.

    Gaze is judged by the running synchrony node's settings, or else by --config and --set. On a
    robot it also checks the URDF, frames, controllers, head, detector and hands, by those options
    or else by its nodes' settings. The exit code is 1 if there is a fault.
    """
    from hri_active_inference.nodes.tools.doctor import examine  # so that --help needs no ROS

    findings = examine(namespace, seconds, config)
    for finding in findings:
        level = click.style(f"{finding.level:8}", fg=_COLOURS[finding.level])
        click.echo(f"{level}{finding.subject}: {finding.text}")
        if finding.remedy:
            click.echo(f"{'':8}to mend it: {finding.remedy}")
    if any(finding.level == "fault" for finding in findings):
        raise SystemExit(1)
