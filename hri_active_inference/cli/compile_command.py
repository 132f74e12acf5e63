"""`hri-aif compile`"""

import time
from typing import Any

import click

from .options import config_options


@click.command()
@config_options
def command(config: dict[str, Any]) -> None:
    """Compile the numerical kernels now, so that no node has to at its first start.

    Run it once after each install or upgrade, as the user who will start the nodes.
    """
    from hri_active_inference import scene, synchrony
    from hri_active_inference.parameters.synchrony import SynchronyParameters

    started_s = time.monotonic()
    synchrony.warm_up(SynchronyParameters.pick(config))
    scene.warm_up()
    click.echo(f"The kernels are ready, after {time.monotonic() - started_s:.0f} s.")
