"""Options that several commands share."""

from collections.abc import Callable, Collection
from functools import wraps
from pathlib import Path
from typing import Any

import click

from hri_active_inference.parameters import find_config, groups, load_config, parse_assignments

EXISTING = click.Path(exists=True, path_type=Path)
NEW = click.Path(path_type=Path)


def input_paths() -> list[Path]:
    """Every path on the command line but `--out`."""
    given = [value for name, value in click.get_current_context().params.items() if name != "out"]
    values = [each for value in given for each in (value if isinstance(value, tuple) else [value])]
    return [value for value in values if isinstance(value, Path)]


def config_options(
    command: Callable[..., None], needed: Collection[str] = ()
) -> Callable[..., None]:
    """Add `--config` and `--set`. The command gets `config`: only what the user set, checked.

    `needed` names settings of nodes that the command itself uses; see `load_config`.
    """

    @click.option(
        "--config",
        "config_file",
        type=NEW,
        metavar="FILE",
        help="A parameter file, or the name of a packaged one, such as `paper`.",
    )
    @click.option(
        "--set",
        "assignments",
        multiple=True,
        metavar="NAME=VALUE",
        help="Set one parameter; wins over --config.",
    )
    @wraps(command)
    def with_config(config_file: Path | None, assignments: tuple[str, ...], **others: Any) -> None:
        config = parse_assignments(assignments)
        if config_file:
            config = load_config(find_config(config_file), settled=config, needed=needed) | config
        for group in groups():
            if named := config.keys() & group.model_fields.keys():
                config |= group.pick(config).model_dump(include=named)
        command(config=config, **others)

    return with_config
