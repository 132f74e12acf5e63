"""A recording through the live nodes, over DDS, with nothing lost and nothing late.

The nodes run as they do live. The player keeps them in step: it moves `/clock` on, and sends each
input, only once they have dealt with all that came before.
"""

import time
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from heapq import merge
from itertools import repeat
from operator import itemgetter
from typing import Any

from rclpy.serialization import deserialize_message
from rosgraph_msgs.msg import Clock

from hri_active_inference.errors import HriError
from hri_active_inference.evaluation import decisions
from hri_active_inference.evaluation.decisions import Decisions, TrialRecord
from hri_active_inference.evaluation.recorded_settings import (
    Config,
    inference_settings,
    synchrony_settings,
)
from hri_active_inference.evaluation.windows import can_be_measured, uses_recorded_windows
from hri_active_inference.messages import decode, encode, encode_gaze, nanoseconds, topics
from hri_active_inference.nodes.common import wire
from hri_active_inference.recordings import BagWriter, Recording
from hri_active_inference.session import stamp_order
from hri_active_inference.session.arrival import as_sent
from hri_active_inference.srv import ApplySettings, GetProgress
from hri_active_inference.stamps import to_ns
from hri_active_inference.synchrony import Window
from hri_active_inference.values import Action, Glance, Input, Intention, Look, Output, Settings

from .private_graph import PrivateGraph

_LEAD_IN_NS = to_ns(1.0)
_SMALLEST_STEP_S = 0.01
_LARGEST_STEP_NS = to_ns(0.5)  # a node takes a second for a jump of the clock
_RETELL_S = 0.05  # /clock is best effort
_OUTPUTS = {
    "synchrony": (topics.SYNCHRONY, topics.BREAKDOWNS, topics.SETTINGS),
    "inference": (*topics.named("output"), topics.GAMMA, topics.SETTINGS),
}


def node_parameters(recording: Recording, config: Config) -> dict[str, dict[str, Any]]:
    """The nodes that replay this recording, and what each must be started with."""
    nodes = {"inference": dict(inference_settings(recording, config)[0].parameters)}
    if _is_measured(recording, config):
        first = synchrony_settings(recording, config)[0]
        nodes["synchrony"] = {**first.parameters, "lossless": True}
    return {node: parameters | {"use_sim_time": True} for node, parameters in nodes.items()}


def _is_measured(recording: Recording, config: Config) -> bool:
    return can_be_measured(recording) and not uses_recorded_windows(recording, config)


