"""A real session feeds the controller through slow topics, among random faults.

The rules are judged from the arm's own motion and from what was delivered to the controller.
"""

import random
from collections import Counter, deque
from math import dist, inf

from support.robot import CANCEL, PLACES, POSES, Rig
from support.session import blank_beliefs

from hri_active_inference.control.clock import Now
from hri_active_inference.session import Session
from hri_active_inference.stamps import to_ns
from hri_active_inference.values import (
    Action,
    Agent,
    Intention,
    ObjectEvent,
    Reach,
    ReachState,
    Settings,
    Touch,
    TouchSensing,
)

BRAKING_NS, HORIZON_NS, HEARTBEAT_NS, RETRACT_NS = map(to_ns, (0.2, 0.54, 0.3, 4.0))


class Loop(Rig):
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.topics = {name: deque() for name in ("intentions", "outcomes", "touches", "inference")}
        self.decided, self.started, self.seen = [], set(), Counter()
        self.session, self.is_hung, self.beat_ns = None, False, 0
        self.live = {}  # by event id: TOUCHes that were delivered and that nothing has called off
        self.before_restart, self.before_jump = [], []
        self.reaching = None
        self.out_until_ns = self.back_until_ns = -inf  # steady times until which motion is right
        self.enabled_ns = to_ns(1000)
        super().__init__()
        self.restart_inference()

    # What can happen

    def show(self):
        name, pose = self.random.choice("abcdefgh"), self.random.choice(list(PLACES.values()))
        duration_ns = to_ns(self.random.uniform(0.1, 4))
        object_id = f"o{self.random.randrange(20)}"
        self.post(
            "inference", ObjectEvent(self.now.ros_ns, name, object_id, duration_ns, pose, 0.9)
        )

    def partner_touches(self):
        name = self.random.choice([*self.live, *self.live, "", "a"])
        touch = Touch(self.now.ros_ns, name, self.random.choice([Agent.PARTNER, None]))
        self.post("inference", touch)
        self.post("touches", touch)

    def repeat_an_intention(self):
        """A new controller can tell an old intention only by its stamp, so not after a jump."""
        if not self.decided:
            return
        old = self.random.choice(self.decided[-3:])
        if old not in self.before_restart or old not in self.before_jump:
            self.post("intentions", old)

    def reset_beliefs(self):
        self.post("inference", Settings(self.now.ros_ns, "inference", 2, "", {}, blank_beliefs()))

    def kill_inference(self):
        self.session = None

    def restart_inference(self):
        settings = Settings(self.now.ros_ns, "inference", 1, "", {})
        self.session = Session(settings, windows=None, refuse=lambda *_: None)
        self.session.submit(TouchSensing(0, "test", True), 0)

    def restart_controller(self):
        self.hang()
        self.run(0.6)  # no process starts faster
        self.is_hung = False
        self.topics["intentions"].clear()  # the topic is volatile
        self.before_restart = list(self.decided)
        self.live.clear()
        self.reaching, self.enabled_ns = None, None
        self.restart()

    def disable(self):
        if self.controller.is_moving:
            self.back_until_ns = self.now.steady_ns + BRAKING_NS
        self.controller.disable(self.now, "disabled")
        self.live.clear()
        self.enabled_ns = None

    def jump_clock(self):
        jump_ns = to_ns(self.random.choice([-30, -2, 2, 30]))
        self.now = Now(self.now.ros_ns + jump_ns, self.now.steady_ns)
        self.controller.on_clock_jump(self.now)
        self.before_jump = list(self.decided)
        self.live.clear()
        if self.enabled_ns is not None:
            self.enabled_ns = min(self.enabled_ns, self.now.ros_ns)
        if self.session:
            leave = self.session.rewind if jump_ns < 0 else self.session.interrupt
            self.publish(leave(self.now.ros_ns))

    def hang(self):
        self.is_hung = True

    def lose_joint_states(self):
        self.measured = False

    def mend(self):
        self.is_hung, self.measured = False, True
        if self.session is None:
            self.restart_inference()
        self.controller.enable(self.now)
        if self.enabled_ns is None:
            self.enabled_ns = self.now.ros_ns

    def play(self, turns):
        faults = [self.kill_inference, self.restart_controller, self.disable, self.jump_clock]
        faults += [self.hang, self.lose_joint_states]
        usual = [self.partner_touches, self.repeat_an_intention, self.reset_beliefs]
        choices = faults + 2 * usual + 7 * [self.show, self.mend]
        for _ in range(turns):
            self.random.choice(choices)()
            self.run(self.random.choice([0, 0.02, 0.1, 0.4, 1.0]))

    # The graph

    def post(self, topic, value):
        delay_s = self.random.choice([0, 0, 0, 0.05, 0.3, 1.5 * self.random.random() ** 4])
        self.topics[topic].append((self.now.steady_ns + to_ns(delay_s), value))

    def arrived(self, topic):
        queue = self.topics[topic]
        while queue and queue[0][0] <= self.now.steady_ns:
            yield queue.popleft()[1]

    def publish(self, outputs):
        for output in outputs:
            is_intention = isinstance(output, Intention)
            self.post("intentions" if is_intention else "outcomes", output)
            self.decided += [output] * is_intention

    def deliver(self):
        for touch in self.arrived("touches"):
            self.controller.on_touch(touch, self.now)
            for name in [touch.event_id] if touch.event_id else list(self.live):
                self.live.pop(name, None)
        for intention in self.arrived("intentions"):
            self.controller.on_intention(intention, self.now)
            self.hear(intention)
        for outcome in self.arrived("outcomes"):
            self.controller.on_outcome(outcome, self.now)

    def hear(self, intention):
        key = intention.event_id, intention.valid_until_ns
        if intention.action is not Action.TOUCH:
            self.live.pop(intention.event_id, None)
        elif not self.seen[key] and self.enabled_ns and intention.stamp_ns >= self.enabled_ns:
            self.live[intention.event_id] = intention
        self.seen[key] += 1

    def step(self):
        for value in self.arrived("inference"):
            if self.session:
                self.publish(self.session.submit(value, self.now.ros_ns))
        if self.session:
            self.publish(self.session.advance(self.now.ros_ns))
        self.beating = self.session is not None
        if not self.is_hung:
            self.deliver()
            self.beat_ns = self.now.steady_ns if self.beating else self.beat_ns
            if self.now.steady_ns - self.beat_ns > HEARTBEAT_NS:
                self.live.clear()
        before = self.from_home
        super().step(ticking=not self.is_hung)
        self.judge_motion(before)

    # The rules

    def report(self, value):
        self.post("inference", value)
        if not isinstance(value, Reach):
            place = next(
                p for p in POSES.places.values() if p.position == self.reaching.pose.position
            )
            assert dist(self.position, place.path[-1]) <= 0.02, "touch without arrival"
            return
        self.seen[value.state.name] += 1
        if value.state is ReachState.STARTED:
            assert self.reaching is None, "two reaches at once"
            assert value.event_id in self.live, "a reach without a live intention"
            self.reaching = intention = self.live[value.event_id]
            assert intention.start_after_ns <= value.stamp_ns <= intention.valid_until_ns
            assert intention not in self.started, "a reach was repeated"
            self.started.add(intention)
        elif self.reaching and self.reaching.event_id == value.event_id:
            self.reaching = None
            self.out_until_ns = min(self.out_until_ns, self.now.steady_ns + BRAKING_NS)

    def judge_motion(self, from_home_before):
        now_ns = self.now.steady_ns
        if self.is_hung:
            self.back_until_ns += to_ns(self.STEP_S)
        elif self.reaching:
            assert self.live.get(self.reaching.event_id) is self.reaching, "a reach went on"
            self.out_until_ns, self.back_until_ns = now_ns + HORIZON_NS, now_ns + RETRACT_NS
        if self.from_home > from_home_before + 1e-9 and self.is_sent_out:
            assert now_ns <= self.out_until_ns, "outward motion without a live intention"
        if self.speed:
            assert now_ns <= self.back_until_ns, "motion that is no reach and no retraction"
        assert self.speed <= 1.05 * self.config["joint_speed"]

    def command(self, command):
        if command is not CANCEL:
            self.is_sent_out = dist(command.position[-1], POSES.home) > self.from_home + 0.03


def test_no_motion_without_a_live_intention_and_no_repeated_reach():
    seen = Counter()
    for seed in range(50):
        loop = Loop(seed)
        try:
            loop.play(turns=80)
        except AssertionError as error:
            raise AssertionError(f"seed {seed}: {error}") from error
        seen += loop.seen
    assert min(seen[state] for state in ("STARTED", "COMPLETED", "FAILED", "ABORTED")) >= 20
