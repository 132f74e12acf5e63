"""Puts the report together."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from hri_active_inference.evaluation.analysis import Analysis
from hri_active_inference.evaluation.output import Content
from hri_active_inference.evaluation.variants import variant_of

from . import behaviour_sections, prediction_sections, svg, synchrony_sections
from .attention_section import attention
from .chart import Figure
from .findings import findings
from .parts import Cell, Section, Table, count, number
from .pdf import write_pdf
from .provenance import departures, parameters_in_use, provenance
from .quality_section import quality
from .questionnaire_section import questionnaires
from .session_sections import SessionPart, sessions
from .sheet import lay_out

# Past these, each session has a page of its own, so that the report stays small enough to mail.
_MOST_SESSIONS, _MOST_ROWS = 60, 2500
_TITLES = {
    "behaviour": "People's accuracy and reaction times",
    "behaviour_tests": "Accuracy and reaction times between conditions",
    "order_effects": "Order effects",
    "roster_tests": "The roster's factors",
    "accuracy": "The model's accuracy by γ0",
    "models": "The comparison of models",
    "ablation": "Whether gaze helps",
    "synchrony": "Synchrony",
    "contrasts": "Synchrony between conditions",
    "mixed_model": "The paper's mixed model",
    "wilcoxon": "The paper's Wilcoxon test",
    "brown_forsythe": "The paper's Brown–Forsythe ANOVA",
}


def render(
    analysis: Analysis, summary: Mapping[str, Any], file: str
) -> tuple[list[str], dict[str, Content]]:
    """The main findings, and the pages and figures by file name."""
    trials, parameters = analysis.trials, parameters_in_use(summary)
    models = list(dict.fromkeys(variant_of(r["parameters"]) for r in summary["recordings"]))
    sections = list(_sections(analysis, summary, parameters, models))
    sentences, parts = findings(analysis, models), sessions(analysis)
    missing: dict[str, list[str]] = {}
    for name, reason in analysis.not_computed.items():
        missing.setdefault(reason, []).append(_TITLES[name])
    is_large = len(parts) > _MOST_SESSIONS or len(trials) > _MOST_ROWS
    environment = _environment()
    environment.globals |= {"summary": summary, "all_simulated": trials["simulated"].all()}
    page = environment.get_template("report.html").render(
        title=_extent(trials),
        findings=sentences,
        sections=sections,
        sessions=parts,
        is_large=is_large,
        missing=missing,
        provenance=provenance(summary, parameters),
    )
    files: dict[str, Content] = {file: page}
    for part in parts if is_large else ():
        files[f"sessions/{part.stem}.html"] = environment.get_template("session.html").render(
            title=part.name, session=part, report=file
        )
    figures = [part for section in sections for part in section.parts if isinstance(part, Figure)]
    files |= _figure_files(figures, parts, summary["simulated"])
    if summary["simulated"]:
        sentences = ["These results come from simulated data.", *sentences]
    return sentences, files


def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals["drawn"] = svg.in_page
    return environment


def _figure_files(
    figures: Sequence[Figure], parts: Sequence[SessionPart], simulated: bool
) -> dict[str, Content]:
    timelines = [part.timeline for part in parts]
    sheets = {f.file: lay_out(f, simulated=simulated) for f in (*figures, *timelines)}
    pdfs = {figure.file: [figure] for figure in figures} | {"timelines": timelines}
    files: dict[str, Content] = {f"figures/{n}.svg": svg.as_file(s) for n, s in sheets.items()}
    return files | {
        f"figures/{name}.pdf": partial(write_pdf, [sheets[page.file] for page in pages])
        for name, pages in pdfs.items()
    }


def _extent(trials: pd.DataFrame) -> str:
    names, shown = trials["recording"].unique(), count(trials["showing"].nunique(), "trial")
    if len(names) == 1:
        return f"{names[0]} · {shown}"
    pairs = count(trials["unit"].nunique(), "independent pair")
    return f"{count(len(names), 'session')} · {pairs} · {shown}"


def _sections(
    analysis: Analysis, summary: Mapping[str, Any], parameters: Mapping[str, str], models: list[str]
) -> Iterator[Section]:
    tables, is_study = analysis.tables, len(analysis.traces) > 1
    if is_study:
        yield Section("Overview", parts=_overview(summary["overview"], models))
    yield quality(analysis, summary)
    if "behaviour" in tables:
        yield behaviour_sections.behaviour(analysis)
    if "order_effects" in tables and is_study:
        yield behaviour_sections.order(analysis)
    if "roster_tests" in tables and is_study:
        yield behaviour_sections.roster(analysis)
    if "answers" in tables:
        yield questionnaires(tables)
    if "synchrony" in tables:
        yield synchrony_sections.synchrony(analysis, parameters["signal"], in_full=is_study)
    if "joint_attention" in tables:
        yield attention(tables)
    if "models" in tables:
        yield prediction_sections.models(tables, in_full=is_study)
    if "ablation" in tables and is_study:
        yield prediction_sections.ablation(tables)
    if "accuracy" in tables and (is_study or (tables["accuracy"]["trials"] == "hard").any()):
        yield prediction_sections.accuracy(analysis, departures(parameters))
    if is_study and tables.keys() & {"mixed_model", "wilcoxon", "deviations"}:
        yield synchrony_sections.paper_tests(analysis)


def _overview(overview: pd.DataFrame, models: list[str]) -> list[Table]:
    counts = {"recordings": "Sessions", "pairs": "Pairs", "trials": "Trials"}
    counts |= {"only_self": "Only self", "only_partner": "Only partner", "both": "Both"}
    counts |= {"nobody": "Nobody", "outcome_unknown": "Unknown"}
    rows = overview.to_dict("records")
    touches = [[row["condition"], *(f"{row[name]:,}" for name in counts)] for row in rows]
    scores = [
        [
            row["condition"],
            *(
                Cell(
                    number(row[f"{side}_accuracy"], 2),
                    f"base rate {number(row[f'{side}_base_rate'], 2)}",
                )
                for side in ("partner", "self")
            ),
            Cell(number(row["mean_synchrony"], 2), count(row["trials_with_synchrony"], "trial")),
        ]
        for row in rows
        if pd.notna(row["partner_accuracy"])
    ]
    header = ["Condition", "Partner's touch", "Self's touch", "Mean synchrony"]
    title = f"How often {' or '.join(models)} predicted a touch rightly"
    tables = [Table("Who touched", ["Condition", *counts.values()], touches)]
    return [*tables, Table(title, header, scores)] if scores else tables
