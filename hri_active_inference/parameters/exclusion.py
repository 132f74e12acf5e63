"""Settings of which trials, sessions and people `evaluate` leaves out."""

from typing import Literal

from .base import Parameters, setting


class ExclusionParameters(Parameters):
    """Exclusion, in `hri-aif evaluate`"""

    exclusion_rules: Literal["named", "all", "none"] = setting(
        "named",
        "Which rules of this table apply: those that you set, all of them, or none. The report "
        "also counts what each of the others would remove.",
    )
    exclude_people: list[str] = setting(
        [], "Participants to leave out, with every session that they took part in."
    )
    exclude_sessions: list[str] = setting(
        [], "Sessions to leave out, named as in the column `recording`."
    )
    max_session_gaze_lost: float = setting(
        0.3, "Leave out a session in whose trials a person lost more of their gaze.", ge=0, le=1
    )
    max_trial_gaze_lost: float = setting(
        0.5,
        "Leave out a trial in which a person lost more of their gaze, over the wait before it and "
        "the time that the object was shown.",
        ge=0,
        le=1,
    )
    min_rt_s: float = setting(
        0.1,
        "Leave out a trial with a quicker touch, which began before the object could be seen.",
        unit="s",
        ge=0,
    )
    max_rt_s: float = setting(10.0, "Leave out a trial with a slower touch.", unit="s", gt=0)
    max_rt_deviations: float = setting(
        3.0,
        "Leave out a trial whose log reaction time lies farther from that person's median in the "
        "session, in median absolute deviations scaled to match a standard deviation. It needs 10 "
        "touches.",
        gt=0,
    )
    max_trials_excluded: float = setting(
        0.5, "Leave out a session that has lost a larger share of its trials.", ge=0, le=1
    )
    min_accuracy: float = setting(
        0.5,
        "Leave out a person who was right in a smaller share of their remaining trials, with every "
        "session that they took part in. It needs the label `owner`.",
        ge=0,
        le=1,
    )
