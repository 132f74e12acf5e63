"""What the nodes that publish gaze share."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, ClassVar, TypeVar

from hri_active_inference.devices import Feed, GazeSource, Supervisor
from hri_active_inference.gaze.tf import TfContext
from hri_active_inference.geometry.frames import FrameTree
from hri_active_inference.messages import encode_gaze, topics
from hri_active_inference.nodes.common.base import ManagedNode
from hri_active_inference.parameters.devices import (
    FixedFrameParameters,
    SourceParameters,
    WhoseGazeParameters,
)
from hri_active_inference.values import Agent

POLL_S = 0.01

Kept = TypeVar("Kept", bound=Supervisor[Any])


class SourceNode(ManagedNode):
    """Publishes a `GazeSource` for each of `agents`. Subclasses fill in the first three methods."""

    settings: SourceParameters
    AGENT: ClassVar[Agent | None] = None  # None: as `gaze_of` says
    SILENCE: ClassVar[str] = ""  # what to report when the source is there, but sends nothing

    def agents(self) -> list[Agent]:
        return [self.AGENT or Agent(WhoseGazeParameters.pick(self.settings).gaze_of)]

    def connect(self) -> None:
        """On activation: open devices, and subscribe."""

    def source(self, agent: Agent) -> GazeSource:
        """Called after `connect`, and again for a fresh start when the clock has jumped back."""
        raise NotImplementedError

    def supervise(self, supervisor: Kept) -> Kept:
        """Release the device on deactivation."""
        self.on_undo(supervisor.close)
        return supervisor

    def tf_context(self, agent: Agent) -> TfContext:
        return TfContext(self.tree, FixedFrameParameters.pick(self.settings), self._reporter(agent))

    def configure(self) -> None:
        self._outputs = {agent: self.publisher(topics.GAZE[agent]) for agent in self.agents()}

    def start(self) -> None:
        self.tree = FrameTree()
        self._feeds: dict[Agent, Feed] = {}
        self._ready: set[Agent] = set()
        self.connect()
        self._begin()
        self.add_timer(POLL_S, self._poll)

    def clock_jumped(self, *, backward: bool) -> None:
        if backward:
            self.tree.clear()
            self._begin()

    def diagnostics(self) -> Mapping[str, object]:
        return {f"{agent.value} tracking": feed.tracking for agent, feed in self._feeds.items()}

    def _begin(self) -> None:
        timeout_s = self.settings.source_timeout_s
        self._feeds = {
            agent: Feed(
                self.source(agent), self.ros_ns, timeout_s, self._reporter(agent), self.SILENCE
            )
            for agent in self._outputs
        }

    def _reporter(self, agent: Agent) -> Callable[[str], None]:
        return partial(self.health.problem, f"no_{agent.value}_gaze")

    def _poll(self) -> None:
        if self.now_ns() == 0:  # a simulated clock has not started
            return
        for agent, feed in self._feeds.items():
            if len(samples := feed.read()):
                for message in encode_gaze(samples):
                    self._outputs[agent].publish(message)
            if not feed.tracking:
                self._ready.discard(agent)
            elif agent not in self._ready:
                self._ready.add(agent)
                self.get_logger().info(f"ready: valid gaze on {self._outputs[agent].topic_name}")
