"""The service that lists the TOUCH intentions that still hold."""

from typing import Any

from rclpy.serialization import deserialize_message

from hri_active_inference.messages import encode, topics
from hri_active_inference.srv import ListIntentions
from hri_active_inference.values import Action, Intention, Outcome

from . import wire
from .base import ManagedNode


class IntentionList:
    """Make one in a node's constructor, and `note` all that the node publishes."""

    def __init__(self, node: ManagedNode) -> None:
        self._open: dict[str, Intention] = {}  # by event id
        node.create_service(ListIntentions, "~/list_intentions", self._on_request)

    def note(self, value: object) -> None:
        if isinstance(value, Intention) and value.action is Action.TOUCH:
            self._open[value.event_id] = value
        elif isinstance(value, Intention):
            self._open.pop(value.event_id, None)
        elif isinstance(value, Outcome):
            # An outcome may be held back, and so follow a later trial with the same id.
            intention = self._open.get(value.event_id)
            if intention and intention.stamp_ns <= value.stamp_ns:
                del self._open[value.event_id]

    def _on_request(self, request: Any, response: Any) -> Any:
        kind = wire.topic_class(topics.INTENTIONS)
        ordered = sorted(self._open.values(), key=lambda intention: intention.valid_until_ns)
        response.intentions = [deserialize_message(encode(each), kind) for each in ordered]
        return response
