"""docs/study.md, followed as a reader would: its files are saved, and its commands are run."""

import re
import shlex
import ssl
from urllib.parse import urljoin, urlsplit

import pytest

pytest.importorskip("rclpy", reason="needs ROS 2")

from support.cli import hri_aif
from support.data import ROOT
from support.headset import StandInHeadset, streaming
from support.live_study import finish_session, launch, open_console
from support.namespace import in_network_namespace
from support.web import certificate, get

from hri_active_inference.parameters import write_config
from hri_active_inference.recordings import read_bag, read_table

PAGE = (ROOT / "docs" / "study.md").read_text("utf-8")
QUICK = {"lead_in_s": 0.5, "waiting_s": 0.4, "showing_s": 2, "showings": 1, "gaze_check_s": 0.3}
PATIENT = {"seat_timeout_s": 20, "onset_gap_s": 20}


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL)


REHEARSE, SIT_DOWN, CONNECT, EVALUATE = (
    shlex.split(block.replace("\\\n", ""))[1:] for block in blocks("bash")
)


def save_files(folder):
    for name, text in re.findall(r"it as\s`(\S+)`:\n\n```\w+\n(.*?)```", PAGE, re.DOTALL):
        (folder / name).write_text(text, "utf-8")
    write_config(folder / "quick.yaml", QUICK | PATIENT)


def test_a_rehearsal_keeps_its_bags_apart_and_they_evaluate(graph, monkeypatch):
    save_files(graph.home)
    with launch(graph, *REHEARSE, "config:=quick.yaml") as study, open_console(study) as console:
        for line in blocks("text")[0].splitlines():
            assert line.removesuffix("…") in study.output
        state = console.wait(lambda m: m["type"] == "state" and m["seats"][0]["trail"])
        seated = [(seat["person"], seat["category"]) for seat in state["seats"]]
        assert seated == [("p01", "fruit"), ("p02", "toys")]
        state = finish_session(console, "pair02_p03_model")
        study.ctrl_c()
        assert study.exit_code() == 0
    assert state["seats"][0]["check_deg"] < 1
    monkeypatch.chdir(graph.home)
    assert not (graph.home / "bags").exists()
    (graph.home / "bags_rehearsal").rename("bags")
    recording = read_bag(graph.home / "bags" / "pair02_p03_model")
    wanted = {"simulated": "true", "agent.model": "concept", "roster.age": "27", "order": "1"}
    assert wanted.items() <= recording.events[0].labels.items()
    assert len(recording.gaze) == 2
    assert [answer.question_id for answer in recording.answers] == ["trust"]
    hri_aif(*EVALUATE)
    assert len(read_table(graph.home / "results/tables/responses.csv")) == 4


@pytest.mark.soak
@pytest.mark.timeout(900)
def test_the_whole_rehearsal_goes_in_balanced_order_and_ends_with_its_report(graph):
    save_files(graph.home)
    with launch(graph, *REHEARSE, "config:=quick.yaml") as study, open_console(study) as console:
        console.wait(lambda message: message["type"] == "state" and message["seats"][1]["trail"])
        for _ in range(6):
            finish_session(console)
        state = console.wait(lambda m: m["type"] == "state" and not m["report"]["is_running"])
        study.ctrl_c()
    assert state["report"]["made_s"], state["report"]
    results = graph.home / "bags_rehearsal" / "results"
    assert "not computed" in (results / "report.html").read_text("utf-8")
    decisions = read_table(results / "decisions.csv")
    assert "unexplained" not in set(decisions["live_match"])
    sessions = decisions.groupby(["pair", "order"])["condition"].first()
    assert list(sessions) == ["people", "model", "model", "model", "model", "people"]


@pytest.mark.soak
def test_with_no_tracker_a_seat_needs_only_its_page_and_its_link_opens_no_console(graph):
    save_files(graph.home)
    files = certificate(graph.home)
    write_config(graph.home / "port.yaml", {"seat_port": 0})
    remote = "seat_host:=127.0.0.1", f"seat_certificate:={files[0]}", f"seat_key:={files[1]}"
    tls = ssl.create_default_context(cafile=files[0])
    with (
        launch(graph, *SIT_DOWN, *remote, "config:=port.yaml") as study,
        open_console(study) as console,
    ):
        console.send(type="command", name="start", text="pair01_p01_model")
        outcome = console.wait(lambda message: message["type"] == "outcome")
        assert outcome["text"] == "seat 1: open its page, in view"
        link = console.wait(lambda message: message["type"] == "state")["seats"][0]["links"][1]
        assert get(link, tls=tls).status == 200
        consoles = urljoin(link, urlsplit(re.search(r"console is at (\S+)", study.output)[1]).path)
        assert get(consoles, tls=tls).status == 403


@pytest.mark.soak
@in_network_namespace
def test_each_named_tracker_reaches_its_own_seat(graph):
    pytest.importorskip("pylsl")
    save_files(graph.home)
    left, right = (StandInHeadset(graph.home / name) for name in ("left", "right"))
    with (
        streaming(left, "left"),
        streaming(right, "right") as second,
        launch(graph, *CONNECT) as study,
        open_console(study) as console,
    ):
        console.wait(lambda m: m["type"] == "state" and all(s["trail"] for s in m["seats"]))
        second.kill()
        console.wait(
            lambda m: (
                m["type"] == "state" and m["seats"][1]["gaze_warning"] and m["seats"][0]["trail"]
            )
        )
