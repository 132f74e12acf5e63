"""One session from start to end: gaze, synchrony, beliefs and decisions."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from hri_active_inference.evaluation.views import View
from hri_active_inference.gaze import GazeStream
from hri_active_inference.parameters.synchrony import SynchronyParameters
from hri_active_inference.stamps import NS_PER_S, to_seconds
from hri_active_inference.synchrony import sliding_streams
from hri_active_inference.synchrony.fading import LATTICE_NS
from hri_active_inference.synchrony.own_axes import OwnAxes
from hri_active_inference.values import Agent, Stamps, Vectors

from .drawing import GREEN, GREY, INK, SIDE_COLOURS, WIDTH_IN, as_svg, short

_MOST_POINTS = 700  # in a line
_MOST_NAMED_TRIALS = 48
_MOST_MARKED_TRIALS = 300
_LONGEST_HOP_S = 5.0
_PANEL_IN, _MARGIN_IN, _NAMES_IN = 0.85, 0.5, 0.8
_LEGEND = {"loc": "center left", "bbox_to_anchor": (1.0, 0.5), "handlelength": 1.2}


@dataclass(frozen=True)
class _Clock:
    start_ns: int

    def __call__(self, stamps_ns: Stamps) -> Vectors:
        return (stamps_ns - self.start_ns) / NS_PER_S


@as_svg
def timeline(view: View, parameters: SynchronyParameters) -> Figure:
    gaze, records = view.recording.gaze, view.decisions.trials
    trials = pd.DataFrame([record.row() for record in records])
    onsets_ns = np.array([record.event.stamp_ns for record in records])
    clock = _Clock(min([onsets_ns[0], *(stream.stamp_ns[0] for stream in gaze.values())]))
    timed, named = view.session.timed, len(trials) <= _MOST_NAMED_TRIALS
    trials["x"] = clock(onsets_ns) if timed else np.arange(1.0, len(trials) + 1)
    trials["width"] = [to_seconds(r.event.duration_ns) if timed else 0.0 for r in records]

    panels = 2 + 2 * bool(gaze) + (len(gaze) == len(Agent))
    top_in = _NAMES_IN if named else 0.1
    height = panels * _PANEL_IN + _MARGIN_IN + top_in
    figure = Figure((WIDTH_IN, height))
    edges = {
        "left": 0.125,
        "right": 0.86,
        "bottom": _MARGIN_IN / height,
        "top": 1 - top_in / height,
    }
    axes = list(figure.subplots(panels, sharex=True, gridspec_kw=edges | {"hspace": 0.25}))
    if gaze:
        _gaze(axes[:2], gaze, clock, parameters)
    if len(gaze) == len(Agent):
        _synchrony(axes[2], gaze, parameters, clock)
    _beliefs(axes[-2], trials)
    _decisions(axes[-1], trials)
    for panel in axes[:-1]:
        panel.xaxis.set_visible(False)
    axes[-1].set_xlabel("time (s)" if timed else "trial")
    axes[-1].margins(x=0.01)
    if named:
        _name_showings(axes, trials)
    return figure


def _name_showings(axes: list[Axes], trials: pd.DataFrame) -> None:
    spans = trials[["x", "width"]].to_numpy().tolist()
    for panel in axes:
        where = panel.get_xaxis_transform()
        panel.broken_barh(spans, (0, 1), transform=where, color="#f1f3f4", zorder=0)
        panel.margins(x=0.01)
    for (x, width), name in zip(spans, trials["object_id"], strict=True):
        where = axes[0].get_xaxis_transform()
        style = {"rotation": 40, "rotation_mode": "anchor", "size": 7}
        axes[0].text(x + width / 2, 1.05, short(name), style, transform=where)


def _gaze(
    axes: list[Axes],
    gaze: Mapping[Agent, GazeStream],
    clock: _Clock,
    parameters: SynchronyParameters,
) -> None:
    own_axes = OwnAxes(gaze)
    for agent, stream in gaze.items():
        shown = own_axes.turned(agent, stream[:: -(-len(stream) // _MOST_POINTS)])
        x, y, z = np.where(shown.valid[:, None], shown.direction, np.nan).T
        flips = [
            agent is Agent.PARTNER and layout.is_facing(parameters.arrangement == "facing")
            for layout in own_axes.layouts(shown.stamp_ns)
        ]
        angles = np.arctan2(np.where(flips, -y, y), x), np.arctan2(z, np.hypot(x, y))
        for panel, angle in zip(axes, np.degrees(angles), strict=True):
            label = f"{agent.value},\nmirrored" if np.mean(flips) > 0.5 else agent.value
            colour = SIDE_COLOURS[agent.value]
            panel.plot(clock(shown.stamp_ns), angle, color=colour, linewidth=0.7, label=label)
    for panel, name in zip(axes, ("gaze left (°)", "gaze up (°)"), strict=True):
        _title(panel, name)
        panel.locator_params("y", nbins=3)
    axes[0].legend(**_LEGEND)


def _synchrony(
    panel: Axes, gaze: Mapping[Agent, GazeStream], parameters: SynchronyParameters, clock: _Clock
) -> None:
    own, other = gaze[Agent.SELF], gaze[Agent.PARTNER]
    # The index measures a window at each point of its lattice anyway, so those cost nothing more.
    lattice_s = to_seconds(LATTICE_NS)
    steps = max(1, round(clock(own.stamp_ns)[-1] / _MOST_POINTS / lattice_s))
    hop_s = min(steps * lattice_s, _LONGEST_HOP_S)
    series = sliding_streams(own, other, parameters.model_copy(update={"hop_s": hop_s}))
    panel.plot(clock(series.end_ns), series.value, color=GREEN, linewidth=1)
    if parameters.index == "calibrated":
        panel.axhline(0.5, color=GREY, linewidth=0.8, linestyle=":")
    panel.set(ylim=(-0.08, 1.08), yticks=(0, 0.5, 1))
    _title(panel, "synchrony")


def _beliefs(panel: Axes, trials: pd.DataFrame) -> None:
    for name, side, label in (
        ("p_partner", "partner", "P(partner)"),
        ("p_touch", "self", "π(touch)"),
    ):
        panel.plot(
            trials["x"] + trials["width"] / 2,
            trials[name],
            "o" if side == "partner" else "D",
            color=SIDE_COLOURS[side],
            markersize=4 if len(trials) <= _MOST_NAMED_TRIALS else 1.5,
            fillstyle="full" if side == "partner" else "none",
            label=label,
            rasterized=len(trials) > _MOST_MARKED_TRIALS,
        )
    panel.set(ylim=(-0.12, 1.12), yticks=(0, 0.5, 1))
    panel.legend(**_LEGEND)
    _title(panel, "beliefs")


def _decisions(panel: Axes, trials: pd.DataFrame) -> None:
    rows = {
        "partner touched": ("partner_touched", SIDE_COLOURS["partner"]),
        "self touched": ("self_touched", SIDE_COLOURS["self"]),
        "model: touch": ("action", INK),
    }
    # Without this row, an outcome that is unknown would read as nobody touching.
    trials = trials.assign(unlearned=1 - trials["learned"])
    if trials["unlearned"].any():
        rows = {"not learned from": ("unlearned", GREY)} | rows
    for height, (name, colour) in enumerate(rows.values()):
        x = (trials["x"] + trials["width"] / 2)[trials[name] == 1]
        marker = "s" if len(trials) <= _MOST_NAMED_TRIALS else "|"
        many = len(trials) > _MOST_MARKED_TRIALS
        panel.plot(x, [height] * len(x), marker, color=colour, markersize=7, rasterized=many)
    panel.set_yticks(range(len(rows)), list(rows))
    panel.set_ylim(-0.6, len(rows) - 0.4)


def _title(panel: Axes, text: str) -> None:
    panel.text(-0.052, 0.5, text, transform=panel.transAxes, ha="right", va="center", size=8)
