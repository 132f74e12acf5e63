"""The kinds of panel that sum up a study. Each has room for any number of conditions."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from hri_active_inference.evaluation.statistics import UNBOUNDED, level_of_pairs

from .chart import Axis, KeyEntry, Panel
from .shapes import Colour, Dot, Text, segment, short

SIDE_COLOURS = {"self": Colour.BLUE, "partner": Colour.ORANGE}
MEAN_KEY = KeyEntry("mean, and its 95 % interval", Colour.INK)
PAIR_KEY = KeyEntry("one pair", Colour.BLUE, "dot")
_PLOT_PX, _LABEL_PX, _STRIP_PX = 150, 19, 26
_MOST_THICK_POINTS = 30


class Strip(NamedTuple):
    """One value for each pair, and how their dots look."""

    values: "pd.Series[float]"
    look: KeyEntry = PAIR_KEY


def dot_rows(
    title: str,
    label: str,
    rows: Mapping[str, Sequence[Strip] | str],
    bounds: tuple[float, float] = UNBOUNDED,
) -> Panel:
    """A labelled row of dots for each group, over their mean. A text says why a row has none."""
    strips = [strip for row in rows.values() if not isinstance(row, str) for strip in row]
    levels = [level_of_pairs(strip.values, bounds) for strip in strips]
    ends = [level[end] for level in levels for end in ("low", "high")]
    x = Axis.over(label, np.concatenate([ends, *(strip.values for strip in strips)]), 7)
    lines = sum(1 if isinstance(row, str) else len(row) for row in rows.values())
    panel = Panel(title, x, None, len(rows) * _LABEL_PX + lines * _STRIP_PX)
    y, remaining = 0, iter(levels)
    for name, row in rows.items():
        panel.shapes += [segment((0, 1), (y, y), Colour.PALE, 0.6), Text(0, y + 14, short(name))]
        y += _LABEL_PX
        if isinstance(row, str):
            panel.shapes.append(Text(0.5, y + 12, row, "middle", colour=Colour.MUTED))
            y += _STRIP_PX
            continue
        for (values, look), level in zip(row, remaining, strict=False):
            spread = y + 6 + 3 * np.sin(2.4 * np.arange(len(values)))  # so that equal ones show
            panel.dots(values, spread, look.colour, hollow=look.mark == "ring")
            panel.line([level["low"], level["high"]], [y + 17] * 2, Colour.INK)
            if pd.notna(level["mean"]):
                panel.shapes.append(Dot(float(x.place(level["mean"])), y + 17, Colour.INK, 3.2))
            y += _STRIP_PX
    return panel


def lines(
    title: str, x: Axis, y: Axis, series: Sequence[tuple["pd.Series[float]", KeyEntry]]
) -> Panel:
    """Each series over its index."""
    panel = Panel(title, x, y, _PLOT_PX)
    for values, look in series:
        is_crowded = len(values) > _MOST_THICK_POINTS and look.width > 2
        panel.line(values.index, values, look.colour, look.width / 2 if is_crowded else look.width)
    return panel
