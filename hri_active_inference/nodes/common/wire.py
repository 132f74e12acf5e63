"""rclpy's side of the topics: message classes, quality of service, and standard messages' parts."""

from importlib import import_module
from typing import Any

from builtin_interfaces import msg
from geometry_msgs.msg import Point, Pose, Quaternion
from rclpy.duration import Duration
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.subscription import Subscription
from std_msgs.msg import Header

from hri_active_inference import values
from hri_active_inference.messages import topics
from hri_active_inference.stamps import NS_PER_S

# Volatile, so that a controller that joins late never gets an old command.
RELIABLE = QoSProfile(depth=2000)
# A best-effort reader hears both kinds of publisher.
SENSOR = QoSProfile(depth=2000, reliability=ReliabilityPolicy.BEST_EFFORT)
LATCHED = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
NEWEST = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
LAST_WORDS = Duration(seconds=0.1)  # how long a node that is ending waits to be heard


def message_class(name: str) -> Any:
    """The class for a name such as `std_msgs/msg/Header`."""
    package, kind, message = name.split("/")
    return getattr(import_module(f"{package}.{kind}"), message)


def topic(name: str) -> topics.Topic:
    """One of the package's topics, in any namespace."""
    found = topics.find(name)
    if found is None:
        raise LookupError(f"{name} is none of the package's topics")
    return found


def topic_class(name: str) -> Any:
    return message_class(topic(name).msgtype)


def topic_qos(name: str) -> QoSProfile:
    known = topics.find(name)
    return LATCHED if known and known.latched else RELIABLE


def time(stamp_ns: int) -> msg.Time:
    sec, nanosec = divmod(int(stamp_ns), NS_PER_S)
    return msg.Time(sec=sec, nanosec=nanosec)


def duration(duration_ns: int) -> msg.Duration:
    return Duration(nanoseconds=int(duration_ns)).to_msg()


def header(stamp_ns: int, frame_id: str = "") -> Header:
    return Header(stamp=time(stamp_ns), frame_id=frame_id)


def pose(value: values.Pose) -> Pose:
    """rclpy takes only Python's own floats."""
    x, y, z = map(float, value.position)
    i, j, k, w = map(float, value.orientation)
    return Pose(position=Point(x=x, y=y, z=z), orientation=Quaternion(x=i, y=j, z=k, w=w))


def drain(subscription: Subscription) -> None:
    """Run the callback for all that has arrived, ahead of the executor.

    A node that was held up must see what came in time before it declares the time up.
    """
    for _ in range(subscription.qos_profile.depth):
        with subscription.handle:
            taken = subscription.handle.take_message(subscription.msg_type, subscription.raw)
        if taken is None:
            return
        subscription.callback(taken[0])
