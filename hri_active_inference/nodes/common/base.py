"""The lifecycle that every node shares, and the hooks that it calls."""

import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, ClassVar, get_type_hints

from rcl_interfaces.msg import SetParametersResult
from rclpy.clock import Clock, ClockType
from rclpy.lifecycle import LifecycleNode, LifecycleState, TransitionCallbackReturn
from rclpy.parameter import Parameter
from rclpy.publisher import Publisher
from rclpy.qos import QoSProfile
from rclpy.subscription import Subscription, SubscriptionEventCallbacks  # Humble has it only here

from hri_active_inference.errors import HriError
from hri_active_inference.messages import codec
from hri_active_inference.parameters import Parameters
from hri_active_inference.parameters.config import Entry
from hri_active_inference.stamps import to_seconds

from . import wire
from .clock import JumpDetector
from .health import Expect, Health, InputHealth
from .ros_parameters import RosParameters
from .status import StatusPublisher

_REPORT_PERIOD_S = 0.5


class ManagedNode(LifecycleNode):
    """A lifecycle node whose subclasses fill in the hooks below.

    What `publisher`, `subscribe`, `serve` and `add_timer` make works until the step that made it is
    undone: from `configure` until clean-up, from `start` until deactivation. A hook that raises
    fails its transition and is undone; an `HriError` in a callback becomes a diagnostic.
    """

    NAME: ClassVar[str]
    url = ""  # of the page that the node serves, if any
    settings: Parameters  # there from `configure` on; the type that a node gives it declares them

    def __init__(self, given: Sequence[Entry] = (), **options: Any) -> None:
        """`given` are the settings from the command line, and `options` are rclpy's."""
        self._polled: set[Subscription] = set()
        self.ros_parameters = RosParameters(self, get_type_hints(type(self))["settings"], given)
        super().__init__(
            self.NAME,
            parameter_overrides=self.ros_parameters.overrides(),
            allow_undeclared_parameters=True,  # so that `check_change` can say why it refuses them
            **options,
        )
        self.ros_parameters.declare()
        self.health, self.status = Health(self), StatusPublisher(self)
        self.state = "unconfigured"
        self._input_health: dict[Subscription, InputHealth] = {}
        self._undo: list[list[Callable[[], object]]] = []
        self._actions: dict[str, Callable[[Any], str] | None] = {}  # by service; None if undone
        self._steady = Clock(clock_type=ClockType.STEADY_TIME)
        self._jumps = JumpDetector(self.ros_ns())
        self.create_timer(_REPORT_PERIOD_S, self._report_state, clock=self._steady)
        self.add_on_set_parameters_callback(self._on_set_parameters)
        self._survive_invalid_transitions()

    # Hooks

    def configure(self) -> None:
        """Configure: read `self.settings`, compile kernels, make publishers."""

    def start(self) -> None:
        """Activate: open devices, subscribe, start timers."""

    def stop(self) -> None:
        """Deactivate, or Ctrl-C: call off what is under way. Publishers still work."""

    def on_parameters(self) -> None:
        """A live setting in `self.settings` has changed while active."""

    def clock_jumped(self, *, backward: bool) -> None:
        """The clock has jumped while active. `now_ns` calls this before it returns the new time."""

    def diagnostics(self) -> Mapping[str, object]:
        """What to show on `/diagnostics` while active. NaN and None show as unknown."""
        return {}

    def is_ready(self) -> bool:
        """Whether the active node has all that it needs to do its work."""
        return True

    # For hooks to call

    def ros_ns(self) -> int:
        """ROS time as it stands, for any thread; `now_ns` is for the executor's alone."""
        return int(self.get_clock().now().nanoseconds)

    def now_ns(self) -> int:
        """ROS time, which falls only by a jump. It is 0 until a simulated clock starts."""
        step_ns = self._jumps.advance(self.ros_ns())
        now_ns = self._jumps.now_ns
        if step_ns and self.state == "active":
            self.health.problem("clock_jump", f"the clock jumped by {to_seconds(step_ns):+.2f} s")
            self.clock_jumped(backward=step_ns < 0)
        return now_ns

    def publisher(self, topic: str, kind: Any = None, qos: QoSProfile | None = None) -> Publisher:
        """`kind` and `qos` default to those of the package's topic of this name."""
        if kind is None and wire.topic(topic).role != "gaze":
            codec.warm_up(wire.topic(topic).value)
        made = self.create_publisher(
            kind or wire.topic_class(topic), topic, qos or wire.topic_qos(topic)
        )
        self.on_undo(lambda: self.destroy_publisher(made))
        return made

    def subscribe(
        self,
        topic: str,
        callback: Callable[[Any], object],
        kind: Any = None,
        qos: QoSProfile | None = None,
        *,
        raw: bool = False,
        expect: Expect = "publisher",
        on_lost: Callable[[int], object] | None = None,
    ) -> Subscription:
        """Subscribe, count the messages, and keep warning while `expect` is not met.

        `on_lost` is told how many messages were sent to this subscription and never came.
        """
        expect = expect if self.get_parameter("expect_inputs").value else "nothing"
        health = InputHealth(self.resolve_topic_name(topic), expect)
        guarded = self._guarded(callback)

        def on_message(message: Any) -> None:
            health.count += 1
            guarded(message)

        lost = on_lost and self._guarded(lambda event: on_lost(event.total_count_change))
        made = self.create_subscription(
            kind or wire.topic_class(topic),
            topic,
            on_message,
            qos or wire.topic_qos(topic),
            raw=raw,
            event_callbacks=SubscriptionEventCallbacks(message_lost=lost),
        )
        self.health.inputs.append(health)
        self._input_health[made] = health
        self.on_undo(lambda: self.unsubscribe(made))
        return made

    def poll_only(self, subscription: Subscription) -> None:
        """Leave its messages with DDS until `wire.drain`: waking for each costs far more."""
        self._polled.add(subscription)

    @property
    def subscriptions(self) -> Iterator[Subscription]:
        """Those that the executor waits on."""
        return (each for each in super().subscriptions if each not in self._polled)

    def unsubscribe(self, subscription: Subscription) -> None:
        self._polled.discard(subscription)
        if health := self._input_health.pop(subscription, None):
            self.health.inputs.remove(health)
            self.destroy_subscription(subscription)

    def subscribe_values(
        self,
        topic: str,
        callback: Callable[[Any], object],
        qos: QoSProfile | None = None,
        *,
        expect: Expect = "publisher",
    ) -> Subscription:
        """Subscribe to one of the package's topics, for its core values."""
        kind = wire.topic(topic).value
        codec.warm_up(kind)
        return self.subscribe(
            topic, lambda raw: callback(codec.decode(kind, raw)), qos=qos, raw=True, expect=expect
        )

    def serve(self, name: str, kind: Any, action: Callable[[Any], str]) -> None:
        """Offer a service that answers `success` and `message`: `action`'s text, or its refusal."""

        def on_request(request: Any, response: Any) -> Any:
            try:
                if (present := self._actions[name]) is None:
                    raise HriError(f"the node is {self.state}")
                response.message, response.success = present(request), True
            except HriError as error:
                response.message = str(error)
                self.health.problem("request_refused", f"{name}: {error}")
            return response

        # The service stays: rclpy would raise on answering a request that was already queued.
        if name not in self._actions:
            self.create_service(kind, name, on_request)
        self._actions[name] = action
        self.on_undo(lambda: self._actions.update({name: None}))

    def add_timer(self, period_s: float, callback: Callable[[], object]) -> None:
        """Call on steady time, so that watchdogs run on while `/clock` stops or jumps."""
        guarded = self._guarded(callback)
        # Kilted passes a TimerInfo to any callback that can take an argument.
        made = self.create_timer(period_s, lambda: guarded(), clock=self._steady)
        self.on_undo(lambda: self.destroy_timer(made))

    def on_undo(self, action: Callable[[], object]) -> None:
        """Run `action` when the present step is undone, such as to release a device."""
        self._undo[-1].append(action)

    # Lifecycle

    def on_configure(self, state: LifecycleState) -> TransitionCallbackReturn:
        def read_and_configure() -> None:
            self.settings = self.ros_parameters.read()
            self.configure()

        return self._step_up(read_and_configure, "inactive")

    def on_activate(self, state: LifecycleState) -> TransitionCallbackReturn:
        return self._step_up(self.start, "active")

    def on_deactivate(self, state: LifecycleState) -> TransitionCallbackReturn:
        self._attempt(self.stop)
        self._step_down()
        self.state = "inactive"
        return TransitionCallbackReturn.SUCCESS

    def on_cleanup(self, state: LifecycleState) -> TransitionCallbackReturn:
        self._step_down()
        self.state = "unconfigured"
        return TransitionCallbackReturn.SUCCESS

    def on_shutdown(self, state: LifecycleState) -> TransitionCallbackReturn:
        if self.state == "active":
            self.on_deactivate(state)
            for publisher in self.publishers:  # its last words, such as a stop, must get out
                publisher.wait_for_all_acked(wire.LAST_WORDS)
        if self.state == "inactive":
            self.on_cleanup(state)
        self.state = "finalized"
        return TransitionCallbackReturn.SUCCESS

    def _step_up(self, hook: Callable[[], None], state: str) -> TransitionCallbackReturn:
        self._undo.append([])
        if not self._attempt(hook):
            self._step_down()
            return TransitionCallbackReturn.FAILURE
        self.state = state
        if state == "active":
            self.get_logger().info("active")
        return TransitionCallbackReturn.SUCCESS

    def _step_down(self) -> None:
        step = self._undo.pop()
        while step:
            self._attempt(step.pop())

    def _attempt(self, action: Callable[[], object]) -> bool:
        # rclpy would swallow the exception without a word.
        try:
            action()
        except Exception as error:
            text = str(error) if isinstance(error, HriError) else traceback.format_exc()
            self.health.problem("transition_failed", text, error=True, always_log=True)
            return False
        return True

    def _survive_invalid_transitions(self) -> None:
        # Asked for a transition that its state lacks, rclpy raises through the executor.
        service = self._service_change_state
        change_state = service.callback

        def on_request(request: Any, response: Any) -> Any:
            try:
                return change_state(request, response)
            except RuntimeError:
                text = f"transition {request.transition.id} is not possible while {self.state}"
                self.health.problem("invalid_transition", text)
                return response

        service.callback = on_request

    def _guarded(self, callback: Callable[..., object]) -> Callable[..., None]:
        step = self._undo[-1]  # empty once it is undone

        def run(*arguments: Any) -> None:
            if not step:  # the events executor still runs what it had queued by then
                return
            try:
                callback(*arguments)
            except HriError as error:
                self.health.problem("refused", str(error))

        return run

    def _on_set_parameters(self, changes: list[Parameter]) -> SetParametersResult:
        try:
            running = self.state != "unconfigured"
            changed = self.ros_parameters.check_change(changes, running=running)
        except HriError as error:
            return SetParametersResult(successful=False, reason=str(error))
        if changed is not None:
            self.settings = changed
            if self.state == "active":
                self.on_parameters()
        return SetParametersResult(successful=True)

    def _report_state(self) -> None:
        is_active = self.state == "active"
        self.status.publish(self.state, ready=is_active and self.is_ready(), url=self.url)
        values = dict(self.diagnostics()) if is_active else {}
        values |= {f"{topic} subscribers": n for topic, n in self.status.subscribers().items()}
        self.health.publish(self.state, values, self.ros_ns())
