"""Settings of how trials open, close and teach."""

from typing import Literal

from .base import Parameters, setting


class SessionParameters(Parameters):
    """Trials"""

    role: Literal["robot", "shadow"] = setting(
        "robot",
        "`robot`: intentions are carried out, so a reach that was intended and not made teaches "
        "nothing. `shadow`: the model only predicts a person. Offline the default is `shadow`, "
        "unless the bag recorded otherwise.",
    )
    presence: Literal["gaze", "assumed"] = setting(
        "gaze",
        "`gaze`: a trial with no touch teaches only if the partner's gaze was seen in it. Offline "
        "the default is `assumed` for a recording with no gaze at all.",
    )
    first_touch_only: bool = setting(
        True, "Self's touch ends the partner's chance, so what they would have done is unseen."
    )
    touch_allowance_s: float = setting(
        0.25, "How long after its end a trial still takes touches.", unit="s", ge=0, le=10
    )
    window_delivery_s: float = setting(
        0.05,
        "Time given to a closed window to reach the inference node, before a decision needs it.",
        unit="s",
        ge=0,
        le=5,
    )
    max_reach_s: float = setting(
        30.0, "How long a started reach may keep its trial open.", unit="s", gt=0, le=600
    )
    partner_timeout_s: float = setting(
        1.0,
        "The partner's gaze counts as lost once it has been gone this long.",
        unit="s",
        gt=0,
        le=600,
    )
    needs_gaze: bool = setting(
        True,
        "While the partner's gaze is lost and their hands are not tracked, no reach starts or goes "
        "on. It has no effect where their gaze was never seen.",
    )
    late_takes: bool = setting(
        True,
        "A touch counts even after its trial has closed, and replaces what that trial taught. "
        "Turn it off where an answer after the deadline is no answer.",
    )
    look_wait_s: float = setting(
        1.0,
        "How much longer the robot waits before it reaches for an object that the partner has "
        "just looked at.",
        unit="s",
        ge=0,
        le=60,
    )
    idle_s: float = setting(
        6.0,
        "Where hands are tracked, the partner has left an object only if their hands had nothing "
        "to do for the whole trial, and for at least this long. An object that is offered again "
        "must also have lain there this long. Raise it for a partner who makes long pauses.",
        unit="s",
        ge=0,
        le=600,
    )
