"""`hri-aif synchrony`."""

from math import isnan, nan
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

    Looks, in a bag or as tables of start, end and object, give joint attention.

    Chance is what the same two give with the partner shifted in time. People who did not
    face each other need `--set arrangement=side_by_side`.
    """
    from hri_active_inference.evaluation.gaze_pair import joined, measure_pair, other_arrangement
    from hri_active_inference.evaluation.look_pair import measure_looks, tells_of_attention
    from hri_active_inference.evaluation.output import ResultsFolder

    paths = {Agent.SELF: own, Agent.PARTNER: partner} if partner else {Agent.SELF: own}
    named = " and ".join(map(str, paths.values()))
    results = (
        ResultsFolder(out, "synchrony.json", input_paths(), ["synchrony.csv"]) if out else None
    )
    assembled = open_recording.pair(paths) if partner else open_recording.session(own)
    recording, gaze = assembled.recording, assembled.recording.gaze
    echo_notes(recording.notes)
    parameters = SynchronyParameters.pick({**recording.implied_settings, **config})
    rays = looks = None
    if len(gaze) == len(Agent):
        rays = measure_pair(gaze[Agent.SELF], gaze[Agent.PARTNER], parameters)
    if tells_of_attention(recording):
        looks = measure_looks(recording, parameters)
    measured = {"synchrony": rays, "joint_attention": looks}
    facts = {measure: pair.summary() for measure, pair in measured.items() if pair}
    if not facts:
        raise HriError(
            f"{named}: synchrony needs the gaze of both self and the partner, or their looks"
        )
    if all(isnan(own[m]) and isnan(own.get("response", nan)) for m, own in facts.items()):
        need = f"valid, moving gaze for well over the {parameters.window_s:g} s of a window"
        raise HriError(
            f"{named}: no window has a value ({_counts(next(iter(facts.values())))}). Both need "
            f"{need if rays else 'looks over the same 12 s or more, on one clock'}"
        )
    if rays:
        facts["synchrony"]["other_arrangement"] = other_arrangement(
            gaze[Agent.SELF], gaze[Agent.PARTNER], parameters, facts["synchrony"]
        )
    click.echo("\n\n".join(_in_words(measure, own) for measure, own in facts.items()))
    if results:
        from hri_active_inference.evaluation.pair_plot import plot

        windows = joined(rays.windows if rays else None, looks.windows if looks else None)
        index = facts.get("synchrony", {}) | {"joint_attention": facts.get("joint_attention")}
        results.write(
            {"synchrony.csv": windows, "synchrony.svg": plot(windows, facts)},
            index | {"parameters": parameters.model_dump()},
        )
        click.echo(f"wrote synchrony.csv, synchrony.svg and synchrony.json in {out}")
    else:
        click.echo("--out DIR writes every window as a table, and a plot")


def _counts(facts: dict[str, Any]) -> str:
    counts = (f"{count} {status}" for status, count in facts["statuses"].items())
    return ", ".join(counts) or "there is none"


def _in_words(measure: str, facts: dict[str, Any]) -> str:
    name = measure.replace("_", " ")
    lines = {"windows": _counts(facts), name: "unknown"}
    if not isnan(facts[measure]):
        lowest, highest = facts["chance_range"]
        chance = (
            f"{facts['chance']:.3f}, from {lowest:.3f} to {highest:.3f} with the partner shifted"
        )
        verdict = "above chance" if facts["above_chance"] else "not above chance"
        lines[name] = f"{facts[measure]:.3f}, {verdict}"
        lines["chance"] = chance if lowest <= highest else "unknown"
        lines["leads"] = (
            _lead(facts) if facts["above_chance"] else f"unknown, as {name} is {verdict}"
        )
    if other := facts.get("other_arrangement"):
        lines["but"] = (
            f"with --set arrangement={other['arrangement']} it is {other['synchrony']:.3f}, above "
            "chance. Set how the two were placed; viewers of one screen are side_by_side"
        )
    if facts.get("bids") is not None:
        response = "unknown" if isnan(facts["response"]) else f"{facts['response']:.3f}"
        lines["answers"] = (
            f"{response} over {facts['bids']} bids, where 0.5 is chance. The robot's head followed "
            "the partner, so only this tells of the partner"
        )
    width = len(name) + 2
    return "\n".join(f"{label + ':':{width}}{text}" for label, text in lines.items())


def _lead(facts: dict[str, Any]) -> str:
    leader = facts["leader"]
    if "lag_s" in facts:
        return f"{leader}, by {abs(facts['lag_s']):.2f} s" if leader else "neither, reliably"
    own, other = (
        f"{facts[f'{side}_led']} times ({facts[f'{side}_led_by_chance']:.0f} by chance)"
        for side in ("self", "partner")
    )
    return f"{leader or 'neither, reliably'}; self was first {own}, the partner {other}"
