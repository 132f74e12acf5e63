"""Settings of the synchrony measure."""

from typing import Literal

from pydantic import model_validator

from .base import setting
from .head import BidParameters
from .scene import JointAttentionParameters


class SynchronyParameters(JointAttentionParameters, BidParameters):
    """Synchrony"""

    window_s: float = setting(3.0, "Length of a window.", unit="s", ge=0.5, le=30)
    hop_s: float = setting(0.04, "Time between windows.", unit="s", ge=0.02, le=5)
    gaze_allowance_s: float = setting(
        0.1, "How long after its end a window still takes samples.", unit="s", ge=0, le=5
    )
    arrangement: Literal["facing", "side_by_side"] = setting(
        "facing",
        "Partners who face each other mirror left and right. It holds where "
        "their rays do not show how they stand.",
    )
    index: Literal["calibrated", "minmax"] = setting(
        "calibrated",
        "`calibrated`: 0.5 is chance. `minmax`: the paper's raw DTW distance, negated and scaled "
        "by the range seen so far.",
    )
    signal: Literal["direction", "pupil"] = setting(
        "direction", "Compare gaze directions or, as the paper does, pupil positions."
    )
    band_s: float = setting(
        0.5, "How far one partner may lead the other, in DTW and in the lag.", unit="s", ge=0, le=5
    )
    evidence_s: float = setting(
        1.5,
        "Time constant over which the calibrated index averages: longer is surer, and slower.",
        unit="s",
        ge=0,
        le=60,
    )
    head_weight: float = setting(
        0.0, "Weight of head direction in the calibrated index; gaze has 1.", ge=0, le=100
    )
    hand_weight: float = setting(
        0.0, "Weight of hand position in the calibrated index; gaze has 1.", ge=0, le=100
    )
    joint_weight: float = setting(
        3.0,
        "Weight of joint attention in the calibrated index, where both partners' looks are known; "
        "gaze has 1.",
        ge=0,
        le=100,
    )
    look_delay_s: float = setting(
        0.3,
        "A window takes the looks up to this long before its end, as a look is known only once it "
        "has lasted.",
        unit="s",
        ge=0,
        le=5,
    )
    response_evidence_s: float = setting(
        20.0,
        "Time constant over which the answers to bids are averaged: longer is surer, and slower.",
        unit="s",
        ge=1,
        le=600,
    )
    hold_s: float = setting(
        6.0,
        "While the calibrated index is unknown, γ rests on its last value, which fades to chance "
        "over this time.",
        unit="s",
        ge=0,
        le=30,
    )
    still_deg: float = setting(
        0.03,
        "For the calibrated index, a direction that strays from its mean by less than this over a "
        "window (RMS) is frozen.",
        unit="°",
        ge=0,
        le=5,
    )
    min_valid_share: float = setting(
        0.5, "A window with a smaller share of usable gaze is unknown.", ge=0.1, le=0.95
    )
    gaze_timeout_s: float = setting(
        0.5,
        "A stream that is silent, invalid or unchanged for longer than this is unknown.",
        unit="s",
        ge=0.1,
        le=30,
    )
    breakdown_after_s: float = setting(
        3.0,
        "How long synchrony must stay under 0.5 to have broken down, or over 0.85 to be back.",
        unit="s",
        ge=0,
        le=600,
    )

    @model_validator(mode="after")
    def _weights_need_calibration(self) -> "SynchronyParameters":
        if self.index == "minmax" and (self.head_weight or self.hand_weight):
            raise ValueError("head_weight and hand_weight need index 'calibrated'")
        return self
