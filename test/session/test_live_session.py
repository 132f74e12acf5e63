"""A live session and the offline one, from all that the live one took in and published."""

from dataclasses import replace

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from hri_active_inference import inference
from hri_active_inference.errors import HriError
from hri_active_inference.evaluation.decisions import decide
from hri_active_inference.parameters.model import ModelParameters
from hri_active_inference.parameters.session import SessionParameters
from hri_active_inference.recordings import Recording
from hri_active_inference.session.belief_store import BeliefStore
from hri_active_inference.session.live import LiveSession
from hri_active_inference.stamps import to_ns
from hri_active_inference.synchrony import Status, Window
from hri_active_inference.values import (
    Action,
    Agent,
    ChangeKind,
    Claim,
    Hands,
    Intention,
    Look,
    ObjectChange,
    ObjectEvent,
    Outcome,
    Reach,
    ReachState,
    Settings,
    Touch,
    TouchSensing,
    TrustUpdate,
)


class Both(ModelParameters, SessionParameters):
    pass


class Run:
    def __init__(self, folder, partner_id="p1", **parameters):
        self.now_ns, self.log, self.events = to_ns(100), [], 0
        self.errors = []
        self.parameters = Both(presence="assumed", **parameters)
        self.live = LiveSession(
            BeliefStore(folder),
            partner_id,
            self.parameters,
            now_ns=self.clock,
            publish=self.log.append,
            report=lambda cause, text, error=False: error and self.errors.append(text),
        )
        self.live.start(self.parameters)

    def clock(self):
        self.now_ns += 1
        return self.now_ns

    def send(self, value):
        self.log.append(value)
        self.live.take([value])

    def wait(self, seconds):
        self.now_ns += to_ns(seconds)
        self.live.advance(self.now_ns)

    def show(self, object_id):
        self.events += 1
        self.send(ObjectEvent(self.clock(), f"e{self.events}", object_id, to_ns(1)))

    def touch(self, who):
        self.send(Touch(self.clock(), f"e{self.events}", who))

    def reach(self, state):
        self.send(Reach(self.clock(), f"e{self.events}", state))

    def heartbeat(self, sensed):
        self.send(TouchSensing(self.clock(), "skin", sensed, to_ns(2)))

    def hands(self, state):
        self.send(TouchSensing(self.clock(), "skin", True, to_ns(2), state))

    def look(self, object_id):
        self.send(Look(self.clock(), Agent.PARTNER, object_id, valid_for_ns=to_ns(2)))

    def claim(self, ahead):
        self.send(Claim(self.clock(), f"e{self.events + ahead}", 0.9, True))

    def change(self, kind):
        self.send(ObjectChange(self.clock(), f"e{self.events}", kind))

    def publisher(self, is_there):
        self.live.note_touch_publisher(is_there)

    def restart(self, gamma0):
        self.live.stop()
        self.live.start(self.parameters.model_copy(update={"gamma0": gamma0}))

    def retune(self, gamma0):
        self.live.set_parameters(self.parameters.model_copy(update={"gamma0": gamma0}))

    def switch(self, partner_id):
        self.live.switch_partner(partner_id)

    def other(self, what):
        jump = lambda: self.live.clock_jumped(backward=False)  # noqa: E731
        {"reset": self.live.reset_beliefs, "greet": self.live.repeat_settings, "jump": jump}[what]()

    def of(self, *kinds):
        return [value for value in self.log if isinstance(value, kinds)]


STEPS = st.one_of(
    *[st.tuples(st.just("show"), st.sampled_from("ab"))] * 3,
    *[st.tuples(st.just("wait"), st.sampled_from([0.2, 0.7, 1.5]))] * 3,
    st.tuples(st.just("touch"), st.sampled_from([*Agent, None])),
    st.tuples(st.just("reach"), st.sampled_from(ReachState)),
    st.tuples(st.sampled_from(["heartbeat", "publisher"]), st.booleans()),
    st.tuples(st.sampled_from(["restart", "retune"]), st.sampled_from([0.3, 0.9])),
    st.tuples(st.just("hands"), st.sampled_from(Hands)),
    st.tuples(st.just("look"), st.sampled_from(["a", "b", ""])),
    st.tuples(st.just("claim"), st.sampled_from([0, 1])),
    st.tuples(st.just("change"), st.sampled_from(ChangeKind)),
    st.tuples(st.just("switch"), st.sampled_from(["", "p1", "p2"])),
    st.tuples(st.just("other"), st.sampled_from(["reset", "greet", "jump"])),
)


