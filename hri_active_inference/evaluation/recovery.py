"""Whether these trials could tell the parameters at all: simulate known ones, and fit them."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from hri_active_inference.parallel import in_parallel
from hri_active_inference.parameters.model import ModelParameters
from hri_active_inference.session.transcript import Transcript

from .likelihood import Likelihood, fitted_names
from .metrics import Flags
from .statistics import NotComputed, Row

_FEWEST_ESTIMATES = 10
_LEAST_CORRELATION = 0.5
# The range of each parameter among simulated people, and whether it is drawn on a log scale.
_PEOPLE = {
    "alpha": (0.1, 0.95, False),
    "kappa": (10**-1.5, 10**0.3, True),
    "lapse": (0.02, 0.3, True),
    "change_rate": (0.002, 0.2, True),
    "attention": (0.0, 8.0, False),
    "tau": (0.1, 1.0, True),
}


def recover(
    people: Sequence[tuple[Transcript, Flags]], base: ModelParameters, count: int, jobs: int | None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each simulated person's true and fitted values, and how they agree for each parameter.

    Each sits through a real participant's trials, with the real partner's touches.
    """
    count = count if fitted_names(base) else 0
    tasks = [(seed, *people[seed % len(people)]) for seed in range(count)]
    simulated = in_parallel(partial(_simulate_and_fit, base=base), tasks, "Recovery", jobs)
    columns = ["simulated_person", "parameter", "true", "fitted"]
    draws = pd.DataFrame([row for rows in simulated for row in rows], columns=columns)
    return draws, pd.DataFrame([_agreement(str(n), part) for n, part in draws.groupby("parameter")])


def not_recovered(agreement: pd.DataFrame) -> list[str]:
    """The parameters whose estimates say little about who has more of them."""
    rows = agreement.to_dict("records")
    return [row["parameter"] for row in rows if not row["rank_correlation"] >= _LEAST_CORRELATION]


def _simulate_and_fit(
    task: tuple[int, Transcript, Flags], base: ModelParameters
) -> list[list[object]]:
    seed, transcript, used = task
    random = np.random.default_rng(seed)
    truth = {name: _draw(random, *_PEOPLE[name]) for name in fitted_names(base)}
    acted = transcript.acted(base.model_copy(update=truth), random)
    try:
        estimate = Likelihood.of(acted, base).maximise(used)
    except NotComputed:
        return [[seed, name, truth[name], np.nan] for name in truth]
    return [[seed, name, truth[name], estimate.value(name)] for name in truth]


def _draw(random: np.random.Generator, low: float, high: float, is_log: bool) -> float:
    if is_log:
        return float(np.exp(random.uniform(np.log(low), np.log(high))))
    return random.uniform(low, high)


def _agreement(name: str, draws: pd.DataFrame) -> Row:
    found = draws.dropna()
    row: Row = {"parameter": name, "simulated": len(draws), "estimated": len(found)}
    if len(found) < _FEWEST_ESTIMATES or found["fitted"].nunique() < 2:
        reason = f"it needs {_FEWEST_ESTIMATES} estimates that differ"
        return row | {"rank_correlation": np.nan, "median_error": np.nan, "not_computed": reason}
    return row | {
        "rank_correlation": found["true"].corr(found["fitted"], method="spearman"),
        "median_error": (found["fitted"] - found["true"]).abs().median(),
        "not_computed": "",
    }
