"""A simulated person and a simulated arm settle who takes what, through the real nodes."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from std_msgs.msg import String
from std_srvs.srv import SetBool, Trigger

from hri_active_inference.errors import HriError
from hri_active_inference.evaluation.decisions import TrialRecord, join_trials
from hri_active_inference.evaluation.recorded_settings import Config
from hri_active_inference.experiment.status import FINISHED, TaskStatus
from hri_active_inference.experiment.topics import TASK_STATUS
from hri_active_inference.messages import topics
from hri_active_inference.nodes.common import wire
from hri_active_inference.parameters import groups, load_config
from hri_active_inference.parameters.config import Entry, values_for
from hri_active_inference.resources import CONFIG_DIR
from hri_active_inference.values import ObjectEvent, Outcome, Output

from .private_graph import PrivateGraph

_NODES = (
    "synchrony",
    "inference",
    "controller",
    "simulated_arm",
    "touches",
    "person",
    "task",
    "monitor",
    "recorder",
)
_SCENE = {
    "label_simulated": True,
    "publish_self_gaze": True,
    "person_reports": "hand",
    "monitor_port": 0,
    # Nine processes may share a small machine, and no real arm depends on these watchdogs.
    "heartbeat_timeout_s": 1.5,
    "arm_timeout_s": 1.5,
    "arm_lag_s": 1.5,
    "trajectory_horizon_s": 2.5,
    "hand_timeout_s": 1.5,
}
# For each node, its outputs and how many must hear them before the first trial.
_LISTENERS = {
    "task": {topics.OBJECT_EVENTS: 5},
    "inference": {topics.INTENTIONS: 3, topics.OUTCOMES: 3},
    "controller": {topics.TOUCHES: 4, topics.REACHES: 3},
    "touches": {topics.TOUCHES: 4},
}


class Demo:
    """Starts the closed loop in `graph`, recording to `bag`.

    `config` is for all nodes. The `entries` of its file also give single nodes their own values.
    """

    def __init__(
        self, graph: PrivateGraph, bag: Path, config: Config, entries: Sequence[Entry] = ()
    ) -> None:
        self._graph = graph
        self._events: list[ObjectEvent] = []
        self._outputs: list[Output] = []
        self._closed: list[str] = []  # trials that have closed and are yet to be given out
        self._task = TaskStatus()
        settings: dict[str, Any] = {}
        for name in ("tabletop", "simulated_arm"):
            settings |= load_config(CONFIG_DIR / f"{name}.yaml")
        # Whatever the config says, a simulated person's habits go in nobody's belief file.
        private = {"bag": str(bag.absolute()), "beliefs_dir": str(graph.home)}
        declared = {name for group in groups() for name in group.model_fields}
        ours = [entry for entry in entries if entry.name in declared]  # not `use_sim_time`
        self._nodes = {}
        for name in _NODES:
            own = values_for(f"/{name}", ours)
            self._nodes[name] = graph.start(
                name, {**settings, **_SCENE, **own, **config, **private}
            )
        graph.subscribe_values(topics.OBJECT_EVENTS, self._events.append)
        graph.subscribe_values(topics.INTENTIONS, self._outputs.append)
        graph.subscribe_values(topics.OUTCOMES, self._on_outcome)
        graph.subscribe(TASK_STATUS, self._on_task_status, String, wire.NEWEST)

    def wait_ready(self) -> str:
        """Returns the live monitor's address."""
        graph, nodes = self._graph, self._nodes
        graph.wait_active(*nodes.values())
        for name, listeners in _LISTENERS.items():
            for topic, count in listeners.items():
                graph.wait_heard(nodes[name], topic, by=count)
        graph.wait_ready(*nodes.values())
        return str(graph.status(nodes["monitor"]).url)

    def trials(self) -> Iterator[TrialRecord]:
        """Run the session, and give each trial as it closes. The bag is whole afterwards."""
        graph = self._graph
        self._ask("/controller/enable", SetBool, data=True)
        self._ask("/task/start", Trigger)

        def is_over() -> bool:
            outcomes = sum(isinstance(value, Outcome) for value in self._outputs)
            return bool(self._task.result) and outcomes >= len(self._events)

        while self._closed or not is_over():
            graph.wait(lambda: self._closed or is_over(), "the next trial")
            while self._closed:
                event_id = self._closed.pop(0)
                yield from join_trials(
                    self._events, [value for value in self._outputs if value.event_id == event_id]
                )
        if self._task.result != FINISHED:
            raise HriError(f"the session was cut short: {self._task.result}")
        graph.stop(self._nodes["recorder"])

    def _on_outcome(self, outcome: Outcome) -> None:
        self._outputs.append(outcome)
        self._closed.append(outcome.event_id)

    def _on_task_status(self, message: String) -> None:
        self._task = TaskStatus.parse(message.data)

    def _ask(self, service: str, kind: Any, **request: Any) -> None:
        answer = self._graph.call(service, kind, **request)
        if not answer.success:
            raise HriError(f"{service}: {answer.message}")
