"""The settings, programs and inputs that a report came from."""

from collections.abc import Mapping
from typing import Any

from hri_active_inference.evaluation.variants import SET_BY_SWEEP
from hri_active_inference.parameters import load_config
from hri_active_inference.resources import CONFIG_DIR

from .parts import UNKNOWN, Cell, Table


def _spelt(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def parameters_in_use(summary: Mapping[str, Any]) -> dict[str, str]:
    """Each setting's value, or its values where recordings differ."""
    values: dict[str, dict[str, None]] = {}
    for recording in summary["recordings"]:
        for name, value in recording["parameters"].items():
            values.setdefault(name, {})[_spelt(value)] = None
    return {name: " or ".join(texts) or UNKNOWN for name, texts in values.items()}


def departures(parameters: Mapping[str, str]) -> list[str]:
    """The settings of the sweep over γ0 that are not the paper's."""
    return [
        f"{name}: {parameters[name]}"
        for name, value in load_config(CONFIG_DIR / "paper.yaml").items()
        if name not in SET_BY_SWEEP and parameters[name] != _spelt(value)
    ]


def provenance(summary: Mapping[str, Any], parameters: Mapping[str, str]) -> list[Table]:
    settings = [
        [name, value, "this run" if name in summary["config"] else ""]
        for name, value in sorted(parameters.items())
    ]
    hashes = [
        [Cell(f"{source}: {file}", digest)]
        for source, files in summary["sha256"].items()
        for file, digest in files.items()
    ]
    return [
        Table("Parameters", ["Name", "Value", "Set by"], settings, "", 3, folded=True),
        Table("Versions", ["Program", "Version"], [*summary["versions"].items()], "", 2, True),
        Table("Input hashes", ["File, and its SHA-256"], hashes, folded=True),
    ]
