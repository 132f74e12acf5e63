"""Records a namespace's inputs and outputs to a bag that `hri-aif evaluate` takes as it is."""

from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from std_msgs.msg import String
from std_srvs.srv import Trigger

from hri_active_inference.errors import HriError
from hri_active_inference.experiment.attempts import set_aside
from hri_active_inference.experiment.topics import MIRROR_VIEW, RECORDING, ROBOT_VIEW
from hri_active_inference.messages import decode, encode, topics
from hri_active_inference.nodes.common import wire
from hri_active_inference.nodes.common.base import ManagedNode
from hri_active_inference.nodes.common.matching import MatchingSubscription
from hri_active_inference.nodes.common.run import run
from hri_active_inference.nodes.common.touch_publishers import has_plain_touch_publisher
from hri_active_inference.parameters.experiment import RecorderParameters
from hri_active_inference.recordings import BagWriter
from hri_active_inference.srv import FilePath
from hri_active_inference.values import RECORDER, Notice, NoticeKind, Settings, TouchSensing

# The partner's view has the same inputs, swapped, so only its decisions are kept.
_TOPICS = [
    *topics.TOPICS,
    *(view + topic for view in (MIRROR_VIEW, ROBOT_VIEW) for topic in topics.named("output")),
]
_FLUSH_S = 0.5
_TICK_S, _TICKS_REMEMBERED = 0.1, 10


