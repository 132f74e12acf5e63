"""The report, as files and in a real browser."""

import re
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pypdfium2
import pytest
from support.browser import browser, page  # noqa: F401
from support.cli import hri_aif
from support.studies import (
    human_session,
    result_table,
    saved,
    shared_out,
    strict_json,
    with_labels,
    without_gaze,
)

from hri_active_inference.evaluation.evaluation import evaluate
from hri_active_inference.simulation.sessions import simulate_study
from hri_active_inference.values import Agent, Settings

QUALITY = "Data quality and exclusions"
MARKUP = "<script>alert(1)</script>$\\x$ 杯\x07"


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    config = {"bot_gaze": "humanlike", "human_coupling": 0.8, "bot_coupling": 0.0}
    for session in simulate_study(5, 1, config | {"simulated_rate_hz": 50}, ("human", "bot")):
        if session.plan.seat == 1:
            saved(folder / session.plan.name, session.recording)
    return folder


@pytest.fixture(scope="module")
def results(study, tmp_path_factory):
    out = tmp_path_factory.mktemp("results")
    hri_aif("evaluate", study, "--out", out, "--jobs", 1)
    return out


def opened(page, report):  # noqa: F811
    """Its headings, once every part is unfolded and nothing has gone wrong."""
    page.goto(report.as_uri())
    page.evaluate("document.querySelectorAll('details').forEach(part => part.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert not {"nan", "None", "inf"} & set(page.inner_text("body").split())
    assert page.problems == []
    return page.locator("h2").all_inner_texts()


def test_a_studys_report_opens_offline_with_its_findings_first(page, results):  # noqa: F811
    assert opened(page, results / "report.html") == [
        *("Main findings", "Overview", QUALITY, "What people did", "Order effects"),
        *("Synchrony", "Models"),
        *("Does gaze help?", "The paper's model by γ0", "The paper's tests", "Terms"),
        *("Each session", "About this run"),
    ]
    findings = page.locator("#findings")
    assert findings.bounding_box()["y"] + findings.bounding_box()["height"] < 800
    assert "higher in the human than in the bot condition" in findings.inner_text()
    assert "Simulated data" in page.inner_text(".banner")
    text = page.inner_text("body")
    for expected in (*(f"Figure {n}" for n in (4, 6, 7, 8, 9)), "0.619 / 0.762", "whole period"):
        assert expected in text
    assert "restores: risk: agreement, guard: true, index: calibrated, signal: direction." in text
    hashes = strict_json(results / "summary.json")["sha256"]
    assert hashes["pair01_human"]["metadata.yaml"] in text
    assert (results / "report.html").stat().st_size < 2_000_000


def test_figures_come_as_svg_and_nothing_is_left_uncomputed(results):
    figures = list(results.rglob("*.svg"))
    assert len(figures) == 8 + 10
    assert all(ElementTree.parse(path).getroot().tag.endswith("svg") for path in figures)
    assert strict_json(results / "summary.json")["not_computed"] == {}


def test_each_trials_values_are_there_for_both_people(page, results):  # noqa: F811
    opened(page, results / "report.html")
    session = page.locator("details.session", has_text="pair02_human")
    decisions = pd.read_csv(results / "decisions.csv").query("recording == 'pair02_human'")
    shown = session.locator("tbody tr").evaluate_all(
        "rows => rows.map(row => Object.fromEntries("
        "[...row.cells].map(cell => [cell.dataset.h, cell.innerText])))"
    )
    for cells, row in zip(shown, decisions.to_dict("records"), strict=True):
        assert (cells["Trial"], cells["γ"]) == (str(row["trial"]), f"{row['gamma']:.2f}")
        assert cells["Model's choice"].endswith(row["reason"])
        value = f"{row['synchrony']:.2f}".replace("nan", "–")
        shown = ["–", value, "held"] if row["synchrony_held"] else [value]
        assert cells["Synchrony"].split() == shown


_STICKING_OUT = """[...document.querySelectorAll('td, svg text, p')].filter(element => {
    const box = element.getBoundingClientRect();
    return box.width && (box.left < -0.5 || box.right > innerWidth + 0.5);
}).map(element => element.textContent)"""


def test_it_reads_on_a_phone_in_the_dark(page, results):  # noqa: F811
    page.set_viewport_size({"width": 390, "height": 800})
    page.emulate_media(color_scheme="dark")
    opened(page, results / "report.html")
    assert page.evaluate(_STICKING_OUT) == []
    sizes = page.locator("svg text").evaluate_all(
        "all => all.map(text => parseFloat(getComputedStyle(text).fontSize)"
        " * Math.hypot(text.getScreenCTM().a, text.getScreenCTM().b))"
    )
    assert min(sizes) > 11.9
    paper, ink = (
        page.locator(selector).first.evaluate(f"element => getComputedStyle(element).{colour}")
        for selector, colour in (("body", "backgroundColor"), ("svg text", "fill"))
    )
    assert (
        max(map(int, re.findall(r"\d+", paper))) < 50 < 150 < min(map(int, re.findall(r"\d+", ink)))
    )


def _letters(text):
    return "".join(text.split())


def _pdf_text(pdf):
    return "".join(sheet.get_textpage().get_text_bounded() for sheet in pypdfium2.PdfDocument(pdf))


def test_it_prints_whole_on_a4_with_its_folded_parts(page, results):  # noqa: F811
    page.goto((results / "report.html").as_uri())
    printed = _letters(_pdf_text(page.pdf(prefer_css_page_size=True)))
    for folded in ("pair05_human", "Invalid (%)", "metadata.yaml", "Self, last", "gamma_min"):
        assert _letters(folded) in printed
    assert printed.count("free_energy") >= page.content().count("<small>free_energy") > 0
    # A table that is wider than the paper loses columns, or shrinks every page.
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 680, "height": 1000})
    assert page.evaluate(_STICKING_OUT) == []


