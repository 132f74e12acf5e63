"""Running a launch's nodes without `ros2 launch`."""

import signal
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from hri_active_inference.errors import HriError
from hri_active_inference.nodes.tools.processes import NodeProcess, NodeProcesses

from .description import NodeDescription

_POLL_S = 0.1


def supervise(nodes: Sequence[NodeDescription], say: Callable[[str], None]) -> None:
    """Run the nodes until Ctrl-C or SIGTERM, or until a required one or the last one ends.

    Raises `HriError` at once if a node cannot start, and at the end if one has failed since.
    """
    with _noting_signals() as signals, NodeProcesses() as processes:
        supervisor = _Supervisor(processes, say)
        for description in nodes:
            supervisor.start(description)
        while not supervisor.is_over:
            time.sleep(_POLL_S)
            ended = processes.ended()
            if signals:  # a terminal's Ctrl-C reaches the nodes too, and those need no report
                break
            for process in ended:
                supervisor.on_exit(process)
            supervisor.respawn_due()
        # One that is still loading has no handler for the signal yet, and no work to finish.
        at_work = [node for node in processes.running if node.has_started]
    failed = supervisor.failed + [node for node in at_work if node.process.returncode]
    if failed:
        raise HriError("; ".join(map(_ending, failed)))


class _Supervisor:
    def __init__(self, processes: NodeProcesses, say: Callable[[str], None]) -> None:
        self._processes, self._say = processes, say
        self._descriptions: dict[str, NodeDescription] = {}  # by the node's full name
        self._respawn_at_s: dict[str, float] = {}
        self._has_run: set[str] = set()
        self.failed: list[NodeProcess] = []
        self.is_over = False

    def start(self, node: NodeDescription) -> None:
        started = self._processes.start(
            node.executable,
            node.parameters,
            namespace=node.namespace,
            name=node.name,
            files=node.files,
            remap=node.remappings,
        )
        self._descriptions[started.name] = node
        self._say(f"{started.name} is starting, with pid {started.process.pid}")

    def on_exit(self, process: NodeProcess) -> None:
        exit_code, node = self._processes.stop(process), self._descriptions[process.name]
        if not process.has_started and process.name not in self._has_run:
            raise HriError(f"{process.name} could not start")
        self._has_run.add(process.name)
        self._say(_ending(process))
        if node.respawn_delay_s is not None:
            self._respawn_at_s[process.name] = time.monotonic() + node.respawn_delay_s
        elif exit_code:
            self.failed.append(process)
        if node.required or not (self._processes.running or self._respawn_at_s):
            self.is_over = True

    def respawn_due(self) -> None:
        for name, at_s in list(self._respawn_at_s.items()):
            if time.monotonic() >= at_s and not self.is_over:
                del self._respawn_at_s[name]
                self.start(self._descriptions[name])


def _ending(node: NodeProcess) -> str:
    code = node.process.returncode
    if code < 0:
        return f"{node.name} was ended by signal {-code}"
    return f"{node.name} ended with exit code {code}"


@contextmanager
def _noting_signals() -> Iterator[list[int]]:
    """Ctrl-C and SIGTERM only fill a list, so a second one cannot cut a bag's closing short."""
    signals: list[int] = []
    before = {
        number: signal.signal(number, lambda number, frame: signals.append(number))
        for number in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        yield signals
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
