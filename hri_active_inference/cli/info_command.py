"""`hri-aif info`."""

import json
from pathlib import Path
from typing import Any

import click

from hri_active_inference.errors import HriError
from hri_active_inference.recordings import Recording, SourceMap
from hri_active_inference.recordings.assemble import Opener
from hri_active_inference.recordings.bags.bag import Bag, DamagedBagError, is_bag
from hri_active_inference.recordings.bags.reader import read_inputs
from hri_active_inference.recordings.exported.index import is_export
from hri_active_inference.recordings.summary import describe, in_words
from hri_active_inference.stamps import to_seconds
from hri_active_inference.values import Look
from hri_active_inference.writing import save_new

from .options import EXISTING, NEW
from .recording_options import echo_notes, file_options


@click.command()
@click.argument("path", type=EXISTING)
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@click.option(
    "--save-map",
    type=NEW,
    metavar="FILE",
    help="Save how the file was read, or a draft of how to read the bag, for --map.",
)
@file_options
def command(path: Path, as_json: bool, save_map: Path | None, open_recording: Opener) -> None:
    """Say what a gaze file, a folder of them or a bag holds."""
    look = _look_at_bag if is_bag(path) else _look_at_export if is_export(path) else _look_at_file
    facts, heading = look(path, open_recording, save_map)
    if as_json:
        click.echo(json.dumps(facts, indent=2))
    else:
        click.echo("\n".join([*heading, *in_words(facts)]))
        echo_notes(facts["notes"])


def _look_at_export(
    path: Path, opener: Opener, save_map: Path | None
) -> tuple[dict[str, Any], list[str]]:
    if save_map:
        raise HriError(f"{path}: an export is read with no mapping")
    return {"kind": "export", **describe(opener(path))}, []


def _look_at_file(
    path: Path, opener: Opener, save_map: Path | None
) -> tuple[dict[str, Any], list[str]]:
    from hri_active_inference.recordings.gaze_files import read_gaze_file  # loads pandas

    mapping = opener.mapping
    sections = list(filter(None, (mapping.gaze, mapping.own, mapping.partner)))
    fields = max(sections, key=lambda section: section.by_field, default=None)
    file = read_gaze_file(path, fields, progress=True)
    if save_map:
        save_new(save_map, SourceMap(gaze=file.layout.gaze).text())
    facts = describe(opener.aligned(file.recording))
    return (
        {"kind": "gaze file", "layout": file.layout.name, **facts["gaze"]["self"], **facts},
        [f"layout:  {file.layout.name}"],
    )


def _look_at_bag(
    path: Path, opener: Opener, save_map: Path | None
) -> tuple[dict[str, Any], list[str]]:
    opener.refuse_file_options([path])
    with Bag(path, opener.msg_paths) as bag:
        try:
            recording = opener.aligned(read_inputs(bag, opener.mapping), bag.clock_offset_ns)
        except HriError as error:
            if opener.mapping != SourceMap() or opener.trials or isinstance(error, DamagedBagError):
                raise
            recording = Recording(notes=[*bag.notes, str(error)])  # the topics show what to do
        first_ns, last_ns = bag.span_ns or (0, 0)
        facts = {
            "kind": "bag",
            "storage": bag.storage,
            "messages": bag.count,
            "duration_s": to_seconds(last_ns - first_ns),
            "topics": [
                {"name": topic.name, "type": topic.msgtype, "messages": topic.count}
                for topic in bag.topics.values()
            ],
            **describe(recording),
        }
        if save_map:
            from hri_active_inference.recordings.bags.draft import draft_map  # loads pandas

            save_new(save_map, draft_map(bag))
        elif not any((recording.gaze, recording.events, len(recording.of(Look)))):
            facts["notes"].append("no gaze or events were read; --save-map FILE drafts a mapping")
        width = max(map(len, bag.topics), default=0)
        return facts, [
            f"bag:     {bag.count} messages over {facts['duration_s']:.1f} s, {bag.storage}",
            *(f"  {t.name:{width}}  {t.count:8}  {t.msgtype}" for t in bag.topics.values()),
        ]
