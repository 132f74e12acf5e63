"""One session from start to end: gaze, synchrony, the model's expectations, and who touched."""

import numpy as np
import pandas as pd

from hri_active_inference.evaluation.traces import SessionTraces
from hri_active_inference.values import Agent, Vectors

from .chart import Axis, Figure, KeyEntry, Panel
from .figures import SIDE_COLOURS
from .parts import count
from .shapes import Colour, Text

_PLOT_PX, _ROW_PX = 52, 28
_MOST_SHADED, _MOST_NUMBERED = 120, 12
_ANGLES = {"left": "Gaze to the left (degrees)", "up": "Gaze upwards (degrees)"}
_NO_AXIS = Axis("", 0, 1)


def timeline(title: str, file: str, trials: pd.DataFrame, traces: SessionTraces) -> Figure:
    """`trials` are those of self's view."""
    spans, label = traces.spans, "Time in the session (s)"
    if spans is None:
        spans, label = (
            np.arange(1, len(trials) + 1)[:, None] + np.array([-0.4, 0.4]),
            "Trials in order",
        )
    times = [spans.ravel(), *(trace.time_s for trace in traces.gaze.values())]
    x = Axis.over(label, np.concatenate(times), 7, whole=True)
    panels = [_gaze(x, traces, angle) for angle in _ANGLES if traces.gaze]
    if traces.synchrony:
        panels.append(_synchrony(x, traces, spans, trials))
    panels += [_expectations(x, spans, trials), _outcomes(x, spans, trials)]
    key = [KeyEntry(side, colour) for side, colour in SIDE_COLOURS.items()]
    if traces.synchrony:
        key += [KeyEntry("synchrony", Colour.GREEN), KeyEntry("γ", Colour.INK, "bar", 3)]
        key += [KeyEntry("chance", Colour.MUTED, "dotted", 1)] if traces.chance else []
    if traces.spans is not None and len(trials) <= _MOST_SHADED:
        key.append(KeyEntry("object shown", Colour.SHADE, "bar", 12))
        for panel in panels:
            panel.shade(spans)
    caption = "A gap in a line is time with no valid value." if traces.gaze else ""
    if Agent.PARTNER in traces.gaze and traces.gaze[Agent.PARTNER].is_mirrored:
        caption += " The partner sits opposite, so their left and right are mirrored."
    basis = f"It shows {count(len(trials), 'trial')} of 1 pair, from self's side."
    return Figure(title, file, panels, basis, caption, key, stacked=True)


def _say(panel: Panel, text: str) -> None:
    panel.shapes.append(Text(0.5, panel.plot_px / 2 - 4, text, "middle", colour=Colour.MUTED))


def _gaze(x: Axis, traces: SessionTraces, angle: str) -> Panel:
    values = np.concatenate([getattr(trace, angle) for trace in traces.gaze.values()])
    y = Axis.over("", values, 4) if len(values) else _NO_AXIS
    panel = Panel(_ANGLES[angle], x, y, _PLOT_PX, x_labels=False)
    for agent, trace in traces.gaze.items():
        panel.line(trace.time_s, getattr(trace, angle), SIDE_COLOURS[agent.value], 0.9)
    if not len(values):
        _say(panel, "no valid gaze")
    return panel


def _synchrony(x: Axis, traces: SessionTraces, spans: Vectors, trials: pd.DataFrame) -> Panel:
    assert traces.synchrony
    title = "Synchrony, and the weight γ (0 to 1)"
    panel = Panel(title, x, Axis.share(""), _PLOT_PX, x_labels=False)
    if traces.chance:
        panel.level(traces.chance)
    panel.line(*traces.synchrony, Colour.GREEN)
    panel.bars(spans, trials["gamma"], Colour.INK, 2)
    if np.isnan(traces.synchrony[1]).all():
        _say(panel, "unknown: too little gaze from both")
    return panel


def _expectations(x: Axis, spans: Vectors, trials: pd.DataFrame) -> Panel:
    panel = Panel("The model's probability of a touch", x, Axis.share(""), _PLOT_PX, x_labels=False)
    panel.bars(spans, trials["p_partner"], SIDE_COLOURS["partner"], 5)
    panel.bars(spans, trials["p_touch"], SIDE_COLOURS["self"], 2.5)
    return panel


def _outcomes(x: Axis, spans: Vectors, trials: pd.DataFrame) -> Panel:
    rows = [
        ("model chose to touch", trials["action"] == 1, Colour.INK),
        ("self touched", trials["self_touched"] == 1, SIDE_COLOURS["self"]),
        ("partner touched", trials["partner_touched"] == 1, SIDE_COLOURS["partner"]),
    ]
    # Without its own row, an outcome that is unknown would read as nobody touching.
    rare = (("outcome unknown", ~trials["known"]), ("excluded", trials["excluded"] != ""))
    rows += [(name, marked, Colour.GREY) for name, marked in rare if marked.any()]
    height = _ROW_PX * len(rows) + 18
    panel = Panel("Trials, by their numbers", x, Axis("", height, 0), height)
    step = -(-len(trials) // _MOST_NUMBERED)
    places, last = x.place(spans.mean(axis=1))[::step].tolist(), -1.0
    for at, number in zip(places, trials["trial"][::step], strict=True):
        if at - last > 0.03 * len(number):
            panel.shapes.append(Text(at, 12, number[:6], "middle"))
            last = at
    for place, (name, marked, colour) in enumerate(rows):
        y = 16 + _ROW_PX * place
        panel.shapes.append(Text(0, y + 12, name, dx=4, colour=Colour.MUTED))
        panel.bars(spans[marked.to_numpy()], y + 22, colour, 8)
    return panel
