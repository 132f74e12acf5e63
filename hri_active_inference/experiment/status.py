"""How far a study has come, as the task node tells the scene, the bot and the experimenter."""

from typing import Literal, get_args

from pydantic import BaseModel, ValidationError

from hri_active_inference.errors import HriError

from .presenter import Phase
from .topics import TASK_STATUS

FINISHED = "finished"
Briefing = Literal["instructions", "checking", "check_failed"]


class TaskStatus(BaseModel):
    """Sent as JSON in a string, which a scene can read without building this package's messages."""

    phase: Literal["idle", "starting", "questions"] | Briefing | Phase = "idle"
    session: str = ""
    condition: str = ""
    partner_kind: str = ""  # none, bot, human, agent, or robot for the agent in a real one
    participant: str = ""
    partner: str = ""
    seat: int = 0  # the participant's
    category: str = ""  # the participant's
    trial: int = 0  # how many objects have appeared
    trials: int = 0
    result: str = ""  # of the last session: "finished", or why it was not
    upcoming: str = ""  # what `start` would run
    waiting_for: list[int] = []  # the seats that hold the session up
    warnings: list[str] = []  # of the session under way, or else of the last one

    @property
    def is_under_way(self) -> bool:
        return self.phase in get_args(Phase) and self.phase != "over"

    def summary(self) -> str:
        if self.session:
            return f"{self.session}: {self.participant} in seat {self.seat} {self.category}".strip()
        upcoming = self.upcoming and f"next is {self.upcoming}"
        return "; ".join(filter(None, (self.result, *self.warnings, upcoming)))

    @classmethod
    def parse(cls, text: str) -> "TaskStatus":
        try:
            return cls.model_validate_json(text)
        except ValidationError:
            raise HriError(f"a message on {TASK_STATUS} is not the task node's") from None
