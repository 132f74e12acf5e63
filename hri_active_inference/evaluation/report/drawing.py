"""The look that all figures share, and their way to SVG."""

import io
import re
import warnings
from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec

import matplotlib as mpl
from matplotlib.figure import Figure

Arguments = ParamSpec("Arguments")

WIDTH_IN = 10.0
# Okabe and Ito's colours, which stay apart for colour-blind readers.
BLUE, ORANGE, GREEN, GREY, INK = "#0072b2", "#d55e00", "#009e73", "#9aa0a6", "#202124"
SIDE_COLOURS = {"self": BLUE, "partner": ORANGE}
_LONGEST_TEXT = 24
_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "hri",  # the same bytes at every run
    "text.parse_math": False,  # a label with a dollar sign is text
    "font.sans-serif": ["DejaVu Sans", "Helvetica", "Arial"],
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "xtick.color": GREY,
    "ytick.color": GREY,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "legend.frameon": False,
    "lines.linewidth": 1.4,
    "lines.markersize": 4,
}
_PATH = re.compile(r' d="[^"]*"')
_FINE_DIGITS = re.compile(r"(?<=\.\d)\d+| (?=\n)|\n *")


def as_svg(draw: Callable[Arguments, Figure]) -> Callable[Arguments, str]:
    """Draw in this style, whatever the user's matplotlibrc says, and give the SVG's text."""

    @wraps(draw)
    def drawn(*args: Arguments.args, **kwargs: Arguments.kwargs) -> str:
        text = io.StringIO()
        with mpl.rc_context(), warnings.catch_warnings():
            mpl.rcdefaults()
            mpl.rcParams.update(_STYLE)
            warnings.filterwarnings("ignore", "Glyph")  # the reader's fonts draw the text
            draw(*args, **kwargs).savefig(text, format="svg", metadata={"Date": None})
        # A tenth of a point is finer than a screen or a printer, and halves the file.
        return _PATH.sub(lambda path: _FINE_DIGITS.sub("", path[0]), text.getvalue())

    return drawn


def short(text: str) -> str:
    """A user's text as a label: of bounded length, and with no character that XML forbids."""
    text = "".join(character if character.isprintable() else "?" for character in text)
    return text if len(text) <= _LONGEST_TEXT else text[: _LONGEST_TEXT - 1] + "…"
