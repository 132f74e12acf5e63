"""`hri-aif run study` with its real nodes, driven from its pages alone."""

import pytest
from support.browser import browser, page  # noqa: F401
from support.live_study import console_link, run_study
from support.seats import Participant, delayed
from support.web import needs_bundle

from hri_active_inference.recordings import read_bag, read_table
from hri_active_inference.stamps import to_seconds

CONDITIONS = [
    {"name": "people", "partner": "human"},
    {"name": "bot", "partner": "bot"},
    {"name": "model", "partner": "agent", "settings": {"model": "concept"}},
]
QUESTIONS = [
    {"id": "trust", "text": "Did you trust them?", "scale": [1, 5], "ends": ["No", "Yes"]},
    {"id": "why", "text": "Why?", "after": ["people"]},
]
MINE = {"Fruit": "apple", "Toys": "ball"}
REMARK = '=1+1, "<b>Zoë</b>"'


def play(console, people):
    """One session. Each person takes what is theirs, and answers by keyboard."""
    for person in people:
        person.get_ready()
    while "questions" not in console.inner_text("#phase"):
        for person in people:
            if person.sees() == MINE.get(person.page.text_content("#category")):
                person.touch()
        console.wait_for_timeout(50)
    for number, person in enumerate(people):
        person.shows("Did you trust them?")
        if person.hands == "controller":
            person.press_in_headset(0, -0.11, -0.2)
        else:
            person.type("Tab", *["ArrowRight"] * (number + 1), "Enter")
        if len(people) == 2:
            person.page.get_by_role("textbox").fill(REMARK)
            person.type("Tab", "Enter")
    console.locator("#phase", has_text="The last session finished").wait_for()


@needs_bundle
@pytest.mark.soak
@pytest.mark.timeout(900)
def test_two_seats_complete_a_study_from_the_console(graph, browser, page):  # noqa: F811
    timing = {"lead_in_s": 1, "waiting_s": 0.8, "showing_s": 5, "showings": 2}
    design = {"conditions": CONDITIONS, "questions": QUESTIONS, "timing": timing}
    page.set_default_timeout(300_000)
    with run_study(graph, design, "seat_gaze:=pointer", person_reach_s=2) as study:
        page.goto(console_link(study))
        links = [page.locator(f"#seat{seat} a").get_attribute("href") for seat in (1, 2)]
        with delayed(links[1], 0.1) as far:
            ann, bob = Participant(browser, links[0], "key"), Participant(browser, far, "pointer")
            for seat in (1, 2):
                page.locator(f"#seat{seat}", has_text="on a screen").wait_for()
            entered = {}
            for name, people in {
                "x_people": (ann, bob),
                "x_ann_bot": (ann,),
                "x_bob_bot": (bob,),
                "x_ann_model": (ann,),
                "x_bob_model": (bob,),
            }.items():
                page.locator("#name", has_text=name).wait_for()
                page.get_by_role("button", name="Start").press("Enter")
                play(page, people)
                entered[name] = [person.trials[-4:] for person in people]
            assert not ann.problems + bob.problems
            bob.page.close()
        ann.page.close()
        page.get_by_role("link", name="Open the report").wait_for()

        in_headset = Participant(browser, links[0], "controller")
        page.locator("#seat1", has_text="in a headset").wait_for()
        page.get_by_role("button", name="Redo x_ann_bot").click()
        page.get_by_role("button", name="Redo it").click()
        play(page, [in_headset])
        assert not in_headset.problems
        in_headset.page.close()
        page.locator("#report-state", has_text="Making").wait_for()
        with page.expect_popup() as report:
            page.get_by_role("link", name="Open the report").click()
        assert "people" in report.value.inner_text("body")
        assert not page.problems
        study.ctrl_c()
        assert study.exit_code() == 0

    bags = graph.home / "bags"
    decisions = read_table(bags / "results" / "decisions.csv")
    assert set(decisions["roster.site"]) == {"Ōsaka"}
    assert set(decisions["gaze_source"]) == {"pointer"}
    own = decisions[decisions["agent"] == "self"]
    again = own[own["recording"] == "x_ann_bot_take2"]
    assert set(again["device"]) == {"headset"}
    assert list(again["self_touched"] == 1) == list(again["owner"] == "self")
    assert read_bag(bags / "x_ann_bot_take2").answers[0].value == 3
    worst_s = 0
    for name, by_person in entered.items():
        recording = read_bag(bags / name)
        for side, trials in zip(("self", "partner"), by_person, strict=False):
            touched = {t.event_id: t.stamp_ns for t in recording.touches if t.who.value == side}
            for event, trial in zip(recording.events, trials, strict=True):
                assert event.object_id == trial["name"]
                assert (event.event_id in touched) == ("after_s" in trial)
                if "after_s" in trial:
                    after_s = to_seconds(touched[event.event_id] - event.stamp_ns)
                    worst_s = max(worst_s, abs(after_s - trial["after_s"]))
            if name != "x_ann_bot":
                rows = own[own["recording"] == name][f"{side}_rt_s"].dropna()
                wanted = [trial["after_s"] for trial in trials if "after_s" in trial]
                assert list(rows) == pytest.approx(wanted, abs=1 / 60)
        assert any(touch.who.value == "partner" for touch in recording.touches), name
    print(f"reaction times on the pages and in the bags differ by at most {worst_s * 1000:.3f} ms")
    assert worst_s < 1 / 60
    assert {(a.participant, a.text) for a in read_bag(bags / "x_people").answers} == {
        ("ann", "2"),
        ("bob", "3"),
        ("ann", REMARK),
        ("bob", REMARK),
    }
