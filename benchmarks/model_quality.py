"""`python -m benchmarks.model_quality DATA` prints the figures of docs/model.md.

Partners are simulated. DATA is the folder that holds the public `exes/` and `joint-simon/`; the
concept model was tuned on their odd-numbered pairs and on seeds below 1000.
"""

from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import click
import pandas as pd

from hri_active_inference.cli.options import EXISTING
from hri_active_inference.inference import make_model
from hri_active_inference.inference.maths import surprise
from hri_active_inference.simulation.arena import USUAL_RULES, Rules, Score, duel, play, score
from hri_active_inference.simulation.arena_partners import PARTNERS

SEEDS = range(1000, 1500)
PAPER = {"risk": "published", "guard": False, "gamma_min": 0.0, "break_ties": False}

View = list[tuple[str, bool, bool]]  # one person's trials: object, self touched, partner touched


class Prediction(NamedTuple):
    own_accuracy: float
    partner_accuracy: float
    partner_log_loss: float


def against(
    name: str, partner: str, seeds: range = SEEDS, shuffle: bool = False, **params: Any
) -> Score:
    return score(
        play(make_model(name, **params), PARTNERS[partner], seed, shuffle_synchrony=shuffle)
        for seed in seeds
    )


def against_itself(name: str, seeds: range = SEEDS, rules: Rules = USUAL_RULES) -> Score:
    return score(
        duel(make_model(name, agent_name="a"), make_model(name, agent_name="b"), seed, rules)
        for seed in seeds
    )


def exes(folder: Path) -> pd.DataFrame:
    """The one object is the high-paying target, and touching is going for it."""
    rounds = pd.read_csv(folder / "rounds.csv")
    return rounds.assign(
        object_id="high",
        a_touched=rounds.choice_1 == rounds.high_side,
        b_touched=rounds.choice_2 == rounds.high_side,
    )


def joint_simon(folder: Path) -> pd.DataFrame:
    return pd.read_csv(folder / "trials.csv")


def held_out(trials: pd.DataFrame) -> pd.DataFrame:
    return trials[trials.pair % 2 == 0]


def _views(trials: pd.DataFrame) -> Iterator[View]:
    for _, pair in trials.groupby("pair"):
        a, b = (pair[column].astype(bool).tolist() for column in ("a_touched", "b_touched"))
        yield list(zip(pair.object_id, a, b, strict=True))
        yield list(zip(pair.object_id, b, a, strict=True))


def predict(name: str, trials: pd.DataFrame, **params: Any) -> Prediction:
    """A new model shadows each person, and predicts each trial before it learns from it."""
    rows = []
    for view in _views(trials):
        model = make_model(name, **params)
        for object_id, own, partner in view:
            decision = model.decide(object_id, float("nan"), event_id=str(len(rows)))
            p = decision.p_partner
            rows.append(
                (decision.action == own, (p >= 0.5) == partner, surprise(p if partner else 1 - p))
            )
            model.observe(object_id, own, partner)
    return Prediction(*map(fmean, zip(*rows, strict=True)))


def _closed_loop() -> Iterator[tuple[str, str, Score]]:
    both = ("dual_layer", "concept")
    for partner in PARTNERS:
        for name in both:
            yield partner, name, against(name, partner)
    yield "drifting, synchrony shuffled", "concept", against("concept", "drifting", shuffle=True)
    for name in both:
        yield "itself", name, against_itself(name)
    for name in both:
        yield "itself, every reach lands", name, against_itself(name, rules=Rules(12, 12, False))
    for partner, name, params in [
        ("cooperative", "dual_layer", PAPER),
        ("cooperative", "dual_layer", {"gamma_min": 0.0, "gamma0": 0.0}),
        ("lapsing", "dual_layer", {"guard": False}),
        ("lapsing", "concept", {"guard_doubt": 0.0}),
    ]:
        yield partner, f"{name} {params}", against(name, partner, **params)


def _print(*cells: object) -> None:
    print("|", " | ".join(f"{c:.3f}" if isinstance(c, float) else str(c) for c in cells), "|")


def main(data: Path) -> None:
    _print("partner", "model", *Score._fields)
    for partner, name, result in _closed_loop():
        _print(partner, name, *result)
    for folder, read in (("exes", exes), ("joint-simon", joint_simon)):
        if not (data / folder).is_dir():
            print(f"\n{folder}: not measured, as {data / folder} is absent")
            continue
        trials = held_out(read(data / folder))
        print()
        _print(f"{folder}, {trials.pair.nunique()} held-out pairs", *Prediction._fields)
        for name in ("dual_layer", "concept", "counts", "repeat_last"):
            _print(name, *predict(name, trials))
        _print("dual_layer as printed", *predict("dual_layer", trials, **PAPER))


if __name__ == "__main__":
    click.command()(click.argument("data", type=EXISTING)(main))()
