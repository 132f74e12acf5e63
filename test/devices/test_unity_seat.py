"""The Unity scripts play a session: on Mono, with real liblsl and the study's real nodes."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from support.data import ROOT
from support.live_study import finish_session, open_console, run_study
from support.namespace import in_network_namespace

from hri_active_inference.recordings import read_bag
from hri_active_inference.stamps import to_seconds
from hri_active_inference.values import Agent

DESIGN = {
    "conditions": [{"name": "bot", "partner": "bot"}],
    "timing": {"lead_in_s": 0.5, "waiting_s": 0.5, "showing_s": 4, "showings": 1},
    "questions": [{"id": "who", "text": "Who was it?", "choices": ["A person", 'A "machine"']}],
}


@in_network_namespace
def test_a_unity_scene_plays_a_whole_session(graph):
    pylsl = pytest.importorskip("pylsl")
    if not (shutil.which("mcs") and shutil.which("mono")):
        pytest.skip("needs Mono and its C# compiler, mcs")
    sources = [*ROOT.glob("unity/*.cs"), *ROOT.glob("test/devices/stand_ins/*.cs")]
    subprocess.run(["mcs", f"-out:{graph.home}/scene.exe", *sources], check=True)
    environment = os.environ | {"LD_LIBRARY_PATH": str(Path(pylsl.__file__).with_name("lib"))}
    said = graph.home / "said"
    with said.open("w") as output:
        scene = subprocess.Popen(["mono", graph.home / "scene.exe"], env=environment, stdout=output)
    try:
        with (
            run_study(graph, DESIGN, "seat1_unity:=anna", gaze_check_deg=180) as study,
            open_console(study) as console,
        ):
            for part in ("device", "trail"):
                console.wait(lambda m, part=part: m["type"] == "state" and m["seats"][0][part])
            state = finish_session(console)
    finally:
        scene.kill()
        scene.wait()

    lines = said.read_text("utf-8", "replace").splitlines()
    assert {"partner", "trial You took it.", "question Who was it?"} <= set(lines)
    assert any(line.startswith("instructions") and "Fruit" in line for line in lines)
    assert state["seats"][0]["check_deg"] < 4
    recording = read_bag(graph.home / "bags" / "x_ann_bot")
    apple = next(event for event in recording.events if event.object_id == "apple")
    (touch,) = (touch for touch in recording.touches if touch.who is Agent.SELF)
    (after_s,) = (float(line.split()[1]) for line in lines if line.startswith("touched"))
    assert touch.event_id == apple.event_id
    assert to_seconds(touch.stamp_ns - apple.stamp_ns) == pytest.approx(after_s, abs=0.1)
    assert [answer.text for answer in recording.answers] == ['A "machine"']
