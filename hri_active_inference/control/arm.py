"""Takes one arm through a plan, leg by leg, and back from wherever that is called off."""

from collections import deque
from collections.abc import Callable, Sequence
from enum import Enum, auto

import numpy as np

from hri_active_inference.errors import HriError
from hri_active_inference.stamps import to_ns, to_seconds

from .clock import Now
from .following import Following, OffPathError
from .goals import CannotMoveError
from .gripper import Gripper
from .joints import Joints
from .keep_away import KeepAway
from .limbs import Contact, Phase
from .paths import backwards
from .plan import Grip, GripKind, Leg, Move, Offer, Plan

_TAKING_NS = to_ns(0.3)  # how long a hand must be at an object that is held out


class _Stage(Enum):
    OUT = auto()  # until the touch
    ONWARD = auto()  # the rest of the plan
    BACK = auto()  # undoing a plan that was called off
    HOME = auto()  # on the planner's way to rest


class Arm:
    """A `Limb`. With `until_contact`, arriving is no touch: only `call_off` ends that move well."""

    def __init__(
        self,
        name: str,
        joints: Joints,
        gripper: Gripper | None,
        keep_away: KeepAway,
        *,
        lag_s: float,
        until_contact: bool,
    ) -> None:
        self.name, self.joints, self.gripper = name, joints, gripper
        self._keep_away, self._lag_s, self._until_contact = keep_away, lag_s, until_contact
        self.to_rest: Callable[[Now], Sequence[Move]] = lambda now: ()
        self.plan: Plan | None = None
        self.is_holding = False
        self._stage, self._is_paused = _Stage.HOME, False
        self._legs: deque[Leg] = deque()  # those left; the first is the present one
        self._undo: list[Leg] = []  # what leads back from here, last leg first
        self._began_ns: int | None = None  # when the present leg did
        self._following: Following | None = None
        self._unwanted_ns = 0  # when no hand was last at an object that is held out

    @property
    def phase(self) -> Phase:
        if self.joints.is_stopping:
            return Phase.STOPPING
        if self.plan is None or self._is_paused:
            return Phase.PAUSED if self._legs else Phase.IDLE
        if self._following and not self._following.pace:
            return Phase.WAITING
        if self._stage is _Stage.OUT:
            return Phase.REACHING
        return Phase.CARRYING if self.is_holding else Phase.RETRACTING

    @property
    def is_free(self) -> bool:
        """It stands still, and has nothing left to do that a new plan could not replace."""
        if self.joints.is_stopping or self._began_ns is not None or self.is_holding:
            return False
        if self._legs:
            return all(isinstance(leg, Move) and leg.homeward for leg in self._legs)
        return self.plan is None or self._is_paused

    @property
    def grasps(self) -> bool:
        return self.plan is not None and any(map(_is_grasp, self.plan.legs))

    @property
    def contact(self) -> Contact:
        leg = self._legs[0] if self._legs else None
        if not isinstance(leg, Move) or (leg.retrace and not leg.touches):
            return Contact.NOTHING
        return Contact.TOUCH if leg.touches else Contact.COLLISION

    def problem(self, now: Now) -> str:
        if self.is_holding and not self._legs and self._is_paused:
            return "the arm was moved while it held an object; take that, and enable again"
        return self.joints.problem(now) or (self.gripper.problem() if self.gripper else "")

    def begin(self, plan: Plan) -> None:
        self._undo, self._is_paused = [], False
        self._take_up(plan, _Stage.OUT)

    def step(self, now: Now) -> bool:
        try:
            self.joints.check_stop(now)
            if self.plan is None or self._is_paused:
                return False
            if problem := self.problem(now):
                raise CannotMoveError(problem)
            return self._advance(now)
        except HriError as error:
            self._recover(error, now)
            raise

    def call_off(self, now: Now) -> None:
        if self._stage is _Stage.OUT or (self._stage is _Stage.ONWARD and self.is_holding):
            self._interrupt(now)
            self._legs, self._undo, self._stage = deque(reversed(self._undo)), [], _Stage.BACK

    def pause(self, now: Now) -> bool:
        if self.plan is None or self._is_paused:
            return False
        self._interrupt(now)
        self._is_paused = True
        if self._stage is _Stage.HOME:  # the way to rest is planned afresh
            self._legs.clear()
            self._stage = _Stage.BACK
        return True

    def resume(self) -> None:
        if self._legs or not self.is_holding:
            self._is_paused = False

    def reset(self) -> None:
        if not self._legs:
            self.is_holding = False

    def _take_up(self, plan: Plan, stage: _Stage) -> None:
        self.joints.forget_turns()
        self.plan, self._legs, self._stage = plan, deque(plan.legs), stage

    def _interrupt(self, now: Now) -> None:
        self.joints.stop(now)
        self._following = self._began_ns = None
        if self.gripper:
            self.gripper.forget()

    def _recover(self, error: HriError, now: Now) -> None:
        """A reach that fails is undone. Whatever fails on the way back waits for the next reach."""
        can_undo = self._stage is _Stage.OUT or (self._stage is _Stage.ONWARD and self.is_holding)
        self.call_off(now)
        if isinstance(error, OffPathError):
            self._legs.clear()
        if not can_undo or isinstance(error, CannotMoveError | OffPathError):
            self.pause(now)

    def _advance(self, now: Now) -> bool:
        while not self.joints.is_stopping:
            if not self._legs and not self._go_home(now):
                break
            leg = self._legs[0]
            if not self._step_leg(leg, now):
                break
            self._legs.popleft()
            self._following = self._began_ns = None
            if self._stage is _Stage.OUT and (_is_grasp(leg) or _touches(leg)):
                self._stage = _Stage.ONWARD
                return True
            if self._legs and self.is_free:
                break  # the controller may have a new plan for it
        return False

    def _go_home(self, now: Now) -> bool:
        if self._stage is _Stage.OUT:
            raise HriError("the plan has ended without a touch")
        moves = () if self._stage is _Stage.HOME or self.is_holding else self.to_rest(now)
        if moves:
            self._take_up(Plan(self.name, moves), _Stage.HOME)
        else:
            self.plan, self._stage = None, _Stage.HOME
        return bool(moves)

    def _step_leg(self, leg: Leg, now: Now) -> bool:
        if self.is_holding and self.gripper and not isinstance(leg, Grip):
            self._check_hold(self.gripper)
        if isinstance(leg, Move):
            return self._step_move(leg, now)
        return self._step_grip(leg, now) if isinstance(leg, Grip) else self._step_offer(leg, now)

    def _check_hold(self, gripper: Gripper) -> None:
        if gripper.has_dropped:
            # As a reach that has failed, with nothing to undo.
            self.is_holding, self._undo, self._stage = False, [], _Stage.OUT
            raise HriError("the object has slipped out of the gripper")

    def _step_move(self, move: Move, now: Now) -> bool:
        if self._following is None:
            if (move.retrace or move.touches) and self.gripper and not self.gripper.is_done(now):
                return False
            self._remember(move)
            self._following = Following(move, self.joints, self._keep_away, self._lag_s)
            self._began_ns = now.ros_ns
        return self._following.step(now, until_contact=move.touches and self._until_contact)

    def _remember(self, move: Move) -> None:
        """A move that is taken up again after a pause is there already."""
        back = backwards(move)
        last = self._undo[-1] if self._undo else None
        if isinstance(last, Move) and np.array_equal(last.position, back.position):
            return
        if self.is_holding or (move.retrace and self._stage is _Stage.OUT):
            self._undo.append(back)
        else:
            self._undo.clear()

    def _step_grip(self, grip: Grip, now: Now) -> bool:
        gripper = self.gripper
        if gripper is None:
            raise HriError(f"the plan needs a gripper, and '{self.name}' has none")
        if self._began_ns is None:
            if not gripper.is_done(now):
                return False
            if _is_grasp(grip):
                self._undo.append(Grip(GripKind.RELEASE, gripper.opening))
            gripper.begin(grip, now)
            self._began_ns, self.is_holding = now.ros_ns, False
        if grip.kind is not GripKind.OPEN and not gripper.is_done(now):
            return False
        self.is_holding = _is_grasp(grip)
        return True

    def _step_offer(self, offer: Offer, now: Now) -> bool:
        if self._began_ns is None:
            self._began_ns = self._unwanted_ns = now.ros_ns
        if not self._keep_away.is_hand_near(np.array(offer.point), offer.radius_m, now):
            self._unwanted_ns = now.ros_ns
            if to_seconds(now.ros_ns - self._began_ns) > offer.timeout_s:
                raise HriError("nobody took the object, so it is put back")
        return now.ros_ns - self._unwanted_ns >= _TAKING_NS


def _is_grasp(leg: Leg) -> bool:
    return isinstance(leg, Grip) and leg.kind is GripKind.GRASP


def _touches(leg: Leg) -> bool:
    return isinstance(leg, Move) and leg.touches
