"""The safety rules, under random orders of good and faulty input."""

from collections import Counter, defaultdict
from math import isfinite, nan

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.session import window_closed_by

from hri_active_inference.session import Session
from hri_active_inference.stamps import to_ns
from hri_active_inference.values import (
    Action,
    Agent,
    Claim,
    Intention,
    ObjectEvent,
    Reach,
    ReachState,
    Settings,
    Touch,
    TouchSensing,
)

names = st.sampled_from("abcdef")
skews = st.sampled_from([0, 0, 0, 0, -0.01, -0.4, -5, 0.3, 60]).map(to_ns)
steps = st.one_of(
    st.tuples(
        st.just("event"),
        names,
        skews,
        st.sampled_from(["cup", "pan"]),
        st.sampled_from([None, 0.1, 0.9, 0.9, 1.0, nan]),
        st.sampled_from([0, 0.2, 3, 3]).map(to_ns),
    ),
    st.tuples(st.just("touch"), names | st.just(""), skews, st.sampled_from([*Agent, None])),
    st.tuples(st.just("reach"), names, skews, st.sampled_from(ReachState)),
    st.tuples(st.just("claim"), names, skews, st.booleans()),
    st.tuples(st.just("wait"), st.sampled_from([0.01, 0.3, 1, 4])),
    st.tuples(st.just("tracker"), st.sampled_from(["good", "zero", "lost", "silent"])),
    st.tuples(st.just("jump"), st.sampled_from([-20, 20])),
)


class Referee:
    """Drives a session as the node does, and checks each output against what went in."""

    def __init__(self, model):
        self.now_ns, self.tracker = to_ns(10_000), "good"
        self.session = Session(
            Settings(0, "inference", 1, "", {"model": model, "guard_doubt": 0}),
            windows=self.window,
            refuse=lambda cause, text: None,
        )
        self.session.submit(TouchSensing(0, "referee", True), 0)
        self.observed = 0
        observe = self.session.model.observe

        def counting(*arguments, **options):
            self.observed += 1
            observe(*arguments, **options)

        self.session.model.observe = counting
        self.learned = 0
        self.partner_history = defaultdict(list)
        self.forget_events()

    def forget_events(self):
        self.taught_last = defaultdict(str)
        self.said, self.live, self.partner_touched = Counter(), set(), {}

    def window(self, stamp_ns):
        if self.tracker == "silent":
            return None
        if self.tracker == "lost":
            return window_closed_by(stamp_ns, nan, None)
        return window_closed_by(stamp_ns, 0.0 if self.tracker == "zero" else 0.9)

    def event(self, name, skew_ns, object_id, prior, duration_ns):
        value = ObjectEvent(self.now_ns + skew_ns, name, object_id, duration_ns, prior=prior)
        self.check(self.session.submit(value, self.now_ns))

    def touch(self, name, skew_ns, who):
        self.check(self.session.submit(Touch(self.now_ns + skew_ns, name, who), self.now_ns))
        if who is Agent.SELF:
            self.live -= {name} if name else self.live
        elif name:
            self.partner_touched[name] = self.now_ns
            assert name not in self.live, "a reach was not withdrawn"

    def claim(self, name, skew_ns, claimed):
        value = Claim(self.now_ns + skew_ns, name, 0.9, claimed)
        self.check(self.session.submit(value, self.now_ns))
        assert not (claimed and name in self.live), "a claim did not stop the reach"

    def reach(self, name, skew_ns, state):
        self.check(self.session.submit(Reach(self.now_ns + skew_ns, name, state), self.now_ns))

    def wait(self, seconds):
        self.now_ns += to_ns(seconds)
        self.check(self.session.advance(self.now_ns))

    def jump(self, seconds):
        self.now_ns += to_ns(seconds)
        self.check((self.session.rewind if seconds < 0 else self.session.interrupt)(self.now_ns))
        assert not self.live
        if seconds < 0:
            self.forget_events()

    def check(self, outputs):
        for output in outputs:
            name = output.event_id
            is_intention = isinstance(output, Intention)
            kind = output.action is Action.WITHDRAW if is_intention else "outcome"
            if output.reason == "late_take":  # at most one for each side's touch
                assert self.said[name, "outcome"] == 1
                kind = output.self_touched, output.partner_touched
            self.said[name, kind] += 1
            assert self.said[name, kind] == 1, "said twice about one event"
            (self.check_intention if is_intention else self.check_outcome)(output)
        assert self.observed == self.learned

    def check_intention(self, intention):
        name = intention.event_id
        assert all(map(isfinite, (intention.p_touch, intention.gamma, *intention.free_energy)))
        if intention.action is Action.TOUCH:
            assert self.now_ns < intention.valid_until_ns
            # A touch waits a few seconds for its event; an older one was about something else.
            assert self.partner_touched.get(name, 0) < self.now_ns - to_ns(5)
            assert not any(self.partner_history[intention.object_id][-3:]), "against the guard"
            self.live.add(name)
        elif intention.action is Action.WITHDRAW:
            assert self.said[name, False]
            self.live.discard(name)

    def check_outcome(self, outcome):
        assert self.said[outcome.event_id, False], "closed without a decision"
        assert all(map(isfinite, outcome.beliefs.values()))
        assert outcome.learned or not outcome.partner_touched
        name = outcome.event_id
        self.live.discard(name)
        if outcome.learned:
            self.learned += 1
            history = self.partner_history[outcome.object_id]
            if outcome.reason == "late_take" and self.taught_last[outcome.object_id] == name:
                history.pop()
            history.append(outcome.partner_touched)
            self.taught_last[outcome.object_id] = name


@pytest.mark.parametrize("model", ["dual_layer", "concept"])
@settings(max_examples=150)
@given(st.lists(steps, min_size=15, max_size=60))
def test_the_rules_hold_whatever_the_order(model, sequence):
    referee = Referee(model)
    for kind, *arguments in sequence:
        if kind == "tracker":
            (referee.tracker,) = arguments
        else:
            getattr(referee, kind)(*arguments)
    referee.wait(120)
    assert referee.session.open_events == 0
    decided = {name for name, kind in referee.said if kind is False and referee.said[name, kind]}
    assert all(referee.said[name, "outcome"] == 1 for name in decided)
