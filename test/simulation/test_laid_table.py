from math import isnan

import pytest

from hri_active_inference.evaluation.decisions import decide
from hri_active_inference.recordings import Recording
from hri_active_inference.simulation.laid_table import Conditions, LaidTable
from hri_active_inference.simulation.table_person import Habits
from hri_active_inference.values import (
    Action,
    Intention,
    ObjectEvent,
    Outcome,
    Touch,
)


@pytest.mark.parametrize("gaze", ["tracked", "none"])
def test_each_takes_their_own_and_the_second_laying_is_quicker(gaze):
    table = LaidTable(1, Conditions(Habits(), gaze))
    first, second = table.clear(), table.clear()
    assert first.taken_by == second.taken_by == first.owners
    assert second.seconds < 0.7 * first.seconds


def test_what_the_scene_said_gives_the_same_trials_offline():
    table = LaidTable(2, Conditions(Habits(lapse=0.3, slow=0.3, busy=0.2)))
    assert not any(isnan(table.clear().seconds) for _ in range(2))

    def of(*kinds):
        return [value for value in table.heard if isinstance(value, kinds)]

    others = [
        v for v in table.heard if not isinstance(v, ObjectEvent | Touch | Intention | Outcome)
    ]
    recording = Recording(events=of(ObjectEvent), touches=of(Touch), other_inputs=others)
    trials = decide(recording, {"role": "robot", "break_ties": True, "presence": "gaze"}).trials
    live = {i.event_id: i for i in of(Intention) if i.action is not Action.WITHDRAW}
    assert {t.event.event_id: (t.intention.action, t.intention.reason) for t in trials} == {
        name: (intention.action, intention.reason) for name, intention in live.items()
    }
    reasons = {outcome.event_id: outcome.reason for outcome in of(Outcome)}
    assert reasons.items() <= {(t.event.event_id, t.outcome.reason) for t in trials}
    assert {"touched", "both_left", "partner_busy"} <= set(reasons.values())
