"""A robot's arms, and the planner that shares the objects out among them."""

from collections.abc import Sequence
from functools import partial
from math import dist

from hri_active_inference.errors import HriError
from hri_active_inference.values import Intention, ObjectState, SceneObject

from .arm import Arm
from .clock import Now
from .limbs import Limb, Phase
from .plan import Move, Planner, Situation

_SAME_OBJECT_M = 0.05  # how far the scene may have an object from where its event had it


def find_target(intention: Intention, objects: Sequence[SceneObject]) -> SceneObject:
    """The scene's object that is meant, which has a size; or one made from the intention."""
    pose = intention.pose
    alike = [(dist(each.pose.position, pose.position), each) for each in objects]
    alike = [pair for pair in alike if pair[1].object_id == intention.object_id]
    away_m, nearest = min(alike, key=lambda pair: pair[0], default=(0.0, None))
    if nearest and away_m <= _SAME_OBJECT_M and nearest.pose.frame_id == pose.frame_id:
        return nearest
    return SceneObject("", intention.object_id, pose, (0.0, 0.0, 0.0), ObjectState.UNKNOWN)


class Arms:
    """`Limbs` that follow a planner."""

    def __init__(self, planner: Planner, arms: Sequence[Arm]) -> None:
        self._planner, self.all = planner, arms
        self.objects: Sequence[SceneObject] = ()
        # Who has been told to wait since the arms' work last changed. Planning is not cheap.
        self._waiting: set[tuple[str, int]] = set()
        self._work: object = None
        for arm in arms:
            arm.to_rest = partial(self._to_rest, arm)

    def check(self, intention: Intention) -> None:
        self._planner.check(find_target(intention, self.objects))

    def start(self, intention: Intention, now: Now) -> Limb | None:
        problems = [arm.problem(now) for arm in self.all]
        if all(problems):
            raise HriError(problems[0])
        ready = [arm for arm, problem in zip(self.all, problems, strict=True) if not problem]
        free = {arm.name: arm for arm in ready if arm.is_free}
        work = list(free), [arm.plan for arm in self.all]
        if work != self._work:
            self._work, self._waiting = work, set()
        key = intention.event_id, intention.valid_until_ns
        if key in self._waiting:
            return None
        target = find_target(intention, self.objects)
        situation = self._situation(list(free), target, now)
        plan = self._planner.plan(target, situation) if free else None
        if plan is None:
            if not situation.busy and any(problems):
                raise HriError(next(filter(None, problems)))
            self._waiting.add(key)
            return None
        free[plan.arm].begin(plan)
        return free[plan.arm]

    def _to_rest(self, arm: Arm, now: Now) -> Sequence[Move]:
        return self._planner.to_rest(arm.name, self._situation([arm.name], None, now))

    def _situation(self, free: list[str], target: SceneObject | None, now: Now) -> Situation:
        others = [arm for arm in self.all if arm.name not in free and arm.phase is not Phase.IDLE]
        return Situation(
            {arm.name: arm.joints.reported for arm in self.all if arm.joints.is_measured(now)},
            free,
            [arm.plan for arm in others if arm.plan],
            [each for each in self.objects if each is not target],
        )