@settings(phases=[Phase.generate])  # shrinking these takes minutes
@given(st.sampled_from(["dual_layer", "concept"]), st.lists(STEPS, min_size=20, max_size=80))
def test_what_it_publishes_is_enough_to_do_the_same_offline(tmp_path_factory, model, steps):
    run = Run(tmp_path_factory.mktemp("beliefs"), model=model)
    run.publisher(True)
    for name, argument in steps:
        getattr(run, name)(argument)
    run.wait(60)
    run.live.close()
    others = [v for v in run.log if not isinstance(v, ObjectEvent | Touch | Intention | Outcome)]
    long_ago = [Window(0, 1, 1, 1, Status.MISSING)]  # or synchrony would be measured from the looks
    recording = Recording(
        events=run.of(ObjectEvent), touches=run.of(Touch), other_inputs=others, windows=long_ago
    )
    trials = decide(recording, {}).trials

    def timeless(values):
        return sorted(repr(replace(value, stamp_ns=0, late=False)) for value in values)

    decisions = [i for i in run.of(Intention) if i.action is not Action.WITHDRAW]
    assert timeless(trial.intention for trial in trials) == timeless(decisions)
    outcomes = {outcome.event_id: outcome for outcome in run.of(Outcome)}  # late takes replace
    assert timeless(trial.outcome for trial in trials) == timeless(outcomes.values())


def test_a_partner_whom_another_session_has_is_refused_and_nothing_changes(tmp_path):
    first, second = Run(tmp_path, "p1"), Run(tmp_path, "p2")
    with pytest.raises(HriError, match=r"p1\.json: another inference node"):
        Run(tmp_path, "p1")
    with pytest.raises(HriError, match="another inference node"):
        second.switch("p1")
    assert second.live.partner_id == "p2"
    first.switch("p3")
    second.switch("p1")
    first.switch("p2")


def test_recorded_settings_never_replace_a_partners_own_beliefs(tmp_path):
    with pytest.raises(HriError, match="would replace the beliefs about 'p1'"):
        Run(tmp_path).live.apply_recorded(Settings(0, "inference", 1, "", {}))


@pytest.mark.parametrize("other_trial_closes", [False, True])
def test_the_guard_survives_a_crash_in_the_trial_of_the_take(tmp_path, other_trial_closes):
    run = Run(tmp_path)
    run.publisher(True)
    run.show("cup")
    run.wait(2)  # the cup is now the robot's
    run.show("pan")
    run.wait(0.9)
    run.show("cup")
    run.touch(Agent.PARTNER)
    run.wait(0.5 if other_trial_closes else 0)
    run.live.close()
    again = Run(tmp_path)
    again.show("cup")
    assert again.of(Intention)[0].action is Action.LEAVE
    assert again.live.session.model.history["cup"].guarded_for == 3


def test_trust_in_gaze_is_kept_with_the_beliefs_of_its_partner(tmp_path):
    run = Run(tmp_path)
    run.send(TrustUpdate(run.clock(), "p1", 3.0, 1.0))
    run.send(TrustUpdate(run.clock(), "p2", 9.0, 9.0))
    run.send(TrustUpdate(run.clock(), "p1", float("nan"), 1.0))
    run.live.close()
    again = Run(tmp_path)
    again.switch("p2")
    assert [inference.gaze_trust_in(s.beliefs) for s in again.of(Settings)] == [(3.0, 1.0), None]


def test_a_heartbeat_that_stops_is_an_error(tmp_path):
    run = Run(tmp_path)
    run.heartbeat(True)
    run.wait(1.9)
    assert not run.errors
    run.wait(0.2)
    assert "'skin' no longer reports touches" in run.errors[0]
