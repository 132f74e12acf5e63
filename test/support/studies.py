"""Small recordings for tests of `evaluate` and `fit`."""

import csv
import json
from dataclasses import replace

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
