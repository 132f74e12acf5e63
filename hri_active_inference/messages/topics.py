"""The one table of the package's topics. Nodes, the recorder, bags and `replay` all read it."""

from dataclasses import dataclass
from typing import Literal

from hri_active_inference.gaze import GazeStream
from hri_active_inference.synchrony import SynchronyBreakdown, Window
from hri_active_inference.values import (
    Agent,
    Answer,
    Claim,
    Glance,
    Intention,
    Look,
    Notice,
    ObjectChange,
    ObjectEvent,
    Outcome,
    Reach,
    SceneObjects,
    Settings,
    Touch,
    TouchSensing,
    TrustUpdate,
)

from .layouts import PACKAGE

# Decisions depend on gaze, on the windows measured from it, and on each `input`. An `output` is the
# inference node's answer, and a `display` is only for others to follow. `answers` are people's.
Role = Literal["gaze", "windows", "input", "output", "display", "answers"]


@dataclass(frozen=True)
class Topic:
    name: str  # relative to a namespace
    value: type  # the core value that its messages stand for
    role: Role
    msgtype: str
    latched: bool


TOPICS: dict[str, Topic] = {}


def _topic(name: str, value: type, role: Role, message: str = "", *, latched: bool = False) -> str:
    """`message` defaults to this package's message with the name of the value's class."""
    msgtype = message if "/" in message else f"{PACKAGE}/msg/{message or value.__name__}"
    TOPICS[name] = Topic(name, value, role, msgtype, latched)
    return name


GAZE = {agent: _topic(f"{agent.value}/gaze", GazeStream, "gaze", "Gaze") for agent in Agent}
OBJECT_EVENTS = _topic("object_events", ObjectEvent, "input")
TOUCHES = _topic("touches", Touch, "input")
REACHES = _topic("reaches", Reach, "input")
SETTINGS = _topic("settings", Settings, "input", latched=True)
SENSING = _topic("touch_sensing", TouchSensing, "input")
NOTICES = _topic("notices", Notice, "input")
LOOKS = _topic("looks", Look, "input")
GLANCES = _topic("glances", Glance, "input")
CLAIMS = _topic("claims", Claim, "input")
OBJECT_CHANGES = _topic("object_changes", ObjectChange, "input")
GAZE_TRUST = _topic("gaze_trust", TrustUpdate, "input")
SYNCHRONY = _topic("synchrony", Window, "windows", "Synchrony")
INTENTIONS = _topic("intentions", Intention, "output")
OUTCOMES = _topic("outcomes", Outcome, "output")
BREAKDOWNS = _topic("synchrony_breakdowns", SynchronyBreakdown, "display")
OBJECTS = _topic("objects", SceneObjects, "display")
ANSWERS = _topic("answers", Answer, "answers")
GAMMA = _topic("gamma", float, "display", "std_msgs/msg/Float64")

OF_VALUE = {topic.value: topic for topic in TOPICS.values() if topic.role != "gaze"}


def named(*roles: Role) -> list[str]:
    return [topic.name for topic in TOPICS.values() if topic.role in roles]


def find(name: str) -> Topic | None:
    """The package's topic that a name stands for, in any namespace."""
    return next((t for t in TOPICS.values() if f"/{name}".endswith(f"/{t.name}")), None)
