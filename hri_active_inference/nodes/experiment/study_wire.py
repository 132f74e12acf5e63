"""What the nodes of a study say to each other, besides the package's usual topics."""

from typing import Literal

from pydantic import BaseModel, ValidationError
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import String

from hri_active_inference.errors import HriError
from hri_active_inference.experiment.presenter import Phase

MIRROR = "mirror"  # the namespace in which the second person of a human session is self
TASK_STATUS = "task_status"
RECORDING = "recording"  # the bag that is being written, or nothing; the recorder's heartbeat
STATUS_TYPE_AND_QOS = String, QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class TaskStatus(BaseModel):
    """Sent as JSON in a string, which a scene can read without building this package's messages."""

    phase: Literal["idle", "starting"] | Phase = "idle"
    session: str = ""
    condition: str = ""
    participant: str = ""
    partner: str = ""
    seat: int = 0  # the participant's
    category: str = ""  # the participant's
    trial: int = 0  # how many objects have appeared
    trials: int = 0
    result: str = ""  # of the last session: "finished", or why it was not
    upcoming: str = ""  # what `start` would run

    @property
    def is_under_way(self) -> bool:
        return self.phase not in ("idle", "starting", "over")

    def summary(self) -> str:
        if self.session:
            return f"{self.session}: {self.participant} in seat {self.seat} {self.category}".strip()
        return "; ".join(filter(None, (self.result, self.upcoming and f"next is {self.upcoming}")))

    @classmethod
    def parse(cls, text: str) -> "TaskStatus":
        try:
            return cls.model_validate_json(text)
        except ValidationError:
            raise HriError(f"a message on {TASK_STATUS} is not the task node's") from None
