"""The paper's bot. It is the partner while the task runs a bot session, and silent otherwise."""

from collections import deque
from collections.abc import Mapping
from random import Random
from typing import Any

from std_msgs.msg import String

from hri_active_inference.errors import HriError
from hri_active_inference.experiment.status import TaskStatus
from hri_active_inference.experiment.topics import TASK_STATUS
from hri_active_inference.gaze import GazeStream
from hri_active_inference.messages import decode_gaze, topics
from hri_active_inference.nodes.common import wire
from hri_active_inference.nodes.common.run import run
from hri_active_inference.simulation.eyes import BotEyes
from hri_active_inference.simulation.players import Bot
from hri_active_inference.values import Agent, Stamps

from .player import PlayerNode

_MOST_QUEUED = 200


class BotNode(PlayerNode):
    NAME = "bot"

    def configure(self) -> None:
        if self.settings.bot_gaze != "follows":
            raise HriError("bot_gaze 'humanlike' is for `simulate` only; live, it is 'follows'")
        self.open_outputs([Agent.PARTNER], touches=True, hand=True)

    def start(self) -> None:
        super().start()
        self._session = ""
        self._seen: deque[bytes] = deque(maxlen=_MOST_QUEUED)
        gaze = topics.GAZE[Agent.SELF]
        self.subscribe(gaze, self._seen.append, qos=wire.SENSOR, raw=True)
        self.subscribe(TASK_STATUS, self._on_status, String, wire.NEWEST)

    def diagnostics(self) -> Mapping[str, object]:
        return {"session": self._session}

    def gaze(self, stamps: Stamps) -> dict[Agent, GazeStream]:
        seen = list(self._seen)
        self._seen.clear()
        return {Agent.PARTNER: self._eyes.sample(stamps, decode_gaze(seen))}

    def _on_status(self, message: Any) -> None:
        status = TaskStatus.parse(message.data)
        session = status.session if status.condition == "bot" and status.is_under_way else ""
        if session == self._session:
            return
        self._session = session
        self.rest()
        if session:
            random = Random(f"{self.settings.player_seed} {session}")
            scene = self.play(Bot(random, self.settings))
            self._eyes = BotEyes(scene, self.settings.bot_coupling, random.getrandbits(64))


def main() -> int:
    return run(BotNode)


if __name__ == "__main__":
    raise SystemExit(main())
