"""The runner's dealings with the other nodes of a study: resets, and the recorder.

Each step is a generator that yields while it waits, so the runner never blocks.
"""

from collections.abc import Generator
from math import inf
from pathlib import Path

from hri_active_inference.errors import HriError
from hri_active_inference.messages import topics
from hri_active_inference.values import Settings

from .link import Link, Reply
from .protocol import SessionPlan
from .seats.routing import partner_view
from .topics import OWN_VIEW, ROBOT_VIEW

Steps = Generator[None, None, None]

_RECORDER_SILENCE_S = 5.0
_PARTNER_CHECK_S = 1.0


class StudyNodes:
    def __init__(self, link: Link, timeout_s: float) -> None:
        self._link, self._timeout_s = link, timeout_s
        self._bag, self._heard_s, self._last_heartbeat = "", -inf, ""

    def make_ready(self, plan: SessionPlan, bag: Path, agent: Settings | None) -> Steps:
        """Leave no trace of the last session in any node, and start recording."""
        yield from self._ask("recorder/abort")  # it may have outlived an earlier task node
        yield from self.check_partner(plan)
        other = partner_view(plan)
        for view in (OWN_VIEW, other) if other else (OWN_VIEW,):
            # Synchrony judges chance from earlier gaze, which must be the gaze in this bag.
            yield from self._call(f"{view}synchrony/change_state", "deactivate")
            yield from self._ask(f"{view}synchrony/change_state", "activate")
            if agent and view == other:
                # Unlike a reset, this is refused by a robot that holds a named person's beliefs.
                yield from self._ask(f"{view}inference/apply_settings", agent)
            else:
                yield from self._ask(f"{view}inference/reset_beliefs")
        yield from self._ask("recorder/start", str(bag))
        self._bag, self._heard_s = str(bag), self._link.steady_s()

    def check_partner(self, plan: SessionPlan) -> Steps:
        """Without its nodes, a bot or an agent would seem to leave every object."""
        view, kind = partner_view(plan), plan.rules.partner
        nodes = ["bot"] if kind in ("bot", "agent") and view != ROBOT_VIEW else []
        if kind == "agent":
            nodes.append(f"{view}inference")
        for node in nodes:
            state = yield from self._call(f"{node}/get_state")
            if not state.success:
                raise HriError(f"the {node} node is {state.message}")

    def keep_checking_partner(self, plan: SessionPlan) -> Steps:
        while True:
            next_s = self._link.steady_s() + _PARTNER_CHECK_S
            while self._link.steady_s() < next_s:
                yield
            yield from self.check_partner(plan)

    def on_heartbeat(self, bag: str) -> None:
        """The recorder says which bag it is writing, or none."""
        if bag == self._bag:
            self._heard_s = self._link.steady_s()
        elif self._last_heartbeat == self._bag:
            self._heard_s = -inf
        self._last_heartbeat = bag

    def check_recording(self) -> None:
        if self._link.steady_s() - self._heard_s > _RECORDER_SILENCE_S:
            raise HriError("the recorder has stopped recording; see its log")

    def finish_recording(self) -> Steps:
        deadline_s = self._link.steady_s() + self._timeout_s
        while not self._link.is_delivered(topics.ANSWERS) and self._link.steady_s() < deadline_s:
            yield
        yield from self._ask("recorder/finish")

    def abort_recording(self) -> None:
        self._link.request("recorder/abort")

    def _ask(self, service: str, argument: str | Settings = "") -> Steps:
        reply = yield from self._call(service, argument)
        if not reply.success:
            name = self._link.full_name(service, service=True)
            raise HriError(f"{name} refused: {reply.message}")

    def _call(self, service: str, argument: str | Settings = "") -> Generator[None, None, Reply]:
        deadline_s, poll = self._link.steady_s() + self._timeout_s, None
        while True:
            poll = poll or self._link.request(service, argument)
            yield
            if poll and (reply := poll()):
                return reply
            if self._link.steady_s() > deadline_s:
                name = self._link.full_name(service, service=True)
                raise HriError(f"{name} did not answer in {self._timeout_s:g} s; is it running?")
