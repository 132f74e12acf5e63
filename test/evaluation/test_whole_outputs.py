"""Every command leaves the old results or the new, and replaces only what it wrote."""

import json
import os
import resource
import shutil
import signal
import subprocess
import sys
import time
from itertools import count

import numpy as np
import pytest
from support.cli import hri_aif, refusal
from support.killing import hidden, in_child, visible, was_killed
from support.studies import human_session, saved, without_gaze

from hri_active_inference.errors import HriError
from hri_active_inference.evaluation.output import ResultsFolder
from hri_active_inference.writing import SCRATCH

pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")

OLD = {"a.csv": "old", "tables/b.csv": "old", "gone/c.svg": "old"}
NEW = {"a.csv": "new", "tables/b.csv": "new", "added/d.svg": "new"}
# What each is given, what changes its results, and a file that it writes.
COMMANDS = {
    "evaluate": ("evaluate {choices} --no-report --jobs 1", "--set tau=2", "decisions.csv"),
    "fit": ("fit {choices} --recoveries 0 --jobs 1", "--set gamma0=0.5", "config.yaml"),
    "export": ("export {choices}", "--set tau=2", "trials.csv"),
    "synchrony": ("synchrony {gaze}", "--set window_s=2", "synchrony.csv"),
}
NEW_ONLY = {
    "mcap": "import {gaze}",
    "sqlite3": "import {gaze} --storage sqlite3",
    "simulate": "simulate --pairs 1 --jobs 1",
}


def write(out, files):
    ResultsFolder(out, "index.json", []).write(files, {})


def with_users_files(out):
    write(out, OLD)
    (out / "notes.txt").write_text("mine")
    (out / "tables" / "mine.csv").write_text("mine")
    return out


@pytest.fixture(scope="module")
def arguments(tmp_path_factory):
    folder, random = tmp_path_factory.mktemp("inputs"), np.random.default_rng(0)
    trials = [("cup", random.choice(["s", "p"], p=[0.85, 0.15])) for _ in range(40)]
    session = human_session()
    gaze = {agent: stream[:3000] for agent, stream in session.gaze.items()}
    paths = {
        "choices": saved(folder / "choices", without_gaze(trials, partner="bot")),
        "gaze": saved(folder / "gaze", type(session)(gaze=gaze)),
    }
    return lambda text, out: [word.format(**paths) for word in text.split()] + ["--out", out]


@pytest.mark.parametrize(("number", "stride"), [(signal.SIGKILL, 1), (signal.SIGINT, 5)])
def test_a_kill_before_any_step_leaves_the_old_results_or_the_new(tmp_path, number, stride):
    old = visible(with_users_files(tmp_path / "old"))
    write(with_users_files(tmp_path / "new"), NEW)
    new, seen = visible(tmp_path / "new"), []
    assert sorted(new) == sorted([*NEW, "index.json", "notes.txt", "tables/mine.csv"])
    for step in count(0, stride):
        out = shutil.copytree(tmp_path / "old", tmp_path / str(step) / "out")
        if not was_killed(lambda out=out: write(out, NEW), step, number):
            break
        seen.append([old, new].index(visible(out)))
        write(out, NEW)
        assert (visible(out), hidden(out.parent)) == (new, []), step
    assert set(seen) == {0, 1}


def test_in_the_working_folder_a_kill_never_mixes_runs_or_blocks_the_next(tmp_path, monkeypatch):
    for step in count(0, 3):
        monkeypatch.chdir(out := with_users_files(tmp_path / str(step)))
        if not was_killed(lambda out=out: write(out, NEW), step):
            break
        assert not {b"old", b"new"} <= set(visible(out).values())
        write(out, NEW)
        assert len(visible(out)) == len(NEW) + 3
    assert step > 10


def test_the_folder_and_the_users_files_stay_the_same_ones(tmp_path):
    out = with_users_files(tmp_path / "out")
    (out / "link").symlink_to("notes.txt")
    kept = [out, out / "notes.txt", out / "tables", out / "link"]
    before = [(path.lstat().st_ino, path.lstat().st_mode) for path in kept]
    write(out, NEW)
    assert [(path.lstat().st_ino, path.lstat().st_mode) for path in kept] == before
    assert not (out / "gone").exists()
    assert hidden(tmp_path) == []


@pytest.mark.parametrize("name", ["added", "added/d.svg"])
def test_nothing_is_written_through_a_link(tmp_path, name):
    out, elsewhere = with_users_files(tmp_path / "out"), tmp_path / "elsewhere"
    (out / name).parent.mkdir(exist_ok=True)
    (out / name).symlink_to(elsewhere)
    with pytest.raises(HriError, match="did not write it"):
        write(out, NEW)
    assert not elsewhere.exists()


def test_an_edited_index_is_kept(tmp_path):
    index = with_users_files(tmp_path / "out") / "index.json"
    index.write_text(json.dumps(json.loads(index.read_text()) | {"remark": "mine"}))
    with pytest.raises(HriError, match="has changed"):
        write(index.parent, NEW)


def test_a_folder_that_is_made_meanwhile_is_shared(tmp_path):
    with ResultsFolder(out := tmp_path / "out", "other.json", []).staged() as staged:
        (staged / "late").write_text("late")
        out.mkdir()
        write(out, NEW)
    assert (sorted(visible(out)), hidden(tmp_path)) == (sorted([*NEW, "index.json", "late"]), [])


