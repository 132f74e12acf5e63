"""The head at the simulated table: `python -m benchmarks.head_quality [SESSIONS]`."""

import sys
from dataclasses import replace
from math import isnan, nan
from statistics import fmean, pstdev

from hri_active_inference.simulation.laid_table import Conditions, LaidTable
from hri_active_inference.values import Action, Intention

LAYINGS = 3
SENSORS = {
    "a head camera alone": {},
    "the same, with 3° of gaze noise": {"gaze_error_deg": 3.0},
    "fixed sensors": {"head_camera_sees": []},
}


def _indices(heard):
    intentions = (value for value in heard if isinstance(value, Intention))
    return [i.synchrony for i in intentions if i.action is not Action.WITHDRAW]


def _known(values):
    return [value for value in values if not isnan(value)]


def figures(seeds, responsiveness, settings, layings=LAYINGS):
    usual = Conditions()
    conditions = replace(
        usual,
        habits=replace(usual.habits, responsiveness=responsiveness),
        settings=settings,
        gaze_noise_deg=settings.get("gaze_error_deg", usual.gaze_noise_deg),
        has_head=True,
    )
    sessions, seconds = [], []
    for seed in seeds:
        table = LaidTable(seed, conditions)
        seconds += [table.clear().seconds for _ in range(layings)]
        sessions.append(_indices(table.heard))
    decided = [index for session in sessions for index in session]
    known, cleared = _known(decided), _known(seconds)
    means = [fmean(own) for session in sessions if (own := _known(session))]
    return {
        "index": fmean(known or [nan]),
        "spread": pstdev(means) if means else nan,
        "known": len(known) / len(decided),
        "cleared": len(cleared) / len(seconds),
        "seconds": fmean(cleared or [nan]),
    }


def main(count=8):
    print("| sensors | follows | index | known | cleared | a laying |")
    print("|---" * 6 + "|")
    row = "{index:.2f} ± {spread:.2f} | {known:.0%} | {cleared:.0%} | {seconds:.0f} s"
    for name, settings in SENSORS.items():
        for responsiveness in (0.0, 0.8):
            found = row.format(**figures(range(count), responsiveness, settings))
            print(f"| {name} | {responsiveness:.0%} | {found} |".replace("%", " %"), flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
