"""Settings of the people and the bot that are simulated."""

from typing import Literal

from .base import Parameters, setting


class SimulationParameters(Parameters):
    """Simulated people and the bot (`simulate`, person node and bot node)"""

    human_coupling: float = setting(
        0.6, "Share of the time in which two simulated people look at the same things.", ge=0, le=1
    )
    bot_gaze: Literal["follows", "humanlike"] = setting(
        "follows",
        "`follows`: the paper's bot. `humanlike` (`simulate` only): it has a simulated person's "
        "eyes, so the two conditions' gaze differs by nothing but their couplings.",
    )
    bot_coupling: float = setting(
        1.0,
        "With `follows`, the share of the person's gaze movement that the bot copies. With "
        "`humanlike`, as `human_coupling`.",
        ge=0,
        le=1,
    )
    person_lapse: float = setting(
        0.03, "How often a simulated person does the opposite of what they mean to.", ge=0, le=1
    )
    person_reach_s: float = setting(
        0.4, "Time from a simulated person's or the bot's choice to contact.", unit="s", ge=0, le=60
    )
    simulated_rate_hz: float = setting(80.0, "Rate of simulated gaze.", unit="Hz", ge=20, le=1000)


class LabelParameters(Parameters):
    """Task node and scene node"""

    label_simulated: bool = setting(False, "Label every event `simulated`, as in a rehearsal.")
    label_gaze_source: str = setting(
        "", "Label every event with what stands in for gaze, such as `pointer`."
    )

    def labels(self) -> dict[str, str]:
        simulated = {"simulated": "true"} if self.label_simulated else {}
        return simulated | (
            {"gaze_source": self.label_gaze_source} if self.label_gaze_source else {}
        )


class PlayerParameters(Parameters):
    """Person node and bot node"""

    player_seed: int = setting(0, "Sets the choices, reaction times and gaze.", ge=0)


class PersonParameters(Parameters):
    """Person node"""

    person_reports: Literal["touches", "hand"] = setting(
        "touches", "Publish contacts on `touches`, or only a tracked hand on `partner/hand`."
    )
    publish_self_gaze: bool = setting(
        False, "Also publish `self/gaze`, coupled by `human_coupling`, to stand for a robot's."
    )
