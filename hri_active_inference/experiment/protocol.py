"""A design's sessions and trials. The simulator and the task node both present these."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from random import Random

from hri_active_inference import inference
from hri_active_inference.parameters.model import ModelParameters
from hri_active_inference.stamps import to_ns
from hri_active_inference.values import Agent, ObjectEvent, Pose, Settings

from .design import Condition, Design, StudyObject

BOT, AGENT = "bot", "agent"  # as the ids of these partners
LEAD_OUT_NS = to_ns(1.0)  # after the last showing, for its trial to close
HAND_REST_M = (0.35, 0.0, 0.15)  # of a simulated partner, from the objects: across the table
_HANDLES = ("left", "right")
# The handle points along the object's own y axis.
_ORIENTATIONS = {"left": (0.0, 0.0, 0.0, 1.0), "right": (0.0, 0.0, 1.0, 0.0)}


@dataclass(frozen=True, slots=True)
class Pair:
    name: str
    first: str
    second: str  # may be empty, if no condition has two people
    category: str  # the first person's, before any swap
    order: tuple[str, ...]  # of the conditions
    columns: Mapping[str, str] = field(default_factory=dict)  # the roster's further ones


def assigned(design: Design, index: int) -> tuple[str, tuple[str, ...]]:
    """The category and the order of the pair at this place, from 0. Each order meets both."""
    turn, place = divmod(index, len(design.orders))
    return design.categories[turn % 2], design.orders[place]


@dataclass(frozen=True, slots=True)
class SessionPlan:
    """Who takes part in one session. `participant` is self, sits in `seat` and takes `category`."""

    pair: str
    rules: Condition
    participant: str
    partner: str
    category: str  # empty in practice
    other_category: str
    seat: int = 1
    attempt: int = 1
    labels: Mapping[str, str] = field(default_factory=dict)  # further ones, for each event

    @property
    def condition(self) -> str:
        return self.rules.name

    @property
    def stem(self) -> str:
        """What the names of all attempts at this session have in common."""
        who = "" if self.rules.partner == "human" else f"{self.participant}_"
        return f"{self.pair}_{who}{self.condition}"

    @property
    def name(self) -> str:
        return self.stem if self.attempt == 1 else f"{self.stem}_take{self.attempt}"

    def seen_by_partner(self) -> "SessionPlan":
        """A session of two people, with the other person as self."""
        return replace(
            self,
            participant=self.partner,
            partner=self.participant,
            category=self.other_category,
            other_category=self.category,
            seat=3 - self.seat,
        )

    def by_seat(self) -> dict[int, "SessionPlan"]:
        """The session as each of its people has it."""
        plans = [self, self.seen_by_partner()] if self.rules.partner == "human" else [self]
        return {plan.seat: plan for plan in plans}


@dataclass(frozen=True, slots=True)
class PlannedTrial:
    number: int
    item: StudyObject
    category: str
    handle: str
    waiting_s: float
    pose: Pose
    rest_s: float  # the break after it, if there is one


def pair_sessions(pair: Pair, design: Design) -> list[SessionPlan]:
    """A pair's sessions in order. Where they do not sit together, the first person goes first."""
    plans: list[SessionPlan] = []
    roster = {f"roster.{column}": cell for column, cell in pair.columns.items()}
    for rules in map(design.condition, pair.order):
        categories = pair.category, design.other_category(pair.category)
        first, second = ("", "") if rules.practice else categories
        if rules.swap_categories:
            first, second = second, first
        if rules.partner == "human":
            plans.append(SessionPlan(pair.name, rules, pair.first, pair.second, first, second))
            continue
        partner = {"none": "", "bot": BOT, "agent": AGENT}[rules.partner]
        plans.append(SessionPlan(pair.name, rules, pair.first, partner, first, second))
        if pair.second:
            plans.append(SessionPlan(pair.name, rules, pair.second, partner, second, first, seat=2))
    return [replace(plan, labels={"order": str(n)} | roster) for n, plan in enumerate(plans, 1)]


def session_trials(order_name: str, plan: SessionPlan, design: Design) -> list[PlannedTrial]:
    """A session's trials, in an order that depends only on `order_name` and `order_seed`."""
    timing, objects = plan.rules.timing, design.objects
    random = Random(f"{timing.order_seed} {order_name}")
    showings = [
        (place, _HANDLES[showing % 2])
        for place in range(len(objects))
        for showing in range(timing.showings)
    ]
    random.shuffle(showings)
    count = plan.rules.trials or len(showings)
    categories = {name: design.category(name) for name in {item.category for item in objects}}
    x, y, z = timing.scene_position
    trials = []
    for number in range(1, count + 1):
        place, handle = showings[(number - 1) % len(showings)]
        along = (place - (len(objects) - 1) / 2) * timing.scene_spacing_m
        pose = Pose(timing.scene_frame, (x, y + along, z), _ORIENTATIONS[handle])
        waiting_s = round(timing.waiting_s * (1 + timing.waiting_jitter * random.uniform(-1, 1)), 3)
        has_break = timing.break_every and number % timing.break_every == 0 and number < count
        item, rest_s = objects[place], timing.break_s if has_break else 0.0
        trials.append(
            PlannedTrial(number, item, categories[item.category], handle, waiting_s, pose, rest_s)
        )
    return trials


def trial_event(
    plan: SessionPlan, trial: PlannedTrial, stamp_ns: int, **further: str
) -> ObjectEvent:
    owner = Agent.SELF if trial.category == plan.category else Agent.PARTNER
    item, rules = trial.item, plan.rules
    labels = {
        "pair": plan.pair,
        "session": plan.name,
        "condition": plan.condition,
        "participant": plan.participant,
        "partner": plan.partner,
        "partner_kind": rules.partner,
        "trial": str(trial.number),
        "difficulty": item.difficulty,
        "category": trial.category,
        "handle": trial.handle,
        "owner": owner.value if plan.category else "",
        "waiting_s": f"{trial.waiting_s:g}",
        **dict(_personal_labels(plan)),
        **plan.labels,
        **{f"object.{name}": text for name, text in item.labels.items()},
        **further,
    }
    if rules.partner == "agent":
        settings = {"body": rules.body} | rules.settings
        labels |= {f"agent.{name}": str(value) for name, value in settings.items()}
    return ObjectEvent(
        stamp_ns,
        f"{plan.name}_{trial.number:02d}",
        item.id,
        to_ns(rules.timing.showing_s),
        trial.pose,
        features=tuple(item.features),
        labels=labels,
    )


def _personal_labels(plan: SessionPlan) -> Iterator[tuple[str, str]]:
    """The roster's `first_age` and `second_age`, as the participant's and the partner's `age`."""
    for seat, prefix in zip(plan.by_seat(), ("roster.", "partner_roster."), strict=False):
        column = "roster.first_" if seat == 1 else "roster.second_"
        for name, cell in plan.labels.items():
            if name.startswith(column):
                yield prefix + name.removeprefix(column), cell


def agent_settings(plan: SessionPlan, stamp_ns: int, *, has_gaze: bool) -> Settings:
    """What the agent of a session starts from: its condition's settings, and blank beliefs."""
    presence = "gaze" if has_gaze else "assumed"
    settings = plan.rules.agent_settings(agent_name=plan.name, presence=presence)
    beliefs = inference.dump_beliefs(inference.model_from(ModelParameters.pick(settings)), "")
    return Settings(stamp_ns, "inference", 1, "", settings.model_dump(), beliefs)
