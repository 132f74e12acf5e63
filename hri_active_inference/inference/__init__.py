"""Models that decide, for each object, whether to touch it."""

from .belief_file import (
    BeliefError,
    dump_beliefs,
    gaze_trust_in,
    load_beliefs,
    parse_beliefs,
    save_beliefs,
)
from .kinds import make_model, model_from
from .model import MAX_OBJECTS, Decision, Evidence, Model

__all__ = [
    "MAX_OBJECTS",
    "BeliefError",
    "Decision",
    "Evidence",
    "Model",
    "dump_beliefs",
    "gaze_trust_in",
    "load_beliefs",
    "make_model",
    "model_from",
    "parse_beliefs",
    "save_beliefs",
]
