"""Axes, panels and figures, from values in the data's own units."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from hri_active_inference.values import Vectors

from .shapes import Colour, Dot, Shape, Stroke, Text, segment

RIGHT_PX = 10  # beside a panel, for the last label of its x axis
_DIGIT_PX, _LEAST_LEFT_PX = 7.5, 40
_PAD = 0.04  # of an axis' range, at each end
_LABELS_PX = 38


class Axis(NamedTuple):
    label: str
    low: float
    high: float
    ticks: Sequence[float] = ()

    @classmethod
    def over(cls, label: str, values: ArrayLike, ticks: int = 5, *, whole: bool = False) -> "Axis":
        """One that holds these values, with at most `ticks` round ones."""
        known = np.asarray(values, float)
        known = known[np.isfinite(known)]
        low, high = (float(known.min()), float(known.max())) if known.size else (0.0, 1.0)
        if math.isclose(low, high, abs_tol=1e-9):
            low, high = low - 0.5, high + 0.5
        pad = _PAD * (high - low)
        low, high = low - pad, high + pad
        least = max((high - low) / ticks, 1.0 if whole else 0.0)
        power = 10.0 ** math.floor(math.log10(least))
        step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)
        places = range(math.ceil(low / step), math.floor(high / step) + 1)
        return cls(label, low, high, [place * step for place in places])

    @classmethod
    def share(cls, label: str) -> "Axis":
        return cls(label, -_PAD, 1 + _PAD, (0, 0.5, 1))

    def place(self, values: ArrayLike) -> Vectors:
        return (np.asarray(values, np.float64) - self.low) / (self.high - self.low)


def _tick_text(value: float) -> str:
    return f"{value + 0.0:.8g}".replace("-", "−")


class Panel:
    """One plot. With no y axis, y is pixels from its top."""

    def __init__(
        self, title: str, x: Axis, y: Axis | None, plot_px: float, *, x_labels: bool = True
    ) -> None:
        self.title, self.x, self._y, self.plot_px = title, x, y, plot_px
        self.height = plot_px + (_LABELS_PX if x_labels else 4)
        self.left_px: float = RIGHT_PX
        self.shapes: list[Shape] = []
        self._rules: list[tuple[float, float]] = []
        self._rule((0, 1), (plot_px, plot_px))
        if x_labels:
            self._draw_x_axis()
        if y:
            self._draw_y_axis(y)
        across, down = np.array(self._rules).T
        self.shapes.append(Stroke(across, down, Colour.GREY))

    def _rule(self, x: tuple[float, float], y: tuple[float, float]) -> None:
        self._rules += [*zip(x, y, strict=True), (math.nan, math.nan)]

    def _draw_x_axis(self) -> None:
        bottom = self.plot_px
        for value, x in zip(self.x.ticks, self.x.place(self.x.ticks).tolist(), strict=True):
            self._rule((x, x), (bottom, bottom + 4))
            self.shapes.append(Text(x, bottom + 17, _tick_text(value), "middle"))
        self.shapes.append(Text(0.5, bottom + 33, self.x.label, "middle"))

    def _draw_y_axis(self, axis: Axis) -> None:
        self._rule((0, 0), (0, self.plot_px))
        for value, y in zip(axis.ticks, self._down(axis.ticks).tolist(), strict=True):
            self._rule((0, 0.008), (y, y))
            self.shapes.append(Text(0, y + 4, _tick_text(value), "end", -5))
        self.left_px = _LEAST_LEFT_PX
        if axis.label:
            dx = -12 - _DIGIT_PX * max(len(_tick_text(value)) for value in axis.ticks)
            self.shapes.append(Text(0, self.plot_px / 2, axis.label, "middle", dx, upright=True))
            self.left_px = 12 - dx

    def _down(self, values: ArrayLike) -> Vectors:
        if self._y is None:
            return np.asarray(values, float)
        return (1 - self._y.place(values)) * self.plot_px

    def line(self, x: ArrayLike, y: ArrayLike, colour: Colour, width: float = 1.4) -> None:
        self.shapes.append(Stroke(self.x.place(x), self._down(y), colour, width))

    def dots(self, x: ArrayLike, y: ArrayLike, colour: Colour, *, hollow: bool = False) -> None:
        points = zip(self.x.place(x).tolist(), self._down(y).tolist(), strict=True)
        self.shapes += [Dot(*p, colour, hollow=hollow) for p in points if math.isfinite(sum(p))]

    def bars(self, spans: Vectors, y: ArrayLike, colour: Colour, width: float) -> None:
        """A level bar over each span of x."""
        self.shapes.append(self._bars(spans, self._down(y), colour, width))

    def shade(self, spans: Vectors) -> None:
        self.shapes.insert(0, self._bars(spans, self.plot_px / 2, Colour.SHADE, self.plot_px))

    def _bars(self, spans: Vectors, y: ArrayLike, colour: Colour, width: float) -> Stroke:
        start, end = self.x.place(spans).T
        x = np.column_stack((start, np.maximum(end, start + 0.001), np.full(len(start), np.nan)))
        return Stroke(x.ravel(), np.repeat(np.broadcast_to(y, len(start)), 3), colour, width, "bar")

    def level(self, y: float) -> None:
        """A dotted line to compare with."""
        at = float(self._down(y))
        self.shapes.append(segment((0, 1), (at, at), Colour.MUTED)._replace(style="dotted"))


class KeyEntry(NamedTuple):
    label: str
    colour: Colour
    mark: Literal["line", "dotted", "bar", "dot", "ring"] = "line"
    width: float = 2.0

    def shape(self, y: float) -> Shape:
        if self.mark in ("dot", "ring"):
            return Dot(0.5, y, self.colour, hollow=self.mark == "ring")
        return segment((0.15, 0.85), (y, y), self.colour, self.width)._replace(style=self.mark)


@dataclass(frozen=True)
class Figure:
    title: str
    file: str  # under figures/, without its suffix
    panels: Sequence[Panel]
    basis: str  # the sentence that says how many trials and pairs it rests on
    caption: str = ""
    key: Sequence[KeyEntry] = field(default_factory=list)
    stacked: bool = False  # its panels share their x axis, and take the whole width
    folded: bool = False
