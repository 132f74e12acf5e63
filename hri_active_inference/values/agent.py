"""The two sides of a pair."""

from enum import Enum


class Agent(str, Enum):
    """One side of a pair. Self is the one that the model stands for."""

    SELF = "self"
    PARTNER = "partner"

    @property
    def other(self) -> "Agent":
        return Agent.PARTNER if self is Agent.SELF else Agent.SELF
