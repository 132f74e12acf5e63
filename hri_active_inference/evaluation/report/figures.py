"""The figures that sum up a study. Each is drawn from one of its tables."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from hri_active_inference.evaluation.synchrony_tables import CAUSAL, CHANCE

from .drawing import BLUE, GREEN, GREY, INK, ORANGE, SIDE_COLOURS, WIDTH_IN, as_svg, short

_MOST_PANELS = 6
_MOST_MARKERS = 30
# The lines often coincide, so each is thinner than the one beneath it.
_GAMMA_LINES = (("#c9cdd1", 7.5), ("#f0b27a", 5.0), (GREEN, 2.8), (INK, 0.9))


def _conditions(table: pd.DataFrame) -> list[tuple[str, pd.DataFrame]]:
    return [(short(str(name)), part) for name, part in table.groupby("condition")][:_MOST_PANELS]


@as_svg
def by_trial(table: pd.DataFrame, column: str, label: str, trial_label: str) -> Figure:
    parts = _conditions(table)
    figure = Figure((WIDTH_IN, 2.6), layout="constrained")
    axes = figure.subplots(1, len(parts), sharey=True, squeeze=False)[0]
    for panel, (condition, part) in zip(axes, parts, strict=True):
        for (gamma0, line), (colour, width) in zip(
            part.groupby("gamma0"), _GAMMA_LINES, strict=True
        ):
            width = width if len(line) <= _MOST_MARKERS else width / 2
            marker = "o" if len(line) == 1 else ""
            name = f"γ0 = {gamma0:g}"
            panel.plot(
                line["trial"], line[column], color=colour, lw=width, marker=marker, label=name
            )
        panel.set(title=condition, xlabel=trial_label)
        panel.xaxis.set_major_locator(MaxNLocator(integer=True))
        if column.endswith("accuracy"):
            panel.set_ylim(-0.03, 1.03)
            panel.axhline(0.5, color=GREY, linewidth=0.8, linestyle=":")
    axes[0].set_ylabel(label)
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside right center")
    return figure


@as_svg
def trajectories(table: pd.DataFrame) -> Figure:
    parts = _conditions(table)
    figure = Figure((WIDTH_IN, 0.6 + 1.6 * len(parts)), layout="constrained")
    axes = figure.subplots(len(parts), 3, sharex=True, sharey="col", squeeze=False)
    for row, (condition, part) in zip(axes, parts, strict=True):
        for panel, axis in zip(row, "xyz", strict=True):
            for side, colour in SIDE_COLOURS.items():
                line = part[part["side"] == side]
                panel.plot(line["time_s"], line[axis], color=colour, label=side)
        row[0].set_ylabel(condition, size=10)
    for top, bottom, name in zip(
        axes[0], axes[-1], ("x (forward)", "y (left)", "z (up)"), strict=True
    ):
        top.set_title(name)
        bottom.set_xlabel("time since the onset (s)")
    figure.legend(*axes[0, 0].get_legend_handles_labels(), loc="outside right center")
    return figure


@as_svg
def deviations(table: pd.DataFrame) -> Figure:
    parts = list(table.groupby("difficulty"))[:_MOST_PANELS]
    figure = Figure((WIDTH_IN, 2.8), layout="constrained")
    axes = figure.subplots(1, len(parts), sharey=True, squeeze=False)[0]
    for panel, (difficulty, part) in zip(axes, parts, strict=True):
        for period, cell in part.groupby("period"):
            values, x = cell["deviation"].to_numpy(), float(str(period))
            panel.boxplot(
                values, positions=[x], widths=0.5, showfliers=False, medianprops={"color": ORANGE}
            )
            panel.plot(
                x + np.linspace(-0.18, 0.18, len(values)), values, "o", color=BLUE, alpha=0.6
            )
        periods = sorted(part["period"].unique())
        panel.set_xticks(periods, map(str, periods))
        panel.axhline(0, color=GREY, linewidth=0.8, linestyle=":")
        panel.set(title=short(str(difficulty)), xlabel="third of the session")
    axes[0].set_ylabel("accuracy less the population's")
    return figure


@as_svg
def synchrony(table: pd.DataFrame, titles: dict[str, str]) -> Figure:
    figure = Figure((WIDTH_IN, 2.9), layout="constrained")
    axes = figure.subplots(1, len(titles))
    for panel, (measure, title) in zip(axes, titles.items(), strict=True):
        parts = _conditions(table)
        for place, (_, part) in enumerate(parts):
            means = part.groupby("unit")[[CHANCE + measure, measure]].mean().to_numpy().T
            x = place - 0.2, place + 0.2
            panel.plot(x, means, color=GREY, linewidth=0.6)
            for at, values, colour, name in zip(
                x, means, (GREY, GREEN), ("with a stranger", "with their partner"), strict=True
            ):
                label = None if place else name
                panel.plot([at] * len(values), values, "o", color=colour, label=label)
        panel.set_xticks(range(len(parts)), [name for name, _ in parts])
        panel.set_xlim(-0.5, len(parts) - 0.5)
        panel.set_title(title, color=INK, weight="bold" if measure == CAUSAL else "normal")
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return figure
