"""A simulated person and an arm clear a laid table: `python -m benchmarks.table_quality [N]`."""

import sys
from dataclasses import replace
from math import isnan
from statistics import fmean

from joblib import Parallel, delayed

from hri_active_inference.simulation.laid_table import Conditions, LaidTable
from hri_active_inference.values import Agent

LAYINGS = 3
USUAL = Conditions()
VARIANTS = {
    "defaults": USUAL,
    "without claims": replace(USUAL, claims=False),
    "gaze shuffled": replace(USUAL, gaze="shuffled"),
    "no gaze": replace(USUAL, gaze="none"),
}


def session(seed, conditions):
    table = LaidTable(seed, conditions)
    return [table.clear() for _ in range(LAYINGS)]


def figures(sessions):
    first = [layings[0] for layings in sessions]
    later = [laying for layings in sessions for laying in layings[1:]]

    def taken(layings):
        return fmean(
            laying.taken_by.get(name) is Agent.SELF
            for laying in layings
            for name, owner in laying.owners.items()
            if owner is Agent.PARTNER
        )

    def seconds(layings):
        return fmean(laying.seconds for laying in layings if not isnan(laying.seconds))

    return {
        "cleared": fmean(not isnan(laying.seconds) for laying in first + later),
        "taken_first": taken(first),
        "taken_later": taken(later),
        "contested": sum(len(laying.contested) for laying in first + later),
        "first_s": seconds(first),
        "later_s": seconds(later),
    }


def main(count=500, names=VARIANTS):
    print("| | cleared | their objects taken, first laying | later | contested | first | later |")
    print("|---|---|---|---|---|---|---|")
    for name in names:
        runs = Parallel(-1)(delayed(session)(seed, VARIANTS[name]) for seed in range(count))
        row = "{cleared:.1%} | {taken_first:.2%} | {taken_later:.2%} | {contested} | "
        row += "{first_s:.1f} s | {later_s:.1f} s"
        print(f"| {name} | {row.format(**figures(runs)).replace('%', ' %')} |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
