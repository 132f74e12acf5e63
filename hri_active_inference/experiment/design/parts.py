"""The sections of a design, and the rules between them. docs/design.md explains each key."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, field_validator, model_validator

from hri_active_inference.parameters.experiment import MOST_TRIALS, TimingParameters
from hri_active_inference.parameters.model import ModelParameters
from hri_active_inference.parameters.session import SessionParameters
from hri_active_inference.session.limits import MAX_FEATURES

from .orders import expand
from .section import Folded, Name, Section, Settings, folded, listed, unknown
from .texts import Text, Texts

FORMAT = 1
PartnerKind = Literal["none", "bot", "human", "agent"]
Id = Annotated[str, Field(min_length=1, max_length=200)]
Ids = Annotated[list[Id], BeforeValidator(listed)]
Names = Annotated[list[Name], BeforeValidator(listed)]
_MOST_POINTS = 21  # of a scale or a list of choices


class AgentSettings(ModelParameters, SessionParameters):
    pass


class StudyObject(Section):
    id: Id
    category: Id
    difficulty: Name = ""
    name: str = Field("", max_length=200)
    picture: Path | None = None
    model: Path | None = None
    size_m: float = Field(0.24, gt=0, le=1)
    features: Ids = Field([], max_length=MAX_FEATURES)
    labels: dict[Name, str] = Field({})

    @model_validator(mode="after")
    def _has_one_look(self) -> "StudyObject":
        if self.picture and self.model:
            raise ValueError("give it a picture or a model, not both")
        return self

    @property
    def shown_name(self) -> str:
        return self.name or self.id.replace("_", " ")


class Condition(Section):
    name: Name
    partner: Annotated[PartnerKind, Folded]
    practice: bool = False
    trials: int | None = Field(None, ge=1, le=MOST_TRIALS)
    swap_categories: bool = False
    feedback: Annotated[Literal["none", "taker", "correct"], Folded] = "taker"
    instructions: Text = ""
    timing: TimingParameters = TimingParameters()
    body: Annotated[Literal["screen", "robot"], Folded] = "screen"
    settings: Settings = Field({})

    @field_validator("name")
    @classmethod
    def _can_name_a_bag(cls, name: str) -> str:
        if not re.fullmatch(r"\w{1,32}", name) or re.search(r"(^|_)take\d+$", name):
            raise ValueError("use 1 to 32 letters, digits or _, and do not end it like `take2`")
        return name

    @field_validator("settings")
    @classmethod
    def _are_an_agents(cls, settings: dict[str, Any]) -> dict[str, Any]:
        if "role" in settings:
            raise ValueError("an agent's role is always `robot`")
        return AgentSettings(**settings).model_dump(include=set(settings))

    @model_validator(mode="after")
    def _fits_its_partner(self) -> "Condition":
        if self.partner != "agent" and (self.settings or self.body != "screen"):
            raise ValueError("`settings` and `body` are for `partner: agent`")
        if self.practice and self.partner != "none":
            raise ValueError("practice has no categories, and so needs `partner: none`")
        if self.feedback == "correct" and not self.timing.feedback_s:
            raise ValueError("`feedback: correct` needs a feedback_s above 0 in `timing`")
        return self

    def agent_settings(self, **defaults: Any) -> AgentSettings:
        return AgentSettings(**defaults | self.settings)


class Question(Section):
    id: Id
    text: Text
    scale: Annotated[tuple[int, int] | None, BeforeValidator(listed)] = None
    ends: tuple[Text, Text] | None = None
    choices: list[Id] = Field([], max_length=_MOST_POINTS)
    optional: bool = False
    after: Names = Field([])

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> "Question":
        if self.scale and self.choices:
            raise ValueError("give it a scale or choices, not both")
        if self.ends and not self.scale:
            raise ValueError("`ends` names the two ends of a `scale`, and it has none")
        if self.scale and not 0 < self.scale[1] - self.scale[0] < _MOST_POINTS:
            raise ValueError(f"a scale is [lowest, highest], with 2 to {_MOST_POINTS} points")
        return self

    @property
    def options(self) -> list[str]:
        """What may be answered; none for free text."""
        if self.scale:
            return [str(point) for point in range(self.scale[0], self.scale[1] + 1)]
        return self.choices


class Design(Section):
    format: int = Field(FORMAT, ge=1)
    title: str = Field("", max_length=200)
    categories: Ids
    objects: list[StudyObject] = Field(min_length=1)
    conditions: list[Condition] = Field(min_length=1, max_length=100)
    order: Annotated[
        list[Name | Annotated[list[Name], Field(min_length=1)]], BeforeValidator(listed)
    ] = Field([])
    texts: Texts = Field(default_factory=Texts)
    questions: list[Question] = Field([], max_length=1000)

    @model_validator(mode="after")
    def _is_whole(self) -> "Design":
        if len(set(map(folded, self.categories))) != 2 or len(self.categories) != 2:
            raise ValueError("`categories` must name two, one for each partner")
        names = [condition.name for condition in self.conditions]
        _refuse_repeats("object", (item.id for item in self.objects))
        _refuse_repeats("question", (question.id for question in self.questions))
        _refuse_repeats("condition", names)
        for category in {item.category for item in self.objects}:
            self.category(category)
        steps = [n for step in self.order for n in ([step] if isinstance(step, str) else step)]
        _refuse_repeats("condition", steps)
        for name in (*steps, *(name for question in self.questions for name in question.after)):
            self.condition(name)
        if missing := [name for name in names if name not in self.orders[0]]:
            raise ValueError(f"`order` leaves out the condition '{missing[0]}'")
        showings = max(condition.timing.showings for condition in self.conditions)
        if (count := len(self.objects)) * showings > MOST_TRIALS:
            raise ValueError(
                f"{count} objects shown {showings} times are not 1 to {MOST_TRIALS} trials"
            )
        return self

    @cached_property
    def orders(self) -> list[tuple[str, ...]]:
        """The orders of conditions that pairs get in turn."""
        return expand(self.order or [condition.name for condition in self.conditions])

    def condition(self, name: str) -> Condition:
        for condition in self.conditions:
            if condition.name == name:
                return condition
        raise unknown("condition", name, (condition.name for condition in self.conditions))

    def category(self, name: str) -> str:
        """A category as the design spells it."""
        for category in self.categories:
            if folded(category) == folded(name):
                return category
        raise ValueError(f"the category '{name}' is not {' or '.join(self.categories)}")

    def other_category(self, category: str) -> str:
        return self.categories[1 - self.categories.index(category)]

    def questions_after(self, condition: Condition) -> list[Question]:
        return [
            question
            for question in self.questions
            if condition.name in question.after or not (question.after or condition.practice)
        ]


def _refuse_repeats(kind: str, names: Iterable[str]) -> None:
    for name, count in Counter(names).most_common(1):
        if count > 1:
            raise ValueError(f"the {kind} '{name}' is listed {count} times")
