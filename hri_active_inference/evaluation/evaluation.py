"""Recordings in; decisions, a summary and a report out."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from importlib.metadata import version
from pathlib import Path
from platform import python_version
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import pandas as pd

from hri_active_inference import __version__

from .batch import over_sessions
from .decisions import as_written
from .exclusion import Screening, screen
from .output import Content, ResultsFolder
from .quality import lost_gaze
from .recorded_settings import Config, synchrony_parameters
from .responses import base_rates, kept, study_table, with_exclusions
from .sources import Loader, RecordedSession, find_sources
from .trials import overview
from .views import views

if TYPE_CHECKING:
    from .details import Details

REPORT = "report.html"
SUMMARY = "summary.json"
_LIBRARIES = (
    "numpy",
    "pandas",
    "scipy",
    "statsmodels",
    "numba",
    "rosbags",
    "matplotlib",
    "reportlab",
)


@dataclass(frozen=True)
class Evaluation:
    decisions: pd.DataFrame  # as in decisions.csv
    overview: pd.DataFrame  # a row for each condition
    findings: list[str]  # the report's opening sentences
    notes: list[str]  # what was skipped, dropped or left out
    failed: list[str]  # a message for each source that could not be evaluated
    report: Path | None


@dataclass
class SessionResult:
    """What is kept of a session once its gaze has been let go."""

    name: str
    parameters: dict[str, Any]
    notes: list[str]
    rows: list[dict[str, Any]] = field(default_factory=list)
    lost_gaze: list[pd.DataFrame] = field(default_factory=list)  # for each view
    details: "list[Details]" = field(default_factory=list)  # for each view, if there is a report


def evaluate(
    paths: Sequence[Path | str],
    out: Path | str,
    config: Config | None = None,
    *,
    report: bool = True,
    load: Loader | None = None,
    jobs: int | None = None,
) -> Evaluation:
    """Evaluate bags, folders of bags and tables of trials, and write the results to `out`.

    Raises `HriError` only if nothing could be evaluated. `jobs` defaults to one for each core.
    """
    config, load = config or {}, load or Loader()
    sources = find_sources([Path(path) for path in paths])
    folder = ResultsFolder(Path(out), SUMMARY, load.paths(sources), ["decisions.csv"])
    with TemporaryDirectory() as scratch:
        work = partial(_evaluate_session, config=config, scratch=Path(scratch) if report else None)
        batch = over_sessions(work, sources, load, jobs)
        results = batch.results
        decisions = pd.DataFrame([row for session in results for row in session.rows])
        trials, screening = _screened(decisions, results, config)
        if screening.is_applied:
            decisions = decisions.rename(columns={"excluded": "label_excluded"})
            decisions["excluded"] = screening.excluded
        removed = screening.removed()
        excluded = [f"trials are excluded from the results: {removed}"] if removed else []
        summary: dict[str, Any] = {
            "simulated": bool(trials["simulated"].any()),
            "overview": _overview(kept(trials)),
            "exclusions": screening.steps,
            "failed": batch.failed,
            "left_out": len(batch.left_out),
            "notes": [*excluded, *batch.left_out, *(note for s in results for note in s.notes)],
            "config": config,
            "recordings": [{"name": s.name, "parameters": s.parameters} for s in results],
            "versions": {"hri_active_inference": __version__, "python": python_version()}
            | {name: version(name) for name in _LIBRARIES},
        }
        files: dict[str, Content] = {"decisions.csv": as_written(decisions)}
        if report:
            from .analysis import analyse
            from .report.page import render

            summary["sha256"] = {source.name: source.hashes() for source in batch.sources}
            details = [view for session in results for view in session.details]
            analysis = analyse(trials, details, jobs)
            analysis.tables["exclusions"] = screening.steps
            summary["findings"], pages = render(analysis, summary, REPORT)
            summary["not_computed"] = analysis.not_computed
            files |= {f"tables/{name}.csv": table for name, table in analysis.tables.items()}
            files |= pages
    folder.write(files, summary)
    return Evaluation(
        decisions,
        summary["overview"],
        summary.get("findings", []),
        summary["notes"],
        batch.failed,
        folder.path / REPORT if report else None,
    )


def _screened(
    decisions: pd.DataFrame, results: Sequence[SessionResult], config: Config
) -> tuple[pd.DataFrame, Screening]:
    robots = [session.name for session in results if session.parameters["role"] == "robot"]
    lost = pd.concat([view for session in results for view in session.lost_gaze], ignore_index=True)
    trials = study_table(decisions, robots).join(lost)
    screening = screen(trials, config)
    return with_exclusions(trials, screening.excluded), screening


def _overview(trials: pd.DataFrame) -> pd.DataFrame:
    added = [
        base_rates(part[part["scored"]])
        | {
            "pairs": part["unit"].nunique(),
            "trials_with_synchrony": part["showing"][part["synchrony"].notna()].nunique(),
        }
        for _, part in trials.groupby("condition")
    ]
    return overview(trials).join(pd.DataFrame(added))


def _evaluate_session(
    session: RecordedSession, config: Config, scratch: Path | None
) -> SessionResult:
    synchrony = synchrony_parameters(session.recording, config)
    results = SessionResult(session.name, synchrony.model_dump(), [])
    for view in views(session, config):
        if not results.rows:
            results.parameters |= view.parameters
            results.notes = view.notes()
        results.rows += view.rows()
        results.lost_gaze.append(lost_gaze(view))
        if scratch:
            from .details import details_of

            results.details.append(details_of(view, config, synchrony, scratch))
    return results
