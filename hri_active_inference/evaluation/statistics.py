"""Tests. Each gives rows for a table, or raises `NotComputed` with the reason."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from scipy import special, stats

FEWEST_PAIRS = 3
_NO_SPREAD = 1e-12

Row = dict[str, Any]


class NotComputed(Exception):
    """The data cannot give this result. Its text is the reason."""


def need_pairs(count: int, what: str = "") -> None:
    if count < FEWEST_PAIRS:
        raise NotComputed(f"it needs {FEWEST_PAIRS} independent pairs{what}, and has {count}")


def mean_of_pairs(differences: "pd.Series[float]") -> Row:
    """A t test that the mean of one difference for each pair is zero."""
    values = differences.dropna().to_numpy()
    need_pairs(len(values))
    if np.ptp(values) < _NO_SPREAD:
        raise NotComputed("the difference is the same in every pair")
    return _t_row(stats.ttest_1samp(values, 0), values.mean(), len(values))


def contrast_of_pairs(trials: pd.DataFrame, measure: str, first: str, second: str) -> Row:
    """First condition less second, with one value for each pair and condition.

    Both people of a pair share their synchrony, and a session's trials share much else, so neither
    people nor trials are independent.
    """
    means = trials.groupby(["unit", "condition"])[measure].mean().unstack()
    means = means.reindex(columns=[first, second])
    within = (means[first] - means[second]).dropna()
    a, b = (means[name].drop(within.index).dropna().to_numpy() for name in (first, second))
    if len(within) >= FEWEST_PAIRS or min(len(a), len(b)) < FEWEST_PAIRS:
        need_pairs(len(within), " with gaze in both conditions, or that many in each")
        return {"test": "paired t", **mean_of_pairs(within)}
    if max(np.ptp(a), np.ptp(b)) < _NO_SPREAD:
        raise NotComputed("the value is the same in every pair")
    result = stats.ttest_ind(a, b, equal_var=False)
    return {"test": "Welch t", **_t_row(result, a.mean() - b.mean(), len(a) + len(b))}


def _t_row(result: Any, difference: float, pairs: int) -> Row:
    low, high = result.confidence_interval()
    return {
        "pairs": pairs,
        "difference": difference,
        "low": low,
        "high": high,
        "t": result.statistic,
        "df": result.df,
        "p": result.pvalue,
    }


def mixed_model(trials: pd.DataFrame, measure: str, first: str, second: str) -> Row:
    """The paper's: the logit of each trial's min-max value, with an intercept for each person."""
    from statsmodels.regression.mixed_linear_model import MixedLM

    data = trials[trials["condition"].isin((first, second))].dropna(subset=measure)
    is_first = data["condition"] == first
    need_pairs(min(data[rows]["unit"].nunique() for rows in (is_first, ~is_first)), " a condition")
    # Min-max values include 0 and 1. Smithson and Verkuilen (2006) move them just inside.
    values = data[measure].to_numpy()
    logits = special.logit((values * (len(data) - 1) + 0.5) / len(data))
    design = np.column_stack((np.ones(len(data)), is_first))
    model = MixedLM(logits, design, pd.factorize(data["participant"])[0])
    with warnings.catch_warnings():
        # It warns of a between-person variance near 0, which leaves the fixed effect sound.
        warnings.simplefilter("ignore")
        try:
            fit = model.fit(method="powell")
            effect, error = fit.fe_params[1], fit.bse_fe[1]
        except np.linalg.LinAlgError:
            raise NotComputed("the fit is singular") from None
    if not fit.converged or not np.isfinite((effect, error)).all() or error < _NO_SPREAD:
        raise NotComputed("the fit did not converge")
    return {
        "n": len(data),
        "effect": effect,
        "standard_error": error,
        "statistic": effect / error,
        "p": fit.pvalues[1],
        "first_mean": values[is_first].mean(),
        "second_mean": values[~is_first].mean(),
    }


def wilcoxon(trials: pd.DataFrame, measure: str, first: str, second: str) -> Row:
    """The paper's: signed ranks of each person's two means. The effect is Cohen's dz."""
    means = trials.groupby(["unit", "participant", "condition"])[measure].mean().unstack()
    means = means.reindex(columns=[first, second]).dropna()
    need_pairs(means.index.get_level_values("unit").nunique(), " with people in both conditions")
    differences = (means[first] - means[second]).to_numpy()
    if np.ptp(differences) < _NO_SPREAD:
        raise NotComputed("the difference is the same for every person")
    result = stats.wilcoxon(differences)
    return {
        "n": len(differences),
        "effect": differences.mean() / differences.std(ddof=1),
        "statistic": result.statistic,
        "p": result.pvalue,
        "first_mean": means[first].mean(),
        "second_mean": means[second].mean(),
    }


def brown_forsythe(cells: pd.DataFrame) -> list[Row]:
    """The paper's: a two-way ANOVA (type II) on |deviation − its cell's median|."""
    from statsmodels.formula.api import ols
    from statsmodels.stats.anova import anova_lm

    need_pairs(cells["unit"].nunique())
    sizes = pd.crosstab(cells["difficulty"], cells["period"])
    if min(sizes.shape) < 2 or sizes.to_numpy().min() < 3:
        raise NotComputed("it needs two difficulties, with three people in each of their periods")
    medians = cells.groupby(["difficulty", "period"])["deviation"].transform("median")
    data = cells[["difficulty", "period"]].assign(spread=(cells["deviation"] - medians).abs())
    fit = ols("spread ~ C(difficulty) * C(period)", data).fit()
    if fit.ssr < _NO_SPREAD:
        raise NotComputed("accuracy does not vary between people")
    table = anova_lm(fit, typ=2)
    return [
        {"term": term, "n": len(data), "statistic": f, "df": df, "df_error": fit.df_resid, "p": p}
        for term, (_, df, f, p) in zip(
            ("difficulty", "period", "interaction"), table.to_numpy()[:3], strict=True
        )
    ]
