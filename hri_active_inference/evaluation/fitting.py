"""Parameters for each participant and for everyone, and how far they can be trusted."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from hri_active_inference.errors import HriError
from hri_active_inference.parallel import in_parallel
from hri_active_inference.parameters import write_config
from hri_active_inference.parameters.model import ModelParameters
from hri_active_inference.parameters.synchrony import SynchronyParameters
from hri_active_inference.session.transcript import Transcript
from hri_active_inference.values import Vectors

from .batch import over_sessions
from .choices import Choices, has_temperature, log_losses
from .likelihood import AXES, Estimate, Likelihood, fitted_names
from .metrics import Flags
from .output import Content, ResultsFolder, file_stems
from .recorded_settings import Config
from .recovery import not_recovered, recover
from .sources import Loader, RecordedSession, find_sources
from .statistics import NotComputed, Row, mean_of_pairs
from .trials import trial_table
from .views import views

INDEX = "fit.json"
CONFIG = "config.yaml"
EVERYONE = "(everyone)"
_FOLDS = 5
# What π depends on. The guard is not among them, so a fitted config never turns it off.
_FREE_ENERGY = ("gamma0", "gamma_min", "lambda0", "kappa")
_ALSO_WRITTEN = {
    "dual_layer": (*_FREE_ENERGY, "risk", "kl", "gamma_on"),
    "concept": (*_FREE_ENERGY, "max_wait_s"),
}


@dataclass(frozen=True)
class Fit:
    parameters: pd.DataFrame  # a row for each participant, then one for everyone
    comparison: pd.DataFrame
    recovery: pd.DataFrame
    not_recovered: list[str]
    fixed: str  # which parameter was fixed, and why
    simulated: bool
    notes: list[str]
    failed: list[str]


@dataclass(frozen=True)
class Seen:
    """One view of one session."""

    transcript: Transcript
    rows: list[dict[str, Any]]
    notes: list[str]
    is_robot: bool


def fit(
    paths: Sequence[Path | str],
    out: Path | str,
    config: Config | None = None,
    *,
    recoveries: int = 40,
    load: Loader | None = None,
    jobs: int | None = None,
) -> Fit:
    """Fit the configured model to each person's own touches, and write the results to `out`."""
    config, load = config or {}, load or Loader()
    base = ModelParameters.pick(config)
    sources = find_sources([Path(path) for path in paths])
    folder = ResultsFolder(Path(out), INDEX, load.paths(sources), [CONFIG, "parameters.csv"])
    batch = over_sessions(partial(see, config=config), sources, load, jobs)
    seen = [view for session in batch.results for view in session]
    trials, people = people_in(seen)

    transcripts = [transcript for transcript, _ in people.values()]
    personal = in_parallel(partial(_fit_person, base=base), [*people.values()], "People", jobs)
    shared, by_others = _fit_everyone(Transcript.join(transcripts), trials, base)
    estimates = dict(zip(people, (estimate for estimate, _ in personal), strict=True))
    estimates[EVERYONE] = shared
    losses = pd.concat([loss for _, loss in personal], ignore_index=True).assign(**by_others)
    held_out = losses[trials["held_out"]].groupby([trials["unit"], trials["participant"]]).mean()
    draws, recovery = recover([*people.values()], base, recoveries, jobs)
    counts = trials.groupby("participant")["used"].sum().to_dict() | {
        EVERYONE: trials["used"].sum()
    }

    result = Fit(
        pd.DataFrame([_row(name, counts[name], each, base) for name, each in estimates.items()]),
        _comparison(held_out, _unfitted(base)),
        recovery,
        not_recovered(recovery),
        _what_is_fixed(base),
        bool(trials["simulated"].any()),
        batch.left_out + [note for session in batch.results for note in session[0].notes],
        batch.failed + ([f"there is no {CONFIG}: {shared}"] if isinstance(shared, str) else []),
    )
    files: dict[str, Content] = {
        "parameters.csv": result.parameters,
        "held_out.csv": held_out.reset_index().melt(
            ["unit", "participant"], None, "model", "log_loss"
        ),
        "comparison.csv": result.comparison,
        **({"recovery.csv": draws} if len(draws) else {}),
        **_configs(estimates, config),
    }
    folder.write(files, vars(result) | {"config": config})
    return result


def see(session: RecordedSession, config: Config) -> list[Seen]:
    return [
        Seen(view.transcript, [*view.rows()], view.notes(), view.parameters["role"] == "robot")
        for view in views(session, config)
    ]


def people_in(seen: Sequence[Seen]) -> tuple[pd.DataFrame, dict[str, tuple[Transcript, Flags]]]:
    """Each person's sessions in order of time, and which of those trials are theirs to predict.

    The table has the same trials, person after person.
    """
    rows = pd.DataFrame([row for view in seen for row in view.rows])
    trials = trial_table(rows, (view.rows[0]["recording"] for view in seen if view.is_robot))
    trials = trials.assign(
        view=np.repeat(range(len(seen)), [len(v.rows) for v in seen]), onset_s=rows["onset_s"]
    )
    sessions = trials.groupby("view").indices
    usable = trials[trials["scored"] & ~trials["robot"]].sort_values("onset_s", kind="stable")
    if usable.empty:
        raise HriError(
            "there is nothing to fit: it takes trials in which a person had a partner and the "
            "touches are known, and a robot's own touches are its model's doing"
        )
    parts, people = [], {}
    for name, own in usable.groupby("participant"):
        numbers = own["view"].unique()
        part = trials.iloc[np.concatenate([sessions[number] for number in numbers])]
        used = part.index.isin(own.index)
        parts.append(part.assign(participant=str(name), used=used, held_out=_later_half(used)))
        people[str(name)] = Transcript.join([seen[number].transcript for number in numbers]), used
    return pd.concat(parts, ignore_index=True), people


