"""What a study's participants say. `Answer.msg` explains each field."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Answer:
    stamp_ns: int
    session: str
    participant: str
    question_id: str
    question: str
    text: str
    value: float | None = None
