"""Starting nodes as child processes, and ending them, without `ros2 launch`."""

import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hri_active_inference.nodes.common.run import STARTED_FILE
from hri_active_inference.parameters import write_config

_ENDING_S = 30.0  # how long a node may take to end before it is killed


def node_command(
    executable: str,
    name: str,
    namespace: str,
    files: Iterable[Path] = (),
    remap: Mapping[str, str] | None = None,
) -> list[str]:
    """The command line of `<executable>_node.py`. A later parameter file wins."""
    command = [sys.executable, "-m", module_of(executable), "--ros-args"]
    for source, target in {"__ns": namespace, "__node": name, **(remap or {})}.items():
        command += ["-r", f"{source}:={target}"]
    for file in files:
        command += ["--params-file", str(file.absolute())]
    return command


def module_of(executable: str) -> str:
    nodes = Path(__file__).parents[1]
    (file,) = nodes.rglob(f"{executable}_node.py")
    return ".".join(file.with_suffix("").relative_to(nodes.parents[1]).parts)


def _ignore_ctrl_c() -> None:
    """Until the node sets its own handler, Ctrl-C would put a traceback on the terminal."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)


@dataclass(eq=False)
class NodeProcess:
    name: str  # fully qualified
    process: subprocess.Popen[bytes]
    log_path: Path | None  # None if it prints to this process's own output
    started_file: Path | None = None

    @property
    def has_started(self) -> bool:
        """Whether it got as far as to run. Ask before the `with` ends."""
        return self.started_file is not None and self.started_file.exists()

    @property
    def log(self) -> str:
        return self.log_path.read_text(encoding="utf-8", errors="replace") if self.log_path else ""


class NodeProcesses:
    """Nodes that run until the end of a `with`, in this process's ROS domain.

    They share its output and working folder. With `isolated`, each has a log file and a temporary
    working folder instead.
    """

    def __init__(self, *, isolated: bool = False) -> None:
        self._isolated = isolated
        self.running: list[NodeProcess] = []

    def __enter__(self) -> "NodeProcesses":
        self._temporary = tempfile.TemporaryDirectory(prefix="hri-aif-")
        self.folder = Path(self._temporary.name)
        return self

    def __exit__(self, *exception: object) -> None:
        with self._temporary:
            self.stop_all()

    def start(
        self,
        executable: str,
        parameters: Mapping[str, Any] | None = None,
        *,
        namespace: str = "",
        name: str = "",
        files: Iterable[Path] = (),
        remap: Mapping[str, str] | None = None,
    ) -> NodeProcess:
        """Start `<executable>_node.py` without waiting for it. `parameters` win over `files`."""
        name, namespace = name or executable, "/" + namespace.strip("/")
        folder = Path(tempfile.mkdtemp(prefix=name, dir=self.folder))
        if parameters:
            write_config(folder / "parameters.yaml", parameters)
            files = [*files, folder / "parameters.yaml"]
        log_path = folder / "log" if self._isolated else None
        with log_path.open("wb") if log_path else nullcontext() as log:
            process = subprocess.Popen(
                node_command(executable, name, namespace, files, remap),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                cwd=folder if self._isolated else None,
                env=os.environ | {STARTED_FILE: str(folder / "started")},
                preexec_fn=None if self._isolated else _ignore_ctrl_c,
            )
        started = NodeProcess(
            f"{namespace.rstrip('/')}/{name}", process, log_path, folder / "started"
        )
        self.running.append(started)
        return started

    def ended(self) -> list[NodeProcess]:
        """The nodes that have ended without being stopped."""
        return [node for node in self.running if node.process.poll() is not None]

    def stop(self, node: NodeProcess, how: int = signal.SIGINT) -> int:
        """End a node, and return its exit code."""
        node.process.send_signal(how)
        return self._reap(node)

    def stop_all(self) -> None:
        """End the nodes side by side. If that is interrupted, those that are left are killed."""
        try:
            for node in self.running:
                node.process.terminate()
            while self.running:
                self._reap(self.running[0])
        finally:
            while self.running:
                self.stop(self.running[0], signal.SIGKILL)

    def _reap(self, node: NodeProcess) -> int:
        try:
            node.process.wait(_ENDING_S)
        except subprocess.TimeoutExpired:
            node.process.kill()
        self.running.remove(node)
        return node.process.wait()
