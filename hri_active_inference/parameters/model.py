"""Settings of the models."""

from typing import Literal

from .base import Parameters, setting


class ModelParameters(Parameters):
    """Model"""

    model: Literal["dual_layer", "concept", "counts", "repeat_last"] = setting(
        "dual_layer", "Which model decides."
    )
    scope: Literal["object", "pooled"] = setting(
        "object", "Keep beliefs for each object, or one set for all. The guard is always by object."
    )
    guard: bool = setting(
        True,
        "Leave an object that the partner touched in any of its last three trials. One "
        "exception: `concept` reaches, after waiting in full, if it takes that touch for a "
        "lapse or a turn. `guard_doubt: 0` removes the exception.",
    )
    break_ties: bool = setting(
        True,
        "After both have grabbed an object, yield on the toss of a coin until one has had it "
        "alone. `concept` always does. Offline the default is false, unless the bag recorded "
        "otherwise.",
    )
    gamma0: float = setting(0.9, "γ0: precision at full synchrony.", ge=0, le=10, live=True)
    gamma_min: float = setting(0.1, "The least γ, at any synchrony.", ge=0, le=10, live=True)
    tau: float = setting(1.0, "τ: temperature of π = softmax(−G/τ).", ge=1e-6, le=1e6, live=True)
    lambda0: float = setting(1.0, "λ0: weight of the risk term.", ge=0, le=1000, live=True)
    kappa: float = setting(0.1, "κ: weight of the KL term.", ge=0, le=1000, live=True)
    alpha: float = setting(
        0.8,
        "α: weight of the newest trial in the fast layer of `dual_layer`.",
        ge=0,
        le=1,
        live=True,
    )
    risk: Literal["agreement", "published"] = setting(
        "agreement",
        "For `dual_layer`. `agreement`: both touching and both leaving are costly. `published`: as "
        "printed, any touch by the partner is costly, so a robot reaches for their objects.",
    )
    kl: Literal["layers", "successive"] = setting(
        "layers",
        "For `dual_layer`: compare the fast layer with the slow one, or with its last value.",
    )
    gamma_on: Literal["risk", "kl", "both"] = setting(
        "risk", "For `dual_layer`: which terms of G are multiplied by γ."
    )
    lapse: float = setting(
        0.1,
        "For `concept` and `repeat_last`: how often the partner acts against their own habit.",
        ge=0.001,
        le=0.4,
        live=True,
    )
    change_rate: float = setting(
        0.01,
        "For `concept`: how often, in a trial, the partner decides anew about one object.",
        ge=0.0001,
        le=0.5,
        live=True,
    )
    attention: float = setting(
        3.0,
        "For `concept`: below synchrony 0.5, lapses are exp(attention·(0.5 − synchrony)) times as "
        "likely, so the trial teaches less. At 0, gaze does not weigh trials.",
        ge=0,
        le=10,
        live=True,
    )
    max_wait_s: float = setting(
        1.0,
        "For `concept`: the longest that it waits. Most partners should touch within this time "
        "of when the robot would have.",
        unit="s",
        ge=0.1,
        le=60,
        live=True,
    )
    guard_doubt: float = setting(
        0.4,
        "For `concept`: it may pass the guard, waiting in full, while the probability that the "
        "object is the partner's is below this. At 0 it never does.",
        ge=0,
        le=0.5,
        live=True,
    )
    agent_name: str = setting(
        "", "Seeds the coin that breaks ties. Empty is the namespace, in a node.", max_length=256
    )