class Replay:
    """Plays a recording to nodes started with `node_parameters`, and keeps what they publish."""

    def __init__(
        self, graph: PrivateGraph, recording: Recording, config: Config, bag: BagWriter
    ) -> None:
        self._graph, self._recording, self._bag = graph, recording, bag
        self._is_measured = _is_measured(recording, config)
        # Which trials there are, when they close and who touched do not depend on gaze.
        self._expected = decisions.decide(replace(recording, gaze={}, windows=()), config)
        self._first_run, *later_runs = synchrony_settings(recording, config)
        settings = inference_settings(recording, config)
        self._inputs = sorted(
            [
                *settings,
                *(later_runs if self._is_measured else ()),
                *decisions.trial_inputs(recording, settings[0]),
            ],
            key=stamp_order,
        )
        closings = sorted(trial.outcome.stamp_ns for trial in self._expected.trials)
        self._closings = deque(closings)
        stamps = [int(s.stamp_ns[i]) for s in recording.gaze.values() if len(s) for i in (0, -1)]
        self._looks = [value for value in self._inputs if isinstance(value, Look | Glance)]
        stamps += [value.stamp_ns for value in (*recording.events, *self._looks)] + closings
        self._start_ns = self._now_ns = max(1, min(stamps) - _LEAD_IN_NS)
        self._end_ns = max(stamps)
        self._outputs: list[Output] = []
        self._window: Window | None = None
        self._windows = [] if self._is_measured else list(recording.windows)
        self._next_close_ns = 0
        self._delivered = 0  # inputs and windows that the inference node must have taken

    def run(self, rate: float, progress: Callable[[float], object] = bool) -> Decisions:
        """Play at `rate` times real time, telling `progress` the share done. Raises on any loss."""
        self._connect()
        self._rate, self._progress, self._started_s = rate, progress, time.monotonic()
        self._streamed = self._stream()
        self._pending = next(self._streamed, None)
        self._start_measuring(self._first_run)
        self._step_to(self._start_ns)
        for value in self._inputs:
            if value.stamp_ns <= self._end_ns:
                self._send(value)
        self._play_until(self._end_ns)
        while self._is_measured and (not self._window or self._window.end_ns < self._end_ns):
            self._play_until(self._next_close_ns)  # its count of samples is then complete
        expected = 2 * len(self._expected.trials)
        self._graph.wait(lambda: len(self._outputs) >= expected, "the last outcome")
        trials = decisions.join_trials(self._recording.events, self._outputs, self._windows)
        self._check(trials)
        return Decisions(trials, self._expected.notes)

    def _connect(self) -> None:
        graph = self._graph
        inputs = [topic for topic in topics.named("input") if topic != topics.SETTINGS]
        inputs += topics.named("gaze" if self._is_measured else "windows")
        self._publishers = {
            name: graph.publisher(name) for name in {*inputs, *topics.named("gaze")}
        }
        self._clock = graph.publisher("/clock", Clock)
        for topic in dict.fromkeys(topic for names in _OUTPUTS.values() for topic in names):
            self._bag.add_topic(topic)
            graph.subscribe(topic, partial(self._on_output, topic), raw=True)
        # What a node publishes before it has itself seen a subscriber is lost.
        for node in ("inference", "synchrony") if self._is_measured else ("inference",):
            for topic in _OUTPUTS[node]:
                graph.wait_heard(f"/{node}", topic, by=2 if topic == topics.SYNCHRONY else 1)
        for topic in inputs:
            # The player hears the windows too, and the synchrony node the looks.
            twice = (topics.LOOKS, topics.GLANCES) if self._is_measured else (topics.SYNCHRONY,)
            least, heard_by = 1 + (topic in twice), self._publishers[topic].get_subscription_count
            graph.wait(lambda: heard_by() >= least, f"a subscriber to {topic}")  # noqa: B023

    def _stream(self) -> Iterator[tuple[int, str, bytes]]:
        """Gaze, and any windows that stand in for the synchrony node's."""
        streams: list[Iterator[tuple[int, str, bytes]]] = [
            zip(stream.stamp_ns.tolist(), repeat(topics.GAZE[agent]), encode_gaze(stream))
            for agent, stream in self._recording.gaze.items()
        ]
        if not self._is_measured:
            windows = self._recording.windows
            streams.append(
                (window.closed_ns, topics.SYNCHRONY, encode(window)) for window in windows
            )
        return iter(merge(*streams, key=itemgetter(0)))

    def _send(self, value: Input) -> None:
        if isinstance(value, Settings) and value.source == "synchrony":
            self._play_until(value.stamp_ns - 1)
            self._apply(value)
            self._start_measuring(value)
            return
        self._play_until(value.stamp_ns)
        if isinstance(value, Settings):
            self._apply(value)
        else:
            self._publishers[topics.OF_VALUE[type(value)].name].publish(encode(as_sent(value)))
            self._delivered += 1
            self._wait_for_inference()

    def _apply(self, settings: Settings) -> None:
        message = deserialize_message(encode(settings), wire.topic_class(topics.SETTINGS))
        answer = self._graph.call(
            f"/{settings.source}/apply_settings", ApplySettings, settings=message
        )
        if not answer.success:
            raise HriError(f"the {settings.source} node refused the settings: {answer.message}")

    def _start_measuring(self, run: Settings) -> None:
        """Work out when this run's first window closes."""
        hop_ns, allowance_ns = (to_ns(run.parameters[n]) for n in ("hop_s", "gaze_allowance_s"))
        first_hop = max(1, -(-(run.stamp_ns - allowance_ns) // hop_ns))
        self._next_close_ns = first_hop * hop_ns + allowance_ns

    def _play_until(self, stamp_ns: int) -> None:
        while self._now_ns < stamp_ns:
            self._graph.spin_once(0)
            paced_ns = self._start_ns + (time.monotonic() - self._started_s) * self._rate * 1e9
            until_ns = min(stamp_ns, self._now_ns + _LARGEST_STEP_NS)
            if paced_ns < min(until_ns, self._now_ns + to_ns(_SMALLEST_STEP_S) * self._rate):
                self._graph.spin_once(_SMALLEST_STEP_S)
                continue
            # A trial must have the windows of its last moment before the clock closes it.
            while self._closings and self._closings[0] - 1 <= self._now_ns:
                self._closings.popleft()
            if self._closings:
                until_ns = min(until_ns, self._closings[0] - 1)
            self._step_to(int(min(paced_ns, until_ns)))

    def _step_to(self, stamp_ns: int) -> None:
        self._now_ns = stamp_ns
        while self._pending and self._pending[0] <= stamp_ns:
            _, topic, raw = self._pending
            self._publishers[topic].publish(raw)
            self._delivered += topic == topics.SYNCHRONY
            self._pending = next(self._streamed, None)
        self._tell_time()
        if self._is_measured:
            self._wait(lambda: self._next_close_ns > stamp_ns, "synchrony")
        self._wait_for_inference()
        self._progress(
            min(1.0, (stamp_ns - self._start_ns) / max(1, self._end_ns - self._start_ns))
        )

    def _wait_for_inference(self) -> None:
        def has_kept_up() -> bool:
            answer = self._graph.call("/inference/get_progress", GetProgress)
            return nanoseconds(answer.now) == self._now_ns and answer.inputs >= self._delivered

        self._wait(has_kept_up, "inference")

    def _wait(self, has_kept_up: Callable[[], bool], node: str) -> None:
        def is_done() -> bool:
            if time.monotonic() - self._told_s > _RETELL_S:
                self._tell_time()
            return has_kept_up()

        self._graph.wait(is_done, f"the {node} node to keep up")

    def _tell_time(self) -> None:
        self._clock.publish(Clock(clock=wire.time(self._now_ns)))
        self._told_s = time.monotonic()

    def _on_output(self, topic: str, raw: bytes) -> None:
        self._bag.write(topic, self._now_ns, raw)
        if topic == topics.SYNCHRONY and self._is_measured:
            self._window = window = decode(Window, raw)
            self._windows.append(window)
            self._next_close_ns = window.closed_ns + window.hop_ns
            self._delivered += 1
        elif topic in topics.named("output"):
            value = decode(topics.TOPICS[topic].value, raw)
            if not (isinstance(value, Intention) and value.action is Action.WITHDRAW):
                self._outputs.append(value)

    def _check(self, trials: list[TrialRecord]) -> None:
        def facts(trial: TrialRecord) -> tuple[object, ...]:
            outcome = trial.outcome
            return outcome.event_id, outcome.stamp_ns, outcome.self_touched, outcome.partner_touched

        faults = []
        if self._window:
            sent = sum(map(len, self._recording.gaze.values())) + len(self._looks)
            if lost := sent - self._window.samples_received:
                faults.append(f"{lost} of {sent} gaze samples and looks were lost")
            if ignored := self._window.samples_ignored:
                faults.append(f"{ignored} gaze samples or looks came too late or too fast")
        if list(map(facts, trials)) != list(map(facts, self._expected.trials)):
            faults.append("touches were lost")
        if faults:
            raise HriError(f"the replay is not faithful: {'; '.join(faults)}")