def test_every_figure_stands_alone_as_svg_and_pdf(page, results):  # noqa: F811
    figures = sorted((results / "figures").glob("*.svg"))
    timeline = results / "figures" / "timelines" / "pair01_human.svg"
    for svg in (*figures, timeline):
        page.goto(svg.as_uri())
        page.set_viewport_size({"width": 680, "height": 1000})
        assert page.evaluate(_STICKING_OUT) == [], svg.name
        labels = page.locator("text").all_text_contents()
        text = " ".join(labels)
        assert "Simulated data" in labels
        assert re.search(r"(rests on|shows) \d+ trials of \d pairs?", text), svg.name
        assert any(
            re.search(r"\((s|nats|share.*|0 to 1.*)\)|^Share", label) for label in labels[2:]
        )
        pdf = svg.parent.with_suffix(".pdf") if svg == timeline else svg.with_suffix(".pdf")
        printed = _letters(_pdf_text(pdf))
        assert [label for label in labels if _letters(label) not in printed] == []


def test_its_words_are_plain_and_its_terms_explained(results):
    text = (results / "report.html").read_text("utf-8")
    assert not re.search("causal|stranger", text, re.IGNORECASE)
    assert "A probability below 1e-12 counts as 1e-12" in text
    for term in ("Base rate", "Effect size", "Holm's p", "DTW distance", "Self and partner"):
        assert f"<dt>{term}</dt>" in text


def test_tables_agree_with_the_decisions(results):
    decisions = pd.read_csv(results / "decisions.csv")
    right = (decisions["p_partner"] >= 0.5) == decisions["partner_touched"]
    models = result_table(results, "models").query("metric == 'accuracy' and target == 'partner'")
    scores = models[models["model"] == "dual_layer (kl=layers, gamma_on=risk)"]
    scores = scores.set_index(["trials", "condition"])
    hard_bot = (decisions["difficulty"] == "hard") & (decisions["condition"] == "bot")
    assert scores["value"]["all", "all"] == pytest.approx(right.mean())
    assert scores["value"]["hard", "bot"] == pytest.approx(right[hard_bot].mean())
    assert (scores["pairs"] == 5).all()
    assert ((scores["low"] <= scores["value"]) & (scores["value"] <= scores["high"])).all()
    course = result_table(results, "accuracy_by_trial").query("trials == 'hard' and gamma0 == 0.9")
    assert course.query("condition == 'bot'")["trial"].tolist() == [*range(1, 13)]


def test_only_coupled_pairs_are_above_strangers(results):
    levels = result_table(results, "synchrony").query("causal").set_index("condition")
    assert levels["chance"].tolist() == pytest.approx([0.5, 0.5], abs=0.1)
    assert levels["low"]["human"] > 0.2
    assert abs(levels["difference"]["bot"]) < 0.1


