"""Plain words for the reasons in messages. `{robot}` and `{person}` stand for the two sides."""

from collections.abc import Mapping
from math import isfinite

from hri_active_inference.values import Action, Intention

# Why it takes, leaves or gives up an object.
DECISIONS = {
    "free_energy": "it wants to see what the {person} does",
    "prior": "it was told whose this is likely to be",
    "tie": "it cannot tell whose this is, so it yields",
    "guard": "the {person} took this lately",
    "unsure": "it knows too little about this object",
    "lapse_or_turn": "the {person}'s last take looks like a slip, or like taking turns",
    "partner_first": "the {person} got there first",
    "taken": "the {robot} already had it",
    "expired": "it heard of the object too late",
    "clock_apart": "the object's clock is ahead of its own",
    "claimed": "the {person}'s hand is going for it",
    "object_moved": "the object was moved",
    "object_gone": "the object is gone",
    "not_finished": "the {person} had only paused",
    "unclear_touch": "somebody touched something, and it is unclear who or what",
    "touches_unsensed": "it would not notice the {person}'s touch",
    "gaze_lost": "it has lost sight of the {person}",
    "interrupted": "the trial was called off",
}
# Why a trial taught nothing.
NOT_LEARNED = DECISIONS | {
    "partner_absent": "the {person} was not seen",
    "partner_busy": "the {person}'s hands were busy",
    "too_soon": "the {person} has had too little time",
    "not_seen": "the {person} has not looked at it",
    "claimed": "the {person} went for it",
    "touched_elsewhere": "the {person} may have touched it in another trial",
    "no_touch_source": "a touch by the {person} would not have been noticed",
    "not_recorded": "the recording has a gap",
    "reach_not_made": "the reach was not made",
}
# Why a window has no value.
NO_SYNCHRONY = {
    "missing": "a gaze has never been heard",
    "stale": "a gaze has stopped",
    "too_few_valid": "too little gaze is tracked",
    "frozen": "a gaze is frozen",
    "warming_up": "still warming up",
}


class Words:
    """With `role: shadow`, self is a participant, and what the model decides moves no arm."""

    def __init__(self, role: str = "robot") -> None:
        self._is_robot = role == "robot"
        self.sides = {"robot": "robot", "person": "person"}
        if not self._is_robot:
            self.sides = {"robot": "participant", "person": "partner"}

    def say(self, text: str) -> str:
        return text.format_map(self.sides)

    def reason(self, table: Mapping[str, str], name: str) -> str:
        """A reason of a user's own node is shown as it is."""
        return self.say(table[name]) if name in table else name.replace("_", " ")

    def decision(self, intention: Intention) -> str:
        takes = intention.action is Action.TOUCH
        verbs = (
            ("Left it", "Went for it") if self._is_robot else ("Would leave it", "Would take it")
        )
        why = self.reason(DECISIONS, intention.reason)
        if intention.reason == "free_energy" and intention.p_partner > 0.5:
            why = "the {person} usually takes this"
            why = self.say(f"the model prefers to, though {why}" if takes else why)
        elif intention.reason == "free_energy" and takes:
            why = self.say("it expects the {person} to leave this")
        return f"{verbs[takes]}: {why}."


def two_places(value: float) -> str:
    """Rounded here and nowhere else, as in the terminal."""
    return f"{value:.2f}" if isfinite(value) else "unknown"
