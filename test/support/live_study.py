"""`hri-aif run study`, with its real nodes."""

import re
import sys

from hri_active_inference.parameters import write_config

from .designs import write_design
from .launched import Launched
from .web import Client

# A busy machine draws slowly without a graphics card.
PATIENT = {"seat_timeout_s": 20, "onset_gap_s": 20, "gaze_check_s": 0.3}


def launch(graph, *words):
    return Launched(graph, sys.executable, "-m", "hri_active_inference.cli", *words)


def run_study(graph, design, *words, **settings):
    home = graph.home
    (home / "roster.csv").write_text(
        "pair,first,second,site,first_age,second_age\nx,ann,bob,Ōsaka,31,45\n"
    )
    write_config(home / "patient.yaml", PATIENT | settings)
    files = ["roster:=roster.csv", "study_dir:=bags", "config:=patient.yaml"]
    files.append(f"design:={write_design(home, **design)}")
    return launch(graph, "run", "study", *files, *words)


def console_link(study):
    study.nodes()
    return re.search(r"the console is at (\S+)", study.output)[1]


def open_console(study):
    return Client(console_link(study))


def finish_session(console, name="", result="finished"):
    """Press Start, or a session's Run. Returns the console's state at that session's end."""
    console.send(type="command", name="start", text=name)
    outcome = console.wait(lambda message: message["type"] == "outcome")
    assert outcome["success"], outcome
    state = console.wait(lambda m: m["type"] == "state" and m["status"]["result"])
    assert state["status"]["result"].startswith(result), state["status"]
    return state