def _later_half(used: Flags) -> Flags:
    return np.asarray(used & (used.cumsum() > used.sum() // 2))


def _attempt(likelihood: Likelihood, used: Flags) -> Estimate | str:
    try:
        return likelihood.maximise(used)
    except NotComputed as reason:
        return str(reason)


def _losses(transcript: Transcript, fitted: Estimate | str, base: ModelParameters) -> Vectors:
    """Where a fit fails, the configured parameters stand."""
    return log_losses(transcript, base if isinstance(fitted, str) else fitted.parameters)


def _unfitted(base: ModelParameters) -> str:
    return f"{base.model}, as configured"


def _what_is_fixed(base: ModelParameters) -> str:
    if not has_temperature(base):
        return f"{base.model} has {' and '.join(fitted_names(base)) or 'no parameter'} to fit."
    return (
        f"Only ratios to τ matter, so γ0 cannot be told apart from it and is fixed at "
        f"{base.gamma0:g}. gamma0_over_tau is γ0 as it would be with τ fixed at 1."
    )


def _fit_person(
    person: tuple[Transcript, Flags], base: ModelParameters
) -> tuple[Estimate | str, pd.DataFrame]:
    """Their estimate, and each trial's log loss under models fitted to their earlier half."""
    transcript, used = person
    likelihood, earlier = Likelihood.of(transcript, base), used & ~_later_half(used)
    losses = {
        _unfitted(base): log_losses(transcript, base),
        f"{base.model}, fitted to the person": _losses(
            transcript, _attempt(likelihood, earlier), base
        ),
    }
    for name in (name for name in AXES if name != base.model):
        choices, tau = Choices.of(transcript, base.model_copy(update={"model": name})), 1.0
        with suppress(NotComputed):
            tau = choices[earlier].temperature()
        losses[f"{name}, τ fitted to the person"] = -choices.log_probabilities(tau)
    return _attempt(likelihood, used), pd.DataFrame(losses)


def _fit_everyone(
    transcript: Transcript, trials: pd.DataFrame, base: ModelParameters
) -> tuple[Estimate | str, dict[str, Vectors]]:
    """One estimate for all, and each trial's log loss under a fit that left its pair out."""
    likelihood, used = Likelihood.of(transcript, base), trials["used"].to_numpy()
    folds = pd.factorize(trials["unit"])[0] % _FOLDS
    by_others = {}
    if folds.any():
        losses = by_others[f"{base.model}, fitted to other pairs"] = np.empty(len(trials))
        for fold in range(folds.max() + 1):
            estimate = _attempt(likelihood, used & (folds != fold))
            losses[folds == fold] = _losses(transcript, estimate, base)[folds == fold]
    return _attempt(likelihood, used), by_others


def _row(name: str, trials: int, estimate: Estimate | str, base: ModelParameters) -> Row:
    names = fitted_names(base)
    row: Row = {"participant": name, "trials": trials}
    row |= dict.fromkeys(("gamma0_over_tau", *names) if "tau" in names else names, np.nan)
    if isinstance(estimate, str):
        return row | {"not_computed": estimate}
    if "tau" in names:
        row["gamma0_over_tau"] = estimate.parameters.gamma0 / estimate.parameters.tau
    row |= {parameter: estimate.value(parameter) for parameter in names}
    held = [f"{p} = {getattr(estimate.parameters, p):g}" for p in names if np.isnan(row[p])]
    row["not_computed"] = f"not determined by these trials; fixed {', '.join(held)}" if held else ""
    for parameter in AXES[base.model]:
        bounds = estimate.intervals.get(parameter, (np.nan, np.nan))
        row[f"{parameter}_low"], row[f"{parameter}_high"] = bounds
    return row | {"log_likelihood": estimate.log_likelihood}


def _comparison(held_out: pd.DataFrame, unfitted: str) -> pd.DataFrame:
    """`difference` is from the unfitted model; below 0 is better."""
    pairs, rows = held_out.groupby("unit").mean(), []
    for model in pairs:
        row: Row = {"model": model, "log_loss": pairs[model].mean()}
        try:
            if model != unfitted:
                row |= mean_of_pairs(pairs[model] - pairs[unfitted])
        except NotComputed as reason:
            row["not_computed"] = str(reason)
        rows.append(row)
    return pd.DataFrame(rows).sort_values("log_loss", kind="stable")


def _configs(estimates: dict[str, Estimate | str], config: Config) -> dict[str, Content]:
    measured_with = {
        n: value for n, value in config.items() if n in SynchronyParameters.model_fields
    }
    stems = file_stems(estimates)
    return {
        CONFIG if name == EVERYONE else f"configs/{stems[name]}.yaml": partial(
            write_config, values=measured_with | _written(estimate.parameters)
        )
        for name, estimate in estimates.items()
        if isinstance(estimate, Estimate)
    }


def _written(fitted: ModelParameters) -> dict[str, Any]:
    names = {"model", "scope", *fitted_names(fitted), *_ALSO_WRITTEN.get(fitted.model, ())}
    return fitted.model_dump(include=names)
