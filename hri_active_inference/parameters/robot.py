"""Settings of the controller, the table's sensors and the displays."""

from typing import Literal

from pydantic import model_validator

from .base import Parameters, setting


class WorkspaceParameters(Parameters):
    """Workspace"""

    arm_frame: str = setting("base_link", "The frame of every pose to reach for.", min_length=1)
    workspace_min: list[float] = setting(
        [], "Lowest x, y and z of the box in which objects count. It must be set.", unit="m"
    )
    workspace_max: list[float] = setting([], "Highest x, y and z of that box.", unit="m")


class ControllerParameters(Parameters):
    """Controller: when it reaches"""

    give_way_min_s: float = setting(
        0.2, "Wait before a reach, at γ = 1 for an object long its own.", unit="s", ge=0, le=60
    )
    give_way_max_s: float = setting(
        1.5, "Wait before a reach, at γ = 0 for an object newly its own.", unit="s", ge=0, le=60
    )
    heartbeat_timeout_s: float = setting(
        0.3, "Reaches are called off when `gamma` is silent this long.", unit="s", ge=0.1, le=10
    )
    intention_age_s: float = setting(
        1.0, "A TOUCH stamped further than this from its arrival is refused.", unit="s", gt=0, le=60
    )
    completion: Literal["arrival", "contact"] = setting(
        "arrival",
        "`arrival`: measured arrival counts as a touch, as does the `contact` topic. `contact`: "
        "only that topic does.",
    )

    @model_validator(mode="after")
    def _check_order(self) -> "ControllerParameters":
        if self.give_way_min_s > self.give_way_max_s:
            raise ValueError("give_way_min_s may not be above give_way_max_s")
        return self


class ArmParameters(Parameters):
    """Controller: how it moves"""

    arm_interface: Literal["trajectory", "servo", "action"] = setting(
        "trajectory",
        "`trajectory` for joint_trajectory_controller, `servo` for MoveIt Servo, `action` for your "
        "own pick skill.",
    )
    arm_controllers: list[str] = setting(
        [],
        "For `trajectory`: each arm's joint_trajectory_controller. Empty is the one that "
        "`trajectory_topic` belongs to.",
    )
    arm_timeout_s: float = setting(
        0.25, "The arm is stopped when it goes unmeasured this long.", unit="s", gt=0, le=10
    )
    arm_lag_s: float = setting(
        0.5, "A reach fails when the arm falls this far behind its plan.", unit="s", gt=0, le=10
    )
    poses_file: str = setting(
        "", "For `trajectory`: the taught poses. `simulated` names those of the simulated arm."
    )
    poses_files: list[str] = setting(
        [], "For several arms, in place of `poses_file`: a file for each of `arm_controllers`."
    )
    arms_together: bool = setting(
        False, "Arms with taught poses may move at once. Set it only if their paths cannot meet."
    )
    place_radius_m: float = setting(
        0.05, "For `trajectory`: how near a taught place an object must be.", unit="m", gt=0, le=1
    )
    joint_speed: float = setting(
        0.5, "For `trajectory`: top speed, as a norm over the joints.", unit="rad/s", gt=0, le=10
    )
    joint_tolerance: float = setting(
        0.02, "For `trajectory`: how near a pose counts as there.", unit="rad", gt=0, le=0.2
    )
    trajectory_horizon_s: float = setting(
        0.5,
        "The arms rest within this time if the controller hangs: the watchdog cancels their goals "
        "after 60 % of it.",
        unit="s",
        ge=0.25,
        le=600,
    )
    start_watchdog: bool = setting(
        True, "Start a watchdog process. Without, run the `watchdog` node, as on the robot itself."
    )
    gripper_interface: Literal["gripper", "parallel"] = setting(
        "gripper", "`gripper` for the action GripperCommand, `parallel` for ParallelGripperCommand."
    )
    gripper_timeout_s: float = setting(
        5.0, "A gripper may take this long to open, or to stall.", unit="s", gt=0, le=60
    )
    skill_action: str = setting(
        "take_object", "For `action`: where your skill serves TakeObject.", min_length=1
    )
    skill_answer_s: float = setting(
        2.0, "For `action`: how long the skill may take to accept a goal.", unit="s", gt=0, le=60
    )
    hand_frame: str = setting(
        "tool0", "For `servo`: the TF frame that is brought to the object.", min_length=1
    )
    servo_frame: str = setting(
        "", "For `servo`: the link that Servo moves, its IK solver's tip. Empty is `hand_frame`."
    )
    hand_home: list[float] = setting(
        [], "For `servo`: where the hand rests, no lower than the workspace's top.", unit="m"
    )
    hand_speed: float = setting(0.2, "For `servo`: top speed.", unit="m/s", gt=0, le=2)
    hand_tolerance_m: float = setting(
        0.01, "For `servo`: how near a point counts as there.", unit="m", gt=0, le=0.1
    )
    hand_clearance_m: float = setting(
        0.03, "For `servo`: how far above an object's pose the hand stops.", unit="m", ge=0, le=1
    )


