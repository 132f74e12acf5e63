"""Tests. Each gives rows for a table, or raises `NotComputed` with the reason."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from scipy import linalg, special, stats

from hri_active_inference.values import Vectors

FEWEST_PAIRS = 3
MOST_LEVELS = 12  # of a factor whose levels are compared two by two
PAIRED, WELCH, SLOPE = "paired t", "Welch t", "slope"
UNBOUNDED = (-np.inf, np.inf)
_NO_SPREAD = 1e-12

Row = dict[str, Any]


class NotComputed(Exception):
    """The data cannot give this result. Its text is the reason."""


def need_pairs(count: int, what: str = "") -> None:
    if count < FEWEST_PAIRS:
        raise NotComputed(f"it needs {FEWEST_PAIRS} independent pairs{what}, and has {count}")


def attempted(test: Callable[..., Row], *arguments: Any) -> Row:
    """A test's row with an empty `not_computed`, or only the reason."""
    try:
        return test(*arguments) | {"not_computed": ""}
    except NotComputed as reason:
        return {"not_computed": str(reason)}


def with_holm(tests: pd.DataFrame) -> pd.DataFrame:
    """With `p_holm`, which allows for all the tests of the table, before `not_computed`."""
    p = tests["p"].dropna().astype(float).sort_values()
    # Bonferroni's factor falls by one at each step, and no p may fall below an earlier one.
    adjusted = (p * np.arange(len(p), 0, -1)).cummax().clip(upper=1)
    tests = tests.copy()
    tests.insert(list(tests).index("not_computed"), "p_holm", adjusted)
    return tests


def level_of_pairs(values: "pd.Series[float]", bounds: tuple[float, float] = UNBOUNDED) -> Row:
    """The mean of one value for each pair and, with enough pairs, its 95 % t interval."""
    n, mean, sd = values.count(), values.mean(), values.std()
    half = special.stdtrit(n - 1, 0.975) * sd / np.sqrt(n) if n >= FEWEST_PAIRS else np.nan
    low, high = np.clip((mean - half, mean + half), *bounds)
    return {"mean": mean, "sd": sd, "low": low, "high": high}


def mean_of_pairs(differences: "pd.Series[float]") -> Row:
    """A t test that the mean of one difference for each pair is zero, with Cohen's dz."""
    values = differences.dropna().to_numpy()
    need_pairs(len(values))
    if np.ptp(values) < _NO_SPREAD:
        raise NotComputed("the difference is the same in every pair")
    row = _t_row(stats.ttest_1samp(values, 0), float(values.mean()), len(values))
    return row | {"effect_size": values.mean() / values.std(ddof=1)}


def _compared(means: pd.DataFrame) -> tuple[str, pd.DataFrame]:
    """Which test suits the pairs' means at two levels, and the pairs that it takes."""
    in_both = means.notna().all(axis=1)
    if in_both.sum() >= FEWEST_PAIRS or means[~in_both].count().min() < FEWEST_PAIRS:
        return PAIRED, means[in_both]
    return WELCH, means[~in_both].dropna(how="all")


def contrast_of_pairs(
    trials: pd.DataFrame, measure: str, first: str, second: str, factor: str = "condition"
) -> Row:
    """First level less second, with one value for each pair and level.

    Both people of a pair share their synchrony, and a session's trials share much else, so neither
    people nor trials are independent. The effect size is Cohen's dz, or Hedges' g between
    different pairs. `units` are the pairs that were used.
    """
    means = trials.groupby(["unit", factor])[measure].mean().unstack()
    test, means = _compared(means.reindex(columns=[first, second]))
    row = {"test": test, "units": means.index}
    if test == PAIRED:
        need_pairs(len(means), " with a value on both sides, or that many on each")
        return row | mean_of_pairs(means[first] - means[second])
    a, b = (means[name].dropna().to_numpy() for name in (first, second))
    if max(np.ptp(a), np.ptp(b)) < _NO_SPREAD:
        raise NotComputed("the value is the same in every pair")
    result = stats.ttest_ind(a, b, equal_var=False)
    difference, df = a.mean() - b.mean(), len(means) - 2
    pooled_sd = np.sqrt((len(a) * a.var() + len(b) * b.var()) / df)
    hedges_g = difference / pooled_sd * (1 - 3 / (4 * df - 1))
    return row | _t_row(result, difference, len(means)) | {"effect_size": hedges_g}


def slope_of_pairs(x: "pd.Series[float]", y: "pd.Series[float]") -> Row:
    """The change in y for each unit of x, with one value for each pair, and Pearson's r."""
    need_pairs(len(x))
    held = np.ones((len(x), 1))
    return _slope(x, y, held, "its mean is the same in every pair") | {"pairs": len(x)}


def order_effect(cells: pd.DataFrame, measure: str) -> Row:
    """The change for each later `position`, with a level for each pair and each condition.

    With two conditions in both orders, this is the usual test of a crossover's period effect.
    The effect size is the partial correlation.
    """
    need_pairs(cells["unit"].nunique())
    held = pd.get_dummies(cells[["unit", "condition"]].astype(str)).to_numpy(float)
    why_not = "order cannot be told from condition, as the order of conditions did not vary"
    if not cells["unit"].duplicated().any():
        why_not = "each pair has it for only one session"
    return _slope(cells["position"], cells[measure], held, why_not)


def _slope(x: "pd.Series[float]", y: "pd.Series[float]", held: Vectors, why_not: str) -> Row:
    """Least squares of y on x and the columns of `held`."""
    from statsmodels.regression.linear_model import OLS

    design = np.column_stack((x, held))
    if np.linalg.matrix_rank(design) == np.linalg.matrix_rank(held):
        raise NotComputed(why_not)
    fit = OLS(y.to_numpy(), np.column_stack((x, linalg.orth(held)))).fit()
    if not fit.df_resid or fit.ssr < _NO_SPREAD:
        raise NotComputed("nothing varies that would show the error")
    (low, high), t = fit.conf_int()[0], fit.tvalues[0]
    row = {"test": SLOPE, "difference": fit.params[0], "low": low, "high": high, "t": t}
    return row | {
        "df": fit.df_resid,
        "p": fit.pvalues[0],
        "effect_size": t / np.sqrt(t**2 + fit.df_resid),
    }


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
