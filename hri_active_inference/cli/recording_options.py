"""Options that say how to read a recording."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import wraps
from pathlib import Path
from typing import Any

import click

from hri_active_inference.errors import HriError
from hri_active_inference.geometry.axes import AXES
from hri_active_inference.recordings.assemble import Offset, Opener
from hri_active_inference.recordings.mapping import NS_PER_UNIT, SourceMap

from .options import EXISTING

Command = Callable[..., None]

_COLUMN_OPTIONS = ("time", "time_unit", "direction", "angles", "valid", "axes")
_LARGEST_OFFSET_S = 4e9


def recording_options(command: Command) -> Command:
    """Add `--map`, `--topic`, `--msg-path`, `--trials`, `--looks` and the offsets.

    The command gets `open_recording`, an `Opener`: call it with a path for a `Recording`.
    """

    @click.option(
        "--map",
        "map_file",
        type=EXISTING,
        metavar="FILE",
        help="A saved mapping, which says how to read other layouts and message types.",
    )
    @click.option(
        "--topic",
        "renamed",
        multiple=True,
        metavar="NAME=BAG_TOPIC",
        help="Where a bag has an input, such as self/gaze=/robot/gaze or partner/gaze=face:ID.",
    )
    @click.option(
        "--msg-path",
        "msg_paths",
        multiple=True,
        type=click.Path(exists=True, file_okay=False, path_type=Path),
        help="A folder with the .msg files of types that a bag does not define.",
    )
    @click.option("--trials", type=EXISTING, metavar="FILE", help="A table of events and touches.")
    @click.option(
        "--looks", type=EXISTING, metavar="FILE", help="A table of who, start, end and object."
    )
    @_offset_option(
        "--trials-offset",
        "Added to the trials' times; `start` counts them from self's first sample.",
    )
    @_offset_option(
        "--partner-offset",
        "Added to the partner's clock; `start` lets both streams begin together.",
    )
    @wraps(command)
    def with_opener(
        map_file: Path | None,
        renamed: tuple[str, ...],
        msg_paths: tuple[Path, ...],
        trials: Path | None,
        looks: Path | None,
        trials_offset: Offset,
        partner_offset: Offset,
        **others: Any,
    ) -> None:
        mapping = SourceMap.load(map_file) if map_file else SourceMap()
        mapping = mapping.model_copy(update={"topics": mapping.topics | _topics(renamed)})
        opener = Opener(mapping, msg_paths, trials, trials_offset, partner_offset, looks=looks)
        command(open_recording=opener, **others)

    return with_opener


def file_options(command: Command) -> Command:
    """`recording_options`, and those that name the columns of a gaze file."""

    @recording_options
    @click.option(
        "--time", metavar="COL", help="The column of times, in a layout that is not known."
    )
    @click.option("--time-unit", type=click.Choice([*NS_PER_UNIT, "iso"]), help="Its unit.")
    @click.option("--direction", metavar="X,Y,Z", help="The columns of the gaze direction.")
    @click.option(
        "--angles", metavar="AZ,EL", help="Or those of azimuth and elevation, in degrees."
    )
    @click.option("--axes", type=click.Choice(AXES), help="The convention that they follow.")
    @click.option(
        "--valid",
        multiple=True,
        metavar="COL",
        help="A column that is 1 for a usable sample, or a condition such as 'confidence>=0.6'.",
    )
    @wraps(command)
    def with_columns(open_recording: Opener, **others: Any) -> None:
        given = {name: value for name in _COLUMN_OPTIONS if (value := others.pop(name))}
        mapping = open_recording.mapping
        if given:
            needed = (["time"], ["time_unit"], ["direction", "angles"], ["axes"])
            if missing := [names for names in needed if given.keys().isdisjoint(names)]:
                options = ", ".join("--" + " or --".join(names) for names in missing)
                raise HriError(f"also give {options.replace('_', '-')}; nothing is guessed")
            mapping = mapping.model_copy(update={"gaze": SourceMap.of({"gaze": given}).gaze})
        command(open_recording=replace(open_recording, mapping=mapping, progress=True), **others)

    return with_columns


def echo_notes(notes: Iterable[str]) -> None:
    for note in notes:
        click.echo(f"note: {note}", err=True)


def _topics(assignments: Iterable[str]) -> dict[str, str]:
    topics = {}
    for assignment in assignments:
        role, equals, name = assignment.partition("=")
        if not equals:
            raise HriError(f"--topic takes NAME=BAG_TOPIC, not '{assignment}'")
        topics[role.strip("/: ")] = name.strip()  # ROS's own NAME:=TOPIC works too
    return topics


def _offset_option(name: str, meaning: str) -> Callable[[Command], Command]:
    def parse(context: click.Context, option: click.Parameter, text: str | None) -> Offset:
        if text is None:
            return None
        if text == "start":
            return "start"
        seconds: float = click.FLOAT(text, option, context)
        if not abs(seconds) < _LARGEST_OFFSET_S:
            raise click.BadParameter("expected seconds, or `start`")
        return seconds

    return click.option(name, callback=parse, metavar="SECONDS|start", help=meaning)
