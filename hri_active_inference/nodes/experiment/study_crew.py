"""The task node's dealings with the other nodes of a study.

Each step is a generator that yields while it waits, so the task node never blocks.
"""

import time
from collections.abc import Generator
from math import inf
from pathlib import Path
from typing import Any

from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState, GetState
from std_msgs.msg import String
from std_srvs.srv import Trigger

from hri_active_inference.errors import HriError
from hri_active_inference.experiment.protocol import SessionPlan
from hri_active_inference.nodes.common import wire
from hri_active_inference.nodes.common.base import ManagedNode
from hri_active_inference.srv import FilePath

from .study_wire import MIRROR, RECORDING

Steps = Generator[None, None, None]

_RECORDER_SILENCE_S = 5.0


class Crew:
    def __init__(self, node: ManagedNode, timeout_s: float) -> None:
        self._node, self._timeout_s = node, timeout_s
        services = {"recorder/start": FilePath, "recorder/finish": Trigger}
        services |= {"recorder/abort": Trigger, "bot/get_state": GetState}
        for view in ("", f"{MIRROR}/"):
            services[f"{view}synchrony/change_state"] = ChangeState
            services[f"{view}inference/reset_beliefs"] = Trigger
        self._clients = {name: node.create_client(kind, name) for name, kind in services.items()}
        node.on_undo(lambda: list(map(node.destroy_client, self._clients.values())))
        self._bag, self._heard_s, self._last_heartbeat = "", -inf, ""
        self._heartbeat = node.subscribe(RECORDING, self._on_heartbeat, String, expect="messages")

    def make_ready(self, plan: SessionPlan, bag: Path) -> Steps:
        """Leave no trace of the last session in any node, and start recording."""
        yield from self._ask("recorder/abort")  # it may have outlived an earlier task node
        if plan.condition == "bot":
            state = yield from self._call("bot/get_state")
            if state.current_state.label != "active":
                raise HriError(f"the bot node is {state.current_state.label}")
        for view in ("", f"{MIRROR}/") if plan.condition == "human" else ("",):
            # Synchrony judges chance from earlier gaze, which must be the gaze in this bag.
            restart = f"{view}synchrony/change_state"
            yield from self._call(restart, transition=Transition(label="deactivate"))
            yield from self._ask(restart, transition=Transition(label="activate"))
            yield from self._ask(f"{view}inference/reset_beliefs")
        yield from self._ask("recorder/start", path=str(bag))
        self._bag, self._heard_s = str(bag), time.monotonic()

    def check_recording(self) -> None:
        wire.drain(self._heartbeat)
        if time.monotonic() - self._heard_s > _RECORDER_SILENCE_S:
            raise HriError("the recorder has stopped recording; see its log")

    def finish(self) -> Steps:
        yield from self._ask("recorder/finish")

    def abort(self) -> None:
        self._clients["recorder/abort"].call_async(Trigger.Request())

    def _on_heartbeat(self, message: Any) -> None:
        if message.data == self._bag:
            self._heard_s = time.monotonic()
        elif self._last_heartbeat == self._bag:
            self._heard_s = -inf
        self._last_heartbeat = message.data

    def _ask(self, service: str, **request: Any) -> Steps:
        answer = yield from self._call(service, **request)
        if not answer.success:
            cause = getattr(answer, "message", "see that node's log")
            raise HriError(f"{self._node.resolve_service_name(service)} refused: {cause}")

    def _call(self, service: str, **request: Any) -> Generator[None, None, Any]:
        client, future = self._clients[service], None
        deadline_s = time.monotonic() + self._timeout_s
        while future is None or not future.done():
            if future is None and client.service_is_ready():
                future = client.call_async(client.srv_type.Request(**request))
            if time.monotonic() > deadline_s:
                name = self._node.resolve_service_name(service)
                raise HriError(f"{name} did not answer in {self._timeout_s:g} s; is it running?")
            yield
        return future.result()
