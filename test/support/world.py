"""The two core nodes as processes, fed gaze and trials on a clock that the test moves."""

import itertools
import time

import numpy as np
from rosgraph_msgs.msg import Clock

from hri_active_inference.gaze import GazeStream
from hri_active_inference.messages import encode_gaze
from hri_active_inference.nodes.common import wire
from hri_active_inference.stamps import to_ns
from hri_active_inference.values import Action, Agent, ObjectEvent, Touch

GAZE = wire.topic_class("self/gaze")
_ids = itertools.count()


def looking_around(stamp_ns):
    """Gaze that never repeats itself, and is the same for everyone at the same time."""
    rng = np.random.default_rng(0)
    waves = rng.uniform(1, 12, (2, 8, 1)) * (stamp_ns % 10**14 / 1e9) + rng.uniform(0, 6, (2, 8, 1))
    direction = np.column_stack([np.ones(len(stamp_ns)), *(0.05 * np.sin(waves).sum(axis=1))])
    return GazeStream(stamp_ns, direction / np.linalg.norm(direction, axis=1, keepdims=True))


class World:
    """Self's tracker is reliable and the partner's best effort, so both kinds are always met."""

    def __init__(self, graph, namespace, **parameters):
        self.graph, self.namespace, self.now_ns = graph, f"/{namespace}", to_ns(1000)
        self.parameters = {"use_sim_time": True, "arrangement": "side_by_side", **parameters}
        self.nodes, self.step_ns, self.self_rate_hz = {}, to_ns(0.1), 120
        self._clock = graph.publisher(f"{self.namespace}/clock", Clock)
        self.gaze = {
            Agent.SELF: graph.publisher(f"{self.namespace}/self/gaze"),
            Agent.PARTNER: graph.publisher(f"{self.namespace}/tracker", qos=wire.SENSOR, kind=GAZE),
        }
        self.send_event = graph.sender(f"{self.namespace}/object_events")
        self.send_touch = graph.sender(f"{self.namespace}/touches")
        self.windows, self.intentions, self.outcomes, self.settings = (
            graph.values(f"{self.namespace}/{topic}")
            for topic in ("synchrony", "intentions", "outcomes", "settings")
        )
        self.gamma = graph.collect(f"{self.namespace}/gamma", convert=lambda message: message.data)
        self.start("synchrony", "inference")

    def start(self, *names):
        remap = {"/clock": f"{self.namespace}/clock", "partner/gaze": "tracker"}
        for name in names:
            self.nodes[name] = self.graph.start(
                name, self.parameters, namespace=self.namespace, remap=remap
            )
        self.connect()

    def connect(self):
        graph, nodes = self.graph, self.nodes
        graph.wait_active(*nodes.values())
        graph.wait_heard(nodes["synchrony"], f"{self.namespace}/synchrony", by=2)
        outputs = (f"{self.namespace}/{topic}" for topic in ("intentions", "outcomes", "gamma"))
        graph.wait_heard(nodes["inference"], *outputs)
        graph.wait(lambda: all(p.get_subscription_count() for p in self.gaze.values()), "a match")
        self.tell_time(
            lambda: all(graph.diagnostic(n, "clock") == "running" for n in nodes.values())
        )

    def tell_time(self, done):
        told_s = 0

        def told():
            nonlocal told_s
            if time.monotonic() - told_s > 0.05:  # /clock is best effort
                self._clock.publish(Clock(clock=wire.time(self.now_ns)))
                told_s = time.monotonic()
            return done()

        self.graph.wait(told, "the nodes to follow the clock")

    def run(self, seconds, partner=looking_around, rate_hz=120):
        """Let time pass. `partner` makes the partner's samples from their stamps, or is None."""
        for _ in range(round(to_ns(seconds) / self.step_ns)):
            for agent, make, rate in (
                (Agent.SELF, looking_around, self.self_rate_hz),
                (Agent.PARTNER, partner, rate_hz),
            ):
                stamps = self.now_ns + np.arange(1, rate * self.step_ns // 10**9 + 1) * (
                    10**9 // rate
                )
                for message in encode_gaze(make(stamps)) if make else ():
                    self.gaze[agent].publish(message)
            self.now_ns += self.step_ns
            self.tell_time(self._window_is_current)
        return self.windows[-1]

    def _window_is_current(self):
        return (
            self.windows and 0 <= self.now_ns - self.windows[-1].closed_ns < self.windows[-1].hop_ns
        )

    def show(self, object_id, event_id=None, duration_s=0.5, **fields):
        """Present an object, and return the decision."""
        event_id, before = event_id or f"e{next(_ids)}", len(self.intentions)
        self.send_event(ObjectEvent(self.now_ns, event_id, object_id, to_ns(duration_s), **fields))

        def decisions():
            fresh = self.intentions[before:]
            return [i for i in fresh if i.event_id == event_id and i.action is not Action.WITHDRAW]

        self.graph.wait(decisions, f"a decision on {event_id}")
        return decisions()[0]

    def touch(self, intention, who=Agent.PARTNER):
        self.send_touch(Touch(self.now_ns, intention.event_id, who))

    def withdrawal(self, intention):
        def found():
            return [i for i in self.intentions if i.event_id == intention.event_id][1:]

        self.tell_time(found)
        return found()[0]

    def outcome(self, intention):
        """Run until the trial has closed."""

        def found():
            return [o for o in self.outcomes if o.event_id == intention.event_id]

        self.run(max(0, intention.valid_until_ns - self.now_ns) / 1e9 + 0.3)
        self.tell_time(found)
        return found()[-1]

    def call(self, service, kind, **request):
        return self.graph.call(f"{self.namespace}/{service}", kind, **request)
