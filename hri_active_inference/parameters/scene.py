"""Settings of touches, looks and claims, and of joint attention."""

from pydantic import model_validator

from .base import Parameters, setting


class FollowParameters(Parameters):
    """Touches, looks and claims"""

    touch_margin_m: float = setting(
        0.02, "A hand this near an object's surface touches it.", unit="m", ge=0, le=0.5
    )
    near_margin_m: float = setting(
        0.06,
        "A hand this near an object's surface may have touched it. The band is twice as wide "
        "round an object of unknown size.",
        unit="m",
        ge=0,
        le=1,
    )
    assumed_size_m: float = setting(
        0.08, "An object of unknown size is taken for a cube with this edge.", unit="m", gt=0, le=2
    )
    touch_radius_m: float = setting(
        0.08,
        "A hand this near the centre of an object of unknown size touches it.",
        unit="m",
        gt=0,
        le=1,
    )
    hand_gap_s: float = setting(
        0.3, "A hand that is unseen for longer than this is lost.", unit="s", ge=0.1, le=2
    )
    gaze_error_deg: float = setting(
        2.0,
        "The gaze tracker's typical error. A ray that misses an object by up to twice this can "
        "be a look at it.",
        unit="°",
        ge=0.1,
        le=20,
    )
    min_look_s: float = setting(
        0.1, "Gaze must stay on an object this long to be a look.", unit="s", ge=0, le=2
    )
    blink_s: float = setting(
        0.4, "A look goes on through a loss of gaze up to this long.", unit="s", ge=0.1, le=2
    )
    claim_threshold: float = setting(
        0.85,
        "An object is claimed once its probability passes this, until it falls under half of it.",
        gt=0,
        lt=1,
    )

    @model_validator(mode="after")
    def _near_includes_touch(self) -> "FollowParameters":
        if self.near_margin_m < self.touch_margin_m:
            raise ValueError("near_margin_m must be at least touch_margin_m")
        return self


class JointAttentionParameters(Parameters):
    """Joint attention"""

    joint_lag_s: float = setting(
        1.0, "Two looks at one object count as joint up to this far apart.", unit="s", ge=0, le=3
    )
    joint_evidence_s: float = setting(
        3.0,
        "Time constant over which joint attention averages: longer is surer, and slower.",
        unit="s",
        ge=0.2,
        le=30,
    )
    look_timeout_s: float = setting(
        5.0,
        "Joint attention is unknown once a partner has looked at no object for this long.",
        unit="s",
        ge=0.2,
        le=60,
    )
