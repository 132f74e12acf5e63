"""`hri-aif import`."""

from pathlib import Path

import click

from hri_active_inference.recordings.assemble import Opener
from hri_active_inference.recordings.bags.writer import STORAGES, write_bag
from hri_active_inference.recordings.summary import describe, in_words
from hri_active_inference.values import Agent
from hri_active_inference.writing import refuse_existing, save_new

from .options import EXISTING, NEW
from .recording_options import echo_notes, file_options


@click.command()
@click.argument("session", type=EXISTING, required=False)
@click.option("--self", "own", type=EXISTING, help="The gaze of the one the model stands for.")
@click.option("--partner", type=EXISTING, help="The other one's gaze.")
@click.option("--out", type=NEW, required=True, metavar="BAG", help="The bag to create.")
@click.option("--storage", type=click.Choice(list(STORAGES)), default="mcap", show_default=True)
@click.option(
    "--save-map",
    type=NEW,
    metavar="FILE",
    help="Save the columns and topics named here, for --map.",
)
@file_options
def command(
    session: Path | None,
    own: Path | None,
    partner: Path | None,
    out: Path,
    storage: str,
    save_map: Path | None,
    open_recording: Opener,
) -> None:
    """Turn lab files into a rosbag2.

    Give each partner's gaze file, or one SESSION that holds both: a folder of the box task's
    trials, or a bag with other topics.
    """
    paths = {agent: path for agent, path in zip(Agent, (own, partner), strict=True) if path}
    if (session and paths) or not (session or paths or open_recording.trials):
        raise click.UsageError("give either --self and --partner, or one SESSION")
    for path in filter(None, (out, save_map)):
        refuse_existing(path)
    assembled = open_recording.session(session) if session else open_recording.pair(paths)
    assembled = assembled.for_nodes()
    recording = assembled.recording
    echo_notes(recording.notes)
    write_bag(out, recording, storage, clock_offset_ns=assembled.offset_ns, progress=True)
    if save_map:
        save_new(save_map, open_recording.mapping.text())
    click.echo("\n".join([*in_words(describe(recording)), f"wrote {out}"]))
