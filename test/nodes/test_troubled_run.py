"""Random restarts, stalls, missing sources and changes of settings, on the wall clock."""

import random
import signal

import numpy as np
import pytest
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from std_srvs.srv import Trigger
from support.recorded_run import comparable, evaluated, live_rows
from support.world import looking_around

from hri_active_inference.evaluation.live_match import CAUSES
from hri_active_inference.messages import encode, encode_gaze
from hri_active_inference.stamps import to_ns
from hri_active_inference.values import Agent, ObjectEvent, Touch

TRIAL_S = 0.3
SETTINGS = {"arrangement": "side_by_side", "window_s": 1.0, "partner_id": "p1"}


class Table:
    """Trackers and trials that go on, whatever becomes of the nodes."""

    def __init__(self, graph, bag, rng):
        self.graph, self.rng, self.shown = graph, rng, []
        self.settings = SETTINGS | {"bag": str(bag)}
        self.intentions, self.outcomes = graph.values("intentions"), graph.values("outcomes")
        self.gaze = {agent: graph.publisher(f"{agent.value}/gaze") for agent in Agent}
        self.events, self.touches = graph.publisher("object_events"), graph.publisher("touches")
        self.tracked, self.is_showing, self._sampled_ns = set(Agent), False, graph.now_ns()
        names = "synchrony", "inference", "recorder"
        self.nodes = {name: graph.start(name, self.settings) for name in names}
        graph.wait_active(*self.nodes.values())
        self.wait_connected()
        graph.node.create_timer(0.02, self._look)
        graph.node.create_timer(TRIAL_S, self._show)

    def wait_connected(self):
        graph, inference = self.graph, self.nodes["inference"]
        graph.wait_heard(inference, "intentions", "outcomes", "touch_sensing", by=2)
        graph.wait(lambda: self.events.get_subscription_count() >= 2, "both listeners")

    def _look(self):
        now_ns = self.graph.now_ns()
        stamps, self._sampled_ns = np.arange(now_ns, self._sampled_ns, -to_ns(0.01))[::-1], now_ns
        for agent in self.tracked:
            for message in encode_gaze(looking_around(stamps)):
                self.gaze[agent].publish(message)

    def _show(self):
        if not self.is_showing:
            return
        rng, now_ns = self.rng, self.graph.now_ns()
        if self.touches and self.shown and (who := rng.choice([None, *Agent])):
            self.touches.publish(encode(Touch(now_ns, self.shown[-1], who)))
        self.shown.append(f"e{len(self.shown)}")
        event = ObjectEvent(now_ns, self.shown[-1], rng.choice("abc"), to_ns(1.5 * TRIAL_S))
        self.events.publish(encode(event))

    def restart(self, name, how, **changes):
        self.graph.stop(self.nodes[name], how)
        self.settings |= changes
        self.nodes[name] = self.graph.start(name, self.settings)
        self.graph.wait_active(self.nodes[name])

    def stall(self, name, seconds):
        self.nodes[name].process.send_signal(signal.SIGSTOP)
        self.graph.spin_for(seconds)
        self.nodes[name].process.send_signal(signal.SIGCONT)

    def lose_tracker(self, agent, seconds):
        self.tracked.remove(agent)
        self.graph.spin_for(seconds)
        self.tracked.add(agent)

    def lose_touches(self, seconds):
        self.graph.node.destroy_publisher(self.touches)
        self.touches = None
        self.graph.spin_for(seconds)
        self.touches = self.graph.publisher("touches")

    def set_gamma0(self, value):
        change = Parameter("gamma0", value=value).to_parameter_msg()
        self.graph.call("/inference/set_parameters", SetParameters, parameters=[change])

    def reset_beliefs(self):
        assert self.graph.call("/inference/reset_beliefs", Trigger).success

    def troubles(self):
        rng = self.rng
        how, seconds = (lambda: rng.choice([signal.SIGINT, signal.SIGKILL])), rng.uniform
        return [
            lambda: self.restart("inference", how(), gamma0=round(rng.uniform(0.2, 1), 2)),
            lambda: self.restart("synchrony", how(), evidence_s=round(rng.uniform(0.5, 3), 2)),
            *(lambda name=name: self.stall(name, seconds(0.3, 1.5)) for name in self.nodes),
            lambda: self.lose_tracker(rng.choice(list(Agent)), seconds(0.5, 1.5)),
            lambda: self.lose_touches(seconds(0.5, 1.5)),
            lambda: self.set_gamma0(round(rng.uniform(0.2, 1), 2)),
            self.reset_beliefs,
        ]


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(n, marks=pytest.mark.soak) for n in range(1, 9))]
)
def test_evaluate_gives_each_live_trial_or_names_what_was_lost(graph, tmp_path, seed):
    rng = random.Random(seed)
    table = Table(graph, tmp_path / "bag", rng)
    table.is_showing = True
    troubles = table.troubles()
    for trouble in rng.sample(troubles, len(troubles)):
        graph.spin_for(rng.uniform(0.3, 1.0))
        trouble()
    table.wait_connected()
    table.reset_beliefs()
    calm_from = len(table.shown) + 1
    graph.wait(lambda: len(table.shown) >= calm_from + 6, "calm trials")
    table.is_showing = False
    graph.wait(lambda: table.outcomes[-1].event_id == table.shown[-1], "the last outcome")
    graph.stop(table.nodes["recorder"])

    offline, notes = evaluated(tmp_path / "bag")
    live = live_rows(table.intentions, table.outcomes)
    assert offline.event_id.tolist() == table.shown
    for row in offline.to_dict("records"):
        if row["live_match"] == "same":
            assert comparable(row) == live.get(row["event_id"], comparable(row)), row
        else:
            assert row["live_match"] != "unexplained", row
            assert any(CAUSES[row["live_match"]] in note for note in notes)
    matches = offline.live_match.tolist()
    # On a busy machine an input may come late at any time, but then that is what is named first.
    assert next((m for m in matches[calm_from:] if m != "same"), "late_input") == "late_input"
    assert matches.count("same") >= len(matches) / 4, matches
