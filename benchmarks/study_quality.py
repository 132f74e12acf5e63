"""The figures in docs/evaluate.md: `python -m benchmarks.study_quality PART [ARGUMENT]`.

rates [STUDIES]      how often each test tells two conditions apart, in simulated studies of 7 pairs
strangers [STUDIES]  how often partners are told from strangers, likewise
tables               the paper's Tables 2 and 3 on a simulated study, under both risks
real DATA            each model on the public exes/ and joint-simon/, which the folder DATA holds
"""

import sys
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
from scipy import stats

from hri_active_inference.evaluation import statistics, synchrony_tables
from hri_active_inference.evaluation.details import Details, gaze_details
from hri_active_inference.evaluation.evaluation import evaluate
from hri_active_inference.evaluation.report import paper
from hri_active_inference.evaluation.responses import study_table
from hri_active_inference.evaluation.sources import RecordedSession
from hri_active_inference.evaluation.views import views
from hri_active_inference.parallel import in_parallel
from hri_active_inference.parameters import load_config
from hri_active_inference.parameters.synchrony import SynchronyParameters
from hri_active_inference.resources import CONFIG_DIR
from hri_active_inference.simulation.sessions import simulate_study
from hri_active_inference.simulation.study_files import write_study

from . import model_quality

PAIRS = 7
MAIN_TEST = "main test: synchrony index, paired t over pairs"
STRANGERS = "synchrony index against chance"


def _measure(
    seed: int, config: Mapping[str, Any], conditions: tuple[str, ...], scratch: str
) -> tuple[pd.DataFrame, list[Details]]:
    rows, details = [], []
    for session in simulate_study(PAIRS, seed, config, conditions):
        for view in views(RecordedSession(session.plan.name, session.recording), {}):
            rows += view.rows()
            details.append(gaze_details(view, SynchronyParameters(), Path(scratch)))
    return study_table(pd.DataFrame(rows)), details


def between_conditions(seed: int, gap: float) -> dict[str, float]:
    """Each test's p, where the bot's eyes are a person's and only the coupling can differ."""
    config = {"bot_gaze": "humanlike", "human_coupling": 0.3 + gap, "bot_coupling": 0.3}
    with TemporaryDirectory() as scratch:
        table = synchrony_tables.by_trial(*_measure(seed, config, ("human", "bot"), scratch))
    contrasts, sides = synchrony_tables.contrasts(table), ("human", "bot")
    return {
        MAIN_TEST: contrasts["p"][0],
        "any of the five measures, by Holm's p": contrasts["p_holm"].min(),
        "the paper's mixed model": statistics.mixed_model(table, "minmax_object", *sides)["p"],
        "the paper's Wilcoxon test": statistics.wilcoxon(table, "correlation_object", *sides)["p"],
    }


def against_strangers(seed: int, gap: float) -> dict[str, float]:
    with TemporaryDirectory() as scratch:
        measured = _measure(seed, {"human_coupling": gap}, ("human",), scratch)
        levels = synchrony_tables.against_chance(synchrony_tables.with_chance(*measured, jobs=1))
    return {STRANGERS: levels["p"][0]}


def p_values(study: Callable[..., dict[str, float]], gap: float, studies: int) -> pd.DataFrame:
    return pd.DataFrame(in_parallel(partial(study, gap=gap), range(studies), "Studies", None))


def _found(study: Callable[..., dict[str, float]], studies: int) -> pd.DataFrame:
    """In how many studies p is below 0.05, with the exact 95 % interval of that share."""

    def share(found: "pd.Series[bool]") -> str:
        low, high = stats.binomtest(int(found.sum()), len(found)).proportion_ci()
        return f"{found.sum()} of {len(found)} ({100 * low:.0f} to {100 * high:.0f} %)"

    columns = {}
    for name, gap, count in (("none planted", 0.0, studies), ("0.3 planted", 0.3, studies // 6)):
        p = p_values(study, gap, count)
        columns[name] = {test: share(p[test] < 0.05) for test in p}
    return pd.DataFrame(columns)


def rates(studies: str = "120") -> pd.DataFrame:
    return _found(between_conditions, int(studies))


def strangers(studies: str = "60") -> pd.DataFrame:
    return _found(against_strangers, int(studies))


def tables() -> pd.DataFrame:
    columns = {}
    with TemporaryDirectory() as scratch:
        study, out = Path(scratch, "study"), Path(scratch, "results")
        write_study(study, PAIRS, 1, {})
        for risk in ("published", "agreement"):
            config = load_config(CONFIG_DIR / "paper.yaml") | {"risk": risk}
            evaluate([*study.glob("*_human"), *study.glob("*_bot")], out, config)
            for name, query in (("accuracy", ""), ("accuracy_by_trial", " and trial == 12")):
                table = pd.read_csv(out / "tables" / f"{name}.csv").query(
                    f"trials == 'hard'{query}"
                )
                values = table.set_index(["condition", "gamma0"])
                columns[f"{risk}{query}"] = values.apply(
                    lambda row: f"{row.partner_accuracy:.2f} / {row.self_accuracy:.2f}", axis=1
                )
    for name, first in (("paper", 0), ("paper and trial == 12", 2)):
        printed = {key: f"{v[first]:.3f} / {v[first + 1]:.3f}" for key, v in paper.ACCURACY.items()}
        columns[name] = pd.Series(printed)
    return pd.DataFrame(columns)


def real(data: str) -> pd.DataFrame:
    scores = {}
    with TemporaryDirectory() as scratch:
        exes, out = Path(scratch, "exes.csv"), Path(scratch, "results")
        model_quality.exes(Path(data, "exes")).to_csv(exes, index=False)
        for name, path in (
            ("joint-simon", Path(data, "joint-simon", "trials.csv")),
            ("exes", exes),
        ):
            evaluate([path], out)
            models = pd.read_csv(out / "tables" / "models.csv").query("target == 'partner'")
            for metric in ("accuracy", "auc", "log_loss"):
                rows = models[models["metric"] == metric].set_index("model")
                scores[name, metric] = rows.apply(
                    lambda row: f"{row.value:.3f} ({row.low:.2f}–{row.high:.2f})", axis=1
                )
    return pd.DataFrame(scores)


if __name__ == "__main__":
    parts: dict[str, Any] = {part.__name__: part for part in (rates, strangers, tables, real)}
    if not sys.argv[1:] or sys.argv[1] not in parts:
        sys.exit(__doc__)
    print(parts[sys.argv[1]](*sys.argv[2:]).round(3).to_string())
