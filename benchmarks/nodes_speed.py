"""The live nodes under two 120 Hz gaze streams, beside a bare rclpy node under the same."""

import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import psutil

from hri_active_inference.gaze import GazeStream
from hri_active_inference.messages import encode, encode_gaze, topics
from hri_active_inference.nodes.common import wire
from hri_active_inference.nodes.tools.private_graph import PrivateGraph
from hri_active_inference.synchrony import Status, Window
from hri_active_inference.values import ObjectEvent

from .timing import Row, best_seconds, duration

RATE_HZ = 120
WARM_UP_S = 40  # until the index compares each window with its full history
EVENTS = 1000


def rows() -> Iterator[Row]:
    with PrivateGraph() as graph, _echo_node() as echo:
        synchrony, inference = graph.start("synchrony"), graph.start("inference")
        graph.wait_active(synchrony, inference)
        _stream_gaze(graph)
        _spin(graph, WARM_UP_S)
        wait_for_synchrony(graph)

        pids = synchrony.process.pid, echo.pid
        before = np.array([_cpu_s(pid) for pid in pids])
        _spin(graph, 20)
        ours, floor = (np.array([_cpu_s(pid) for pid in pids]) - before) / 20
        what = "CPU of the synchrony node; an empty subscriber"
        yield Row(what, f"{ours:.1%}", f"{floor:.1%}", ours / floor, at_most=0.45)

        latencies = _round_trips(graph)
        for name, share, target in (("median", 50, 0.8), ("99th percentile", 99, 2.0)):
            ours, floor = np.percentile(latencies, share, axis=0)
            what = f"event to intention, {name}; an echo"
            yield Row(what, duration(ours), duration(floor), ours / floor, at_most=target)
    yield from _start_up()


def wait_for_synchrony(graph: PrivateGraph) -> None:
    """Until the synchrony node gives values, and so does its full work."""
    windows: list[Window] = []
    subscription = graph.subscribe_values(topics.SYNCHRONY, windows.append)
    graph.wait(lambda: windows and windows[-1].status is Status.OK, "synchrony")
    graph.node.destroy_subscription(subscription)


@contextmanager
def _echo_node() -> Iterator[subprocess.Popen[bytes]]:
    with subprocess.Popen([sys.executable, "-m", "benchmarks.echo_node"]) as process:
        try:
            yield process
        finally:
            process.terminate()


def _cpu_s(pid: int) -> float:
    return sum(psutil.Process(pid).cpu_times()[:2])


def _spin(graph: PrivateGraph, seconds: float) -> None:
    end = time.monotonic() + seconds
    graph.wait(lambda: time.monotonic() > end, "time to pass")


def _stream_gaze(graph: PrivateGraph) -> None:
    rng = np.random.default_rng(0)
    publishers = [graph.publisher(topic, qos=wire.SENSOR) for topic in topics.GAZE.values()]

    def send() -> None:
        for publisher in publishers:
            direction = np.array([[1.0, 0, 0]]) + rng.normal(0, 0.01, 3)
            publisher.publish(*encode_gaze(GazeStream(np.array([time.time_ns()]), direction)))

    graph.node.create_timer(1 / RATE_HZ, send)


def _round_trips(graph: PrivateGraph) -> np.ndarray:
    """Seconds from publishing an event to hearing its answer; the two nodes take turns."""
    event, intention = wire.topic_class(topics.OBJECT_EVENTS), wire.topic_class(topics.INTENTIONS)
    publishers = graph.publisher(topics.OBJECT_EVENTS), graph.publisher("pings", event)
    heard: list[float] = []
    for topic in (topics.INTENTIONS, "echoes"):
        graph.subscribe(topic, lambda _: heard.append(time.perf_counter()), intention, raw=True)
    _spin(graph, 3)
    sent = []
    for index in range(2 * EVENTS):
        value = ObjectEvent(time.time_ns(), f"e{index}", f"object{index % 12}", 10**8)
        message = encode(value)
        sent.append(time.perf_counter())
        publishers[index % 2].publish(message)
        graph.wait(lambda: len(heard) == len(sent), "an answer")
        _spin(graph, 0.01)
    return (np.array(heard) - sent).reshape(-1, 2)


def _start_up() -> Iterator[Row]:
    command = [sys.executable, "-m", "hri_active_inference.cli", "--help"]
    (seconds,) = best_seconds(lambda: subprocess.run(command, check=True, capture_output=True))
    yield Row("`hri-aif --help`; its limit", duration(seconds), "0.3 s", seconds / 0.3, at_most=1)
    for name in ("synchrony", "inference"):
        seconds = _seconds_to_start(name)
        what = f"start of the {name} node, until it logs that it is active; its limit"
        yield Row(what, duration(seconds), "3 s", seconds / 3, at_most=1)


def _seconds_to_start(name: str) -> float:
    with PrivateGraph() as graph:
        started = time.perf_counter()
        node = graph.start(name)
        graph.wait(lambda: "]: active" in node.log, "the node to start")
        return time.perf_counter() - started
