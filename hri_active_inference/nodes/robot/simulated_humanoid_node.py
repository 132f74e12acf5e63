"""A humanoid and a person in MuJoCo, behind the actions and topics of a real robot."""

import json
import time
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from functools import partial
from typing import Any

from lifecycle_msgs.srv import GetState
from rosgraph_msgs.msg import Clock
from std_msgs.msg import String
from std_srvs.srv import Trigger

from hri_active_inference.control.topics import EMPTY_OWN_AREA
from hri_active_inference.nodes.common import wire
from hri_active_inference.nodes.common.base import ManagedNode
from hri_active_inference.nodes.common.run import run
from hri_active_inference.simulation.humanoid.topics import LAYINGS, NODE
from hri_active_inference.simulation.humanoid.world import STEP_S, World, WorldParameters
from hri_active_inference.stamps import to_ns

from .simulated_senses import SensePublishers
from .stand_in_servers import GripperServer, TrajectoryServer

_STEP_NS = to_ns(STEP_S)
_MOST_STEPS = 5  # at once, to keep up with a clock that it does not own
_ASK_EVERY = 3  # steps
_LOST_S = 1.0  # a request may be lost while a node is still being discovered


class _Followers:
    """The nodes that simulated time waits for.

    Each has one thread, so its answer to a request shows that it has dealt with what came before.
    """

    def __init__(self, node: ManagedNode, names: Sequence[str]) -> None:
        self._clients = [
            node.create_client(GetState, f"{name}/get_state") for name in names if name
        ]
        for client in self._clients:
            node.on_undo(partial(node.destroy_client, client))
        self._asked: list[tuple[Any, Any]] = []
        self._asked_s = 0.0

    def have_caught_up(self) -> bool:
        """If so, they are asked again. One that is not running is not waited for."""
        waiting = [(client, answer) for client, answer in self._asked if not answer.done()]
        if waiting and time.monotonic() - self._asked_s < _LOST_S:
            return False
        for client, answer in waiting:
            client.remove_pending_request(answer)
        ready = [client for client in self._clients if client.service_is_ready()]
        self._asked = [(client, client.call_async(GetState.Request())) for client in ready]
        self._asked_s = time.monotonic()
        return not waiting


class SimulatedHumanoidNode(ManagedNode):
    NAME = NODE
    settings: WorldParameters

    def configure(self) -> None:
        self.world = world = World(self.settings)
        self._senses = SensePublishers(self, world)
        refuse = partial(self.health.problem, "refused")
        self._arms = [
            TrajectoryServer(self, name, controller, refuse)
            for name, controller in world.body.controllers.items()
        ]
        self._grippers = [GripperServer(self, *named) for named in world.body.grippers.items()]
        for server in (*self._arms, *self._grippers):
            self.on_undo(server.close)  # type: ignore[attr-defined]
        self._layings = self.publisher(LAYINGS, String, wire.NEWEST)
        owns_time = self.get_parameter("use_sim_time").value
        self._ticks = self.publisher("/clock", Clock, wire.RELIABLE) if owns_time else None
        self._stamp_ns, self._steps = time.time_ns() // _STEP_NS * _STEP_NS, 0
        self._progress: object = None

    def start(self) -> None:
        self._followers = _Followers(self, self.settings.simulated_waits_for)
        self._emptying = self.create_client(Trigger, f"controller/{EMPTY_OWN_AREA}")
        self.on_undo(partial(self.destroy_client, self._emptying))
        self.serve("~/begin", Trigger, self._begin)
        if self._ticks:
            self.add_timer(STEP_S / self.settings.simulated_pace, self._advance_own_time)
        else:
            self.add_timer(STEP_S, self._keep_up)

    def diagnostics(self) -> Mapping[str, object]:
        return {"simulated_s": self.world.time_s, "layings": len(self.world.layings)}

    def _begin(self, request: Any) -> str:
        self.world.begin()
        return "the table is about to be laid"

    def _advance_own_time(self) -> None:
        if self._steps % _ASK_EVERY or self._followers.have_caught_up():
            self._step()

    def _keep_up(self) -> None:
        now_ns = self.ros_ns()
        self._stamp_ns = min(max(self._stamp_ns, now_ns - _MOST_STEPS * _STEP_NS), now_ns)
        while self._stamp_ns + _STEP_NS <= now_ns:
            self._step()

    def _step(self) -> None:
        readings = self.world.step()
        self._stamp_ns, self._steps = self._stamp_ns + _STEP_NS, self._steps + 1
        if self._ticks:
            self._ticks.publish(Clock(clock=wire.time(self._stamp_ns)))
        self._senses.publish(readings, self._stamp_ns)
        for arm in self._arms:
            arm.publish(self._stamp_ns)
        for gripper in self._grippers:
            gripper.publish()
        self._report()

    def _report(self) -> None:
        world = self.world
        present = world.referee.laying if world.referee else None
        progress = len(world.layings), present and len(present.taken_by), world.is_over
        if progress == self._progress:
            return
        self._progress = progress
        report = {"ended": list(map(asdict, world.layings)), "present": present and asdict(present)}
        self._layings.publish(String(data=json.dumps(report | {"is_over": world.is_over})))
        if world.layings and not present:  # as an operator would, who has cleared the area
            self._emptying.call_async(Trigger.Request())


def main() -> int:
    return run(SimulatedHumanoidNode)


if __name__ == "__main__":
    raise SystemExit(main())