def test_a_second_run_on_other_cores_gives_the_same_bytes(study, results, tmp_path):
    hri_aif("evaluate", study, "--out", tmp_path, "--jobs", 2)
    for name in ("summary.json", *strict_json(results / "summary.json")["files"]):
        assert (tmp_path / name).read_bytes() == (results / name).read_bytes(), name


def test_a_later_run_leaves_nothing_stale_and_spares_other_files(tmp_path):
    bag, out = saved(tmp_path / "bag", shared_out()), tmp_path / "out"
    evaluate([bag], out)
    (out / "tables" / "mine.csv").write_text("kept")
    evaluate([bag], out, report=False)
    names = {path.name for path in out.rglob("*")}
    assert names == {"decisions.csv", "summary.json", "tables", "mine.csv"}


def test_one_unlabelled_bag_gets_a_short_report(page, tmp_path):  # noqa: F811
    bag = saved(tmp_path / "bag", with_labels(human_session(), lambda labels: {}))
    assert opened(page, evaluate([bag], tmp_path).report) == [
        *("Main findings", "The session", QUALITY, "What people did", "Synchrony", "Models"),
        *("Terms", "About this run"),
    ]
    assert "Simulated" not in page.inner_text("body")


def test_the_papers_config_is_named_as_such(tmp_path):
    bag = saved(tmp_path / "bag", human_session())
    hri_aif("evaluate", bag, "--out", tmp_path, "--config", "paper")
    assert "The settings are the paper" in (tmp_path / "report.html").read_text("utf-8")


@pytest.mark.parametrize("reported", [True, False])
def test_a_timeline_marks_trials_whose_outcome_is_unknown(tmp_path, reported):
    recording = shared_out() if reported else replace(shared_out(), touches=None)
    evaluate([saved(tmp_path / "bag", recording)], tmp_path)
    svg = (tmp_path / "figures" / "timelines" / "bag.svg").read_text("utf-8")
    assert ("outcome unknown" in svg) != reported


def test_a_robots_report_tells_what_it_did_and_scores_no_self(page, tmp_path):  # noqa: F811
    recording = shared_out()
    owners = iter(["self", "partner"] * 3)
    recording = with_labels(recording, lambda labels: {"owner": next(owners)})
    settings = [Settings(1, "inference", 1, "", {"role": "robot"})]
    evaluation = evaluate(
        [saved(tmp_path / "bag", replace(recording, other_inputs=settings))], tmp_path
    )
    assert opened(page, evaluation.report) == [
        *("Main findings", "The session", QUALITY, "What people did", "Terms", "About this run")
    ]
    assert "its own 2 of 2 times, and for its partner's 0 of 2" in evaluation.findings[1]
    assert evaluation.overview["self_accuracy"].isna().all()


def test_users_text_stays_text_and_two_pairs_are_too_few(page, tmp_path):  # noqa: F811
    for pair in (1, 2):
        recording = with_labels(human_session(pair), lambda old: {**old, "condition": MARKUP})
        events = [replace(event, object_id=MARKUP) for event in recording.events]
        saved(tmp_path / "study" / f"a&b {pair}", replace(recording, events=events))
    evaluation = evaluate([tmp_path / "study"], tmp_path / "out", jobs=1)
    opened(page, evaluation.report)
    assert "<script>alert(1)</script>" in page.inner_text("#findings")
    assert "it needs 3 independent pairs, and has 2" in page.inner_text("body")
    assert result_table(tmp_path / "out", "synchrony")["p"].isna().all()


def _blind(recording):
    stream = recording.gaze[Agent.PARTNER]
    blank = replace(stream, direction=np.full_like(stream.direction, np.nan))
    return replace(recording, gaze={**recording.gaze, Agent.PARTNER: blank})


@pytest.mark.parametrize(
    "recording",
    [
        _blind(human_session()),
        replace(human_session(), touches=None),
        without_gaze([("cup", "")], difficulty="hard"),
        shared_out(condition="practice"),
    ],
    ids=["no valid gaze", "no touches", "one trial", "alone"],
)
def test_poor_recordings_still_get_a_report(page, tmp_path, recording):  # noqa: F811
    evaluation = evaluate([saved(tmp_path / "bag", recording)], tmp_path)
    assert "The session" in opened(page, evaluation.report)
    assert evaluation.findings
