"""Puts the report together."""

from base64 import b64encode
from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from hri_active_inference.evaluation.analysis import Analysis
from hri_active_inference.evaluation.output import file_stems
from hri_active_inference.evaluation.variants import SET_BY_SWEEP
from hri_active_inference.parameters import load_config
from hri_active_inference.resources import CONFIG_DIR

from . import prediction_sections, synchrony_sections
from .findings import findings
from .parts import UNKNOWN, Picture, Section, Table, count, number, percent

_MOST_TIMELINES = 60  # in the page itself, which should stay small enough to mail
_MOST_LISTED_TRIALS = 100
_MOST_OPEN_ROWS = 12
_TITLES = {
    "accuracy": "Accuracy by γ0",
    "models": "The comparison of models",
    "ablation": "The ablation of gaze",
    "synchrony": "Synchrony",
    "contrasts": "Synchrony between conditions",
    "mixed_model": "The mixed model",
    "wilcoxon": "The Wilcoxon test",
    "brown_forsythe": "The Brown–Forsythe ANOVA",
}


def render(
    analysis: Analysis, summary: Mapping[str, Any], file: str
) -> tuple[list[str], dict[str, str]]:
    """The main findings, and the text of the page and of each figure by file name."""
    trials, timelines = analysis.trials, _timelines(analysis)
    parameters = _parameters(summary)
    sections = list(_sections(analysis, summary, timelines, parameters))
    pictures = [p for section in sections for p in section.parts if isinstance(p, Picture)]
    sentences = findings(analysis)
    missing: dict[str, list[str]] = {}
    for name, reason in analysis.not_computed.items():
        missing.setdefault(reason, []).append(_TITLES[name])

    environment = Environment(
        loader=PackageLoader(__package__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["base64"] = lambda text: b64encode(text.encode()).decode()
    page = environment.get_template("report.html").render(
        summary=summary,
        extent=_extent(trials),
        all_simulated=trials["simulated"].all(),
        findings=sentences,
        sections=sections,
        missing=missing,
        provenance=_provenance(summary, parameters),
    )
    if summary["simulated"]:
        sentences = ["These results come from simulated data.", *sentences]
    return sentences, {file: page} | {f"figures/{p.file}.svg": p.svg for p in pictures + timelines}


def _extent(trials: pd.DataFrame) -> str:
    names, own = trials["recording"].unique(), trials[trials["agent"] == "self"]
    if len(names) == 1:
        return f"{names[0]} · {count(len(own), 'trial')}"
    pairs = count(trials["unit"].nunique(), "independent pair")
    return f"{count(len(names), 'recording')} · {pairs} · {count(len(own), 'trial')}"


def _sections(
    analysis: Analysis,
    summary: Mapping[str, Any],
    timelines: list[Picture],
    parameters: Mapping[str, str],
) -> Iterator[Section]:
    """One recording opens with its timeline; a study ends with them."""
    tables, is_study = analysis.tables, len(timelines) > 1
    if is_study:
        yield Section("Sessions", parts=[_overview(summary["overview"])])
    else:
        yield Section("The session", parts=[*timelines, _trial_list(analysis.trials)])
    if "accuracy" in tables and (is_study or (tables["accuracy"]["trials"] == "hard").any()):
        yield prediction_sections.accuracy(tables, _departures(parameters))
    if "models" in tables:
        yield prediction_sections.models(tables, in_full=is_study)
    if "synchrony" in tables:
        yield synchrony_sections.synchrony(tables, parameters["signal"], in_full=is_study)
    if "ablation" in tables and is_study:
        yield prediction_sections.ablation(tables)
    if is_study and tables.keys() & {"mixed_model", "wilcoxon", "deviations"}:
        yield synchrony_sections.paper_tests(tables)
    if "gaze_quality" in tables:
        yield _quality(tables["gaze_quality"])
    if is_study:
        more = f"The first {_MOST_TIMELINES} are here, and all are in figures/timelines/."
        yield Section(
            "Timelines", more * (len(timelines) > _MOST_TIMELINES), timelines[:_MOST_TIMELINES]
        )


def _departures(parameters: Mapping[str, str]) -> list[str]:
    """The settings of the sweep over γ0 that are not the paper's."""
    return [
        f"{name}: {parameters[name]}"
        for name, value in load_config(CONFIG_DIR / "paper.yaml").items()
        if name not in SET_BY_SWEEP and parameters[name] != _spelt(value)
    ]


def _spelt(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _timelines(analysis: Analysis) -> list[Picture]:
    """Sessions with a partner come first."""
    paired = analysis.trials.groupby("recording")["paired"].any()
    names = sorted(analysis.timelines, key=lambda name: not paired[name])
    stems = file_stems(names)
    caption = (
        "Shading marks when an object was shown, and a gap in a line what is unknown. Beliefs are "
        "those at the onset: P(partner) that the partner touches, π(touch) that self does. "
        "In a pair of people, this is the first one's view."
    )
    return [
        Picture(
            name if names[1:] else "Timeline",
            f"timelines/{stems[name]}",
            analysis.timelines[name],
            caption,
            folded=place > 1,
        )
        for place, name in enumerate(names, 1)
    ]


def _overview(overview: pd.DataFrame) -> Table:
    header = ["Condition", "Recordings", "Trials", "Only self", "Only partner", "Both", "Nobody"]
    header += ["Unknown", "Synchrony", "Partner accuracy", "Self accuracy"]
    rows = [
        [*map(str, row[:-3]), *(number(value, 2) for value in row[-3:])]
        for row in overview.to_numpy().tolist()
    ]
    return Table("Who touched, and how well the model as configured predicted it", header, rows)


def _trial_list(trials: pd.DataFrame) -> Table:
    own = trials[trials["agent"] == "self"]
    who = {(0, 0): "nobody", (1, 0): "self", (0, 1): "partner", (1, 1): "both"}
    rows = [
        [
            row["object_id"],
            *[row["owner"]] * bool(own["owner"].any()),
            f"{'touch' if row['action'] else 'leave'} ({row['reason']})",
            who[row["self_touched"], row["partner_touched"]]
            if row["known"]
            else f"unknown ({row['outcome_reason']})",
            *(number(row[name], 2) for name in ("synchrony", "gamma", "p_touch", "p_partner")),
        ]
        for row in own.head(_MOST_LISTED_TRIALS).to_dict("records")
    ]
    texts = ["Object", *["Owner"] * bool(own["owner"].any()), "Decision", "Who touched"]
    more = f"The first {_MOST_LISTED_TRIALS}; decisions.csv has all." * (len(own) > len(rows))
    header = [*texts, "Synchrony", "γ", "π(touch)", "P(partner)"]
    return Table("Trials", header, rows, more, len(texts), folded=len(rows) > 2 * _MOST_OPEN_ROWS)


def _quality(quality: pd.DataFrame) -> Section:
    rows = [
        [
            row["recording"],
            row["side"],
            f"{row['samples']:,}",
            number(row["duration_s"], 1),
            number(row["rate_hz"], 1),
            number(100 * row["invalid_share"], 1),
            number(row["longest_gap_s"], 2),
        ]
        for row in quality.to_dict("records")
    ]
    header = ["Recording", "Side", "Samples", "Length (s)", "Rate (Hz)", "Invalid (%)"]
    header += ["Longest silence (s)"]
    worst = quality.sort_values("invalid_share").iloc[-1]
    folded = len(rows) > _MOST_OPEN_ROWS
    text = (
        f"The median stream has {percent(quality['invalid_share'].median())} invalid samples. The "
        f"worst has {percent(worst['invalid_share'])}: {worst['side']} in {worst['recording']}."
    )
    return Section("Gaze quality", text * folded, [Table("Streams", header, rows, "", 2, folded)])


def _parameters(summary: Mapping[str, Any]) -> dict[str, str]:
    """Each setting's value, or its values where recordings differ."""
    values: dict[str, dict[str, None]] = {}
    for recording in summary["recordings"]:
        for name, value in recording["parameters"].items():
            values.setdefault(name, {})[_spelt(value)] = None
    return {name: " or ".join(texts) or UNKNOWN for name, texts in values.items()}


def _provenance(summary: Mapping[str, Any], parameters: Mapping[str, str]) -> list[Table]:
    settings = [
        [name, value, "this run" * (name in summary["config"])]
        for name, value in sorted(parameters.items())
    ]
    hashes = [
        [source, file, digest]
        for source, files in summary["sha256"].items()
        for file, digest in files.items()
    ]
    return [
        Table("Parameters", ["Name", "Value", "Set by"], settings, "", 3, folded=True),
        Table("Versions", ["Program", "Version"], [*summary["versions"].items()], "", 2, True),
        Table("Input hashes", ["Input", "File", "SHA-256"], hashes, "", 3, folded=True),
    ]
