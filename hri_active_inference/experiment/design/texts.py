"""Every word that a participant reads, other than the questions."""

import re
from typing import Annotated

from pydantic import AfterValidator, Field

from .section import Section, unknown

_PLACEHOLDER = re.compile(r"\{(\w+)\}")
_PLACEHOLDERS = ("category", "other_category")


def _check_placeholders(text: str) -> str:
    for name in _PLACEHOLDER.findall(text):
        if name not in _PLACEHOLDERS:
            raise unknown("placeholder", name, _PLACEHOLDERS)
    return text


Text = Annotated[str, Field(max_length=10_000), AfterValidator(_check_placeholders)]


def filled(text: str, category: str, other_category: str) -> str:
    values = {"category": category, "other_category": other_category}
    return _PLACEHOLDER.sub(lambda found: values[found[1]], text)


class Texts(Section):
    language: str = Field("en", pattern=r"^[A-Za-z0-9-]{2,35}$")
    practice: Text = "This is practice. Look at the cross, and touch each object when it appears."
    alone: Text = (
        "Look at the cross until an object appears. Touch it if it belongs to “{category}”, and "
        "leave it if it does not. Be quick, and be right."
    )
    together: Text = (
        "You have a partner, and may not speak. Look at the cross until an object appears. Touch "
        "it if it belongs to “{category}”, and leave the others to your partner. Only the first "
        "touch counts."
    )
    screen_controls: Text = "To touch an object, click it, tap it or press the space bar."
    headset_controls: Text = "To touch an object, reach out to it with a hand or a controller."
    ready: Text = "I am ready"
    wait: Text = "Please wait."
    check: Text = "Look at each dot, and keep your head still."
    paused: Text = "Paused. It goes on in a moment."
    rest: Text = "Have a short break."
    you_took: Text = "You took it."
    partner_took: Text = "Your partner took it."
    nobody_took: Text = "Nobody took it."
    right: Text = "You chose right."
    wrong: Text = "You chose wrong."
    next: Text = "Next"
    skip: Text = "Skip"
    type_on_screen: Text = "Please take off the headset, and type your answer."
    thanks: Text = "Thank you. Please wait for the experimenter."
    reconnecting: Text = "The connection is lost. Trying again…"
    enter_headset: Text = "Use the headset"
