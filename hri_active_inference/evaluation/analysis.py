"""Every table of the report, from all views together."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np
import pandas as pd

from hri_active_inference.values import Vectors

from . import (
    attention_tables,
    behaviour_tables,
    prediction_tables,
    questionnaires,
    statistics,
    synchrony_tables,
)
from .details import Details
from .labels import HUMAN, ROSTER
from .responses import kept, responses
from .statistics import NotComputed
from .traces import SessionTraces

Key = TypeVar("Key")

_PERIODS = 3
_TRIAL = ("recording", "agent", "event_id", "trial", "condition")
_TRIAL_QUALITY = (
    *_TRIAL,
    "self_gaze_lost",
    "partner_gaze_lost",
    "no_synchrony",
    "held",
    "excluded",
)
_RESPONSES = (
    *_TRIAL,
    *("unit", "participant", "position", "object_id", "difficulty", "own_object", "touched"),
    *("correct", "rt_s", "synchrony", "gaze_lost"),
)
_PAPER_TESTS = {
    "mixed_model": (statistics.mixed_model, "minmax_object"),
    "wilcoxon": (statistics.wilcoxon, "correlation_object"),
}


@dataclass
class Analysis:
    trials: pd.DataFrame  # a `study_table`, with those that are excluded
    people: pd.DataFrame  # the `responses` that are not excluded
    traces: dict[str, SessionTraces]  # by recording
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    not_computed: dict[str, str] = field(default_factory=dict)  # why a table is missing

    @contextmanager
    def attempt(self, *names: str) -> Iterator[None]:
        try:
            yield
        except NotComputed as reason:
            self.not_computed |= dict.fromkeys(names, str(reason))


def analyse(trials: pd.DataFrame, details: Sequence[Details], jobs: int | None) -> Analysis:
    """`details` are in the order of `trials`."""
    showings = trials["showing"][trials["agent"] == "self"]
    why = pd.Series([why for view in details for why in view.no_synchrony], showings)
    trials = trials.assign(no_synchrony=trials["showing"].map(why).where(trials["paired"], ""))
    trials["held"] = trials["held_synchrony"].notna()
    people = kept(behaviour_tables.with_positions(responses(trials)))
    analysis = Analysis(trials, people, {d.recording: d.traces for d in details if d.traces})
    _behaviour(analysis)
    _predictions(analysis, details)
    _synchrony(analysis, details, jobs)
    tables = analysis.tables
    with analysis.attempt("brown_forsythe"):
        tables["deviations"] = accuracy_deviations(trials)
        tables["brown_forsythe"] = pd.DataFrame(statistics.brown_forsythe(tables["deviations"]))
    if quality := [row for view in details for row in view.quality]:
        tables["gaze_quality"] = pd.DataFrame(quality).drop(columns=["start_s", "channels"])
    given = {view.recording: view.answers for view in details if view.answers}
    if given and len(answers := questionnaires.answer_table(trials, given)):
        tables["answers"] = answers
        tables["answer_means"] = questionnaires.scale_means(answers)
        tables["answer_tests"] = questionnaires.scale_tests(answers)
    if len(sessions := attention_tables.by_session(trials, details)):
        tables["joint_attention"] = sessions
        tables["joint_attention_tests"] = attention_tables.against_chance(sessions)
    tables["trial_quality"] = trials[list(_TRIAL_QUALITY)]
    return analysis


def _behaviour(analysis: Analysis) -> None:
    people, tables = analysis.people, analysis.tables
    tables["responses"] = people[list(_RESPONSES)]
    with analysis.attempt("behaviour", "behaviour_tests"):
        tables["behaviour"] = behaviour_tables.by_condition(people)
        with analysis.attempt("behaviour_tests"):
            tables["behaviour_tests"] = behaviour_tables.design_tests(people)
    if people["position"].notna().any():
        with analysis.attempt("order_effects"):
            tables["order_effects"] = behaviour_tables.order_effects(people)
    if people.columns.str.startswith(ROSTER).any():
        with analysis.attempt("roster_tests"):
            tables["roster_levels"], tables["roster_tests"] = behaviour_tables.roster_factors(
                people
            )


def _predictions(analysis: Analysis, details: Sequence[Details]) -> None:
    trials, tables = analysis.trials, analysis.tables
    if trials["robot"].all():
        reason = "a robot acted on this model, and another model would have met other outcomes"
        analysis.not_computed |= dict.fromkeys(("accuracy", "models", "ablation"), reason)
        return
    with analysis.attempt("accuracy"):
        sweep = _stacked(details, lambda view: view.sweep)
        tables["accuracy"], tables["accuracy_by_trial"] = prediction_tables.accuracy(trials, sweep)
    with analysis.attempt("models"):
        tables["models"] = prediction_tables.models(trials, _stacked(details, lambda v: v.variants))
    with analysis.attempt("ablation"):
        losses = _stacked(details, lambda view: view.ablation)
        tables["ablation"] = prediction_tables.ablation(trials, losses)


def _stacked(
    details: Sequence[Details], runs_of: Callable[[Details], Mapping[Key, Vectors]]
) -> dict[Key, Vectors]:
    """Each run over all trials, with NaN for the views that lack it."""
    widths = {key: run.shape[1] for view in details for key, run in runs_of(view).items()}
    return {
        key: np.vstack(
            [runs_of(v).get(key, np.full((len(v.periods), width), np.nan)) for v in details]
        )
        for key, width in widths.items()
    }


def _synchrony(analysis: Analysis, details: Sequence[Details], jobs: int | None) -> None:
    tables = analysis.tables
    with analysis.attempt("synchrony", "contrasts", *_PAPER_TESTS):
        measured = synchrony_tables.with_chance(analysis.trials, details, jobs)
        tables["synchrony_by_trial"] = measured
        tables["synchrony"] = synchrony_tables.against_chance(measured)
        tables["trajectories"] = synchrony_tables.mean_trajectories(
            analysis.trials, details, measured
        )
        with analysis.attempt("contrasts"):
            tables["contrasts"] = synchrony_tables.contrasts(measured)
        for name, (test, measure) in _PAPER_TESTS.items():
            with analysis.attempt(name):
                first, second = synchrony_tables.condition_pairs(measured)[0]
                keys = {"first": first, "second": second, "measure": measure, "causal": False}
                tables[name] = pd.DataFrame([keys | test(measured, measure, first, second)])


def _judged(trials: pd.DataFrame) -> pd.DataFrame:
    known = kept(trials[trials["owner"].isin(("self", "partner")) & trials["known"]])
    return known.assign(correct=(known["self_touched"] == 1) == (known["owner"] == "self"))


def _with_a_human(trials: pd.DataFrame) -> pd.DataFrame:
    """The condition of that name, or else all in which the partner is a person."""
    named = trials["condition"] == HUMAN
    return trials[named if named.any() else trials["partner_kind"] == HUMAN]


def judged_with_a_human(trials: pd.DataFrame) -> pd.DataFrame:
    known = _judged(_with_a_human(trials))
    return known[(known["difficulty"] != "") & ~known["robot"]]


def accuracy_deviations(trials: pd.DataFrame) -> pd.DataFrame:
    """The paper's Figure 6: a person's accuracy with a human partner, less the population's.

    The population's is that of everyone alone with the same objects or, where nobody was alone
    with an object, of everyone with a human partner.
    """
    known, human = _judged(trials), judged_with_a_human(trials)
    if human.empty:
        raise NotComputed(
            "it needs sessions of two people, with the labels `owner` and `difficulty`"
        )
    alone = known[~known["paired"]].groupby("object_id")["correct"].mean()
    population = alone.combine_first(human.groupby("object_id")["correct"].mean())
    sessions = _with_a_human(trials).groupby(["recording", "agent"])
    period = sessions.cumcount() * _PERIODS // sessions["event_id"].transform("size") + 1
    human = human.assign(
        deviation=human["correct"] - human["object_id"].map(population), period=period
    )
    cells = human.groupby(["unit", "participant", "difficulty", "period"])["deviation"]
    return cells.mean().reset_index()
