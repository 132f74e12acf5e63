"""What the monitor says, beside a real session."""

import json
import random
import re
from dataclasses import replace
from math import nan
from pathlib import Path

import numpy as np
import pytest
from support.monitor import WINDOW, Watched, settings
from support.session import event, touch, window_closed_by

from hri_active_inference import inference
from hri_active_inference.gaze import GazeStream
from hri_active_inference.stamps import to_ns
from hri_active_inference.synchrony import Status
from hri_active_inference.values import (
    Action,
    Agent,
    Claim,
    Notice,
    NoticeKind,
    Reach,
    ReachState,
    Settings,
)
from hri_active_inference.web import words
from hri_active_inference.web.faults import NodeHealth
from hri_active_inference.web.ledger import MAX_OBJECTS_SHOWN
from hri_active_inference.web.trial_log import MAX_TRIALS

MODELS = ["dual_layer", "concept", "counts", "repeat_last"]
FROZEN = replace(WINDOW, status=Status.FROZEN, value=nan)


def test_every_documented_reason_has_plain_words():
    text = (Path(__file__).parents[2] / "docs/interfaces.md").read_text()

    def reasons(heading):
        rows = text.split(f"| `{heading}` |")[1].split("\n\n")[0].splitlines()[2:]
        return {name for row in rows for name in re.findall(r"`(\w+)`", row.split("|")[1])}

    assert reasons("Intention.reason") == words.DECISIONS.keys()
    taught = {"touched", "both_left", "late_take"}
    assert reasons("Outcome.reason") - taught <= words.NOT_LEARNED.keys()


@pytest.mark.parametrize("model", MODELS)
def test_it_says_whose_each_object_is_and_why_it_took_or_left_it(model):
    seen = Watched(model=model, guard=False)
    for turn in range(5):
        at_s = 1 + 20 * turn
        seen.submit(event(at_s, f"cup{turn}"), touch(at_s + 1, f"cup{turn}"))
        seen.submit(event(at_s + 10, f"saw{turn}", "saw"))
        if seen.intentions[-1].action is Action.TOUCH:
            seen.submit(touch(at_s + 12, f"saw{turn}", Agent.SELF))
    seen.advance(200)
    saw, cup = seen.view()["trials"][:2]
    assert cup["decision"] == "Left it: the person usually takes this."
    assert saw["decision"] == "Went for it: it expects the person to leave this."
    assert (cup["taker"], saw["taker"]) == ("partner", "self")
    assert seen.whose() == {"cup": "partner", "saw": "self"}


def test_a_shadowed_participant_is_not_called_a_robot():
    seen = Watched(role="shadow")
    seen.submit(event(1, "e1"), touch(2, "e1"), event(10, "e2"))
    assert seen.trial()["decision"].startswith("Would leave it: the partner ")
    assert "robot" not in seen.view()["sides"].values()


@pytest.mark.parametrize(
    ("happening", "prior", "taker"),
    [
        (lambda seen: None, None, "nobody"),
        (lambda seen: seen.lose_touches(2), None, "unknown"),
        (lambda seen: seen.submit(touch(2, "e", None)), None, "unknown"),
        (lambda seen: seen.submit(Notice(to_ns(2), "", NoticeKind.INTERRUPTED)), None, "unknown"),
        (lambda seen: seen.submit(Claim(to_ns(2), "e", 0.9, True)), None, "nobody"),
        (lambda seen: None, 0.9, "nobody"),  # the reach was not made
        (lambda seen: seen.lose_touches(2), 0.9, "unknown"),
        (lambda s: (s.submit(touch(2, "e", Agent.SELF)), s.lose_touches(3)), 0.9, "self"),
    ],
)
def test_nobody_is_said_only_where_a_touch_would_have_been_noticed(happening, prior, taker):
    seen = Watched()
    seen.submit(event(1, "e", prior=prior))
    happening(seen)
    seen.advance(30)
    assert seen.trial()["taker"] == taker
    assert ("Nothing learned" in seen.trial()["notes"]) != seen.outcomes[0].learned


