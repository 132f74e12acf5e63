"""`hri-aif synchrony`."""

from pathlib import Path
from typing import Any

import click

from hri_active_inference.errors import HriError
from hri_active_inference.parameters.synchrony import SynchronyParameters
from hri_active_inference.recordings.assemble import Opener
from hri_active_inference.values import Agent

from .options import EXISTING, NEW, config_options, input_paths
from .recording_options import echo_notes, file_options


@click.command()
@click.argument("own", type=EXISTING, metavar="SELF")
@click.argument("partner", type=EXISTING, required=False)
@click.option("--out", type=NEW, metavar="DIR", help="Write synchrony.csv, .svg and .json here.")
@config_options
@file_options
def command(
    own: Path,
    partner: Path | None,
    out: Path | None,
    config: dict[str, Any],
    open_recording: Opener,
) -> None:
    """Measure the synchrony of two gaze files, or of one session that holds both.

    Chance is what the same two give with the partner's gaze shifted in time. People who did not
    face each other need `--set arrangement=side_by_side`.
    """
    from hri_active_inference.evaluation.gaze_pair import measure_pair
    from hri_active_inference.evaluation.output import ResultsFolder

    paths = {Agent.SELF: own, Agent.PARTNER: partner} if partner else {Agent.SELF: own}
    named = " and ".join(map(str, paths.values()))
    results = (
        ResultsFolder(out, "synchrony.json", input_paths(), ["synchrony.csv"]) if out else None
    )
    assembled = open_recording.pair(paths) if partner else open_recording.session(own)
    gaze = assembled.recording.gaze
    echo_notes(assembled.recording.notes)
    if len(gaze) < 2:
        raise HriError(f"{named}: synchrony needs the gaze of both self and the partner")
    parameters = SynchronyParameters.pick(config)
    pair = measure_pair(gaze[Agent.SELF], gaze[Agent.PARTNER], parameters)
    facts = pair.summary()
    counts = ", ".join(f"{count} {status}" for status, count in facts["statuses"].items())
    if not pair.windows["synchrony"].notna().any():
        raise HriError(
            f"{named}: no window has a value ({counts or 'there is none'}). Both need valid, "
            f"moving gaze for well over the {parameters.window_s:g} s of a window"
        )
    click.echo(f"windows:   {counts}\n{_in_words(facts)}")
    if results:
        files: dict[str, Any] = {"synchrony.csv": pair.windows, "synchrony.svg": pair.plot()}
        results.write(files, facts | {"parameters": parameters.model_dump()})
        click.echo(f"wrote synchrony.csv, synchrony.svg and synchrony.json in {out}")
    else:
        click.echo("--out DIR writes every window as a table, and a plot")


def _in_words(facts: dict[str, Any]) -> str:
    lowest, highest = facts["chance_range"]
    chance = f"{facts['chance']:.3f}, from {lowest:.3f} to {highest:.3f} with the partner shifted"
    verdict = "above chance" if facts["above_chance"] else "not above chance"
    lead = "neither, reliably" if facts["above_chance"] else f"unknown, as synchrony is {verdict}"
    if facts["leader"]:
        lead = f"{facts['leader']}, by {abs(facts['lag_s']):.2f} s"
    return (
        f"synchrony: {facts['synchrony']:.3f}, {verdict}\n"
        f"chance:    {chance if lowest <= highest else 'unknown'}\n"
        f"leads:     {lead}"
    )
