"""The three shapes that figures are made of.

A plotting library takes a fifth of a second for each figure, and a study has dozens. These are also
free to stretch with the page while their text keeps its size: x is a share of the panel's width,
and y and all sizes are CSS pixels, downwards.
"""

from enum import Enum
from typing import Literal, NamedTuple

import numpy as np

from hri_active_inference.values import Vectors

TEXT_PX = 12
_LONGEST_TEXT = 44


class Colour(Enum):
    """On white. The bright ones are Okabe and Ito's, which stay apart for colour-blind readers."""

    INK = "#202124"
    MUTED = "#5f6368"
    GREY = "#9aa0a6"
    PALE = "#c9cdd1"
    SHADE = "#f1f3f4"
    BLUE = "#0072b2"
    ORANGE = "#d55e00"
    YELLOW = "#e69f00"
    GREEN = "#009e73"


class Stroke(NamedTuple):
    """A line that breaks at each NaN."""

    x: Vectors
    y: Vectors
    colour: Colour
    width: float = 1.0
    style: Literal["line", "dotted", "bar"] = "line"  # a bar's ends are cut square

    def spelt(self, move: str, line: str, x: Vectors, y: Vectors) -> str:
        """Its points, which have been placed at x and y, through the two % templates."""
        points, start, runs = np.column_stack((x, y)).ravel().tolist(), 0, []
        for stop in [*np.flatnonzero(np.isnan(x + y)).tolist(), len(x)]:
            if stop > start:
                # A lone point is given twice, so that it shows as a dot.
                run = points[2 * start : 2 * stop] * (2 if stop == start + 1 else 1)
                runs.append((move + line * (len(run) // 2 - 1)) % tuple(run))
            start = stop + 1
        return "".join(runs)


class Dot(NamedTuple):
    x: float
    y: float
    colour: Colour
    radius: float = 3.0
    hollow: bool = False


class Text(NamedTuple):
    x: float
    y: float  # of its baseline
    text: str
    anchor: Literal["start", "middle", "end"] = "start"
    dx: float = 0.0  # pixels to the right of x
    colour: Colour = Colour.INK
    upright: bool = False  # it reads upwards; only at x = 0
    size: float = TEXT_PX


Shape = Stroke | Dot | Text


class Placed(NamedTuple):
    """Shapes on a sheet: their x of 0 lies at `left`, and 1 at `left + width`."""

    left: float
    top: float
    width: float
    shapes: list[Shape]


def segment(
    x: tuple[float, float], y: tuple[float, float], colour: Colour, width: float = 1.0
) -> Stroke:
    return Stroke(np.array(x, float), np.array(y, float), colour, width)


def printable(text: str) -> str:
    """With no character that XML forbids."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c == "\N{NO-BREAK SPACE}" else "?" for c in text)


def short(text: str, longest: int = _LONGEST_TEXT) -> str:
    """A label of bounded length. Its end is kept, as that is where like names differ."""
    half = longest // 2
    return text if len(text) <= longest else f"{text[:half]}…{text[1 - half :]}"
