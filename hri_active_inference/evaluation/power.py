"""How many pairs a design needs, and what it can tell about each person.

Pairs are independent, and simulating their gaze is slow. So a pool of pairs is simulated once, and
studies of each size are drawn from it.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats

from hri_active_inference.errors import HriError
from hri_active_inference.experiment.design import Design, load_design
from hri_active_inference.parallel import in_parallel
from hri_active_inference.parameters.model import ModelParameters
from hri_active_inference.parameters.simulation import SimulationParameters
from hri_active_inference.simulation.sessions import simulate_pair
from hri_active_inference.values import Vectors

from .fitting import Seen, people_in, see
from .output import Content, ResultsFolder
from .recorded_settings import Config
from .recovery import not_recovered, recover
from .sources import RecordedSession
from .statistics import FEWEST_PAIRS, NotComputed, Row, mean_of_pairs
from .synchrony_tables import CAUSAL, condition_pairs
from .trials import measured_synchrony

INDEX = "power.json"
SIZES = (5, 7, 10, 15, 20, 30, 50)
POOL = 60
SMALLEST_POOL, MOST_PAIRS = 10, 2000
SIGNIFICANCE = 0.05
_STUDIES = 5000  # drawn from the pool, for an estimate
_POOLS, _STUDIES_EACH = 200, 500  # other pools that might have been simulated, for its interval


@dataclass(frozen=True)
class Power:
    power: pd.DataFrame  # a row for each two conditions and each size
    effects: pd.DataFrame  # for each two conditions, how they differ in the simulator
    not_computed: str  # why those two are empty, if they are
    model: str
    recovery: pd.DataFrame
    not_recovered: list[str]
    assumed: Config  # the simulator's settings


def power(
    config: Config | None = None,
    sizes: Sequence[int] = SIZES,
    *,
    pool: int = POOL,
    seed: int = 0,
    recoveries: int = 40,
    out: Path | None = None,
    inputs: Iterable[Path] = (),
    jobs: int | None = None,
) -> Power:
    """Simulate the design that `config` names. With `out`, also write the results there."""
    config = config or {}
    if not sizes or min(sizes) < FEWEST_PAIRS or max(sizes) > MOST_PAIRS:
        raise HriError(f"a study must have from {FEWEST_PAIRS} to {MOST_PAIRS} pairs")
    if not SMALLEST_POOL <= pool <= MOST_PAIRS:
        raise HriError(f"the pool must have from {SMALLEST_POOL} to {MOST_PAIRS} pairs")
    base, assumed = ModelParameters.pick(config), SimulationParameters.pick(config)
    folder = out and ResultsFolder(out, INDEX, inputs, ["power.csv"])
    seen = simulate_pool(pool, seed, config, jobs)
    means, curves, effects, not_computed = pair_means(seen), [], [], ""
    try:
        for first, second in condition_pairs(means):
            wide = means.pivot_table(CAUSAL, "pair", "condition")
            differences = (wide[first] - wide[second]).dropna().to_numpy()
            sides = {"first": first, "second": second}
            effects.append(sides | _effect(differences))
            curves += [sides | row for row in power_curve(differences, sizes, seed)]
    except NotComputed as reason:
        not_computed = str(reason)
    draws, recovery = recover([*people_in(seen)[1].values()], base, recoveries, jobs)
    result = Power(
        pd.DataFrame(curves, columns=["first", "second", "pairs", "power", "low", "high"]),
        pd.DataFrame(effects),
        not_computed,
        base.model,
        recovery,
        not_recovered(recovery),
        assumed.model_dump(),
    )
    if folder:
        files: dict[str, Content] = {"power.csv": result.power, "pool.csv": means}
        files |= {"recovery.csv": draws} if len(draws) else {}
        run = {"simulated": True, "config": config, "seed": seed, "pool": pool}
        folder.write(files, run | vars(result))
    return result


def simulate_pool(pairs: int, seed: int, config: Config, jobs: int | None) -> list[Seen]:
    """The sessions with a partner that `simulate` would write, as `evaluate` would see them."""
    design = load_design(config)
    if all(condition.partner == "none" for condition in design.conditions):
        raise HriError("no condition of the design has a partner, so there is nothing to test")
    work = partial(_see_pair, seed=seed, config=config, design=design)
    return [view for pair in in_parallel(work, range(1, pairs + 1), "Pairs", jobs) for view in pair]


def _see_pair(number: int, seed: int, config: Config, design: Design) -> list[Seen]:
    paired = [condition.name for condition in design.conditions if condition.partner != "none"]
    return [
        view
        for session in simulate_pair(number, seed, config, paired, design=design)
        for view in see(RecordedSession(session.plan.name, session.recording), config)
    ]


def pair_means(seen: Sequence[Seen]) -> pd.DataFrame:
    """What the main test takes: each pair's mean synchrony in each condition."""
    trials = pd.DataFrame([row for view in seen for row in view.rows])
    trials[CAUSAL] = measured_synchrony(trials)
    return trials.groupby(["pair", "condition"])[CAUSAL].mean().dropna().reset_index()


def _effect(differences: Vectors) -> Row:
    test, spread = mean_of_pairs(pd.Series(differences)), differences.std(ddof=1)
    effect = {name: test[name] for name in ("pairs", "difference", "low", "high")}
    return effect | {"sd": spread, "dz": test["difference"] / spread}


def power_curve(differences: Vectors, sizes: Sequence[int], seed: int) -> Iterator[Row]:
    """At each size, the share of studies whose paired t test is significant.

    The 95 % interval resamples the pool, as the effect in it is only an estimate.
    """
    pools = list[Vectors](
        np.random.default_rng(seed).choice(differences, (_POOLS, len(differences)))
    )
    for size in sorted(set(sizes)):
        random = np.random.default_rng([seed, size])
        estimate = _share_significant(random.choice(differences, (_STUDIES, size)))
        shares = [_share_significant(random.choice(p, (_STUDIES_EACH, size))) for p in pools]
        low, high = np.quantile(shares, (0.025, 0.975))
        yield {
            "pairs": size,
            "power": estimate,
            "low": min(low, estimate),
            "high": max(high, estimate),
        }


def _share_significant(studies: Vectors) -> float:
    """Each row is a study. One whose pairs are all alike has no test."""
    size, errors = studies.shape[1], studies.std(axis=1, ddof=1) / np.sqrt(studies.shape[1])
    is_found = np.abs(studies.mean(axis=1)) > errors * stats.t.isf(SIGNIFICANCE / 2, size - 1)
    return float((is_found & (np.ptp(studies, axis=1) > 0)).mean())
