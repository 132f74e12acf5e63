"""The task node's wiring for a study: the seats' topics and pages, the console, and a rehearsal."""

import json
import time
from contextlib import ExitStack
from functools import partial
from math import inf
from pathlib import Path
from typing import Any

from geometry_msgs.msg import PointStamped
from std_msgs.msg import String

from hri_active_inference.control.topics import HAND
from hri_active_inference.errors import HriError
from hri_active_inference.experiment.attempts import Attempts
from hri_active_inference.experiment.console import Console
from hri_active_inference.experiment.runner import Runner
from hri_active_inference.experiment.seats.avatars import Avatars
from hri_active_inference.experiment.seats.messages import PartnerPose, View
from hri_active_inference.experiment.seats.page import SeatPage
from hri_active_inference.experiment.topics import (
    RECORDING,
    ROBOT_VIEW,
    SEAT_GAZE,
    SEAT_INPUT,
    SEAT_TOUCHES,
    SEAT_VIEW,
    SEATS,
)
from hri_active_inference.messages import topics
from hri_active_inference.nodes.common import wire
from hri_active_inference.nodes.common.base import ManagedNode
from hri_active_inference.parameters.experiment import ConsoleParameters
from hri_active_inference.parameters.simulation import SimulationParameters
from hri_active_inference.stamps import to_seconds
from hri_active_inference.values import Agent, Intention, Reach, Touch
from hri_active_inference.web.server import Remote, serving

_AVATAR_S = 0.03
_REPEAT_S = 1.0


