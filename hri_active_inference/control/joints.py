"""One arm's measured position, and the commands that move and stop it."""

from dataclasses import dataclass
from math import dist

import numpy as np

from hri_active_inference.stamps import to_ns
from hri_active_inference.values import Vectors

from .clock import Now
from .drives import Drive
from .goals import CannotMoveError
from .paths import Trajectory, unwrapped

_STILL_NS = to_ns(0.08)  # an arm that stays within a quarter of its tolerance this long is at rest
_REPEAT_NS = to_ns(0.1)
_BRAKING_NS = to_ns(0.4)  # a controller may take this long to slow down by itself
_GIVE_UP_NS = to_ns(2.0)  # by then, someone else must be moving the arm


@dataclass
class _Stop:
    began_ns: int  # all are steady
    asked_ns: int
    still_ns: int  # since when the arm has been near `still_at`
    still_at: Vectors


class Joints:
    """With Servo, the three coordinates of the hand stand for the joints."""

    def __init__(self, drive: Drive, *, tolerance: float, timeout_s: float, source: str) -> None:
        self.drive, self.tolerance = drive, tolerance
        self._timeout_ns, self._source = to_ns(timeout_s), source
        self.reported: Vectors = np.empty(0)
        self.position = self.reported  # the same, without the jump where a reading wraps round
        self.measured: Now | None = None
        self._is_commanded = False
        self._stop: _Stop | None = None

    def measure(self, position: Vectors, now: Now) -> None:
        if np.isfinite(position).all():
            self.position = unwrapped(position, self.position if self.measured else position)
            self.reported, self.measured = position, now

    def forget_turns(self) -> None:
        """Call before a plan that begins at the reported position."""
        self.position = self.reported

    def is_measured(self, now: Now) -> bool:
        measured = self.measured
        return measured is not None and now.steady_ns - measured.steady_ns <= self._timeout_ns

    def problem(self, now: Now) -> str:
        if not self.is_measured(now):
            return f"the arm's position is not being reported by {self._source}"
        return self.drive.problem()

    def is_at(self, position: Vectors) -> bool:
        return dist(self.position, position) <= self.tolerance

    @property
    def is_stopping(self) -> bool:
        return self._stop is not None

    def follow(self, trajectory: Trajectory, now: Now) -> None:
        turns = self.reported - self.position
        self._is_commanded = True
        shifted = trajectory._replace(position=trajectory.position + turns)
        self.drive.follow(shifted, self.reported, now)

    def release(self) -> None:
        """The trajectory is over, so whatever goal the controller has from now on is not ours."""
        self._is_commanded = False

    def stop(self, now: Now) -> None:
        if self._is_commanded:
            self._is_commanded = False
            self.drive.stop(self.reported)
            self._stop = _Stop(now.steady_ns, now.steady_ns, now.steady_ns, self.position)

    def check_stop(self, now: Now) -> None:
        """Repeat a stop until it has been answered and the arm is measured to be at rest."""
        stop = self._stop
        if stop is None or self.measured is None:
            return
        if dist(self.position, stop.still_at) > self.tolerance / 4:
            stop.still_at, stop.still_ns = self.position, self.measured.steady_ns
        is_still = self.measured.steady_ns - stop.still_ns >= _STILL_NS
        is_measured, waited_ns = self.is_measured(now), now.steady_ns - stop.began_ns
        if self.drive.has_stopped and (is_still or not is_measured):
            self._stop = None
        elif waited_ns > max(_GIVE_UP_NS, 2 * self._timeout_ns):
            self._stop = None
            cause = "it still moves" if is_measured and not is_still else "nothing answers"
            raise CannotMoveError(f"the arm was told again and again to stop, but {cause}")
        elif now.steady_ns - stop.asked_ns >= _REPEAT_NS and (
            waited_ns >= _BRAKING_NS or not self.drive.has_stopped
        ):
            stop.asked_ns = now.steady_ns
            is_fresh = now.steady_ns - self.measured.steady_ns <= _REPEAT_NS
            self.drive.insist(self.reported if is_fresh and not is_still else None)
