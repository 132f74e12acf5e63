"""A simulated session as a robot records it: its head and the partner's face are in TF."""

from pathlib import Path
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from hri_active_inference.gaze import GazeStream
from hri_active_inference.messages import encode, topics
from hri_active_inference.messages.layouts import own_store
from hri_active_inference.recordings import BagWriter, Recording
from hri_active_inference.stamps import NS_PER_S
from hri_active_inference.values import Agent

TF_OPTIONS = ("--topic", "self/gaze=frame:head")
_TF = "tf2_msgs/msg/TFMessage"
_OPTICAL = Rotation.from_quat((-0.5, 0.5, -0.5, 0.5))
_STILL = (0.0, 0.0, 0.0, 1.0)


def write_tf_bag(path: Path, session: Recording, other_links: int) -> Path:
    """The robot's links come at 60 Hz and the face at 30 Hz, from gaze at 120 Hz."""
    own, partner = (session.gaze[agent] for agent in Agent)
    own, partner = own[own.valid][::2], partner[partner.valid][::4]
    others = [(f"link{n}", f"link{n + 1}", (0, 0, 0.1), _STILL) for n in range(other_links)]
    heads = _turns(own)
    cameras = heads[own.stamp_ns.searchsorted(partner.stamp_ns).clip(max=len(own) - 1)] * _OPTICAL
    places = cameras.inv().apply((1, 0, 0))
    faces = cameras.inv() * Rotation.from_euler("z", np.pi) * _turns(partner)
    messages = [
        ("/tf", stamp_ns, _links(stamp_ns, [("base_link", "head", (0, 0, 1.5), turn), *others]))
        for stamp_ns, turn in zip(own.stamp_ns.tolist(), heads.as_quat().tolist(), strict=True)
    ]
    eyes = ("face_a", "gaze_a", (0, 0, 0), _OPTICAL.as_quat())
    messages += [
        ("/tf", stamp_ns, _links(stamp_ns, [("camera", "face_a", place, turn), eyes]))
        for stamp_ns, place, turn in zip(partner.stamp_ns, places, faces.as_quat(), strict=True)
    ]
    first_ns = int(own.stamp_ns[0])
    camera = ("head", "camera", (0, 0, 0), _OPTICAL.as_quat())
    messages.append(("/tf_static", first_ns, _links(first_ns, [camera])))
    values: list[Any] = [*session.events, *(session.touches or ())]
    for value in values:
        messages.append((topics.OF_VALUE[type(value)].name, value.stamp_ns, encode(value)))
    with BagWriter(path) as bag:
        for topic, stamp_ns, raw in sorted(messages, key=lambda message: message[1]):
            bag.write(topic, stamp_ns, raw, _TF if topic.startswith("/tf") else None)
    return path


def _turns(stream: GazeStream) -> Rotation:
    x, y, z = stream.direction.T
    return Rotation.from_euler("ZY", np.column_stack((np.arctan2(y, x), -np.arcsin(z))))


def _links(stamp_ns: int, links: list[Any]) -> bytes:
    store = own_store()

    def make(name: str, *values: Any) -> Any:
        return store.types[name if "/" in name else f"geometry_msgs/msg/{name}"](*values)

    stamp = make("builtin_interfaces/msg/Time", *divmod(int(stamp_ns), NS_PER_S))
    entries = [
        make(
            "TransformStamped",
            make("std_msgs/msg/Header", stamp, parent),
            child,
            make("Transform", make("Vector3", *place), make("Quaternion", *turn)),
        )
        for parent, child, place, turn in links
    ]
    return bytes(store.serialize_cdr(make(_TF, entries), _TF))
