"""Tells a jump of ROS time from its ordinary passing."""

import time

from hri_active_inference.stamps import to_ns

_JUMP_BACK_NS = to_ns(0.25)  # time holds still through a smaller step back
_JUMP_AHEAD_NS = to_ns(1.0)


class JumpDetector:
    def __init__(self, ros_ns: int) -> None:
        self.now_ns = ros_ns  # falls only by a jump
        self._steady_ns = time.monotonic_ns()

    def advance(self, ros_ns: int) -> int:
        """Take a reading, and return by how much it jumped, or 0. A clock's start is no jump."""
        steady_ns = time.monotonic_ns()
        step_ns, elapsed_ns = ros_ns - self.now_ns, steady_ns - self._steady_ns
        if -_JUMP_BACK_NS < step_ns < 0:
            return 0
        was_running = self.now_ns > 0
        self.now_ns, self._steady_ns = ros_ns, steady_ns
        jumped = step_ns < 0 or step_ns - elapsed_ns > _JUMP_AHEAD_NS
        return step_ns if jumped and was_running else 0
