"""SteamVR, through pyopenvr: the head's pose, and the eye-tracking call that it does not wrap."""

import ctypes
import json
import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from hri_active_inference.devices.source import DeviceError, SetupError, optional_module
from hri_active_inference.gaze.stream import UNKNOWN
from hri_active_inference.geometry import axes
from hri_active_inference.values import Vectors

_HEADSET, _STANDING = 0, 1
_SUPPORTS_EYE_GAZE = 6009
_NO_DATA = 13
_ACTION_SET, _ACTION = "/actions/gaze", "/actions/gaze/in/eyes"

_INSTALL = "install SteamVR and run it once"
_CONNECT = "connect the headset"
_LASTING_ERRORS = {100: _INSTALL, 102: _INSTALL, 105: "update SteamVR", 110: _INSTALL}
_PASSING_ERRORS = {108: _CONNECT, 121: "start SteamVR", 126: _CONNECT}


class SteamVr:
    def __init__(self, openvr: Any) -> None:
        self.openvr = openvr
        self.system = openvr.VRSystem()
        self._poses, self._event = (openvr.TrackedDevicePose_t * 1)(), openvr.VREvent_t()

    def pose(self) -> tuple[Vectors, Vectors] | None:
        """The head's rotation matrix and position in ROS axes; None while it is not tracked."""
        while self.system.pollNextEvent(self._event):
            if self._event.eventType == self.openvr.VREvent_Quit:
                raise DeviceError("SteamVR has quit; start it again")
        self.system.getDeviceToAbsoluteTrackingPose(_STANDING, 0.0, self._poses)
        head = self._poses[_HEADSET]
        if not head.bDeviceIsConnected:
            raise DeviceError(f"SteamVR has lost the headset; {_CONNECT}")
        if not head.bPoseIsValid:
            return None
        matrix = np.frombuffer(head.mDeviceToAbsoluteTracking, np.float32).reshape(3, 4)
        return axes.matrices_to_ros(matrix[:, :3], "openvr"), axes.to_ros(matrix[:, 3], "openvr")


@contextmanager
def open_steamvr() -> Iterator[SteamVr]:
    """Join as a background application, which neither starts SteamVR nor takes its display."""
    openvr = optional_module("openvr", "vive")
    try:
        openvr.init(openvr.VRApplication_Background)
        yield SteamVr(openvr)
    except openvr.error_code.ErrorCode as error:  # whose own text is empty
        code = error.error_value
        remedy = (_LASTING_ERRORS | _PASSING_ERRORS).get(code, "restart SteamVR")
        kind = SetupError if code in _LASTING_ERRORS else DeviceError
        raise kind(f"SteamVR error {code} ({type(error).__name__}); {remedy}") from None
    finally:
        openvr.shutdown()


@contextmanager
def open_eye_action(steamvr: SteamVr) -> Iterator[Callable[[], tuple[Vectors, Vectors]]]:
    """Gives a function for the gaze direction and origin in the room; NaN if not tracked."""
    openvr, system = steamvr.openvr, steamvr.system
    steamvr.pose()  # with no headset, say that rather than that it has no eye tracker
    try:
        supported = system.getBoolTrackedDeviceProperty(_HEADSET, _SUPPORTS_EYE_GAZE)
    except openvr.error_code.TrackedProp_UnknownProperty:
        supported = False
    if not supported:
        raise SetupError(
            "this headset gives SteamVR no gaze; allow eye tracking in its settings, or for a "
            "VIVE Pro Eye set eye_tracker to sranipal"
        )
    call = _InputCalls(openvr)
    headset_type = system.getStringTrackedDeviceProperty(
        _HEADSET, openvr.Prop_ControllerType_String
    )
    with tempfile.TemporaryDirectory(prefix="hri-aif-") as folder:
        action_set, action = ctypes.c_uint64(), ctypes.c_uint64()
        call("SetActionManifestPath", os.fsencode(_write_manifest(Path(folder), headset_type)))
        call("GetActionSetHandle", _ACTION_SET.encode(), ctypes.byref(action_set))
        call("GetActionHandle", _ACTION.encode(), ctypes.byref(action))
        active = openvr.VRActiveActionSet_t(ulActionSet=action_set.value)

        def read() -> tuple[Vectors, Vectors]:
            eyes = openvr.VREyeTrackingData_t()
            call("UpdateActionState", ctypes.byref(active), ctypes.sizeof(active), 1)
            into = ctypes.byref(eyes), ctypes.sizeof(eyes)
            call("GetEyeTrackingDataRelativeToNow", action, _STANDING, 0.0, *into)
            if not (eyes.bActive and eyes.bValid and eyes.bTracked):
                return np.array(UNKNOWN), np.array(UNKNOWN)
            origin, target = axes.to_ros([eyes.vGazeOrigin.v, eyes.vGazeTarget.v], "openvr")
            return axes.unit(target - origin), origin

        yield read


class _InputCalls:
    """`IVRInput_011`, by slot. pyopenvr binds the version before it, which has no eye tracking."""

    def __init__(self, openvr: Any) -> None:
        text, pointer, u32 = ctypes.c_char_p, ctypes.c_void_p, ctypes.c_uint32
        when = ctypes.c_uint64, ctypes.c_int32, ctypes.c_float
        slots: dict[str, tuple[int, list[Any]]] = {
            "SetActionManifestPath": (0, [text]),
            "GetActionSetHandle": (1, [text, pointer]),
            "GetActionHandle": (2, [text, pointer]),
            "UpdateActionState": (4, [pointer, u32, u32]),
            "GetEyeTrackingDataRelativeToNow": (12, [*when, pointer, u32]),
        }
        address = openvr.getGenericInterface("FnTable:IVRInput_011")
        table = ctypes.cast(address, ctypes.POINTER(pointer))
        self._functions = {
            name: openvr.OPENVR_FNTABLE_CALLTYPE(ctypes.c_int32, *arguments)(table[slot])
            for name, (slot, arguments) in slots.items()
        }

    def __call__(self, name: str, *arguments: object) -> None:
        if (code := self._functions[name](*arguments)) not in (0, _NO_DATA):
            raise DeviceError(f"SteamVR input error {code} in {name}; restart SteamVR")


def _write_manifest(folder: Path, headset_type: str) -> Path:
    """An action that is bound to no headset never becomes active, so bind it to this one."""
    source = {"path": "/user/head/eyetracking", "output": _ACTION}
    files = {
        "binding.json": {
            "controller_type": headset_type,
            "bindings": {_ACTION_SET: {"eyetracking": [source]}},
        },
        "actions.json": {
            "default_bindings": [{"controller_type": headset_type, "binding_url": "binding.json"}],
            "action_sets": [{"name": _ACTION_SET, "usage": "single"}],
            "actions": [{"name": _ACTION, "type": "eyetracking"}],
        },
    }
    for name, content in files.items():
        (folder / name).write_text(json.dumps(content), encoding="utf-8")
    return folder / "actions.json"