class KeepAwayParameters(Parameters):
    """Controller: keeping away from hands"""

    keep_away: bool = setting(True, "Slow down near a tracked hand, and stop before it.")
    stop_distance_m: float = setting(
        0.13, "The arm waits rather than bring its hand this near one.", unit="m", gt=0, le=2
    )
    slow_distance_m: float = setting(
        0.25, "It slows down when it closes in on one that is this near.", unit="m", gt=0, le=5
    )
    slow_pace: float = setting(0.4, "Its speed then, as a share of the usual.", ge=0.05, le=1)


class SimulatedArmParameters(Parameters):
    """Simulated arm node"""

    simulated_lag_s: float = setting(
        0.0, "The time constant with which its joints follow their commands.", unit="s", ge=0, le=1
    )


class DetectionParameters(Parameters):
    """Detected objects"""

    min_score: float = setting(0.5, "Detections that score less are ignored.", ge=0, le=1)
    object_classes: list[str] = setting([], "The classes that count. Empty is all of them.")
    appear_s: float = setting(
        0.3, "How long an object must lie still to have appeared.", unit="s", ge=0, le=60
    )
    still_m: float = setting(0.03, "How far a still object may seem to move.", unit="m", gt=0, le=1)
    vanish_s: float = setting(
        2.0,
        "How long an object must be missed in plain view to be forgotten. The time for which it is "
        "known to be hidden does not count.",
        unit="s",
        gt=0,
        le=3600,
    )
    offer_s: float = setting(4.0, "The duration of each event.", unit="s", gt=0, le=3600)


class TouchParameters(Parameters):
    """The partner's hands"""

    touch_source: Literal["hand", "button", "none"] = setting(
        "hand", "What tells of the partner's touch. `none`: another node publishes the touches."
    )
    let_go_s: float = setting(
        0.5,
        "A hand that is on an object as it appears has this long to let go, before that counts.",
        unit="s",
        ge=0,
        le=10,
    )
    hand_timeout_s: float = setting(
        0.5,
        "A hand that is unseen or frozen this long may have touched anything: open events are "
        "called off, and teach nothing.",
        unit="s",
        gt=0,
        le=60,
    )
    unseen_hand: Literal["unknown", "away"] = setting(
        "unknown",
        "What a NaN point means. `away` is for a tracker that covers the whole table, and sends "
        "NaN while no hand is over it.",
    )


class MonitorParameters(Parameters):
    """Monitor node"""

    monitor_port: int = setting(
        8787, "The page's port on 127.0.0.1. 0 takes a free one.", ge=0, le=65535
    )


class MarkerParameters(Parameters):
    """Markers node"""

    self_ray_frame: str = setting(
        "",
        "A TF frame at self's eyes, x forward, to draw their gaze in unless it is a true ray with "
        "an origin. Empty is the gaze's own.",
    )
    partner_ray_frame: str = setting("", "The same for the partner.")
    ray_length_m: float = setting(1.0, "Length of a gaze ray.", unit="m", gt=0, le=100)
