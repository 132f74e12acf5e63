"""A live run with a recorder beside it, and what `evaluate` then makes of the bag."""

import json
import signal
from math import isnan

from hri_active_inference.srv import FilePath, GetProgress
from std_srvs.srv import Trigger

from hri_active_inference.messages import nanoseconds
from hri_active_inference.recordings import Bag, read_table
from hri_active_inference.values import Action
from support.cli import hri_aif
from support.recordings import values_in
from support.world import World

COMPARED = ["action", "reason", "synchrony", "gamma", "p_partner", "learned", "outcome_reason"]


class RecordedRun(World):
    """A `World` in which time waits for the inference node too, so that nothing comes late."""

    def __init__(self, graph, namespace, **parameters):
        self._sensing = graph.values(f"/{namespace}/touch_sensing")
        super().__init__(graph, namespace, **parameters)
        self.start("recorder")

    def connect(self):
        super().connect()
        listeners = 2 if "recorder" in self.nodes else 1
        graph = self.graph
        inputs = [
            f"{self.namespace}/{n}" for n in ("object_events", "touches", "self/gaze", "tracker")
        ]
        own = [publisher for publisher in graph.node.publishers if publisher.topic_name in inputs]
        graph.wait(lambda: all(p.get_subscription_count() >= listeners for p in own), "listeners")
        outputs = [f"{self.namespace}/{topic}" for topic in ("intentions", "outcomes", "notices")]
        graph.wait_heard(self.nodes["inference"], *outputs, by=listeners)
        graph.wait_heard(self.nodes["synchrony"], f"{self.namespace}/synchrony", by=listeners + 1)
        self.heard_by_all()

    def heard_by_all(self):
        """The count of a topic's subscribers includes a killed node for a while."""
        for node in self.nodes.values():
            self.graph.forget_status(node)
        self.graph.wait_active(*self.nodes.values())

    def restart(self, name, how=signal.SIGINT, **parameters):
        self.graph.stop(self.nodes[name], how)
        self.parameters |= parameters
        self.start(name)

    def _window_is_current(self):
        if not super()._window_is_current():
            return False
        progress = self.call("inference/get_progress", GetProgress)
        return nanoseconds(progress.now) == self.now_ns

    def record(self, bag):
        self.bag, self._first = bag, (len(self.intentions), len(self.outcomes))
        said = len(self._sensing)
        assert self.call("recorder/start", FilePath, path=str(bag)).success
        self.graph.wait(lambda: len(self._sensing) > said, "inference to greet the recorder")
        self.run(0.3)

    def wait_recorded(self):
        """Until the newest window is on disk. After a stall, DDS can take seconds to resend it."""

        def is_there():
            self.graph.spin_for(0.1)
            if not next(self.bag.glob("*.mcap")).stat().st_size:  # before its first flush
                return False
            with Bag(self.bag) as bag:
                recorded = values_in(bag, "/synchrony") if "/synchrony" in bag.topics else []
            return recorded and recorded[-1].closed_ns == self.windows[-1].closed_ns

        self.graph.wait(is_there, "the recorder to write the newest window")

    def finish(self):
        self.run(1)
        self.wait_recorded()
        assert self.call("recorder/finish", Trigger).success

    def live_rows(self):
        intentions, outcomes = self._first
        return live_rows(self.intentions[intentions:], self.outcomes[outcomes:])

    def assert_evaluate_agrees(self):
        offline, notes = evaluated(self.bag)
        live = self.live_rows()
        assert offline.event_id.tolist() == list(live) != []
        for row in offline.to_dict("records"):
            assert comparable(row) == live[row["event_id"]], (row, live, notes)
        assert set(offline.live_match) == {"same"}
        return offline, notes


def evaluated(bag):
    """Self's decisions, and the notes."""
    out = bag.with_name(f"{bag.name}_results")
    hri_aif("evaluate", bag, "--out", out, "--no-report")
    table = read_table(out / "decisions.csv", text=["event_id"])
    return table[table.agent == "self"], json.loads((out / "summary.json").read_bytes())["notes"]


def comparable(row):
    return [_plain(row[name]) for name in COMPARED]


def _plain(value):
    if isinstance(value, float):
        return None if isnan(value) else round(value, 4)
    return value


def live_rows(intentions, outcomes):
    """By event id, for the trials that were both decided and closed."""
    closed = {outcome.event_id: outcome for outcome in outcomes}
    return {
        i.event_id: comparable(
            {
                "action": int(i.action is Action.TOUCH),
                "reason": i.reason,
                "synchrony": i.synchrony,
                "gamma": i.gamma,
                "p_partner": i.p_partner,
                "learned": int(closed[i.event_id].learned),
                "outcome_reason": closed[i.event_id].reason,
            }
        )
        for i in intentions
        if i.action is not Action.WITHDRAW and i.event_id in closed
    }
