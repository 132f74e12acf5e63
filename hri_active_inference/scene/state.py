"""What the kernels remember from one sample to the next."""

from typing import NamedTuple

import numpy as np

from hri_active_inference.parameters.scene import FollowParameters

from .boxes import Records
from .motion import MOTION, NEVER_NS

HANDS = 2
NOTHING = -1  # in place of a box's index

# One hand and one object.
CONTACT = np.dtype(
    [
        ("distance_m", np.float64),
        ("probability", np.float64),  # from the latest sample alone
        ("claim", np.float64),  # the same, steadied
        ("cue_at_start", np.float64),  # the object's gaze cue as the hand set off
        ("score", np.float64),
        ("is_known", np.bool_),  # the hand has been seen since the object appeared
        ("near", np.bool_),
        ("touching", np.bool_),
        ("claimed", np.bool_),
    ],
    align=True,
)
# Gaze and one object.
SIGHT = np.dtype([(name, np.float64) for name in ("cue", "weight", "depth_m")])
GAZE = np.dtype(
    [
        ("seen_ns", np.int64),
        ("direction", np.float64, 3),
        ("looked_at", np.int64),
        ("start_ns", np.int64),
        ("end_ns", np.int64),  # the latest sample of the look
        ("candidate", np.int64),  # where gaze lies, though maybe not yet for long enough
        ("candidate_ns", np.int64),
    ]
)
REACH = np.dtype([("is_under_way", np.bool_), ("has_cue", np.bool_), ("on", np.int64)], align=True)
TRUST = np.dtype([("foretold", np.float64), ("not_foretold", np.float64)])


class State(NamedTuple):
    boxes: Records  # (k,)
    contacts: Records  # (HANDS, k)
    sights: Records  # (k,)
    motions: Records  # (HANDS,)
    reaches: Records  # (HANDS,)
    gaze: Records  # (1,), as are the next two
    trust: Records
    settings: Records


def first_state(boxes: Records, parameters: FollowParameters) -> State:
    values = {name: getattr(parameters, name) for name in FollowParameters.model_fields}
    state = State(
        boxes=boxes,
        contacts=np.zeros((HANDS, len(boxes)), CONTACT),
        sights=np.zeros(len(boxes), SIGHT),
        motions=np.zeros(HANDS, MOTION),
        reaches=np.zeros(HANDS, REACH),
        gaze=np.zeros(1, GAZE),
        trust=np.zeros(1, TRUST),
        settings=np.array([tuple(values.values())], [(name, np.float64) for name in values]),
    )
    state.motions["seen_ns"] = state.gaze["seen_ns"] = NEVER_NS
    state.reaches["on"] = state.gaze["looked_at"] = state.gaze["candidate"] = NOTHING
    return state
