"""HTC's SRanipal SDK, through ctypes."""

import ctypes
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from hri_active_inference.devices.clocks import ArrivalClock, offset_ns
from hri_active_inference.devices.source import Clock, DeviceError, SetupError
from hri_active_inference.gaze import GazeStream
from hri_active_inference.gaze.stream import NO_GAZE
from hri_active_inference.geometry import axes
from hri_active_inference.parameters.devices import HeadsetParameters
from hri_active_inference.values import Vectors

_EYE_V2 = 2
_ORIGIN_VALID, _DIRECTION_VALID = 1, 2
_SILENCE_S = 2.0
_MAX_QUEUED = 2000

_EYE = np.dtype([("mask", "<u8"), ("origin", "3<f4"), ("direction", "3<f4"), ("rest", "V16")])
# EyeData_v2, 240 bytes. Its `no_user` reads inverted and its convergence is never filled in.
_EYE_DATA = np.dtype(
    [
        ("no_user", "V4"),
        ("frame", "<i4"),
        ("stamp_ms", "<i4"),
        ("padding", "V4"),
        *((eye, _EYE) for eye in ("left", "right", "combined")),
        ("rest", "V80"),
    ]
)

_RESTART = "restart SRanipal's runtime (sr_runtime.exe)"
_NO_EYE_TRACKER = 1038
_ERRORS = {
    -3: ("runtime not found", "install and start the SRanipal runtime"),
    -2: ("not initialised", _RESTART),
    -1: ("failed", _RESTART),
    1001: ("initialisation failed", _RESTART),
    1022: ("timeout", _RESTART),
    1023: ("no device", "check the headset's cable and link box"),
    1034: ("disabled by the user", "turn eye tracking on in the VIVE Pro Eye panel in SteamVR"),
    1035: (
        "licence not accepted",
        "accept the eye-tracking notice in the VIVE Pro Eye panel in SteamVR, then calibrate",
    ),
    1036: ("runtime silent", _RESTART),
    _NO_EYE_TRACKER: ("no eye tracking", "use a VIVE Pro Eye, or set eye_tracker to openvr"),
    1051: ("reported with the wireless adapter", "wait for the link, or use the cable"),
}

# The SDK has one callback for the process, and may call it late, so it is never freed.
_arrived: deque[tuple[int, bytes]] = deque(maxlen=_MAX_QUEUED)


def _keep(address: int) -> None:
    _arrived.append((time.perf_counter_ns(), ctypes.string_at(address, _EYE_DATA.itemsize)))


_on_eye_data = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(_keep)


@contextmanager
def open_sranipal(
    parameters: HeadsetParameters, clock: Clock
) -> Iterator[Callable[[], GazeStream]]:
    library = _load(parameters.sranipal_library)
    _check(library.Initial(_EYE_V2, None))
    try:
        _arrived.clear()
        _check(library.RegisterEyeDataCallback_v2(_on_eye_data))
        yield _Reader(parameters.pupil_eye, clock)
    finally:
        library.UnregisterEyeDataCallback_v2(_on_eye_data)
        library.Release(_EYE_V2)


@cache
def _load(name: str) -> ctypes.CDLL:
    # Given a full path, Windows looks for the sibling DLLs beside it.
    path = Path(name).expanduser()
    try:
        library = ctypes.CDLL(str(path.resolve()) if path.is_file() else name)
        library.RegisterEyeDataCallback_v2  # noqa: B018 (an SDK before 1.1 lacks it)
    except (OSError, AttributeError) as error:
        raise SetupError(
            f"SRanipal cannot be loaded ({error}); set sranipal_library to the path of the SDK's "
            "SRanipal.dll, on 64-bit Windows"
        ) from None
    return library


def _check(code: int) -> None:
    if code:
        meaning, remedy = _ERRORS.get(code, ("unknown", _RESTART))
        error = SetupError if code == _NO_EYE_TRACKER else DeviceError
        raise error(f"SRanipal error {code} ({meaning}); {remedy}")


class _Reader:
    def __init__(self, pupil_eye: str, clock: Clock) -> None:
        self._pupil_eye, self._clock = pupil_eye, clock
        self._captured = ArrivalClock()
        self._frame: int | None = None
        self._heard_s = time.monotonic()

    def __call__(self) -> GazeStream:
        samples = self._take() if _arrived else NO_GAZE
        if len(samples):
            self._heard_s = time.monotonic()
            shift_ns = offset_ns(time.perf_counter_ns, self._clock)
            return replace(samples, stamp_ns=samples.stamp_ns + shift_ns)
        if time.monotonic() - self._heard_s > _SILENCE_S:
            raise DeviceError(f"SRanipal sends no new samples; check the link box, or {_RESTART}")
        return samples

    def _take(self) -> GazeStream:
        arrivals, blocks = zip(*[_arrived.popleft() for _ in range(len(_arrived))], strict=True)
        records = np.frombuffer(b"".join(blocks), _EYE_DATA)
        rows, stamps = [], []
        for row, (frame, stamp_ms) in enumerate(records[["frame", "stamp_ms"]].tolist()):
            if frame != self._frame:
                self._frame = frame
                rows.append(row)
                stamps.append(self._captured(stamp_ms * 1_000_000, arrivals[row]))
        combined, eye = records["combined"][rows], records[self._pupil_eye][rows]
        return GazeStream(
            np.array(stamps, np.int64),
            axes.unit(_measured(combined, "direction", _DIRECTION_VALID)),
            origin=_measured(combined, "origin", _ORIGIN_VALID) / 1000,
            pupil_position=_measured(eye, "origin", _ORIGIN_VALID) / 1000,
        )


def _measured(eyes: Any, field: str, bit: int) -> Vectors:
    # Only the bit tells: an invalid vector can look like any other.
    return np.where(eyes["mask"][:, None] & bit, axes.to_ros(eyes[field], "sranipal"), np.nan)