class StudyRoom:
    """Make it in the node's `start`, and call `take_inputs` before each of the runner's ticks."""

    def __init__(self, node: ManagedNode, runner: Runner, attempts: Attempts) -> None:
        self._node, self._runner = node, runner
        self._avatars = Avatars(runner.seats)
        self._pages: dict[int, SeatPage] = {}
        self._console: Console | None = None
        self._scene_heard_s = dict.fromkeys(SEATS, -inf)
        self._subscribe(attempts)
        if (settings := ConsoleParameters.pick(node.settings)).console:
            self._serve(settings, attempts)
        self._rehearsal = None
        if runner.settings.rehearsal:
            from hri_active_inference.simulation.rehearsal import Rehearsal  # slow to import

            parameters = SimulationParameters.pick(node.settings)
            self._rehearsal = Rehearsal(runner, parameters, self._is_taken)
        node.add_timer(_AVATAR_S, self._move_avatars)
        node.add_timer(_REPEAT_S, self._repeat_views)

    def take_inputs(self, now_ns: int) -> None:
        """All that has come, so that a node that was held up finds nothing silent that is not."""
        for subscription in self._urgent if self._runner.is_running else ():
            wire.drain(subscription)
        for page in self._pages.values():
            page.take_messages(partial(self._node.health.problem, "seat_refused"))
        if self._rehearsal and now_ns:
            self._rehearsal.tick(now_ns)
        if self._console:
            self._console.tick(now_ns, time.monotonic())

    def _subscribe(self, attempts: Attempts) -> None:
        node, runner, seats = self._node, self._runner, self._runner.seats
        gaze_type = wire.topic_class(topics.GAZE[Agent.SELF])
        is_real = seats.has_trackers and not runner.settings.rehearsal
        self._urgent = [
            node.subscribe(
                RECORDING,
                lambda bag: runner.nodes.on_heartbeat(bag.data),
                String,
                expect="messages",
            )
        ]
        for seat in SEATS:
            if is_real and seat in attempts.seats:
                on_gaze = partial(seats.on_gaze, seat)
                gaze = node.subscribe(SEAT_GAZE[seat], on_gaze, gaze_type, wire.SENSOR, raw=True)
                self._urgent.append(gaze)
            on_input = partial(self._on_scene_input, seat)
            self._urgent.append(
                node.subscribe(SEAT_INPUT[seat], on_input, String, expect="nothing")
            )
            node.subscribe_values(
                SEAT_TOUCHES[seat], partial(seats.on_touch, seat), expect="nothing"
            )
            views = node.publisher(SEAT_VIEW[seat], String)
            seats.screens[seat].listeners.append(partial(self._tell_scene, seat, views))
        for topic, take in (
            (ROBOT_VIEW + topics.GAZE[Agent.SELF], seats.on_robot_gaze),
            (topics.GAZE[Agent.PARTNER], partial(setattr, self._avatars, "machine_gaze")),
        ):
            node.subscribe(topic, take, qos=wire.SENSOR, raw=True, expect="nothing")
        node.subscribe(HAND, self._on_hand, PointStamped, wire.SENSOR, expect="nothing")
        node.subscribe_values(ROBOT_VIEW + topics.TOUCHES, seats.on_robot_touch, expect="nothing")
        node.subscribe_values(topics.TOUCHES, self._on_touch, expect="nothing")
        self._urgent += [
            node.subscribe_values(ROBOT_VIEW + topic, self._tell_robot_watch, expect="nothing")
            for topic in (topics.INTENTIONS, topics.REACHES)
        ]

    def _serve(self, settings: ConsoleParameters, attempts: Attempts) -> None:
        node, runner, servers = self._node, self._runner, ExitStack()
        node.on_undo(servers.close)

        def clock_s() -> float:
            return to_seconds(node.ros_ns())

        self._console = console = Console(runner, attempts, clock_s)
        servers.callback(console.report.close)
        for seat, screen in runner.seats.screens.items():
            self._pages[seat] = SeatPage(screen, runner.design, runner.settings, clock_s)
        seats = [page.site for page in self._pages.values()]
        local = serving([console.site, *seats], settings.console_port, "console_port")
        addresses = [servers.enter_context(local)]
        if settings.seat_host:
            files = (Path(f).expanduser() for f in (settings.seat_certificate, settings.seat_key))
            remote = Remote(settings.seat_host, *files)
            addresses.append(
                servers.enter_context(serving(seats, settings.seat_port, "seat_port", remote))
            )
        for seat, page in self._pages.items():
            console.links[seat] = list(map(page.site.link, addresses))
        node.url = console.site.link(addresses[0])
        node.get_logger().info(f"the console is at {node.url}")

    def _has_scene(self, seat: int) -> bool:
        return time.monotonic() - self._scene_heard_s[seat] < self._runner.settings.seat_timeout_s

    def _is_taken(self, seat: int) -> bool:
        return self._has_scene(seat) or (seat in self._pages and self._pages[seat].channel.is_open)

    def _on_scene_input(self, seat: int, message: Any) -> None:
        try:
            fields = json.loads(message.data)
        except (ValueError, RecursionError):
            raise HriError(f"a message on {SEAT_INPUT[seat]} is not JSON") from None
        screen, is_new = self._runner.seats.screens[seat], not self._has_scene(seat)
        screen.receive(fields)
        self._scene_heard_s[seat] = time.monotonic()
        if is_new:
            screen.send(screen.view)

    def _tell_scene(self, seat: int, publisher: Any, message: View | PartnerPose) -> None:
        if self._has_scene(seat):
            publisher.publish(String(data=message.model_dump_json()))

    def _repeat_views(self) -> None:
        """A scene may begin to listen later than it began to speak."""
        for seat, screen in self._runner.seats.screens.items():
            if self._has_scene(seat):
                screen.send(screen.view)

    def _on_hand(self, message: Any) -> None:
        self._avatars.machine_hand = message.point.x, message.point.y, message.point.z

    def _on_touch(self, touch: Touch) -> None:
        if (session := self._runner.session) and session.trials:
            session.trials.note(touch)
        self._tell_robot_watch(touch)

    def _tell_robot_watch(self, news: Intention | Reach | Touch) -> None:
        if (session := self._runner.session) and session.robot and self._runner.is_running:
            session.robot.note(news)

    def _move_avatars(self) -> None:
        if (session := self._runner.session) and session.trials and self._runner.is_running:
            presenter = session.trials.presenter
            newest = presenter.trials[max(0, presenter.shown - 1)]
            self._avatars.send(session.plan, newest.item.size_m)
