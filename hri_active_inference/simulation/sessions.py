"""Simulated sessions, in memory: the recordings, and the truth behind them."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import asdict, dataclass
from random import Random
from typing import Any

from hri_active_inference.errors import HriError
from hri_active_inference.experiment.design import Design, load_design
from hri_active_inference.experiment.protocol import (
    AGENT,
    BOT,
    LEAD_OUT_NS,
    Pair,
    SessionPlan,
    agent_settings,
    assigned,
    pair_sessions,
    session_trials,
    trial_event,
)
from hri_active_inference.gaze import GazeStream
from hri_active_inference.parameters.simulation import SimulationParameters
from hri_active_inference.recordings import Recording
from hri_active_inference.stamps import to_ns
from hri_active_inference.values import Agent, ObjectEvent, Touch

from .agent import SimulatedAgent
from .eyes import BotEyes, Eyes, JointAttention, Scene, sample_stamps
from .players import Bot, Choice, Person, Player

_START_NS = to_ns(1_000_000_020)
_MOST_SAMPLES = 5_000_000  # of one stream: 17 hours at 80 Hz


@dataclass(frozen=True)
class SimulatedSession:
    plan: SessionPlan
    recording: Recording
    coupling: float | None  # None when alone
    choices: list[dict[Agent, Choice]]  # what each side meant to do in each trial

    def truth(self) -> dict[str, Any]:
        trials = [
            {"event_id": event.event_id} | {side.value: asdict(c) for side, c in choices.items()}
            for event, choices in zip(self.recording.events, self.choices, strict=True)
        ]
        return {"session": self.plan.name, "coupling": self.coupling, "trials": trials}


def simulate_study(
    pairs: int,
    seed: int,
    config: Mapping[str, Any] | None = None,
    conditions: Collection[str] | None = None,
    *,
    gaze: bool = True,
    design: Design | None = None,
) -> Iterator[SimulatedSession]:
    """Every session of pairs 1 to `pairs`. See `simulate_pair`."""
    design = design or load_design(config)
    for number in range(1, pairs + 1):
        yield from simulate_pair(number, seed, config, conditions, gaze=gaze, design=design)


def simulate_pair(
    number: int,
    seed: int,
    config: Mapping[str, Any] | None = None,
    conditions: Collection[str] | None = None,
    *,
    gaze: bool = True,
    design: Design | None = None,
) -> Iterator[SimulatedSession]:
    """One pair's sessions, which depend on no other pair's.

    `config` holds settings of `ProtocolParameters` and `SimulationParameters`; `design` saves
    reading the one that it names. Naming `conditions` saves the time of the other sessions' gaze,
    and changes nothing in those that are named. Nor does leaving out `gaze`, except that an agent
    then decides with unknown synchrony.
    """
    design = design or load_design(config)
    parameters = SimulationParameters.pick(config or {})
    if gaze:
        check_size(design, parameters)
    first, second = f"p{2 * number - 1:02d}", f"p{2 * number:02d}"
    pair = Pair(f"pair{number:02d}", first, second, *assigned(design, number - 1))
    players: dict[str, Player] = {
        name: Person(Random(f"{seed} {name}"), parameters) for name in (first, second)
    }
    players[BOT] = Bot(Random(f"{seed} {pair.name} {BOT}"), parameters)
    couplings = {"human": parameters.human_coupling, "bot": parameters.bot_coupling, "agent": 0.0}
    for plan in pair_sessions(pair, design):
        is_wanted = conditions is None or plan.condition in conditions
        events, coupling = _events(plan, design, seed), couplings.get(plan.rules.partner)
        seen = _gaze(plan, events, coupling or 0.0, parameters, seed) if gaze and is_wanted else {}
        if plan.partner == AGENT:
            settings = agent_settings(plan, _START_NS, has_gaze=bool(seen))
            players[AGENT] = SimulatedAgent(parameters.person_reach_s, settings, seen)
        present = {Agent.SELF: players[plan.participant]}
        if plan.partner:
            present[Agent.PARTNER] = players[plan.partner]
        choices, touches = _play(events, present)
        if is_wanted:
            yield SimulatedSession(plan, Recording(seen, events, touches), coupling, choices)


def check_size(design: Design, parameters: SimulationParameters) -> None:
    for condition in design.conditions:
        timing = condition.timing
        trial_s = timing.waiting_s + timing.showing_s + timing.feedback_s
        trial_s += timing.break_s / timing.break_every if timing.break_every else 0
        trials = condition.trials or len(design.objects) * timing.showings
        if (timing.lead_in_s + trials * trial_s) * parameters.simulated_rate_hz > _MOST_SAMPLES:
            raise HriError(
                f"a session would hold over {_MOST_SAMPLES:,} gaze samples a person; "
                "lower showings or simulated_rate_hz"
            )


def _events(plan: SessionPlan, design: Design, seed: int) -> list[ObjectEvent]:
    timing = plan.rules.timing
    events, stamp_ns = [], _START_NS + to_ns(timing.lead_in_s)
    for trial in session_trials(f"{seed} {plan.name}", plan, design):
        stamp_ns += to_ns(trial.waiting_s)
        events.append(trial_event(plan, trial, stamp_ns, simulated="true"))
        stamp_ns += to_ns(timing.showing_s + timing.feedback_s + trial.rest_s)
    return events


def _play(
    events: list[ObjectEvent], players: Mapping[Agent, Player]
) -> tuple[list[dict[Agent, Choice]], list[Touch]]:
    """Only the first touch of a trial happens: the object is gone after it."""
    all_choices, touches = [], []
    for event in events:
        choices = {side: player.choose(event, side) for side, player in players.items()}
        contacts = [
            Touch(contact_ns, event.event_id, side)
            for side, choice in choices.items()
            if (contact_ns := choice.contact_ns(event)) is not None
        ]
        first = min(contacts, key=lambda touch: touch.stamp_ns, default=None)
        for side, player in players.items():
            player.learn(event, side, first.who if first else None)
            if first and isinstance(player, SimulatedAgent):
                player.feel(first)
        all_choices.append(choices)
        touches += [first] if first else []
    return all_choices, touches


def _gaze(
    plan: SessionPlan,
    events: list[ObjectEvent],
    coupling: float,
    parameters: SimulationParameters,
    seed: int,
) -> dict[Agent, GazeStream]:
    random = Random(f"{seed} {plan.name} gaze")
    scene = Scene()
    for event in events:
        scene.show(event)
    end_ns = events[-1].stamp_ns + events[-1].duration_ns + LEAD_OUT_NS
    follows = plan.partner == BOT and parameters.bot_gaze == "follows"
    joint = JointAttention(random.getrandbits(64), 0.0 if follows else coupling)
    gaze: dict[Agent, GazeStream] = {}
    for side, name in ((Agent.SELF, plan.participant), (Agent.PARTNER, plan.partner)):
        own_seed, phase_ns = random.getrandbits(64), random.getrandbits(30)
        stamps = sample_stamps(_START_NS, end_ns, parameters.simulated_rate_hz, phase_ns)
        if name == BOT and follows:
            gaze[side] = BotEyes(scene, coupling, own_seed).sample(stamps, gaze[Agent.SELF])
        elif name:
            habits_seed = Random(f"{seed} {name} eyes").getrandbits(64) if name != BOT else own_seed
            gaze[side] = Eyes(side, scene, joint, own_seed, habits_seed).sample(stamps)
    return gaze