def test_a_late_take_replaces_its_trials_outcome():
    seen = Watched()
    seen.submit(event(1, "e"))
    seen.advance(10)
    assert (seen.trial()["taker"], seen.whose()) == ("nobody", {"cup": "self"})
    seen.submit(touch(11, "e"))
    view = seen.view()
    assert (len(view["trials"]), view["agreement"]) == (1, [1, 1])
    assert (view["objects"][0]["takers"], seen.whose()) == (["partner"], {"cup": "partner"})


def test_several_alike_are_shown_under_the_beliefs_that_learned():
    seen = Watched()
    for rank in (1, 2):
        seen.submit(event(1, f"e{rank}", instance_id=f"cup-{rank}", rank=rank, last_rank=2))
    seen.submit(touch(2, "e1"))
    seen.advance(10)
    assert seen.whose() == {"cup": "self", "cup #2": "partner"}
    assert seen.whose().keys() == set(seen.session.model.objects())


@pytest.mark.parametrize("partner_id", ["", "p01"])
def test_a_trial_whose_node_was_killed_says_what_became_of_it(partner_id):
    seen = Watched()
    seen.submit(settings(0.5, 2, partner_id))
    seen.beat()
    seen.submit(event(1, "e", prior=0.9), Reach(to_ns(1.5), "e", ReachState.STARTED))
    assert (seen.trial()["taker"], seen.trial()["notes"]) == ("open", "Reaching.")
    seen.now_s += 5
    assert seen.trial()["taker"] == "unknown"
    seen.board.note(Reach(to_ns(2), "e", ReachState.ABORTED, "`gamma` is silent"))
    seen.board.note(settings(9, 1, partner_id, "another run"))
    seen.beat()
    assert seen.trial()["taker"] == "unknown"
    assert "called off: `gamma` is silent. No outcome: inference stopped" in seen.trial()["notes"]
    seen.board.note(touch(2, "e", Agent.SELF))
    assert (seen.trial()["taker"], seen.trial()["is_open"]) == ("self", False)


def test_a_trial_whose_outcome_was_lost_on_its_way_does_not_stay_open():
    seen = Watched()
    seen.submit(event(1, "e"))
    assert [seen.trial(at_s)["taker"] for at_s in (4, 600)] == ["open", "unknown"]


@pytest.mark.parametrize(("first", "second"), [("p01", "p02"), ("p01", ""), ("", "")])
def test_another_partner_gets_only_their_own_trials_and_beliefs(first, second):
    seen = Watched()
    seen.submit(settings(0.5, 2, first), event(1, "e1"), touch(2, "e1"), event(9, "e2"))
    assert seen.view()["agreement"] == [1, 1]
    seen.submit(settings(10, 3, second))
    for overtaken in seen.outputs:
        seen.board.note(overtaken)
    view = seen.view()
    assert (view["trials"], view["objects"], view["agreement"]) == ([], [], [0, 0])
    seen.submit(event(11, "e3"))
    assert seen.trial()["number"] == "1"


def test_settings_that_are_repeated_or_retuned_keep_the_trials():
    seen = Watched()
    seen.submit(event(1, "e"), touch(2, "e"))
    seen.advance(10)
    retuned = replace(seen.session.settings, stamp_ns=to_ns(11), revision=2)
    seen.board.note(retuned)
    seen.board.note(replace(retuned, beliefs=inference.dump_beliefs(seen.session.model, "")))
    assert (len(seen.view()["trials"]), seen.view()["objects"][0]["takers"]) == (1, ["partner"])


