"""Options that say how to read a recording."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import wraps
from pathlib import Path
from typing import Any, get_args

import click

from hri_active_inference.errors import HriError
from hri_active_inference.geometry.axes import AXES
from hri_active_inference.recordings import screens
from hri_active_inference.recordings.assemble import Offset, Opener
from hri_active_inference.recordings.mapping import NS_PER_UNIT, GazeFields, SourceMap
from hri_active_inference.values import Agent

from .options import EXISTING

Command = Callable[..., None]

_COLUMN_OPTIONS = (
    *("time", "time_unit", "direction", "angles", "angle_unit", "axes"),
    *("pixels", "normalised", "valid"),
)
_ADJUSTMENTS = ("screen", "screen_origin", "turn", "as_is", "short_rows")  # also of known layouts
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
    @click.option("--angles", metavar="AZ,EL", help="Or those of azimuth and elevation.")
    @click.option(
        "--angle-unit", type=click.Choice(["deg", "rad"]), help="Their unit; degrees by default."
    )
    @click.option("--axes", type=click.Choice(AXES), help="The convention that they follow.")
    @click.option("--pixels", metavar="X,Y", help="Or those of a place on a screen, in pixels.")
    @click.option("--normalised", metavar="X,Y", help="Or the same, from 0 to 1.")
    @click.option(
        "--screen",
        metavar="PIXELS,SIZE,DISTANCE",
        help=f"For a screen tracker, in pixels and metres, such as {screens.EXAMPLE}.",
    )
    @click.option(
        "--screen-origin",
        type=click.Choice(get_args(screens.ScreenOrigin)),
        help="Where 0,0 is; top-left by default. From the others, y grows upwards.",
    )
    @click.option(
        "--valid",
        multiple=True,
        metavar="COL",
        help="A column that is 1 for a usable sample, or a condition such as 'confidence>=0.6'.",
    )
    @click.option(
        "--where",
        multiple=True,
        metavar="CONDITION",
        help="Keep only these rows, such as 'sensor==eye', or for one side 'partner:face==1'.",
    )
    @click.option("--turn", is_flag=True, help="The axes are the room's: turn the gaze ahead.")
    @click.option("--as-is", is_flag=True, help="Turn nothing, and refuse no gaze as odd.")
    @click.option(
        "--short-rows", is_flag=True, help="A row with too few cells lacks its last ones."
    )
    @wraps(command)
    def with_columns(open_recording: Opener, where: tuple[str, ...], **others: Any) -> None:
        columns, adjustments = (
            {name: value for name in names if (value := others.pop(name))}
            for names in (_COLUMN_OPTIONS, _ADJUSTMENTS)
        )
        mapping = open_recording.mapping
        if columns.keys() <= {"valid", "angle_unit"}:
            adjustments |= columns
        else:
            mapping = mapping.model_copy(update={"gaze": _named_columns(columns)})
        mapping = _adjusted(mapping, adjustments, where)
        command(open_recording=replace(open_recording, mapping=mapping, progress=True), **others)

    return with_columns


def _named_columns(given: dict[str, Any]) -> GazeFields | None:
    needed = [["time"], ["time_unit"], ["direction", "angles", "pixels", "normalised"]]
    needed += [["axes"]] if given.keys().isdisjoint({"pixels", "normalised"}) else []
    if missing := [names for names in needed if given.keys().isdisjoint(names)]:
        options = ", ".join("--" + " or --".join(names) for names in missing)
        raise HriError(f"also give {options.replace('_', '-')}; nothing is guessed")
    return SourceMap.of({"gaze": given}).gaze


def _adjusted(mapping: SourceMap, entries: dict[str, Any], where: Iterable[str]) -> SourceMap:
    """With these entries and conditions in every section that is for a file."""
    conditions: dict[str, list[str]] = {"gaze": [], **{agent.value: [] for agent in Agent}}
    for text in where:
        side, colon, rest = text.partition(":")
        is_for_one = colon and side in conditions
        conditions[side if is_for_one else "gaze"].append(rest if is_for_one else text)
    document = mapping.model_dump(by_alias=True, exclude_unset=True, exclude_none=True)
    for name in ("self", "partner", "gaze"):
        added = [*conditions["gaze"], *(conditions[name] if name != "gaze" else ())]
        is_wanted = conditions[name] or (entries and name == "gaze")
        if name not in document and not is_wanted:
            continue
        section = document.get(name) or document.get("gaze", {})
        if section.keys().isdisjoint({"topic", "face", "frame", "joints"}):
            more = {"where": added, "valid": entries.get("valid", ())}
            lists = {kind: [*section.get(kind, ()), *new] for kind, new in more.items() if new}
            document[name] = section | entries | lists
    return SourceMap.of(document)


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
