"""Listens to all that tells of trials, for a page. No publisher ever waits for it."""

from collections.abc import Callable

from rclpy.subscription import Subscription

from hri_active_inference.messages import topics
from hri_active_inference.web.ledger import News

from . import wire
from .base import ManagedNode


def follow_trials(node: ManagedNode, note: Callable[[News], None]) -> None:
    """Call it from `start`."""

    def listen(topic: str, *causes: str) -> None:
        """Topics are not ordered among themselves, so take what led to a message first."""

        def on_news(news: News) -> None:
            for cause in causes:
                wire.drain(subscriptions[cause])
            note(news)

        qos = wire.LATCHED if topic == topics.SETTINGS else wire.SENSOR
        subscriptions[topic] = node.subscribe_values(topic, on_news, qos, expect="nothing")

    subscriptions: dict[str, Subscription] = {}
    for topic in (topics.SETTINGS, topics.OBJECT_EVENTS, topics.SENSING):
        listen(topic)
    listen(topics.INTENTIONS, topics.SETTINGS, topics.OBJECT_EVENTS)
    listen(topics.REACHES, topics.INTENTIONS)
    listen(topics.TOUCHES, topics.INTENTIONS)
    listen(topics.OUTCOMES, topics.INTENTIONS, topics.TOUCHES)