@pytest.mark.parametrize(
    ("beat", "faults", "gamma"),
    [
        ({}, {}, "follows synchrony"),
        ({"gamma": None}, {"inference": "is not running"}, "not heard"),
        ({"window": None}, {"synchrony": "is not running"}, "fallback"),
        (
            {"window": FROZEN, "moving": [Agent.SELF], "still": [Agent.PARTNER]},
            {"the person's gaze": "is frozen"},
            "fallback: synchrony is unknown",
        ),
        (
            {"window": replace(FROZEN, held=0.7), "moving": [Agent.PARTNER]},
            {"the robot's gaze": "has never been heard"},
            "fallback: the last synchrony",
        ),
    ],
)
def test_a_fault_is_told_with_whose_it_is_and_gamma_as_a_fallback(beat, faults, gamma):
    seen = Watched()
    seen.beat(**beat)
    assert seen.faults().keys() == faults.keys()
    assert all(text in seen.faults()[whose] for whose, text in faults.items())
    assert gamma in seen.view()["gamma"]["note"]


def test_what_falls_silent_is_told_once_and_shows_no_number():
    seen = Watched()
    seen.beat()
    for name in ("synchrony", "controller"):
        seen.board.nodes.note(name, NodeHealth("ok", "active", {}), seen.now_s)
    seen.lose_touches(1)
    seen.now_s += 9
    seen.beat(None, moving=[Agent.SELF])
    assert len(seen.view(5)["faults"]) == 4
    assert seen.faults(5) == {
        "synchrony": "has stopped, so γ is a fallback",
        "controller": "silent for 10 s",
        "the person's gaze": "has stopped",
        "the person's touches": "are not sensed, so nothing is learned",
    }
    assert seen.view()["synchrony"]["value"] == "unknown"


def test_a_trial_has_its_number_and_each_figure_is_rounded_once():
    draws = random.Random(0)
    for number, value in enumerate([0.8948 / 0.9, *(draws.random() for _ in range(20))], 7):
        seen = Watched(windows=lambda stamp_ns, value=value: window_closed_by(stamp_ns, value))
        seen.submit(event(5, "e", labels={"trial": str(number)}))
        row, gamma = seen.trial(), seen.intentions[0].gamma
        assert (row["number"], row["synchrony"]) == (str(number), f"{value:.2f}")
        seen.beat(gamma=gamma)
        assert row["gamma"] == seen.view()["gamma"]["value"] == f"{gamma:.2f}"
    blind = Watched(windows=None)
    blind.submit(event(5, "e"))
    assert (blind.trial()["synchrony"], blind.trial()["gamma"]) == ("unknown", "0.45 (fallback)")


def test_a_long_day_does_not_grow_the_page_and_what_is_left_out_is_counted():
    seen = Watched()
    for step in range(300):
        seen.submit(event(10 * step + 1, str(step), f"object {299 - step}"))
    seen.advance(4000)
    view = json.loads(json.dumps(seen.view(), allow_nan=False))
    assert (len(view["trials"]), len(view["objects"])) == (MAX_TRIALS, MAX_OBJECTS_SHOWN)
    assert view["trial_count"] == view["object_count"] == 300
    assert "object 0" in seen.whose()


@pytest.mark.parametrize("pace", [0.2, 1, 4])
def test_gaze_is_one_line_whatever_the_pace_of_its_clock(pace):
    trace = Watched().board.gaze[Agent.PARTNER]
    for batch in range(100):
        stamps = (np.arange(4) + 4 * batch) * to_ns(0.025 * pace)
        trace.add_samples(GazeStream(stamps, np.tile([1.0, 0, 0], (4, 1))), batch / 10)
    times_s = [row[0] for row in trace.view(10)["rows"]]
    assert np.diff(times_s).max() < 0.2
    assert -0.7 < times_s[-1] <= 0


def test_windows_that_are_far_apart_are_no_fault_and_only_a_silence_breaks_their_line():
    seen = Watched()
    seen.board.note(Settings(1, "synchrony", 1, "", {"hop_s": 2.0}))
    for silent_s in (2, 2, 5):
        seen.board.on_window(WINDOW, seen.now_s)
        for _ in range(silent_s):
            seen.beat(None)
        assert ("synchrony" in seen.faults()) == (silent_s == 5)
    seen.board.on_window(WINDOW, seen.now_s)
    assert [row[1:] for row in seen.view()["synchrony"]["rows"]] == [[0.8]] * 3 + [[], [0.8]]
