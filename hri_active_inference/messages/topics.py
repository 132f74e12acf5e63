"""Each topic's name, relative to a namespace, and its type."""

from hri_active_inference.values import Agent

GAZE = {Agent.SELF: "self/gaze", Agent.PARTNER: "partner/gaze"}
OBJECT_EVENTS = "object_events"
TOUCHES = "touches"
REACHES = "reaches"
SYNCHRONY = "synchrony"
BREAKDOWNS = "synchrony_breakdowns"
INTENTIONS = "intentions"
OUTCOMES = "outcomes"
GAMMA = "gamma"
SETTINGS = "settings"

_OWN = "hri_active_inference/msg/"
TYPES = {
    GAZE[Agent.SELF]: _OWN + "Gaze",
    GAZE[Agent.PARTNER]: _OWN + "Gaze",
    OBJECT_EVENTS: _OWN + "ObjectEvent",
    TOUCHES: _OWN + "Touch",
    REACHES: _OWN + "Reach",
    SYNCHRONY: _OWN + "Synchrony",
    BREAKDOWNS: _OWN + "SynchronyBreakdown",
    INTENTIONS: _OWN + "Intention",
    OUTCOMES: _OWN + "Outcome",
    GAMMA: "std_msgs/msg/Float64",
    SETTINGS: _OWN + "Settings",
}
