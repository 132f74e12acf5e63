"""What people answered after their sessions, by condition. Each pair counts once."""

from collections.abc import Mapping, Sequence

import pandas as pd

from hri_active_inference.values import Answer

from .behaviour_tables import contrasts, pair_values
from .responses import kept
from .statistics import MOST_LEVELS, level_of_pairs, with_holm
from .trials import UNLABELLED

_ANSWER = ["participant", "question_id", "question", "text", "value"]
_TEST = ["test", "pairs", "n_answers", "difference", "low", "high", "t", "df", "p", "effect_size"]


def answer_table(trials: pd.DataFrame, answers: Mapping[str, Sequence[Answer]]) -> pd.DataFrame:
    """Each person's last answer to each question of a session that is not wholly excluded."""
    rows = [
        [recording, *(getattr(answer, name) for name in _ANSWER)]
        for recording, given in answers.items()
        for answer in given
    ]
    table = pd.DataFrame(rows, columns=["recording", *_ANSWER]).astype({"value": float})
    table = table.drop_duplicates(["recording", "participant", "question_id"], keep="last")
    sessions = kept(trials).groupby("recording")[["unit", "condition"]].first()
    return table.join(sessions, on="recording", how="inner").reset_index(drop=True)


def scale_means(answers: pd.DataFrame) -> pd.DataFrame:
    """Of the questions that have a scale. A skipped answer is counted, and is no value."""
    scales = answers[answers.groupby("question_id")["value"].transform("count") > 0]
    rows = [
        {"question_id": question, "condition": condition}
        | level_of_pairs(pair_values(part, "value")["value"])
        | {
            "pairs": part["unit"][part["value"].notna()].nunique(),
            "n_answers": part["value"].count(),
            "skipped": part["value"].isna().sum(),
        }
        for (question, condition), part in scales.groupby(["question_id", "condition"])
    ]
    columns = ["question_id", "condition", "mean", "sd", "low", "high", "pairs", "n_answers"]
    return pd.DataFrame(rows, columns=[*columns, "skipped"])


def scale_tests(answers: pd.DataFrame) -> pd.DataFrame:
    """Each scale between each two conditions, with Holm's p over all of them."""
    rated = answers[answers["value"].notna() & (answers["condition"] != UNLABELLED)]
    rows = [
        row | {"question_id": question, "n_answers": row.get("n_trials")}
        for question, part in rated.assign(showing=rated.index).groupby("question_id")
        if part["condition"].nunique() <= MOST_LEVELS
        for row in contrasts(part, "value", "condition")
    ]
    columns = ["question_id", "factor", "first", "second", *_TEST, "not_computed"]
    return with_holm(pd.DataFrame(rows, columns=columns))
