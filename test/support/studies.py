"""Small recordings for tests of `evaluate` and `fit`."""

import csv
import json
from dataclasses import replace

import numpy as np
import pandas as pd

from hri_active_inference.evaluation.evaluation import evaluate
from hri_active_inference.evaluation.sources import RecordedSession
from hri_active_inference.evaluation.views import views
from hri_active_inference.recordings import Recording, write_bag
from hri_active_inference.simulation.sessions import simulate_pair
from hri_active_inference.stamps import to_ns
from hri_active_inference.values import Agent, ObjectEvent, Touch


def human_session(pair=1, **config):
    (session,) = simulate_pair(pair, 1, config, ["human"])
    return session.recording


def without_gaze(trials, **labels):
    """A recording of (object, who touched) trials, where `who` holds s, p, both or neither."""
    events, touches = [], []
    for number, (object_id, who) in enumerate(trials, 1):
        onset_ns = to_ns(5 * number)
        events.append(ObjectEvent(onset_ns, f"e{number}", object_id, to_ns(3), labels=labels))
        touches += [
            Touch(onset_ns + to_ns(1), f"e{number}", agent)
            for agent in Agent
            if agent.value[0] in who
        ]
    return Recording(events=events, touches=touches)


def shared_out(rounds=3, **labels):
    return without_gaze([("cup", "s"), ("saw", "p")] * rounds, **labels)


def with_labels(recording, change):
    events = [replace(event, labels=change(event.labels)) for event in recording.events]
    return replace(recording, events=events)


def saved(path, recording):
    path.parent.mkdir(parents=True, exist_ok=True)
    write_bag(path, recording)
    return path


def own_view(recording, **config):
    return next(views(RecordedSession("test", recording), config))


def rows_of(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def strict_json(path):
    def refuse(word):
        raise AssertionError(f"{word} is not JSON")

    return json.loads(path.read_bytes(), parse_constant=refuse)


def trial_rows(pairs=4, conditions=("near", "far"), trials=12, seed=0, rt=lambda row: 0.0):
    """A table of trials of people who share out four objects rightly, in balanced orders.

    `rt` gives what is added to a row's reaction time of about a second.
    """
    random, rows = np.random.default_rng(seed), []
    for pair in range(pairs):
        turn, slowness = pair % len(conditions), random.normal(0, 0.05)
        for order, condition in enumerate(conditions[turn:] + conditions[:turn], 1):
            for trial in range(trials):
                owner, other = ("self", "partner") if trial % 2 else ("partner", "self")
                row = {"pair": f"x{pair}", "session": f"x{pair}_{order}", "order": order}
                row |= {"participant": f"a{pair}", "partner": f"b{pair}", "condition": condition}
                row |= {"trial": trial + 1, "object_id": f"thing{trial % 4}", "owner": owner}
                row |= {"difficulty": "plain" if trial % 4 < 2 else "tricky"}
                row |= {f"{owner}_touched": 1, f"{other}_touched": 0}
                rt_s = 1 + slowness + random.uniform(-0.05, 0.05) + rt(row)
                rows.append(row | {f"{owner}_rt": round(rt_s, 4)})
    return pd.DataFrame(rows)


def evaluated(folder, rows, report=True, **config):
    """Evaluate a table of trials into `folder / "out"`."""
    folder.mkdir(exist_ok=True)
    rows.to_csv(folder / "trials.csv", index=False)
    return evaluate([folder / "trials.csv"], folder / "out", config, report=report, jobs=1)


def result_table(out, name):
    return pd.read_csv(out / "tables" / f"{name}.csv")


def with_gaze_only(recording, kept, agent=Agent.PARTNER):
    """With one side's samples dropped wherever `kept(stamps)` is false."""
    stream = recording.gaze[agent]
    return replace(recording, gaze={**recording.gaze, agent: stream[kept(stream.stamp_ns)]})
