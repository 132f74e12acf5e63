"""The sentences that open the report. Each claims no more than its test shows."""

from collections.abc import Iterator, Sequence

import pandas as pd

from hri_active_inference.evaluation.analysis import Analysis
from hri_active_inference.evaluation.behaviour_tables import INTERACTION, RT
from hri_active_inference.evaluation.labels import ROSTER
from hri_active_inference.evaluation.responses import Basis, kept
from hri_active_inference.evaluation.synchrony_tables import CAUSAL

from . import attention_section, prediction_findings
from .behaviour_sections import OUTCOME_NAMES, factor_name
from .parts import LEVEL, MEASURE_NAMES, count, listed, lowered, number, trials_of, where
from .significance import Result, effect, in_brackets, verdict

_MOST_NAMED = 3  # results in one sentence


def findings(analysis: Analysis, models: Sequence[str]) -> list[str]:
    """`models` are the variants that the recordings were evaluated with."""
    trials, tables = kept(analysis.trials), analysis.tables
    sentences = [*_exclusions(tables["exclusions"]), *_pointer(trials)]
    sentences += prediction_findings.findings(analysis, models)
    sentences += _unknown_synchrony(trials)
    if "synchrony" in tables and trials["synchrony"].notna().any():
        sentences += _chance(tables["synchrony"])
    if "contrasts" in tables:
        sentences += between_conditions(tables["contrasts"])
    sentences += attention_section.findings(tables)
    for name, subject in (
        ("behaviour_tests", "accuracy and reaction times by condition and difficulty"),
        ("order_effects", "the order of sessions"),
        ("roster_tests", "the roster's columns"),
        ("answer_tests", "ratings"),
    ):
        sentences += _family(tables[name], subject) if name in tables else ()
    if len(unknown := trials[~trials["known"] & (trials["agent"] == "self")]):
        causes = ", ".join(sorted(unknown["outcome_reason"].unique()))
        sentences.append(
            f"Left unscored, as the outcome is unknown: {count(len(unknown), 'trial')} ({causes})."
        )
    if not trials["paired"].any():
        sentences.append(f"{count(len(trials), 'trial')} had no partner, so none is scored.")
    return [*sentences, *_not_excluded(tables["exclusions"])]


def _exclusions(steps: pd.DataFrame) -> Iterator[str]:
    first, last = steps.iloc[0], steps.iloc[-1]
    if removed := first["trials_left"] - last["trials_left"]:
        yield (
            f"The exclusion rules removed {removed:,} of {count(first['trials_left'], 'trial')}. "
            f"All results rest on the other {trials_of(last['trials_left'], last['pairs_left'])}."
        )


def _not_excluded(steps: pd.DataFrame) -> Iterator[str]:
    doubtful = steps[~steps["applied"] & (steps["trials_failing"] > 0)]
    if len(doubtful):
        rules = [f"{r['rule']} ({r['trials_failing']:,})" for r in doubtful.to_dict("records")]
        yield (
            "Some trials fail exclusion rules that are not applied, and so stay in: "
            f"{listed(rules)}."
        )


def _pointer(trials: pd.DataFrame) -> Iterator[str]:
    if len(pointed := trials[trials["gaze_source"] == "pointer"]):
        yield (
            f"In {trials_of(*Basis.of(pointed))}, the mouse pointer stood in for gaze. Their "
            "synchrony says nothing about eyes."
        )


def _unknown_synchrony(trials: pd.DataFrame) -> Iterator[str]:
    """Only where it is missing from so many decisions that it bears on the results."""
    own = trials[trials["paired"] & (trials["agent"] == "self")]
    causes = own["no_synchrony"][own["no_synchrony"] != ""].value_counts()
    if causes.empty or causes.sum() < len(own) / 4:
        return
    reason = str(causes.index[0]) if len(causes) == 1 else f"most often, {causes.index[0]}"
    sentence = f"Synchrony could not be measured for any decision: {reason}."
    if causes.sum() < len(own):
        share = f"{causes.sum():,} of {count(len(own), 'trial')}"
        sentence = f"Synchrony could not be measured in {share}: {reason}."
    if held := own["held"].sum():
        sentence += (
            f" In {count(held, 'trial')} the model went by an earlier value, faded towards chance. "
            "Such held values count in no mean or test of synchrony."
        )
    yield sentence


