"""A recording through the live nodes, over DDS, with nothing lost and nothing late."""

import time
from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from heapq import merge
from operator import itemgetter
from typing import Any

from rclpy.serialization import deserialize_message
from rosgraph_msgs.msg import Clock

from hri_active_inference.errors import HriError
from hri_active_inference.evaluation import decisions
from hri_active_inference.evaluation.decisions import Config, Decisions
from hri_active_inference.messages import decode, encode, encode_gaze, topics
from hri_active_inference.nodes.common import wire
from hri_active_inference.recordings import BagWriter, Recording
from hri_active_inference.srv import ApplySettings
from hri_active_inference.stamps import to_ns
from hri_active_inference.values import Action, Agent, Intention, ObjectEvent, Output, Reach, Touch

from .private_graph import PrivateGraph

_STEP_S = 0.01
_LEAD_IN_NS = to_ns(1.0)
_MAX_STEP_NS = to_ns(0.25)
_MAX_WINDOW_LAG_NS = to_ns(0.5)  # how far the player may run ahead of each node
_MAX_TRIAL_LAG_NS = to_ns(5.0)
_INPUT_TOPICS = {ObjectEvent: topics.OBJECT_EVENTS, Touch: topics.TOUCHES, Reach: topics.REACHES}
_OUTPUTS = {
    "synchrony": (topics.SYNCHRONY, topics.BREAKDOWNS, topics.SETTINGS),
    "inference": (topics.INTENTIONS, topics.OUTCOMES, topics.GAMMA, topics.SETTINGS),
}


def node_parameters(recording: Recording, config: Config) -> dict[str, dict[str, Any]]:
    """What each node must be started with to replay this recording."""
    replaying = {"use_sim_time": True, "lossless": True}
    return {
        "synchrony": decisions.synchrony_parameters(recording, config).model_dump() | replaying,
        "inference": {**decisions.inference_settings(recording, config)[0].parameters, **replaying},
    }


