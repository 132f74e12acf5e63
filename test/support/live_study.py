"""`hri-aif run study`, with its real nodes."""

import re
import sys

from hri_active_inference.parameters import write_config

from .designs import write_design
from .launched import Launched
from .web import Client

# A busy machine draws slowly without a graphics card.
PATIENT = {"seat_timeout_s": 20, "onset_gap_s": 20, "gaze_check_s": 0.3}


def run_study(graph, design, *words, **settings):
    home = graph.home
    (home / "roster.csv").write_text(
        "pair,first,second,site,first_age,second_age\nx,ann,bob,Ōsaka,31,45\n"
    )
    write_config(home / "patient.yaml", PATIENT | settings)
    files = ["roster:=roster.csv", "study_dir:=bags", "config:=patient.yaml"]
    files.append(f"design:={write_design(home, **design)}")
    return Launched(
        graph, sys.executable, "-m", "hri_active_inference.cli", "run", "study", *files, *words
    )


def console_link(study):
    study.nodes()
    return re.search(r"the console is at (\S+)", study.output)[1]


def run_session(study, is_ready):
    """Press Start once seat 1 is ready. Returns the console's state at the session's end."""
    with Client(console_link(study)) as console:
        console.wait(lambda message: message["type"] == "state" and is_ready(message["seats"][0]))
        console.send(type="command", name="start")
        outcome = console.wait(lambda message: message["type"] == "outcome")
        assert outcome["success"], outcome
        state = console.wait(lambda m: m["type"] == "state" and m["status"]["result"])
    study.ctrl_c()
    assert study.exit_code() == 0
    assert state["status"]["result"] == "finished"
    return state