def _chance(table: pd.DataFrame) -> Iterator[str]:
    for row in table[table["measure"] == CAUSAL].to_dict("records"):
        sentence = f"The synchrony index{where(row['condition'])} averaged {number(row['mean'], 2)}"
        if row["not_computed"]:
            yield (
                f"{sentence} on a scale of 0 to 1. It had a value in {row['n_trials']:,} of "
                f"{trials_of(row['of_trials'], row['n_pairs'])}."
            )
        else:
            side = verdict(row, "above", "below", "not clearly apart from")
            chance = f"the {number(row['chance'], 2)} with other pairs' partners"
            yield f"{sentence}, {side} {chance} {in_brackets(row)}."


def _closeness(row: Result) -> int:
    """1 if the first condition had the closer gaze, or else −1. A distance is reversed."""
    return 1 if (row["difference"] > 0) != row["measure"].startswith("dtw") else -1


def between_conditions(table: pd.DataFrame) -> Iterator[str]:
    """With two conditions, the index is the one planned test. All others go by Holm's p."""
    comparisons = list(table.dropna(subset="p").groupby(["first", "second"], sort=False))
    if len(table.groupby(["first", "second"])) == 1:
        yield _contrast(comparisons[0][1], "p")
        return
    clear = [rows for _, rows in comparisons if (rows["p_holm"] < LEVEL).any()]
    yield (
        f"Of {count(len(comparisons), 'comparison')} between conditions, {len(clear)} showed a "
        "difference in a measure of synchrony, by Holm's p."
    )
    for rows in sorted(clear, key=lambda rows: rows["p_holm"].min())[:_MOST_NAMED]:
        yield _contrast(rows, "p_holm")


def _contrast(rows: pd.DataFrame, p: str) -> str:
    main, *others = rows.to_dict("records")
    p = p if main["measure"] == CAUSAL else "p_holm"
    side = verdict(main, "higher", "lower", "not clearly higher or lower", p)
    sentence = (
        f"The {lowered(MEASURE_NAMES[main['measure']])} was {side} in the {main['first']} than in "
        f"the {main['second']} condition {in_brackets(main, p=p)}."
    )
    clear = [row for row in others if row["p_holm"] < LEVEL]
    sides = {1: main["first"], -1: main["second"]}
    against = []
    for sign in (_closeness(main), -_closeness(main)):
        names = [lowered(MEASURE_NAMES[r["measure"]]) for r in clear if _closeness(r) == sign]
        if names and main[p] < LEVEL and _closeness(main) == sign:
            sentence += f" The same shows in {listed(names)}."
        elif names:
            against.append(f"{where(sides[sign])} by {listed(names)}")
    if against:
        sentence += f" The measures disagree: gaze was closer{', but'.join(against)}."
    if others and not clear:
        sentence += " No other measure showed a clear difference."
    return sentence


def _family(tests: pd.DataFrame, subject: str) -> Iterator[str]:
    """The strongest results of a table of tests, by Holm's p."""
    done = tests.dropna(subset="p")
    if done.empty:
        return
    clear = done[done["p_holm"] < LEVEL].sort_values("p_holm", kind="stable")
    sentence = (
        f"Of {count(len(done), 'test')} of {subject}, {len(clear) or 'none'} showed an effect"
    )
    named = [_result(row) for row in clear.head(_MOST_NAMED).to_dict("records")]
    opening = ". The clearest: " if len(clear) > _MOST_NAMED else ": "
    yield f"{sentence} by Holm's p{opening + '; '.join(named) if named else ''}."


def _result(row: Result) -> str:
    factor, rises = factor_name(row["factor"]), row["difference"] > 0
    if "question_id" in row:
        name, basis = f"the rating of “{row['question_id']}”", count(int(row["pairs"]), "pair")
    else:
        name = lowered(OUTCOME_NAMES[row["outcome"]])
        basis = trials_of(row["n_trials"], row["pairs"])
    if pd.isna(row["first"]):
        step = "from one session to the next" if row["factor"] == "order" else f"with {factor}"
        claim = f"{name} {'rose' if rises else 'fell'} {step}"
    else:
        if row["factor"] == INTERACTION:
            name = f"the difference {row['within']} in {name}"
        column = f"{factor} " if row["factor"].startswith(ROSTER) else ""
        side = "higher" if rises else "lower"
        claim = f"{name} was {side} for {column}“{row['first']}” than for “{row['second']}”"
    size = number(row["difference"], sign=True) + (" s" if row.get("outcome") == RT else "")
    return f"{claim} ({size}, {effect(row)}; {basis})"