def test_results_of_format_1_are_replaced_unless_edited_later(tmp_path):
    (out := tmp_path / "out").mkdir()
    (outside := tmp_path / "outside").write_text("mine")
    listed = ["a.csv", "../outside", str(outside)]
    (out / "index.json").write_text(json.dumps({"format": 1, "files": listed}))
    (table := out / "a.csv").write_text("old")
    written = table.stat().st_mtime
    os.utime(table, (written + 600,) * 2)
    with pytest.raises(HriError, match="has changed"):
        write(out, NEW)
    os.utime(table, (written,) * 2)
    write(out, NEW)
    assert (table.read_text(), outside.read_text()) == ("new", "mine")


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_replaces_only_what_it_wrote(tmp_path, arguments, name):
    text, change, file = COMMANDS[name]
    command, path = arguments(text, tmp_path), tmp_path / file
    path.write_text("mine")
    assert "did not write it" in refusal(*command)
    assert visible(tmp_path) == {file: b"mine"}
    path.unlink()
    hri_aif(*command)
    first = path.read_bytes()
    hri_aif(*command, *change.split())
    assert path.read_bytes() != first
    path.write_bytes(path.read_bytes().replace(b"a", b"e", 1))
    edited = visible(tmp_path)
    assert "has changed" in refusal(*command)
    assert visible(tmp_path) == edited


def test_a_file_given_to_any_option_is_not_replaced(tmp_path, arguments):
    hri_aif(*(fit := arguments(COMMANDS["fit"][0], tmp_path)))
    hri_aif(*(evaluate := arguments(COMMANDS["evaluate"][0], tmp_path)))
    before = visible(tmp_path)
    assert "an input of this run" in refusal(*fit, "--config", tmp_path / "config.yaml")
    assert "an input of this run" in refusal(*evaluate, "--trials", tmp_path / "decisions.csv")
    assert "did not write it" in refusal(*arguments("replay {choices}", tmp_path))
    assert visible(tmp_path) == before


@pytest.mark.parametrize("name", [*COMMANDS, *NEW_ONLY])
def test_with_no_room_a_command_says_so_in_a_line_and_changes_nothing(tmp_path, arguments, name):
    command = arguments(NEW_ONLY.get(name) or COMMANDS[name][0], tmp_path / "out")
    if name in COMMANDS:
        hri_aif(*command)
    before = visible(tmp_path)

    def with_no_room():
        sys.dont_write_bytecode = True  # Python would save it cut short
        resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))
        printed = refusal(*command)
        assert printed.splitlines()[-1].startswith(f"Error: {tmp_path}/out: cannot be written"), (
            printed
        )

    assert in_child(with_no_room) == 0
    assert (visible(tmp_path), hidden(tmp_path)) == (before, [])


@pytest.mark.parametrize("name", ["evaluate", "mcap", "simulate"])
def test_a_killed_command_leaves_all_or_nothing_and_can_be_run_again(tmp_path, arguments, name):
    text = NEW_ONLY.get(name) or COMMANDS[name][0]
    hri_aif(*arguments(text, tmp_path / "whole" / "out"))
    command = arguments(text, tmp_path / "cut" / "out")
    for step in sorted(np.random.default_rng(1).choice(60 if name == "simulate" else 8, 3, False)):
        assert was_killed(lambda: hri_aif(*command), step)
        assert not (tmp_path / "cut" / "out").exists()
    hri_aif(*command)
    assert (visible(tmp_path / "cut"), hidden(tmp_path)) == (visible(tmp_path / "whole"), [])


@pytest.mark.soak
@pytest.mark.timeout(1800)
@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
@pytest.mark.parametrize("name", [*COMMANDS, *NEW_ONLY])
def test_a_real_process_killed_at_random_while_it_writes(tmp_path, arguments, name, number):
    text, change, _ = COMMANDS.get(name) or (NEW_ONLY[name], "", "")
    (folder := tmp_path / "old").mkdir()
    if change:
        hri_aif(*arguments(text, folder / "out"), *change.split())
    hri_aif(*arguments(text, tmp_path / "new" / "out"))
    whole, random = [visible(folder), visible(tmp_path / "new")], np.random.default_rng(number)
    for attempt in range(3):
        copy = shutil.copytree(folder, tmp_path / str(attempt))
        command = arguments(text, copy / "out")
        program = [sys.executable, "-m", "hri_active_inference.cli", *command]
        scratches = [copy / f".out{SCRATCH}", copy / "out" / SCRATCH]
        with subprocess.Popen(program, stderr=subprocess.PIPE, text=True) as process:
            while process.poll() is None and not any(path.exists() for path in scratches):
                time.sleep(0.001)
            time.sleep(10 ** random.uniform(-3, -1))
            process.send_signal(number)
            assert "Traceback" not in process.communicate()[1]
        assert visible(copy) in whole
        if change or not (copy / "out").exists():
            hri_aif(*command)
        assert visible(copy) == whole[1]


def test_a_file_system_that_is_really_full(tmp_path):
    program = """
import sys
from pathlib import Path
from hri_active_inference.writing import WriteError, files_in, staged_folder
out = Path(sys.argv[1], "out")
for size in (10_000, 100_000):
    try:
        with staged_folder(out, lambda folder: ["a"]) as staged:
            (staged / "a").write_bytes(bytes(size))
    except WriteError as error:
        print(error.cause, files_in(out.parent), (out / "a").stat().st_size)
"""
    mounted = ["unshare", "-Urm", "sh", "-c", 'mount -t tmpfs -o size=64k none "$0" && "$@"']
    if not shutil.which("unshare") or subprocess.run([*mounted, tmp_path, "true"]).returncode:
        pytest.skip("this system gives no private mounts")
    command = [*mounted, tmp_path, sys.executable, "-c", program, tmp_path]
    assert subprocess.check_output(command) == b"No space left on device ['out/a'] 10000\n"