class RecorderNode(ManagedNode):
    """A bag that `~/start` opens is marked as aborted until `~/finish` has closed it."""

    NAME = "recorder"
    settings: RecorderParameters

    def start(self) -> None:
        self._bag: BagWriter | None = None
        self._closing = ExitStack()
        self._written, self._failure = 0, ""
        self._heartbeat = self.publisher(RECORDING, String)
        self._awake_ns = deque([self.now_ns()], maxlen=_TICKS_REMEMBERED)
        gaze = topics.named("gaze")
        self._gaze = [MatchingSubscription(self, topic, **self._recording(topic)) for topic in gaze]
        self._inputs = [
            self.subscribe(topic, **self._recording(topic))
            for topic in _TOPICS
            if topic not in (*gaze, topics.SETTINGS)
        ]
        self.add_timer(_TICK_S, self._tick)
        self.add_timer(_FLUSH_S, self._upkeep)
        self.serve("~/start", FilePath, self._on_start)
        self.serve("~/finish", Trigger, self._on_finish)
        self.serve("~/abort", Trigger, self._on_abort)
        if self.settings.bag:
            self._open(self.settings.bag)

    def stop(self) -> None:
        self._on_abort(None)
        self._upkeep()

    def diagnostics(self) -> Mapping[str, object]:
        return {"bag": self._bag.path if self._bag else "", "messages": self._written}

    def _on_start(self, request: Any) -> str:
        if self._bag:
            raise HriError(f"{self._bag.path} is still being recorded")
        path = self._open(request.path)
        with self._stopping_on_failure(path):
            set_aside(path, "the recording was not finished")
        return f"recording to {path}"

    def _on_finish(self, request: Any) -> str:
        if self._bag is None:
            raise HriError("nothing is being recorded")
        path = self._close(self._bag)
        set_aside(path, None)
        return f"finished {path}"

    def _on_abort(self, request: Any) -> str:
        return f"closed {self._close(self._bag)}" if self._bag else "nothing was being recorded"

    def _open(self, name: str) -> Path:
        if not name:
            raise HriError("give the path of a new bag")
        path = Path(name).expanduser().absolute()
        self._drain()  # what came before is not this bag's
        with self._stopping_on_failure(path):
            self._bag = self._closing.enter_context(BagWriter(path))
        self._written, self._failure = 0, ""
        self._held: dict[str, list[bytes]] | None = {}
        # A new subscriber is sent the latched settings, and the inference node's present beliefs.
        self._settings_topic = self.create_subscription(
            wire.topic_class(topics.SETTINGS),
            topics.SETTINGS,
            self._guarded(self._on_settings),
            wire.LATCHED,
            raw=True,
        )
        self._closing.callback(self.destroy_subscription, self._settings_topic)
        self._note(Notice(self.now_ns(), RECORDER, NoticeKind.BEGAN))
        self._has_touch_publisher: bool | None = None
        self._tick()
        self.get_logger().info(f"recording to {path}")
        return path

    def _close(self, bag: BagWriter) -> Path:
        wire.drain(self._settings_topic)
        self._drain()
        self._release_settings()
        self._note(Notice(self.now_ns(), RECORDER, NoticeKind.ENDED))
        if self._bag is None:
            raise HriError(f"{bag.path}: its last messages could not be written")
        with self._stopping_on_failure(bag.path):
            self._bag = None
            self._closing.close()
        return bag.path

    def _on_settings(self, raw: bytes) -> None:
        if self._held is None:
            self._write(topics.SETTINGS, raw)
            return
        # The latched history reaches back into other people's sessions: keep what is in force.
        message = decode(Settings, raw)
        if message.beliefs or message.source != "inference":
            self._held[message.source] = []
        self._held.setdefault(message.source, []).append(raw)

    def _release_settings(self) -> None:
        held, self._held = self._held or {}, None
        for raws in held.values():
            for raw in raws:
                self._write(topics.SETTINGS, raw)

    def _write(self, topic: str, raw: bytes) -> None:
        if self._bag and self._held is not None and topic == topics.OBJECT_EVENTS:
            wire.drain(self._settings_topic)
            self._release_settings()
        if self._bag:
            with self._stopping_on_failure(self._bag.path):
                self._bag.write(topic, self.now_ns(), raw)
            self._written += 1

    def _recording(self, topic: str) -> dict[str, Any]:
        """How to subscribe to a topic."""
        write, on_lost = partial(self._write, topic), partial(self._on_lost, topic)
        return {"callback": write, "raw": True, "expect": "nothing", "on_lost": on_lost}

    def _drain(self) -> None:
        for subscription in (*self._inputs, *(gaze.subscription for gaze in self._gaze)):
            wire.drain(subscription)

    def _note(self, value: Notice | TouchSensing) -> None:
        self._write(topics.OF_VALUE[type(value)].name, encode(value))

    def _on_lost(self, topic: str, count: int) -> None:
        """DDS tells of a loss when the next message comes, which is soon after a stall."""
        if self._bag:
            since_ns, now_ns = self._awake_ns[0], self.now_ns()
            self._note(Notice(since_ns, RECORDER, NoticeKind.LOST, topic, count, now_ns))
            self.health.problem("lost", f"{count} messages of {topic} are missing from the bag")

    def _tick(self) -> None:
        self._awake_ns.append(self.now_ns())
        if self._bag and (is_there := has_plain_touch_publisher(self)) != self._has_touch_publisher:
            self._has_touch_publisher = is_there
            self._note(TouchSensing(self.now_ns(), RECORDER, is_there))

    def _upkeep(self) -> None:
        if self._bag:
            with self._stopping_on_failure(self._bag.path):
                self._bag.flush()
        elif self._failure:
            self.health.problem("not_recording", self._failure, error=True)
        self._heartbeat.publish(String(data=str(self._bag.path) if self._bag else ""))

    @contextmanager
    def _stopping_on_failure(self, path: Path) -> Iterator[None]:
        try:
            yield
        except (OSError, HriError) as error:
            self._bag = None
            with suppress(OSError):
                self._closing.close()
            cause = str(error) if isinstance(error, HriError) else f"{path}: {error.strerror}"
            self._failure = f"not recording: {cause}"
            raise HriError(self._failure) from None


def main() -> int:
    return run(RecorderNode)


if __name__ == "__main__":
    raise SystemExit(main())
