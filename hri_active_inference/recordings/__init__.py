"""Bags and lab files, in and out. Each name is loaded on first use, so bags cost no pandas."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .recording import Recording

if TYPE_CHECKING:
    from .bags.bag import Bag
    from .bags.reader import read_bag
    from .bags.writer import BagWriter, write_bag
    from .mapping import SourceMap
    from .tables.frames import read_table, read_text_table, write_table
    from .trials import read_trials

__all__ = [
    "Bag",
    "BagWriter",
    "Recording",
    "SourceMap",
    "read_bag",
    "read_table",
    "read_text_table",
    "read_trials",
    "write_bag",
    "write_table",
]

_MODULES = {
    "Bag": "bags.bag",
    "BagWriter": "bags.writer",
    "SourceMap": "mapping",
    "read_bag": "bags.reader",
    "read_table": "tables.frames",
    "read_text_table": "tables.frames",
    "read_trials": "trials",
    "write_bag": "bags.writer",
    "write_table": "tables.frames",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
