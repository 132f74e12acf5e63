"""Finds a user's own publisher of touches, which sends no heartbeat to say that it is there."""

from rclpy.node import Node

from hri_active_inference.messages import topics


def has_plain_touch_publisher(node: Node) -> bool:
    """A controller reports only its own touches, and one with a heartbeat speaks for itself."""

    def publishers(topic: str) -> set[tuple[str, str]]:
        found = node.get_publishers_info_by_topic(node.resolve_topic_name(topic))
        return {(info.node_namespace, info.node_name) for info in found}

    touching = publishers(topics.TOUCHES)
    return bool(touching and touching - publishers(topics.REACHES) - publishers(topics.SENSING))
