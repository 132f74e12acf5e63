"""Takes an arm along one move: slowly near a hand, not at all before one, and then on."""

from hri_active_inference.errors import HriError
from hri_active_inference.stamps import to_ns, to_seconds

from .clock import Now
from .joints import Joints
from .keep_away import KeepAway
from .paths import Path
from .plan import Move

OFF_PATH = 5  # tolerances; an arm farther than this from its path was moved by someone else
_CLEAR_NS = to_ns(0.2)  # how long the way must have been clear before the arm speeds up
_WORTH_SPEEDING_UP_S = 0.3  # of the move; each new goal jolts an arm that lags


class OffPathError(HriError):
    pass


class Following:
    """It begins wherever on the move the arm is."""

    def __init__(self, move: Move, joints: Joints, keep_away: KeepAway, lag_s: float) -> None:
        self._path, self._joints, self._keep_away, self._lag_s = (
            Path(move),
            joints,
            keep_away,
            lag_s,
        )
        self.pace = 0.0
        self._stepped_ns = 0  # steady, as is the next
        self._held_back_ns: int | None = None  # when the pace last had to be this low
        self._ended_ns: int | None = None  # when the commands reached the end, on ROS time

    @property
    def is_at_end(self) -> bool:
        return self._joints.is_at(self._path.move.position[-1])

    def step(self, now: Now, *, until_contact: bool = False) -> bool:
        """Whether the arm has arrived, as measured."""
        joints = self._joints
        unattended_s, self._stepped_ns = to_seconds(now.steady_ns - self._stepped_ns), now.steady_ns
        if self.pace and unattended_s > joints.drive.patience_s:
            self._halt(now)  # and go on from wherever that is
        if joints.is_stopping:
            return False
        if self.pace:
            self._track(now, until_contact=until_contact)
        is_over = self._ended_ns is not None or not self.pace
        if self.is_at_end and is_over and not until_contact:
            joints.release()
            return True
        if self._ended_ns is None:
            self._set_pace(now)
        return False

    def _track(self, now: Now, *, until_contact: bool) -> None:
        joints = self._joints
        allowed = joints.tolerance + self._path.top_speed * self._lag_s
        if joints.drive.step(joints.reported, allowed, now) and self._ended_ns is None:
            self._ended_ns = now.ros_ns
        if self._ended_ns is None or joints.measured is None:
            return
        if to_seconds(joints.measured.ros_ns - self._ended_ns) > self._lag_s:
            if not self.is_at_end:
                raise joints.drive.does_not_follow()
            if until_contact:
                raise HriError("the arm arrived, but felt no contact")

    def _set_pace(self, now: Now) -> None:
        path, joints = self._path, self._joints
        time_s, off_path = path.locate(joints.position)
        pace = self._keep_away.pace(path, time_s, self.pace, now)
        if pace <= self.pace:
            self._held_back_ns = now.steady_ns
        elif self._held_back_ns is not None and (
            now.steady_ns - self._held_back_ns < _CLEAR_NS
            or (self.pace and path.duration_s - time_s < _WORTH_SPEEDING_UP_S)
        ):
            return
        if pace == self.pace:
            return
        if not pace:
            self._halt(now)
            return
        before = self.pace
        if not before and off_path > OFF_PATH * joints.tolerance:
            raise OffPathError("the arm is not on its path; someone else may have moved it")
        if not before and joints.is_at(path.move.position[0]):
            time_s, before = 0.0, pace  # the move itself starts from rest
        joints.follow(path.trajectory(joints.position, time_s, (before, pace)), now)
        self.pace, self._held_back_ns = pace, now.steady_ns

    def _halt(self, now: Now) -> None:
        self._joints.stop(now)
        self.pace, self._ended_ns = 0.0, None
