"""The models that are compared, each as changes to the settings in use."""

from collections.abc import Mapping
from typing import Any
from zlib import crc32

import numpy as np

from hri_active_inference.parameters.model import ModelParameters
from hri_active_inference.session.transcript import PREDICTED, Transcript
from hri_active_inference.values import Vectors

from .metrics import surprise

GAMMA0_SWEEP = (0.0, 0.1, 0.5, 0.9)
SET_BY_SWEEP = ("model", "gamma0", "gamma_min")
BASELINE = "counts"
PAPER_BEST = "dual_layer (kl=layers, gamma_on=risk)"
RIVALS = ("concept", BASELINE, "repeat_last")
VARIANTS: dict[str, dict[str, Any]] = {
    **{
        f"dual_layer (kl={kl}, gamma_on={term})": {
            "model": "dual_layer",
            "kl": kl,
            "gamma_on": term,
        }
        for kl in ("layers", "successive")
        for term in ("risk", "kl", "both")
    },
    **{name: {"model": name} for name in RIVALS},
}
TARGETS = {"partner": ("p_partner", "partner_touched"), "self": ("p_touch", "self_touched")}
_USING_GAZE = ("dual_layer", "concept")
_SHUFFLES = 20


def variant_of(parameters: Mapping[str, Any]) -> str:
    """The name of the variant that these settings choose."""
    chosen = (name for name, own in VARIANTS.items() if own.items() <= parameters.items())
    return next(chosen, str(parameters["model"]))


def play_variants(transcript: Transcript, base: ModelParameters) -> dict[str, Vectors]:
    return {name: transcript.play(base.model_copy(update=new)) for name, new in VARIANTS.items()}


def play_sweep(transcript: Transcript, base: ModelParameters) -> dict[float, Vectors]:
    """`dual_layer` at each γ0, with no floor under γ."""
    paper = base.model_copy(update={"model": "dual_layer", "gamma_min": 0.0})
    return {g: transcript.play(paper.model_copy(update={"gamma0": g})) for g in GAMMA0_SWEEP}


def play_ablation(
    transcript: Transcript, base: ModelParameters, seed: str
) -> dict[tuple[str, str], Vectors]:
    """By model and target: each trial's log loss, and its mean with shuffled synchrony."""
    random = np.random.default_rng(crc32(seed.encode(errors="replace")))
    transcripts = [transcript, *(transcript.shuffled(random) for _ in range(_SHUFFLES))]
    losses = {}
    for model in _USING_GAZE:
        runs = np.array([run.play(base.model_copy(update={"model": model})) for run in transcripts])
        for target, (predicted, happened) in TARGETS.items():
            truth = np.array([getattr(trial, happened) for trial in transcript.trials])
            loss = surprise(runs[:, :, PREDICTED.index(predicted)], truth)
            # Differences first, so that a prediction that ignores gaze gains exactly nothing.
            gain = (loss[1:] - loss[0]).mean(axis=0)
            losses[model, target] = np.column_stack((loss[0], loss[0] + gain))
    return losses