class Replay:
    """Plays a recording to nodes started with `node_parameters`, and keeps what they publish.

    It never runs far ahead of them, so a slow machine or a high rate only slows it down.
    """

    def __init__(
        self, graph: PrivateGraph, recording: Recording, config: Config, bag: BagWriter
    ) -> None:
        self._graph, self._recording, self._config, self._bag = graph, recording, config, bag
        # Which trials there are, when they close and who touched do not depend on gaze.
        self._expected = decisions.decide(replace(recording, gaze={}), config)
        trials = self._expected.trials
        self._due_ns = sorted(v.stamp_ns for trial in trials for v in (trial.event, trial.outcome))
        ends = [int(s.stamp_ns[i]) for s in recording.gaze.values() if len(s) for i in (0, -1)]
        stamps = ends + [value.stamp_ns for value in decisions.trial_inputs(recording)]
        self._start_ns = self._now_ns = max(1, min(stamps) - _LEAD_IN_NS)
        self._end_ns = max(stamps + self._due_ns)
        self._outputs: list[Output] = []
        self._window: Any = None
        timing = decisions.synchrony_parameters(recording, config)
        self._next_close_ns = max(self._start_ns, to_ns(timing.hop_s + timing.gaze_allowance_s))
        self._windows_lost = False

    def run(self, rate: float, progress: Callable[[float], object] = bool) -> Decisions:
        """Play at `rate` times real time, telling `progress` the share done. Raises on any loss."""
        publishers = self._connect()
        messages = self._messages()
        pending = next(messages, None)
        started_s = time.monotonic()
        while not self._is_done():
            paced_ns = self._start_ns + (time.monotonic() - started_s) * rate * 1e9
            self._now_ns = int(max(self._now_ns, min(paced_ns, self._now_ns + _MAX_STEP_NS)))
            while pending and pending[0] <= self._now_ns:
                publishers[pending[1]].publish(pending[2])
                pending = next(messages, None)
            self._tell_time()
            self._wait_for_nodes(time.monotonic() + _STEP_S)
            progress(
                min(1.0, (self._now_ns - self._start_ns) / max(1, self._end_ns - self._start_ns))
            )
        trials = decisions.join_trials(self._recording.events, self._outputs)
        self._check(trials)
        return Decisions(trials, self._expected.notes)

    def _connect(self) -> dict[str, Any]:
        graph = self._graph
        inputs = [*topics.GAZE.values(), *_INPUT_TOPICS.values()]
        if self._recording.touches is None:  # the node must see that nothing reports them
            inputs.remove(topics.TOUCHES)
        publishers = {topic: graph.publisher(topic) for topic in inputs}
        self._clock = graph.publisher("/clock", Clock)
        for topic in dict.fromkeys(topic for names in _OUTPUTS.values() for topic in names):
            self._bag.add_topic(topic)
            graph.subscribe(topic, partial(self._on_output, topic), raw=True)

        for node, names in _OUTPUTS.items():
            for topic in names:
                graph.wait_heard(node, topic, by=2 if topic == topics.SYNCHRONY else 1)
        graph.wait(
            lambda: all(p.get_subscription_count() for p in publishers.values()),
            "the nodes to start",
        )
        for settings in decisions.inference_settings(self._recording, self._config):
            message = deserialize_message(encode(settings), wire.topic_class(topics.SETTINGS))
            answer = graph.call("/inference/apply_settings", ApplySettings, settings=message)
            if not answer.success:
                raise HriError(f"the inference node refused the settings: {answer.message}")
        return publishers

    def _messages(self) -> Iterator[tuple[int, str, Any]]:
        def gaze(agent: Agent) -> Iterator[tuple[int, str, Any]]:
            stream = self._recording.gaze[agent]
            for stamp_ns, message in zip(stream.stamp_ns, encode_gaze(stream), strict=True):
                yield int(stamp_ns), topics.GAZE[agent], message

        trials = (
            (value.stamp_ns, _INPUT_TOPICS[type(value)], encode(value))
            for value in decisions.trial_inputs(self._recording)
        )
        return iter(merge(trials, *map(gaze, self._recording.gaze), key=itemgetter(0)))

    def _tell_time(self) -> None:
        self._clock.publish(Clock(clock=wire.time(self._now_ns)))
        self._told_s = time.monotonic()

    def _wait_for_nodes(self, earliest_s: float) -> None:
        def have_kept_up() -> bool:
            if time.monotonic() - self._told_s > 5 * _STEP_S:  # /clock is best effort
                self._tell_time()
            due = bisect_left(self._due_ns, self._now_ns - _MAX_TRIAL_LAG_NS)
            return (
                time.monotonic() >= earliest_s
                and len(self._outputs) >= due
                and self._now_ns - self._next_close_ns <= _MAX_WINDOW_LAG_NS
            )

        self._graph.wait(have_kept_up, "the nodes to keep up")

    def _is_done(self) -> bool:
        has_all_gaze = self._window is not None and self._window.end_ns >= self._end_ns
        return has_all_gaze and len(self._outputs) >= len(self._due_ns)

    def _on_output(self, topic: str, raw: bytes) -> None:
        self._bag.write(topic, self._now_ns, raw)
        if topic not in (topics.SYNCHRONY, topics.INTENTIONS, topics.OUTCOMES):
            return
        value = decode(wire.topic(topic).value, raw)
        if topic == topics.SYNCHRONY:
            self._windows_lost |= bool(self._window) and value.closed_ns != self._next_close_ns
            self._window, self._next_close_ns = value, value.closed_ns + value.hop_ns
        elif not (isinstance(value, Intention) and value.action is Action.WITHDRAW):
            self._outputs.append(value)

    def _check(self, trials: list[decisions.TrialRecord]) -> None:
        def facts(trial: decisions.TrialRecord) -> tuple[object, ...]:
            outcome = trial.outcome
            return outcome.event_id, outcome.stamp_ns, outcome.self_touched, outcome.partner_touched

        sent = sum(map(len, self._recording.gaze.values()))
        late = [t for t in trials if t.intention.late and t.intention.window_end_ns is not None]
        faults = {
            f"{sent - self._window.samples_received} of {sent} gaze samples were lost": (
                self._window.samples_received != sent
            ),
            f"{self._window.samples_ignored} gaze samples came too late or too fast": (
                self._window.samples_ignored
            ),
            "synchrony windows were lost": self._windows_lost,
            f"{len(late)} decisions were late": late,
            "touches were lost": list(map(facts, trials))
            != list(map(facts, self._expected.trials)),
        }
        if found := [text for text, happened in faults.items() if happened]:
            raise HriError(f"the replay is not faithful: {'; '.join(found)}")
