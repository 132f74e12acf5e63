"""A simulated study on disk: one bag a session, and `truth.json` beside them."""

import json
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from hri_active_inference import __version__
from hri_active_inference.errors import HriError
from hri_active_inference.experiment.design import Design, load_design
from hri_active_inference.parallel import in_parallel
from hri_active_inference.parameters.experiment import ProtocolParameters
from hri_active_inference.parameters.simulation import SimulationParameters
from hri_active_inference.recordings import write_bag
from hri_active_inference.writing import is_unused, staged_folder

from .sessions import simulate_pair

TRUTH_FILE = "truth.json"
_TRUTH_VERSION = 1


def write_study(
    folder: Path, pairs: int, seed: int, config: Mapping[str, Any], jobs: int | None = None
) -> int:
    """Returns the number of bags. `jobs` defaults to every core, and changes no byte."""
    design, protocol = load_design(config), ProtocolParameters.pick(config)
    parameters = protocol.model_dump(exclude_unset=bool(protocol.design))
    parameters |= SimulationParameters.pick(config).model_dump()
    if not is_unused(folder):
        raise HriError(f"{folder}: is in use, and nothing is overwritten; name a new folder")
    with staged_folder(folder) as staged:
        write = partial(_write_pair, staged, seed=seed, config=parameters, design=design)
        written = in_parallel(write, range(1, pairs + 1), "Pairs", jobs)
        sessions = [session for pair in written for session in pair]
        truth = {
            "format": _TRUTH_VERSION,
            "simulated_by": f"hri_active_inference {__version__}",
            "seed": seed,
            "parameters": parameters,
            "design": design.model_dump(mode="json"),
            "sessions": sessions,
        }
        (staged / TRUTH_FILE).write_text(json.dumps(truth, indent=1), encoding="utf-8")
    return len(sessions)


def _write_pair(
    folder: Path, number: int, seed: int, config: Mapping[str, Any], design: Design
) -> list[dict[str, Any]]:
    truths = []
    for session in simulate_pair(number, seed, config, design=design):
        write_bag(folder / session.plan.name, session.recording)
        truths.append(session.truth())
    return truths
