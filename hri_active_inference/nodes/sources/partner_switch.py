"""Tells the inference node when another person has taken the partner's place."""

import re
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from rclpy.subscription import Subscription
from rclpy.task import Future
from std_msgs.msg import Bool, String

from hri_active_inference.gaze.faces import PartnerFace
from hri_active_inference.gaze.identity import PartnerIdentity
from hri_active_inference.messages import topics
from hri_active_inference.nodes.common import wire
from hri_active_inference.nodes.common.base import ManagedNode
from hri_active_inference.parameters.devices import IdentityParameters
from hri_active_inference.srv import SwitchPartner
from hri_active_inference.stamps import to_ns
from hri_active_inference.values import Settings

_PERSONS = "/humans/persons"
_MOST_PERSONS = 50
_ID = re.compile(r"[A-Za-z](_?[A-Za-z0-9]){0,63}")
_WATCH_S, _RETRY_S = 0.05, 1.0


class PartnerSwitch:
    """Make one in `start`. `person_of` names the person who has a face, or gives ""."""

    def __init__(
        self,
        node: ManagedNode,
        partner: Callable[[], PartnerFace],
        person_of: Callable[[str], str] | None = None,
    ) -> None:
        self._node, self._partner, self._person_of = node, partner, person_of
        absence_s = IdentityParameters.pick(node.settings).stranger_after_s
        self._identity = PartnerIdentity(to_ns(absence_s))
        self._pictures, self._next_try_s = 0, 0.0
        self._client = node.create_client(SwitchPartner, "inference/switch_partner")
        self._request: Future | None = None
        node.on_undo(lambda: node.destroy_client(self._client))
        node.subscribe_values(topics.SETTINGS, self._on_settings, expect="nothing")
        node.add_timer(_WATCH_S, self._watch)

    def _on_settings(self, settings: Settings) -> None:
        if settings.source == "inference":
            self._identity.told(settings.partner_id)

    def _watch(self) -> None:
        now_ns, partner = self._node.now_ns(), self._partner()
        if partner.pictures and partner.pictures != self._pictures:
            person = self._person_of(partner.face_id) if self._person_of else ""
            self._identity.see(now_ns, partner.face_id, person)
        elif self._identity.is_away(now_ns):
            partner.vacate()
        self._pictures = partner.pictures
        if time.monotonic() >= self._next_try_s:
            self._ask()

    def _ask(self) -> None:
        if not self._client.service_is_ready():
            self._request = None  # whoever was asked has gone
        elif (wanted := self._identity.wanted) is not None and self._request is None:
            self._request = self._client.call_async(SwitchPartner.Request(partner_id=wanted))
            self._request.add_done_callback(partial(self._on_answer, wanted))

    def _on_answer(self, wanted: str, request: Future) -> None:
        self._request, answer = None, request.result()
        self._identity.switched(wanted, succeeded=answer.success)
        if answer.success:
            self._node.get_logger().info(answer.message)
        else:
            if not wanted:
                self._next_try_s = time.monotonic() + _RETRY_S
            text = f"someone else is in the partner's place, but: {answer.message}"
            self._node.health.problem("partner_not_switched", text, error=True)


class Persons:
    """Who each face is, as ROS4HRI's person manager has it. Make one in `start`."""

    def __init__(self, node: ManagedNode) -> None:
        self._node = node
        self._subscriptions: dict[str, list[Subscription]] = {}
        self._faces: dict[str, str] = {}
        self._is_anonymous: dict[str, bool] = {}
        ids = wire.message_class("hri_msgs/msg/IdsList")
        node.subscribe(f"{_PERSONS}/tracked", self._on_tracked, ids, wire.NEWEST, expect="nothing")
        node.on_undo(lambda: self._track(set()))

    def of(self, face: str) -> str:
        """The id of the one recognised person who has this face, or else empty."""
        named = [
            person
            for person, own in self._faces.items()
            if own == face and self._is_anonymous.get(person) is False
        ]
        return named[0] if len(named) == 1 else ""

    def _on_tracked(self, message: Any) -> None:
        # An id is part of a topic's name, and one that cannot be would end the node.
        self._track({p for p in message.ids[:_MOST_PERSONS] if _ID.fullmatch(p)})

    def _track(self, persons: set[str]) -> None:
        for person in self._subscriptions.keys() - persons:
            for subscription in self._subscriptions.pop(person):
                self._node.destroy_subscription(subscription)
            self._faces.pop(person, None)
            self._is_anonymous.pop(person, None)
        for person in persons - self._subscriptions.keys():
            self._subscriptions[person] = [
                self._follow(person, "face_id", String, self._faces),
                self._follow(person, "anonymous", Bool, self._is_anonymous),
            ]

    def _follow(self, person: str, topic: str, kind: Any, values: dict[str, Any]) -> Subscription:
        def keep(message: Any) -> None:
            if person in self._subscriptions:
                values[person] = message.data

        return self._node.create_subscription(
            kind, f"{_PERSONS}/{person}/{topic}", keep, wire.NEWEST
        )
