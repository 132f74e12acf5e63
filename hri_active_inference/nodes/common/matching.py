"""A subscription that is as reliable as its publishers are.

A reliable reader hears nothing from a best-effort publisher. A best-effort reader hears both
kinds, but loses large messages, and whatever is sent while its process is held up.
"""

from collections.abc import Callable
from typing import Any

from rclpy.qos import QoSProfile, ReliabilityPolicy

from . import wire
from .base import ManagedNode

_POLL_S = 0.1


class MatchingSubscription:
    """Reliable, except while a publisher is best effort. Make it in `start`.

    `options` are those of `ManagedNode.subscribe`.
    """

    def __init__(
        self,
        node: ManagedNode,
        topic: str,
        callback: Callable[[Any], object],
        kind: Any = None,
        *,
        depth: int = wire.RELIABLE.depth,
        **options: Any,
    ) -> None:
        self._node = node
        self._subscribe = lambda reliability: node.subscribe(
            topic, callback, kind, QoSProfile(depth=depth, reliability=reliability), **options
        )
        self._name = node.resolve_topic_name(topic)
        self.subscription = self._subscribe(self._offered() or ReliabilityPolicy.RELIABLE)
        node.add_timer(_POLL_S, self._follow_publishers)

    def _offered(self) -> ReliabilityPolicy | None:
        publishers = self._node.get_publishers_info_by_topic(self._name)
        offered = {publisher.qos_profile.reliability for publisher in publishers}
        if ReliabilityPolicy.BEST_EFFORT in offered:
            return ReliabilityPolicy.BEST_EFFORT
        return ReliabilityPolicy.RELIABLE if offered else None

    def _follow_publishers(self) -> None:
        offered = self._offered()
        if offered not in (None, self.subscription.qos_profile.reliability):
            wire.drain(self.subscription)
            self._node.unsubscribe(self.subscription)
            self.subscription = self._subscribe(offered)
