"""Writes the reference pages from the declarations: `make docs`."""

import json
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from pydantic.fields import FieldInfo

from hri_active_inference.messages import topics
from hri_active_inference.parameters import groups
from hri_active_inference.parameters.base import is_live

DOCS = Path(__file__).parent
NOTICE = "<!-- Written by `make docs`. Change the declarations, not this page. -->\n"
NEEDED = {
    "On a robot": (
        "partner_id arm_frame workspace_min workspace_max table_min table_max own_area urdf "
        "head_fov_deg gaze_error_deg"
    ),
    "In a study": "roster study_dir design",
    "For recordings": "arrangement first_touch_only model",
}
BOUNDS = {"ge": "≥", "gt": ">", "le": "≤", "lt": "<"}


def kind(annotation: Any) -> str:
    if get_origin(annotation) is Literal:
        return ", ".join(f"`{choice}`" for choice in get_args(annotation))
    if get_origin(annotation) is list:
        return f"list of {kind(*get_args(annotation))}"
    return annotation.__name__


def allowed(field: FieldInfo) -> str:
    bounds = [
        f"{sign} {getattr(rule, bound):g}"
        for bound, sign in BOUNDS.items()
        for rule in field.metadata
        if hasattr(rule, bound)
    ]
    return ", ".join([kind(field.annotation), *bounds])


def table(fields: dict[str, FieldInfo]) -> list[str]:
    lines = ["| name | default | values | meaning |", "|---" * 4 + "|"]
    for name, field in fields.items():
        default = f"`{json.dumps(field.default)}` {field.json_schema_extra['unit']}".strip()
        meaning = field.description.replace("|", "\\|") + " **live**" * is_live(field)
        lines.append(f"| `{name}` | {default} | {allowed(field)} | {meaning} |")
    return lines


def settings_page() -> str:
    fields = {name: field for group in groups() for name, field in group.own_fields().items()}
    lines = [
        NOTICE + "# The settings to start with\n",
        "These depend on your room, robot or data, so check each one. All [others](parameters.md) "
        "have defaults that suit most uses, and that page says how to give a setting.",
    ]
    for use, names in NEEDED.items():
        lines += [f"\n## {use}\n", *table({name: fields[name] for name in names.split()})]
    return "\n".join(lines) + "\n"


def parameters_page() -> str:
    lines = [
        NOTICE + "# Parameters\n",
        "This page lists every setting. Most users need only [a few](settings.md).\n",
        "One name means one thing everywhere: as a ROS parameter, in a `--config` file, and in "
        "`--set name=value`. An unknown name or a value out of range is refused. Those marked "
        "**live** can be set while a node runs; the others, while it is unconfigured. Where "
        "several files, `-p` options or launch arguments give a node one setting, the last wins.",
        "\nA value is read as the type in its table, so `partner_id:=007` is the text `007`, and "
        "`[]` is an empty list. Only `ros2 param set` needs quotes for that, as in `\"'007'\"`. "
        "A node passes over other nodes' settings in its files, and refuses them in "
        "`ros2 param set`.",
        "\nA node takes a ROS parameter file, whose sections can give each node its own values:\n",
        "```yaml\n/**:\n  ros__parameters: {gamma0: 0.5}\n"
        "/**/touches:\n  ros__parameters: {hand_timeout_s: 0.5}\n```\n",
        "`--config` takes such a file too, or plain `name: value` lines. It reads all sections as "
        "one. Settings of devices, of the robot and of nodes alone may differ between sections; "
        "any other needs one value, or a `--set` that chooses. A file may hold 1 MB, nested 20 "
        "deep, and no key may be repeated within a section.",
    ]
    for group in groups():
        lines += [f"\n## {group.__doc__}\n", *table(group.own_fields())]
    return "\n".join(lines) + "\n"


def messages_page() -> str:
    lines = [
        NOTICE + "# Topics and messages\n",
        "Names are relative to the nodes' namespace. [Interfaces](interfaces.md) has the rules.\n",
        "| topic | type |\n|---|---|",
        *(f"| `{topic.name}` | `{topic.msgtype}` |" for topic in topics.TOPICS.values()),
    ]
    kinds = ("msg", "srv", "action")
    for path in [path for kind in kinds for path in sorted(DOCS.parent.glob(f"{kind}/*.{kind}"))]:
        lines += [f"\n## {path.name}\n", f"```\n{path.read_text('utf-8')}```"]
    return "\n".join(lines) + "\n"


PAGES = {
    "settings.md": settings_page,
    "parameters.md": parameters_page,
    "messages.md": messages_page,
}

if __name__ == "__main__":
    for name, page in PAGES.items():
        (DOCS / name).write_text(page(), encoding="utf-8")
