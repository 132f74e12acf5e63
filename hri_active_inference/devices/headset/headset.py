"""A headset as one device."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace

import numpy as np

from hri_active_inference.devices.source import Clock
from hri_active_inference.gaze import GazeStream
from hri_active_inference.gaze.stream import HEAD_FRAME, UNKNOWN, rays
from hri_active_inference.parameters.devices import HeadsetParameters
from hri_active_inference.stamps import to_ns

from .sranipal import open_sranipal
from .steamvr import open_eye_action, open_steamvr

_HEAD_HOLDS_NS = to_ns(0.03)


@contextmanager
def open_headset(parameters: HeadsetParameters, clock: Clock) -> Iterator[Callable[[], GazeStream]]:
    """Gaze is the eye in the head, and head direction is in SteamVR's standing space."""
    with ExitStack() as stack:
        if parameters.eye_tracker == "openvr":
            head = stack.enter_context(open_steamvr())
            eye = stack.enter_context(open_eye_action(head))

            def read_steamvr() -> GazeStream:
                stamp_ns, pose, (direction, origin) = clock(), head.pose(), eye()
                if pose is None:
                    return rays([stamp_ns], UNKNOWN, HEAD_FRAME)
                turn, place = pose
                return rays(
                    [stamp_ns],
                    direction @ turn,  # SteamVR gives the ray in the room
                    HEAD_FRAME,
                    origin=(origin - place) @ turn,
                    head_direction=turn[:, 0],
                )

            yield read_steamvr
            return

        steamvr = stack.enter_context(open_steamvr()) if parameters.head_pose else None
        eyes = stack.enter_context(open_sranipal(parameters, clock))

        def read_sranipal() -> GazeStream:
            samples = replace(eyes(), frame_id=HEAD_FRAME)
            if steamvr is None or (pose := steamvr.pose()) is None:
                return samples
            recent = samples.stamp_ns[:, None] > clock() - _HEAD_HOLDS_NS
            return replace(samples, head_direction=np.where(recent, pose[0][:, 0], np.nan))

        yield read_sranipal
