"""The simulated controllers, behind the actions and topics that ros2_control's have."""

from collections.abc import Callable
from typing import Any

from control_msgs import msg as control_messages
from control_msgs.action import FollowJointTrajectory, GripperCommand
from control_msgs.msg import JointTrajectoryControllerState
from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from hri_active_inference.control import topics
from hri_active_inference.control.goals import Goal, GoalState
from hri_active_inference.control.gripper import GripCommand
from hri_active_inference.control.paths import Trajectory
from hri_active_inference.control.simulated_arm import SimulatedTrajectoryController
from hri_active_inference.control.simulated_gripper import SimulatedGripperController
from hri_active_inference.errors import HriError
from hri_active_inference.nodes.common import wire
from hri_active_inference.stamps import to_ns

_FEEDBACK_NS = to_ns(0.05)
_RESULT_KEPT_S = 10
_SLIDER = getattr(control_messages, "SpeedScalingFactor", None)  # Humble has no speed scaling


class _GoalServer:
    """An action whose goals the core decides. Nothing waits, so one thread serves it."""

    def __init__(
        self,
        node: Node,
        name: str,
        kind: Any,
        *,
        accepts: Callable[[Any], bool],
        send: Callable[[Any], Goal],
        cancel: Callable[[Goal], object],
        result: Callable[[Goal], Any],
    ) -> None:
        self._send, self._cancel, self._result = send, cancel, result
        self.open: dict[bytes, tuple[Any, Goal]] = {}  # each goal with its handle, by its id
        self._ended: dict[bytes, Goal] = {}
        self._server = ActionServer(
            node,
            kind,
            node.resolve_topic_name(name),
            self._answer,
            goal_callback=lambda r: GoalResponse.ACCEPT if accepts(r) else GoalResponse.REJECT,
            handle_accepted_callback=self._on_accepted,
            cancel_callback=self._on_cancel,
            result_timeout=_RESULT_KEPT_S,
        )

    def answer_ended(self) -> None:
        for key, (handle, goal) in list(self.open.items()):
            if not goal.is_open:
                self._ended[key] = self.open.pop(key)[1]
                handle.execute()

    def close(self) -> None:
        self.open.clear()
        self._server.destroy()

    def _on_accepted(self, handle: Any) -> None:
        self.open[bytes(handle.goal_id.uuid)] = handle, self._send(handle.request)

    def _on_cancel(self, handle: Any) -> CancelResponse:
        if entry := self.open.get(bytes(handle.goal_id.uuid)):
            self._cancel(entry[1])
        return CancelResponse.ACCEPT

    def _answer(self, handle: Any) -> Any:
        goal = self._ended.pop(bytes(handle.goal_id.uuid))
        if handle.is_cancel_requested:
            handle.canceled()
        elif goal.state is GoalState.SUCCEEDED:
            handle.succeed()
        else:
            handle.abort()
        return self._result(goal)


class TrajectoryServer:
    """Call `publish` after the controller's `update`, at 20 Hz or more, and `close` at the end.

    Args:
        name: the controller's, such as `arm_left_controller`.
        refuse: told why a trajectory is refused.
    """

    def __init__(
        self,
        node: Node,
        name: str,
        controller: SimulatedTrajectoryController,
        refuse: Callable[[str], object],
    ) -> None:
        self._node, self._controller, self._refuse = node, controller, refuse
        self._reported_ns = 0
        self._goals = _GoalServer(
            node,
            f"{name}/{topics.FOLLOW_TRAJECTORY}",
            FollowJointTrajectory,
            accepts=lambda goal: controller.is_active and self._read(goal.trajectory) is not None,
            send=self._on_goal,
            cancel=controller.cancel,
            result=self._result,
        )
        self._states = node.create_publisher(
            JointTrajectoryControllerState, f"{name}/{topics.CONTROLLER_STATE}", 1
        )
        commands, slider = f"{name}/{topics.TRAJECTORY_TOPIC}", f"{name}/{topics.SPEED_SCALING}"
        self._subscriptions = [
            node.create_subscription(
                JointTrajectory, commands, self._on_trajectory, qos_profile_sensor_data
            ),
        ]
        if _SLIDER:
            self._subscriptions.append(
                node.create_subscription(_SLIDER, slider, self._on_slider, wire.NEWEST)
            )

    def publish(self, now_ns: int) -> None:
        self._goals.answer_ended()
        controller = self._controller
        if not controller.is_active or 0 <= now_ns - self._reported_ns < _FEEDBACK_NS:
            return
        self._reported_ns = now_ns
        about = {"header": wire.header(now_ns), "joint_names": controller.joints}
        desired = JointTrajectoryPoint(positions=controller.command.tolist())
        actual = JointTrajectoryPoint(positions=controller.position.tolist())
        state = JointTrajectoryControllerState(reference=desired, feedback=actual, **about)
        if _SLIDER:
            state.speed_scaling_factor = float(controller.speed_scaling)
        self._states.publish(state)
        for handle, goal in self._goals.open.values():
            if goal.feedback:  # else the command is still that of the goal before
                feedback = FollowJointTrajectory.Feedback(desired=desired, actual=actual, **about)
                handle.publish_feedback(feedback)

    def close(self) -> None:
        self._goals.close()
        self._node.destroy_publisher(self._states)
        for subscription in self._subscriptions:
            self._node.destroy_subscription(subscription)

    def _read(self, message: Any) -> Trajectory | None:
        try:
            return self._controller.read(message, self._node.get_clock().now().nanoseconds)
        except HriError as error:
            self._refuse(str(error))
            return None

    def _on_goal(self, request: Any) -> Goal:
        trajectory = self._read(request.trajectory)
        return self._controller.send(trajectory) if trajectory else Goal(GoalState.ABORTED)

    def _on_trajectory(self, message: Any) -> None:
        if trajectory := self._read(message):
            self._controller.follow(trajectory)

    def _on_slider(self, message: Any) -> None:
        if message.factor >= 0:
            self._controller.speed_scaling = message.factor

    @staticmethod
    def _result(goal: Goal) -> Any:
        result = FollowJointTrajectory.Result(error_string=goal.result or "")
        if goal.state is GoalState.ABORTED:
            result.error_code = result.INVALID_GOAL
        return result


class GripperServer:
    """Call `publish` after the controller's `update`, and `close` at the end."""

    def __init__(self, node: Node, action: str, controller: SimulatedGripperController) -> None:
        self._goals = _GoalServer(
            node,
            action,
            GripperCommand,
            accepts=lambda goal: True,
            send=lambda g: controller.send(GripCommand(g.command.position, g.command.max_effort)),
            cancel=controller.cancel,
            result=self._result,
        )

    def publish(self) -> None:
        self._goals.answer_ended()

    def close(self) -> None:
        self._goals.close()

    @staticmethod
    def _result(goal: Goal) -> Any:
        position, stalled, reached_goal = goal.result
        return GripperCommand.Result(
            position=float(position), stalled=stalled, reached_goal=reached_goal
        )
