"""Which trials the stated rules leave out, and the count after each rule."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from hri_active_inference.errors import HriError
from hri_active_inference.parameters.exclusion import ExclusionParameters

from .labels import loosely
from .recorded_settings import Config
from .responses import responses

_FEWEST_TOUCHES = 10  # for a spread of reaction times
_MAD_TO_SD = 1.4826
_TRIAL, _SESSION, _PERSON = "showing", "recording", "participant"


class Rule(NamedTuple):
    """`measure` gives a value for each row of `responses`, unknown where it cannot be judged."""

    setting: str
    level: str  # the column whose trial, session or person goes as a whole
    wording: str
    measure: Callable[[pd.DataFrame], "pd.Series[Any]"]


def _rt_deviations(rows: pd.DataFrame) -> "pd.Series[float]":
    logs = pd.Series(np.log(rows["rt_s"].where(rows["rt_s"] > 0)))
    sessions = [rows[_SESSION], rows[_PERSON]]
    distance = (logs - logs.groupby(sessions).transform("median")).abs()
    spread = _MAD_TO_SD * distance.groupby(sessions).transform("median")
    enough = logs.groupby(sessions).transform("count") >= _FEWEST_TOUCHES
    return distance / spread.where(enough & (spread > 0))


def _mean(column: str, *by: str) -> Callable[[pd.DataFrame], "pd.Series[float]"]:
    return lambda rows: rows.groupby(list(by))[column].transform("mean")


def _share_excluded(rows: pd.DataFrame) -> "pd.Series[float]":
    return 1 - rows.groupby(_SESSION)[_TRIAL].transform("nunique") / rows["session_trials"]


RULES = (
    Rule("exclude_people", _PERSON, "People named: {}", lambda rows: rows[_PERSON]),
    Rule("exclude_sessions", _SESSION, "Sessions named: {}", lambda rows: rows[_SESSION]),
    Rule(
        "max_session_gaze_lost",
        _SESSION,
        "Sessions in which a person lost over {:.0%} of their gaze",
        _mean("gaze_lost", _SESSION, _PERSON),
    ),
    Rule(
        "max_trial_gaze_lost",
        _TRIAL,
        "Trials in which a person lost over {:.0%} of their gaze",
        lambda rows: rows["gaze_lost"],
    ),
    Rule("min_rt_s", _TRIAL, "Trials with a touch before {:g} s", lambda rows: rows["rt_s"]),
    Rule("max_rt_s", _TRIAL, "Trials with a touch after {:g} s", lambda rows: rows["rt_s"]),
    Rule(
        "max_rt_deviations",
        _TRIAL,
        "Trials with a reaction time over {:g} robust standard deviations from the person's median",
        _rt_deviations,
    ),
    Rule(
        "max_trials_excluded",
        _SESSION,
        "Sessions that lost over {:.0%} of their trials to the rules above",
        _share_excluded,
    ),
    Rule(
        "min_accuracy",
        _PERSON,
        "People right in under {:.0%} of their trials, with all their sessions",
        _mean("correct", _PERSON),
    ),
)


@dataclass(frozen=True)
class Screening:
    excluded: "pd.Series[str]"  # for each row of the trials, the setting that removed it, or empty
    steps: pd.DataFrame  # the counts at the start, and after each rule

    @property
    def is_applied(self) -> bool:
        return bool(self.steps["applied"].iloc[1:].any())

    def removed(self) -> str:
        """Such as "3 by min_rt_s, 24 by min_accuracy"; empty if no trial was."""
        steps = self.steps[self.steps["applied"] & (self.steps["trials_failing"] > 0)]
        counts = zip(steps["trials_failing"], steps["rule"], strict=True)
        return ", ".join(f"{n:,} by {rule}" for n, rule in counts)


def screen(trials: pd.DataFrame, config: Config) -> Screening:
    """Apply the rules in turn to a `study_table` with its lost gaze.

    A trial goes for both of its people. A rule that does not apply is only counted.
    """
    settings, people = ExclusionParameters.pick(config), responses(trials)
    people["session_trials"] = people.groupby(_SESSION)[_TRIAL].transform("nunique")
    # A robot's session with no person in it can still be named.
    named = {_PERSON: people[_PERSON], _SESSION: trials[_SESSION]}
    excluded = pd.Series("", trials.index)
    start = {"rule": "", "description": "All trials that could be decided", "applied": True}
    steps = [start | {"trials_judged": 0, "trials_failing": 0} | _left(trials, people)]
    for rule in RULES:
        limit, left = getattr(settings, rule.setting), trials[excluded == ""]
        if limit == []:
            continue
        if isinstance(limit, list):
            _check_names(rule.setting, limit, named[rule.level])
        rows = left if rule.setting == "exclude_sessions" else people[people.index.isin(left.index)]
        values = rule.measure(rows)
        whole = _TRIAL if rule.level == _TRIAL else _SESSION
        fails = left[whole].isin(rows[whole][_fails(rule.setting, values, limit)])
        applied = {"named": rule.setting in config, "all": True, "none": False}[
            settings.exclusion_rules
        ]
        if applied:
            excluded[left.index[fails]] = rule.setting
        spelt = ", ".join(limit) if isinstance(limit, list) else limit
        step = {
            "rule": rule.setting,
            "description": rule.wording.format(spelt).replace("%", " %"),
            "applied": applied,
            "trials_judged": rows[_TRIAL][values.notna()].nunique(),
            "trials_failing": left[_TRIAL][fails].nunique(),
        }
        steps.append(step | _left(trials[excluded == ""], people))
    screening = Screening(excluded, pd.DataFrame(steps))
    if (excluded != "").all():
        raise HriError(f"the exclusion rules leave no trial; they remove {screening.removed()}")
    return screening


def _fails(setting: str, values: "pd.Series[Any]", limit: Any) -> "pd.Series[bool]":
    if isinstance(limit, list):
        return values.map(loosely).isin([loosely(name) for name in limit])
    return pd.Series(values < limit if setting.startswith("min_") else values > limit)


def _check_names(setting: str, names: Sequence[str], present: "pd.Series[str]") -> None:
    """A misspelt name would keep someone in who was meant to be out."""
    known = {loosely(name) for name in present.unique()}
    if absent := [name for name in names if loosely(name) not in known]:
        examples = ", ".join(present.unique()[:5])
        raise HriError(
            f"{setting}: the study has no {absent[0]!r}; it has, for example, {examples}"
        )


def _left(trials: pd.DataFrame, people: pd.DataFrame) -> dict[str, Any]:
    return {
        "trials_left": trials[_TRIAL].nunique(),
        "sessions_left": trials[_SESSION].nunique(),
        "people_left": people[_PERSON][people.index.isin(trials.index)].nunique(),
        "pairs_left": trials["unit"].nunique(),
    }
