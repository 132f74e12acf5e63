"""A simulated humanoid and a simulated person clear a table, through the real nodes."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from std_msgs.msg import String
from std_srvs.srv import SetBool, Trigger

from hri_active_inference.errors import HriError
from hri_active_inference.evaluation.recorded_settings import Config
from hri_active_inference.messages import topics
from hri_active_inference.nodes.common import wire
from hri_active_inference.parameters import groups
from hri_active_inference.parameters.config import Entry, values_for
from hri_active_inference.parameters.humanoid import HumanoidSimulationParameters
from hri_active_inference.simulation.humanoid.laying import Laying
from hri_active_inference.simulation.humanoid.layout import robot_config
from hri_active_inference.simulation.humanoid.topics import CAMERA_FRAME, LAYINGS, NODE

from .private_graph import PrivateGraph

_IN_THE_LOOP = ("scene", "synchrony", "inference", "controller", "head", "robot_gaze")
_SETTINGS = {
    "label_simulated": True,
    "person_lapse": 0.0,
    "monitor_port": 0,
    "robot_gaze_frame": CAMERA_FRAME,
    "simulated_waits_for": list(_IN_THE_LOOP),
    # Simulated time waits for a node that is held up, but these watchdogs run on steady time.
    "heartbeat_timeout_s": 5.0,
    "arm_timeout_s": 5.0,
    "arm_lag_s": 5.0,
    "hand_timeout_s": 8.0,
    "trajectory_horizon_s": 8.0,
}


class Take(NamedTuple):
    object_id: str
    owner: str
    taken_by: str


class Demo:
    """Starts the closed loop in `graph`, on simulated time. With a `bag`, it is recorded and shown.

    `robot` is a known robot's name, or a URDF's path. `config` is for all nodes. The `entries` of
    its file also give single nodes their own values.
    """

    WORLD, PAGE = NODE, "monitor"  # the nodes that simulate, and that show it
    FIXED: tuple[tuple[str, object], ...] = ()  # settings that no config changes
    SLOWEST = 20.0  # a laying may take this many times its simulated time

    def __init__(
        self,
        graph: PrivateGraph,
        robot: str,
        bag: Path | None,
        config: Config,
        entries: Sequence[Entry] = (),
    ) -> None:
        self._graph = graph
        self.layings: list[Laying] = []  # those that have ended
        self._present: Laying | None = None
        self._is_over = False
        settings = robot_config(robot, dict(config)) | _SETTINGS
        settings["gaze_fixed_frame"] = config.get("arm_frame", settings["arm_frame"])
        # Whatever the config says, a simulated person's habits go in nobody's belief file.
        fixed = {"beliefs_dir": str(graph.home), "use_sim_time": True, "urdf": settings["urdf"]}
        fixed["bag"] = str(bag.absolute()) if bag else ""
        fixed.update(self.FIXED)
        declared = {name for group in groups() for name in group.model_fields}
        ours = [entry for entry in entries if entry.name in declared]
        given = {
            name: {**settings, **values_for(f"/{name}", ours), **config, **fixed}
            for name in (self.WORLD, *_IN_THE_LOOP, *((self.PAGE, "recorder") if bag else ()))
        }
        self._simulation = HumanoidSimulationParameters.pick(given[self.WORLD])
        self._nodes = {name: graph.start(name, values) for name, values in given.items()}
        graph.subscribe(LAYINGS, self._on_layings, String, wire.NEWEST)

    def wait_ready(self) -> str:
        """Returns the page's address, if there is one."""
        graph, nodes = self._graph, self._nodes
        graph.wait_active(*nodes.values())
        for node in nodes.values():
            for topic in filter(topics.find, graph.status(node).topics):
                graph.wait_heard(node, topic, by=graph.node.count_subscribers(topic))
        graph.wait_ready(*nodes.values())
        return str(graph.status(nodes[self.PAGE]).url) if self.PAGE in nodes else ""

    def run(self) -> Iterator[Take | Laying]:
        """Give each take, and each laying as it ends. The bag is whole afterwards."""
        self._ask("/controller/enable", SetBool, data=True)
        self._ask(f"/{self.WORLD}/begin", Trigger)
        for number in range(self._simulation.layings):
            yield from self._takes(number)
            yield from self.layings[number : number + 1]  # none, if it was ended early
        if "recorder" in self._nodes:
            self._graph.stop(self._nodes["recorder"])

    def _takes(self, number: int) -> Iterator[Take]:
        given = 0

        def takes() -> list[Take]:
            laying = self.layings[number] if number < len(self.layings) else self._present
            taken = laying.taken_by.items() if laying else ()
            return [Take(name, laying.owners[name], who) for name, who in taken if laying]

        def is_over() -> bool:
            return number < len(self.layings) or self._is_over

        simulation = self._simulation
        patience_s = self.SLOWEST * simulation.laying_timeout_s / min(simulation.simulated_pace, 1)
        while not is_over() or takes()[given:]:
            self._graph.wait(lambda: takes()[given:] or is_over(), "the next take", patience_s)  # noqa: B023
            yield from (news := takes()[given:])
            given += len(news)

    def _on_layings(self, message: String) -> None:
        report = json.loads(message.data)
        self.layings = [Laying(**laying) for laying in report["ended"]]
        self._present = report["present"] and Laying(**report["present"])
        self._is_over = report["is_over"]

    def _ask(self, service: str, kind: Any, **request: Any) -> None:
        answer = self._graph.call(service, kind, **request)
        if not answer.success:
            raise HriError(f"{service}: {answer.message}")
