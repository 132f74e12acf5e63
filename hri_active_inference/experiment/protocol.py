"""The paper's sessions and trials. The simulator and the task node both present these."""

from dataclasses import dataclass, replace
from random import Random
from typing import Literal

from hri_active_inference.parameters.experiment import ProtocolParameters
from hri_active_inference.stamps import to_ns
from hri_active_inference.values import Agent, ObjectEvent, Pose

Condition = Literal["practice", "individual", "bot", "human"]

BOT = "bot"
LEAD_OUT_NS = to_ns(1.0)  # after the last showing, for its trial to close
OTHER_CATEGORY = {"kitchen": "garage", "garage": "kitchen"}
_HANDLES = ("left", "right")
# The handle points along the object's own y axis.
_ORIENTATIONS = {"left": (0.0, 0.0, 0.0, 1.0), "right": (0.0, 0.0, 1.0, 0.0)}


@dataclass(frozen=True, slots=True)
class Pair:
    name: str
    first: str
    second: str
    category: str = "kitchen"  # the first person's when alone and with the bot


@dataclass(frozen=True, slots=True)
class SessionPlan:
    """Who takes part in one session. `participant` is self, sits in `seat` and takes `category`."""

    pair: str
    condition: Condition
    participant: str
    partner: str
    category: str  # empty in practice
    seat: int = 1
    attempt: int = 1

    @property
    def stem(self) -> str:
        """What the names of all attempts at this session have in common."""
        who = "" if self.condition == "human" else f"{self.participant}_"
        return f"{self.pair}_{who}{self.condition}"

    @property
    def name(self) -> str:
        return self.stem if self.attempt == 1 else f"{self.stem}_take{self.attempt}"

    def seen_by_partner(self) -> "SessionPlan":
        """A human session with the other person as self."""
        return replace(
            self,
            participant=self.partner,
            partner=self.participant,
            category=OTHER_CATEGORY[self.category],
            seat=3 - self.seat,
        )


@dataclass(frozen=True, slots=True)
class PlannedTrial:
    number: int
    object_id: str
    difficulty: str
    category: str
    handle: str
    waiting_s: float
    pose: Pose


def pair_sessions(pair: Pair, protocol: ProtocolParameters) -> list[SessionPlan]:
    """A pair's sessions in the paper's order. Categories swap before the last, the human one."""
    swapped = OTHER_CATEGORY[pair.category]
    people = ((pair.first, pair.category, 1), (pair.second, swapped, 2))
    alone: list[Condition] = ["practice", "individual", "bot"]
    return [
        *(
            SessionPlan(
                pair.name,
                condition,
                participant,
                partner=BOT if condition == "bot" else "",
                category="" if condition == "practice" else category,
                seat=seat,
            )
            for condition in (alone if protocol.practice_trials else alone[1:])
            for participant, category, seat in people
        ),
        SessionPlan(pair.name, "human", pair.first, pair.second, swapped),
    ]


def session_trials(
    order_name: str, plan: SessionPlan, protocol: ProtocolParameters
) -> list[PlannedTrial]:
    """A session's trials, in an order that depends only on `order_name` and `order_seed`."""
    random = Random(f"{protocol.order_seed} {order_name}")
    objects = protocol.objects()
    showings = [
        (place, _HANDLES[showing % 2])
        for place in range(len(objects))
        for showing in range(protocol.showings)
    ]
    random.shuffle(showings)
    if plan.condition == "practice":
        showings = [showings[n % len(showings)] for n in range(protocol.practice_trials)]
    x, y, z = protocol.scene_position
    trials = []
    for number, (place, handle) in enumerate(showings, 1):
        along = (place - (len(objects) - 1) / 2) * protocol.scene_spacing_m
        pose = Pose(protocol.scene_frame, (x, y + along, z), _ORIENTATIONS[handle])
        waiting_s = protocol.waiting_s * (1 + protocol.waiting_jitter * random.uniform(-1, 1))
        trials.append(PlannedTrial(number, *objects[place], handle, round(waiting_s, 3), pose))
    return trials


def trial_event(
    plan: SessionPlan,
    trial: PlannedTrial,
    stamp_ns: int,
    showing_s: float,
    *,
    simulated: bool = False,
) -> ObjectEvent:
    owner = Agent.SELF if trial.category == plan.category else Agent.PARTNER
    labels = {
        "pair": plan.pair,
        "session": plan.name,
        "condition": plan.condition,
        "participant": plan.participant,
        "partner": plan.partner,
        "trial": str(trial.number),
        "difficulty": trial.difficulty,
        "category": trial.category,
        "handle": trial.handle,
        "owner": owner.value if plan.category else "",
        "waiting_s": f"{trial.waiting_s:g}",
    }
    if simulated:
        labels["simulated"] = "true"
    event_id = f"{plan.name}_{trial.number:02d}"
    return ObjectEvent(
        stamp_ns, event_id, trial.object_id, to_ns(showing_s), trial.pose, labels=labels
    )
