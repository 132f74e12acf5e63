"""The simulated humanoid, with whoever opens this node's page as the person."""

import time
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from hri_active_inference.messages import topics
from hri_active_inference.nodes.common import wire
from hri_active_inference.nodes.common.run import run
from hri_active_inference.nodes.common.trial_news import follow_trials
from hri_active_inference.parameters.humanoid import PlayParameters
from hri_active_inference.simulation.humanoid.game import Game
from hri_active_inference.simulation.humanoid.topics import PLAY_NODE
from hri_active_inference.simulation.humanoid.world import WorldParameters
from hri_active_inference.web.channel import Channel
from hri_active_inference.web.robot_drawing import RobotDrawing
from hri_active_inference.web.server import Site, serving

from .simulated_humanoid_node import SimulatedHumanoidNode

_MOMENT_S, _STATE_S = 0.04, 0.2
_REPORT = "report.html"
_FETCH_S = 5.0  # for which an open page is given the chance to load the report


class PlayNodeSettings(WorldParameters, PlayParameters):
    pass


class PlayNode(SimulatedHumanoidNode):
    NAME = PLAY_NODE
    settings: PlayNodeSettings

    def configure(self) -> None:
        super().configure()
        self._drawing = RobotDrawing(self.world.urdf)
        self._game = Game(self.world, self._drawing.key)

    def start(self) -> None:
        super().start()
        self._channel = Channel(time.monotonic, exclusive=True)
        views = {"robot": self._drawing.view}
        site = Site("play/index.html", files=self._file, channel=self._channel, views=views)
        server = ExitStack()
        address = server.enter_context(serving([site], self.settings.play_port, "play_port"))
        self.on_undo(server.close)
        self.url = site.link(address)
        self.get_logger().info(f"play at {self.url}")
        follow_trials(self, self._game.ledger.note)
        self.subscribe_values(topics.GLANCES, self._game.on_glance, wire.SENSOR, expect="nothing")
        self.add_timer(_MOMENT_S, self._show_moment)
        self.add_timer(_STATE_S, self._show_state)

    def stop(self) -> None:
        """The page keeps what it shows, so hand it the last state and the report."""
        self._game.has_ended = True
        self._show_state()
        deadline_s = time.monotonic() + _FETCH_S
        while self._channel.is_open and time.monotonic() < deadline_s:
            if any(message["type"] == "farewell" for message in self._channel.receive()):
                break
            time.sleep(0.02)
        self._game.has_ended = False

    def _begin(self, request: Any) -> str:
        self._game.is_ready = True
        return "the table is laid once the player presses Start"

    def _show_moment(self) -> None:
        for message in self._channel.receive():
            self._game.on_message(message)
        if self._channel.is_open:
            self._channel.send({"type": "moment", **self._game.moment()})

    def _show_state(self) -> None:
        if self._channel.is_open:
            has_report = self._game.has_ended and self._file(_REPORT) is not None
            state = self._game.state(self.ros_ns())
            self._channel.send({"type": "state", "has_report": has_report, **state})

    def _file(self, name: str) -> Path | None:
        if name != _REPORT:
            return self._drawing.mesh(name)
        report = Path(self.settings.play_report)
        return report if self.world.is_over and report.is_file() else None


def main() -> int:
    return run(PlayNode)


if __name__ == "__main__":
    raise SystemExit(main())
