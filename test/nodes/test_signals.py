"""A command that is told to end leaves no process and no temporary file."""

import os
import signal
import sys
import time

import psutil
import pytest
from support.cli import hri_aif

COMMAND = [sys.executable, "-m", "hri_active_inference.cli"]
# Its workers hold temporary folders, as those of `evaluate` do while they read a compressed bag.
BUSY_WORKERS = """
import tempfile, time
from hri_active_inference import cli, parallel
from hri_active_inference.cli import evaluate_command

def work(item):
    with tempfile.TemporaryDirectory(prefix="held"):
        time.sleep(100)

evaluate_command.command.callback = lambda **_: parallel.in_parallel(work, [1, 2], "", 2)
cli.main()
"""


@pytest.fixture(scope="module")
def bags(tmp_path_factory):
    out = tmp_path_factory.mktemp("simulated") / "study"
    hri_aif("simulate", "--out", out, "--pairs", 1)
    return sorted(path.parent for path in out.rglob("metadata.yaml"))


def check_ends_cleanly(command, folder, is_at_work):
    (scratch := folder / "scratch").mkdir()
    environment = os.environ | {"TMPDIR": str(scratch)}
    with (folder / "log").open("wb") as log:
        process = psutil.Popen(list(map(str, command)), env=environment, stdout=log, stderr=log)
    children = []
    try:
        while not is_at_work(process, scratch):
            assert process.poll() is None, (folder / "log").read_text()
            time.sleep(0.01)
        children = process.children(recursive=True)
        process.send_signal(signal.SIGTERM)
        assert process.wait(60) == 1
        assert still_running(children) == []
    finally:
        for left in still_running([process, *children], patience_s=0):
            left.kill()
    assert list(scratch.iterdir()) == []
    assert "Aborted!" in (folder / "log").read_text()


def still_running(processes, patience_s=10):
    """An orphan that has ended stays a zombie where nothing reaps it, as in a container."""

    def runs(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    deadline_s = time.monotonic() + patience_s
    while (left := list(filter(runs, processes))) and time.monotonic() < deadline_s:
        time.sleep(0.01)
    return left


def test_sigterm_ends_a_replay_and_its_nodes(bags, tmp_path):
    pytest.importorskip("rclpy", reason="needs ROS 2")

    def are_nodes_active(process, scratch):
        return sum("active" in log.read_text() for log in scratch.glob("*/*/log")) == 2

    command = [*COMMAND, "replay", bags[0], "--out", tmp_path / "out"]
    check_ends_cleanly(command, tmp_path, are_nodes_active)


def test_sigterm_ends_an_evaluation_and_its_workers(bags, tmp_path):
    def are_workers_busy(process, scratch):
        return sum(child.cpu_times().user > 0.3 for child in process.children()) >= 2

    command = [*COMMAND, "evaluate", *bags, "--out", tmp_path / "out", "--jobs", 2]
    check_ends_cleanly(command, tmp_path, are_workers_busy)


def test_the_temporary_files_of_killed_workers_are_removed(tmp_path):
    command = [sys.executable, "-c", BUSY_WORKERS, "evaluate", tmp_path, "--out", tmp_path / "out"]
    check_ends_cleanly(command, tmp_path, lambda _, scratch: len([*scratch.rglob("held*")]) == 2)


def test_the_exit_code_is_the_same_if_sigterm_comes_during_an_exec(tmp_path):
    """Imports run text as code, for each dataclass among others."""
    script = BUSY_WORKERS.replace(
        'parallel.in_parallel(work, [1, 2], "", 2)',
        'exec("import signal; signal.raise_signal(signal.SIGTERM); time.sleep(100)")',
    )
    (tmp_path / "interrupted.py").write_text(script)
    command = [sys.executable, "-m", "interrupted", "evaluate", ".", "--out", "out"]
    assert psutil.Popen(command, cwd=tmp_path).wait(60) == 1
