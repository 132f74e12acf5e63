"""All that a study's runner needs of the world outside. The task node provides it over ROS."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

from hri_active_inference.values import Answer, Notice, ObjectEvent, Settings, Touch, TouchSensing

from .status import TaskStatus

Published = ObjectEvent | Touch | TouchSensing | Notice | Answer | bytes


class Reply(NamedTuple):
    success: bool
    message: str


class Link(Protocol):
    """Names of topics and services are relative to the study's namespace."""

    def publish(self, topic: str, value: Published) -> None:
        """Send a value, or a message that is already serialised."""

    def announce(self, status: TaskStatus) -> None:
        """Tell the scene, the bot and the experimenter."""

    def report_failure(self, text: str) -> None:
        """Say why a session failed."""

    def warn(self, text: str) -> None:
        """Say what is amiss in a session that goes on."""

    def request(
        self, service: str, argument: str | Settings = ""
    ) -> Callable[[], Reply | None] | None:
        """Send a request, if the service is there. The function gives its reply once it has come.

        `argument` is a bag's path, a lifecycle transition or settings. To `get_state`, the reply
        is the state's name, and a success if that is `active`.
        """

    def is_published(self, topic: str) -> bool:
        """Whether anything publishes this topic."""

    def is_delivered(self, topic: str) -> bool:
        """Whether all that was sent on this topic has reached its subscribers."""

    def full_name(self, name: str, *, service: bool = False) -> str:
        """A topic's or service's name as the user must spell it."""

    def steady_s(self) -> float:
        """Time for timeouts, which runs on while the study's clock stops or jumps."""
