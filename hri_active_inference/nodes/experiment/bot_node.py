"""The partner on screen: the paper's bot, or the body of the agent. Otherwise it is silent."""

from collections import deque
from collections.abc import Mapping
from dataclasses import replace
from random import Random
from typing import Any

from std_msgs.msg import String

from hri_active_inference.errors import HriError
from hri_active_inference.experiment.status import TaskStatus
from hri_active_inference.experiment.topics import MIRROR_VIEW, TASK_STATUS
from hri_active_inference.gaze import GazeStream
from hri_active_inference.messages import decode_gaze, encode, topics
from hri_active_inference.nodes.common import wire
from hri_active_inference.nodes.common.run import run
from hri_active_inference.simulation.agent import AgentBody
from hri_active_inference.simulation.eyes import BotEyes, Eyes, JointAttention
from hri_active_inference.simulation.live_partner import LivePartner
from hri_active_inference.simulation.players import Bot
from hri_active_inference.values import (
    Action,
    Agent,
    Intention,
    Notice,
    NoticeKind,
    ObjectEvent,
    Stamps,
    Touch,
)

from .player import PlayerNode

_MOST_QUEUED = 200


class BotNode(PlayerNode):
    NAME = "bot"
    _eyes: Eyes | BotEyes

    def configure(self) -> None:
        if self.settings.bot_gaze != "follows":
            raise HriError("bot_gaze 'humanlike' is for `simulate` only; live, it is 'follows'")
        self.open_outputs([Agent.PARTNER], touches=True, hand=True)
        self._agent_gaze = self.publisher(MIRROR_VIEW + topics.GAZE[Agent.SELF])
        self._agent_touches = self.publisher(MIRROR_VIEW + topics.TOUCHES)

    def start(self) -> None:
        super().start()
        self._session = ""
        self._agent: AgentBody | None = None
        self._seen: deque[bytes] = deque(maxlen=_MOST_QUEUED)
        gaze = topics.GAZE[Agent.SELF]
        self.subscribe(gaze, self._seen.append, qos=wire.SENSOR, raw=True)
        self.subscribe(TASK_STATUS, self._on_status, String, wire.NEWEST)
        self.subscribe_values(topics.NOTICES, self._on_notice, expect="nothing")
        self.subscribe_values(MIRROR_VIEW + topics.INTENTIONS, self._on_intention, expect="nothing")

    def diagnostics(self) -> Mapping[str, object]:
        return {"session": self._session}

    def gaze(self, stamps: Stamps) -> dict[Agent, GazeStream]:
        seen = list(self._seen)
        self._seen.clear()
        if isinstance(self._eyes, Eyes):
            return {Agent.PARTNER: self._eyes.sample(stamps)}
        return {Agent.PARTNER: self._eyes.sample(stamps, decode_gaze(seen))}

    def consider(self, partner: LivePartner, event: ObjectEvent) -> None:
        if self._agent is None:  # the agent waits for its intention
            partner.show(event)

    def send_touch(self, touch: Touch) -> None:
        super().send_touch(touch)
        if self._agent:
            self._agent_touches.publish(encode(replace(touch, who=Agent.SELF)))

    def send_gaze(self, side: Agent, message: bytes) -> None:
        super().send_gaze(side, message)
        if self._agent:
            self._agent_gaze.publish(message)

    def _on_intention(self, intention: Intention) -> None:
        if self._agent is None or self._partner is None:
            return
        stamp_ns, event_id = intention.stamp_ns, intention.event_id
        if intention.action is Action.WITHDRAW:
            self._turn_back(event_id)
            return
        self._agent.intention, left_ns = intention, intention.valid_until_ns - stamp_ns
        self._partner.show(
            ObjectEvent(stamp_ns, event_id, intention.object_id, left_ns, intention.pose)
        )

    def _on_notice(self, notice: Notice) -> None:
        if notice.kind is NoticeKind.INTERRUPTED:
            self._turn_back("")

    def _turn_back(self, event_id: str) -> None:
        """As from an object that is taken. An empty id stands for all."""
        now_ns = self.now_ns()
        if self._partner:
            self._partner.note(Touch(now_ns, event_id, Agent.SELF), now_ns)

    def _on_status(self, message: Any) -> None:
        status = TaskStatus.parse(message.data)
        plays = status.partner_kind in ("bot", "agent") and status.is_under_way
        session = status.session if plays else ""
        if session == self._session:
            return
        self._session, self._agent = session, None
        self.rest()
        random = Random(f"{self.settings.player_seed} {session}")
        if session and status.partner_kind == "agent":
            # Eyes that followed the person's would make synchrony measure the agent itself.
            self._agent = AgentBody(self.settings.person_reach_s)
            alone, seed = JointAttention(random.getrandbits(64), 0.0), random.getrandbits(64)
            self._eyes = Eyes(Agent.PARTNER, self.play(self._agent), alone, seed, seed)
        elif session:
            scene = self.play(Bot(random, self.settings))
            self._eyes = BotEyes(scene, self.settings.bot_coupling, random.getrandbits(64))


def main() -> int:
    return run(BotNode)


if __name__ == "__main__":
    raise SystemExit(main())
