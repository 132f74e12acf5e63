import json
from statistics import fmean

import numpy as np
import pytest
from support.cli import hri_aif, refusal

from hri_active_inference.recordings import read_bag
from hri_active_inference.simulation.sessions import simulate_pair, simulate_study
from hri_active_inference.stamps import to_ns
from hri_active_inference.values import Agent

SHORT = ("--set", "showings=1", "--set", "simulated_rate_hz=20")


@pytest.fixture(scope="module")
def study():
    return list(simulate_study(20, 3, {"simulated_rate_hz": 20}))


def trials(study, condition, difficulty):
    return [
        (event, choices)
        for session in study
        if session.plan.condition == condition
        for event, choices in zip(session.recording.events, session.choices, strict=True)
        if event.labels["difficulty"] == difficulty
    ]


def accuracy(study, condition, difficulty, side=Agent.SELF):
    return fmean(
        choices[side].reaches == (event.labels["owner"] == side.value)
        for event, choices in trials(study, condition, difficulty)
    )


def test_every_event_says_where_it_belongs(study):
    events = [event for session in study for event in session.recording.events]
    assert len({event.event_id for event in events}) == len(events) == 20 * (2 * 8 + 5 * 24)
    assert all(event.labels["simulated"] == "true" for event in events)
    assert all((e.labels["owner"] == "") == (e.labels["condition"] == "practice") for e in events)
    human = study[6].recording.events[1]
    assert {"pair": "pair01", "session": "pair01_human", "condition": "human"}.items() | {
        "participant": "p01",
        "partner": "p02",
        "trial": "2",
    }.items() <= human.labels.items()
    waited_ns = human.stamp_ns - study[6].recording.events[0].stamp_ns - to_ns(3)
    assert waited_ns == to_ns(float(human.labels["waiting_s"]))


def test_people_classify_as_in_the_paper(study):
    assert accuracy(study, "individual", "easy") >= 0.9
    assert 0.55 < accuracy(study, "individual", "hard") < 0.8


def test_people_hesitate_over_hard_objects_and_speed_up(study):
    def seconds(condition, difficulty):
        return fmean(c[Agent.SELF].contact_s for _, c in trials(study, condition, difficulty))

    assert seconds("human", "hard") > seconds("human", "easy") + 0.1
    assert seconds("practice", "easy") > seconds("human", "easy") + 0.1


def test_people_fall_in_with_their_partner(study):
    seen, agreed = set(), {False: [], True: []}
    for event, choices in trials(study, "bot", "hard"):
        key = event.labels["session"], event.object_id
        agreed[key in seen].append(choices[Agent.SELF].reaches != choices[Agent.PARTNER].reaches)
        seen.add(key)
    assert fmean(agreed[True]) > fmean(agreed[False]) + 0.08


def test_the_bot_is_right_on_easy_objects_and_wrong_on_hard_ones(study):
    assert accuracy(study, "bot", "easy", Agent.PARTNER) == 1
    assert accuracy(study, "bot", "hard", Agent.PARTNER) == 0


def test_only_the_first_touch_happens(study):
    contested = 0
    for session in study:
        touched = {touch.event_id: touch.who for touch in session.recording.touches}
        assert len(touched) == len(session.recording.touches)
        for event, choices in zip(session.recording.events, session.choices, strict=True):
            times = {s: c.contact_s for s, c in choices.items() if c.reaches and c.contact_s < 3}
            assert touched.get(event.event_id) == min(times, key=times.get, default=None)
            contested += len(times) == 2
    assert contested > 100


def test_naming_conditions_changes_nothing_in_them(study):
    (alone,) = simulate_pair(1, 3, {"simulated_rate_hz": 20}, ["human"])
    assert alone.recording.touches == study[6].recording.touches
    for side, stream in study[6].recording.gaze.items():
        np.testing.assert_array_equal(alone.recording.gaze[side].direction, stream.direction)


def files(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def test_a_seed_gives_the_same_bytes_on_any_number_of_cores(tmp_path):
    for name, seed, jobs in (("a", 1, 1), ("b", 1, 2), ("c", 2, 1)):
        options = ("--pairs", 2, "--seed", seed, "--jobs", jobs)
        assert "14 simulated" in hri_aif("simulate", *options, *SHORT, "--out", tmp_path / name)
    assert files(tmp_path / "a") == files(tmp_path / "b") != files(tmp_path / "c")

    truth = json.loads((tmp_path / "a" / "truth.json").read_text())
    (session,) = simulate_pair(2, 1, truth["parameters"], ["human"])
    assert truth["sessions"][-1] == session.truth()
    recording = read_bag(tmp_path / "a" / "pair02_human")
    assert list(recording.events) == session.recording.events
    assert list(recording.touches) == session.recording.touches
    for side, stream in session.recording.gaze.items():
        np.testing.assert_array_equal(recording.gaze[side].pupil_position, stream.pupil_position)


def test_nothing_is_overwritten_and_bad_settings_write_nothing(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    for out in (tmp_path, tmp_path / "notes.txt"):
        assert "nothing is overwritten" in refusal("simulate", "--out", out)
    new = ("simulate", "--out", tmp_path / "new", "--set")
    assert "human_coupling" in refusal(*new, "human_coupling=2")
    assert "gaze samples" in refusal(*new, "showings=800", "--set", "simulated_rate_hz=1000")
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]
