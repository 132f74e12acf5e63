"""Every setting, declared once. ROS parameters, YAML, `--set` and the docs all come from here.

Each module of this package declares groups, as subclasses of `Parameters`. Names are flat: one
name means one thing in every node and command.
"""

from .base import Parameters, setting
from .config import find_config, load_config, parse_assignments, write_config
from .declared import as_declared, check_names, groups

__all__ = [
    "Parameters",
    "as_declared",
    "check_names",
    "find_config",
    "groups",
    "load_config",
    "parse_assignments",
    "setting",
    "write_config",
]
