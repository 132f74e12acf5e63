"""When an intention becomes a reach, and when that reach is called off."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import TypeVar

from hri_active_inference.errors import HriError
from hri_active_inference.parameters.robot import ControllerParameters
from hri_active_inference.session import limits
from hri_active_inference.stamps import to_ns, to_seconds
from hri_active_inference.values import (
    Action,
    Agent,
    Intention,
    Outcome,
    Reach,
    ReachState,
    Touch,
)

from .clock import Now
from .heartbeats import Heartbeats
from .limbs import Contact, Limb, Limbs, Phase, is_moving

Key = TypeVar("Key", bound=Hashable)


def start_ns(intention: Intention, parameters: ControllerParameters) -> int:
    """When to set off, after giving way for at most half of the time that is left.

    wait = min + (max − min)·((1 − γ) + 2^−times_taken)/2,  with γ cut to [0, 1]
    """
    gamma = min(intention.gamma, 1.0) if intention.gamma > 0 else 0.0
    hesitation = (1 - gamma + 0.5**intention.times_taken) / 2
    least_s, most_s = parameters.give_way_min_s, parameters.give_way_max_s
    begin_ns = max(intention.start_after_ns, intention.stamp_ns)
    half_ns = max(intention.valid_until_ns - begin_ns, 0) // 2
    return begin_ns + min(to_ns(least_s + (most_s - least_s) * hesitation), half_ns)


@dataclass(eq=False)
class _Job:
    intention: Intention
    start_ns: int
    is_due: bool = False
    limb: Limb | None = None  # once it has started


class Controller:
    """Gives each arm to one TOUCH at a time, first to the one whose time runs out first.

    Each TOUCH that it takes up ends in exactly one COMPLETED, FAILED or ABORTED. An arm is always
    commanded before anything is reported.

    Args:
        report: takes each `Reach`, and self's `Touch`.
        warn: told the cause, as one word, and a sentence for each fault.
    """

    def __init__(
        self,
        limbs: Limbs,
        parameters: ControllerParameters,
        *,
        report: Callable[[Reach | Touch], object],
        warn: Callable[[str, str], object],
    ) -> None:
        self.limbs, self._parameters = limbs, parameters
        self.heartbeats = Heartbeats(parameters.heartbeat_timeout_s)
        self._report, self._warn = report, warn
        self._enabled_ns: int | None = None
        self._jobs: list[_Job] = []
        self._taken: dict[Limb, Touch] = {}  # each arm's last touch, whose object it may still hold
        self._interrupted: list[Limb] = []  # those that go on when the heartbeats do
        # Event ids recur after a reset of beliefs, so an id alone does not name an intention.
        self._heard: dict[tuple[str, int], int] = {}
        self._touched_ns: dict[str, int] = {}  # by event id: a touch may overtake the intention

    @property
    def is_enabled(self) -> bool:
        return self._enabled_ns is not None

    @property
    def open_reaches(self) -> int:
        return len(self._jobs)

    @property
    def is_moving(self) -> bool:
        return any(map(is_moving, self.limbs.all))

    def enable(self, now: Now) -> None:
        """Take up intentions that are decided from now on. This moves nothing."""
        if self._enabled_ns is None:
            self._enabled_ns = now.ros_ns
        if self.heartbeats.silent(now):
            self._interrupted.clear()
        self.heartbeats.forget_sensors(now)
        for limb in self.limbs.all:
            limb.reset()

    def disable(self, now: Now, why: str) -> None:
        """Stop where the arms are, without retracting."""
        self._enabled_ns = None
        self._interrupt(now, why)
        self._interrupted.clear()

    def on_clock_jump(self, now: Now) -> None:
        if self._enabled_ns is not None:
            self._enabled_ns = min(self._enabled_ns, now.ros_ns)
        self._interrupt(now, "the clock jumped")

    def on_intention(self, intention: Intention, now: Now) -> None:
        key = intention.event_id, intention.valid_until_ns
        is_new = key not in self._heard
        _remember(self._heard, key, now.steady_ns)
        if intention.action is not Action.TOUCH:
            self._abort(self._jobs_for(intention.event_id), now, f"withdrawn: {intention.reason}")
            if intention.action is Action.WITHDRAW:
                self._put_back(intention.event_id, now)
        elif not is_new:
            self._warn("duplicate_intention", f"the TOUCH of {intention.event_id!r} came again")
        elif self._enabled_ns is None:
            self._warn("not_enabled", "a TOUCH is ignored until the controller is enabled")
        elif intention.stamp_ns < self._enabled_ns:
            self._warn("old_intention", "a TOUCH from before the controller was enabled is ignored")
        else:
            self._take_up(intention, now)

    def on_touch(self, touch: Touch, now: Now) -> None:
        jobs = self._jobs_for(touch.event_id) if touch.event_id else self._jobs
        if touch.who is not Agent.SELF:
            self._abort(jobs, now, "the partner touched" if touch.who else "a touch was unclear")
            _remember(self._touched_ns, touch.event_id, now.steady_ns)
            if touch.who:
                self._put_back(touch.event_id, now, taken_since_ns=touch.stamp_ns)
        elif touch.event_id:  # another node has seen the contact
            for job in [job for job in jobs if touch.stamp_ns >= job.intention.stamp_ns]:
                if job.limb is None:
                    self._end(job, now, ReachState.ABORTED, "a touch was reported")
                elif not job.limb.grasps:
                    self._end(job, now, ReachState.COMPLETED, "a touch was reported")

    def on_outcome(self, outcome: Outcome, now: Now) -> None:
        self._touched_ns.pop(outcome.event_id, None)
        jobs = self._jobs_for(outcome.event_id)
        closed = [job for job in jobs if job.intention.stamp_ns <= outcome.stamp_ns]
        self._abort(closed, now, "the trial has closed")

    def on_contact(self, now: Now) -> None:
        """It does not say which arm felt it, so it is a touch only if no other arm could have."""
        started = [(job, job.limb.contact) for job in self._jobs if job.limb]
        for job, contact in started:
            if contact is Contact.TOUCH and len(started) == 1:
                self._end(job, now, ReachState.COMPLETED, "contact")
            elif contact is not Contact.NOTHING:
                alone = len(started) == 1
                why = "contact on the way to the object" if alone else "contact, by either arm"
                self._end(job, now, ReachState.FAILED, why)

    def tick(self, now: Now) -> None:
        """Call at about 100 Hz."""
        self._check_heartbeats(now)
        for limb in self.limbs.all:
            self._step(limb, now)
        waiting = [job for job in self._jobs if job.limb is None]
        for job in sorted(waiting, key=lambda job: job.intention.valid_until_ns):
            if now.ros_ns > job.intention.valid_until_ns:
                self._end(job, now, ReachState.FAILED, "its time ran out before the arm was free")
            elif job.start_ns <= now.ros_ns:
                self._start(job, now)

    def _check_heartbeats(self, now: Now) -> None:
        """With a node gone, nothing may be watching the table. So the arms do not even retract."""
        silent = self.heartbeats.silent(now)
        if not silent:
            while self._interrupted:
                self._interrupted.pop().resume()
            return
        had_jobs = bool(self._jobs)
        if self._interrupt(now, "the heartbeat was lost") or had_jobs:
            self._warn("heartbeat_lost", f"reaches were called off: `{silent}` has fallen silent")

    def _interrupt(self, now: Now, why: str) -> bool:
        paused = [limb for limb in self.limbs.all if limb.pause(now)]
        self._interrupted += paused
        self._abort(self._jobs, now, why)
        return bool(paused)

    def _put_back(self, event_id: str, now: Now, taken_since_ns: int = 0) -> None:
        for limb, touch in self._taken.items():
            if touch.event_id == event_id and touch.stamp_ns >= taken_since_ns and limb.is_holding:
                limb.call_off(now)

    def _jobs_for(self, event_id: str) -> list[_Job]:
        return [job for job in self._jobs if job.intention.event_id == event_id]

    def _take_up(self, intention: Intention, now: Now) -> None:
        self._abort(self._jobs_for(intention.event_id), now, "its event id was used again")
        touched_ns = self._touched_ns.get(intention.event_id)
        if touched_ns is not None and now.steady_ns - touched_ns <= limits.MAX_WAIT_NS:
            self._tell(intention, now, ReachState.ABORTED, "the partner may have touched first")
            return
        try:
            self._check(intention, now)
            self.limbs.check(intention)
        except HriError as error:
            self._tell(intention, now, ReachState.FAILED, str(error))
        else:
            self._jobs.append(_Job(intention, start_ns(intention, self._parameters)))

    def _check(self, intention: Intention, now: Now) -> None:
        age_s = to_seconds(now.ros_ns - intention.stamp_ns)
        if abs(age_s) > self._parameters.intention_age_s:
            raise HriError(f"the TOUCH was {age_s:.2f} s old; check the clocks and use_sim_time")
        if max(now.ros_ns, intention.start_after_ns) > intention.valid_until_ns:
            raise HriError("the TOUCH left no time in which to start")
        if len(self._jobs) >= limits.MAX_OPEN_EVENTS:
            raise HriError(f"{len(self._jobs)} reaches are already waiting")

    def _start(self, job: _Job, now: Now) -> None:
        if not job.is_due:
            job.is_due = True
            for limb in self.limbs.all:  # an arm that was left with an object puts it down first
                if limb.phase is Phase.PAUSED and not limb.problem(now):
                    limb.resume()
        try:
            job.limb = self.limbs.start(job.intention, now)
        except HriError as error:
            self._end(job, now, ReachState.FAILED, str(error))
        if job.limb:
            self._taken.pop(job.limb, None)
            self._step(job.limb, now, starting=job)

    def _step(self, limb: Limb, now: Now, starting: _Job | None = None) -> None:
        job = next((job for job in self._jobs if job.limb is limb), None)
        has_touched, fault = False, ""
        try:
            has_touched = limb.step(now)
        except HriError as error:
            fault = str(error)
        if starting and not fault:
            self._tell(starting.intention, now, ReachState.STARTED, "")
        if job and has_touched:
            self._taken[limb] = Touch(now.ros_ns, job.intention.event_id, Agent.SELF)
            job.limb = None  # it goes on with its plan
            self._end(job, now, ReachState.COMPLETED, "grasped" if limb.is_holding else "arrived")
        elif job and fault:
            self._end(job, now, ReachState.FAILED, fault)
        elif fault:
            self._warn("retract_failed", f"the arm was stopped after its reach: {fault}")

    def _abort(self, jobs: list[_Job], now: Now, why: str) -> None:
        for job in jobs:
            if job.limb:
                job.limb.call_off(now)
        for job in sorted(jobs, key=lambda job: job.limb is None):
            self._end(job, now, ReachState.ABORTED, why)

    def _end(self, job: _Job, now: Now, state: ReachState, detail: str) -> None:
        if job.limb:
            job.limb.call_off(now)
        self._jobs.remove(job)
        if state is ReachState.COMPLETED:
            self._report(Touch(now.ros_ns, job.intention.event_id, Agent.SELF))
        self._tell(job.intention, now, state, detail)

    def _tell(self, intention: Intention, now: Now, state: ReachState, detail: str) -> None:
        self._report(Reach(now.ros_ns, intention.event_id, state, detail))
        if state is ReachState.FAILED:
            self._warn("reach_failed", f"the reach for {intention.object_id!r} failed: {detail}")


def _remember(memory: dict[Key, int], key: Key, steady_ns: int) -> None:
    memory[key] = steady_ns
    if len(memory) > limits.MAX_REMEMBERED_EVENTS:
        del memory[next(iter(memory))]
