"""Synchrony windows, as a session looks them up."""

from bisect import bisect_right
from collections.abc import Callable, Iterable
from dataclasses import replace
from math import isnan, nan
from operator import attrgetter

from hri_active_inference.stamps import to_ns
from hri_active_inference.synchrony import Window

WindowSource = Callable[[int], Window | None]
"""The newest window that had closed by a stamp, as far as it is known."""

LIVE_WINDOWS = 1_500  # a minute's worth at the default hop
_MAX_OVERDUE_NS = to_ns(0.2)  # an older window than the due one stands in for no longer than this
_CLOSED = attrgetter("closed_ns")


class WindowLog:
    """A `WindowSource` of windows that were published. It keeps at least the newest `kept`."""

    def __init__(self, windows: Iterable[Window] = (), kept: int | None = None) -> None:
        self._windows: list[Window] = []
        self._kept = kept
        for window in windows:
            self.add(window)

    def __call__(self, stamp_ns: int) -> Window | None:
        closed = bisect_right(self._windows, stamp_ns, key=_CLOSED)
        return self._windows[closed - 1] if closed else None

    def add(self, window: Window) -> None:
        # After the sender's clock has gone back, what it sent before lies in the future.
        while self._windows and self._windows[-1].closed_ns >= window.closed_ns:
            self._windows.pop()
        # A value outside [0, 1] comes from another publisher, and is as good as none.
        self._windows.append(window if 0 <= window.value <= 1 else replace(window, value=nan))
        if self._kept and len(self._windows) > 2 * self._kept:
            del self._windows[: -self._kept]


class DeliveredWindows:
    """Windows as of a stamp, given the time that each needs to reach the inference node."""

    def __init__(self, source: WindowSource | None, delivery_s: float) -> None:
        self._source, self._delivery_ns = source, to_ns(delivery_s)

    def newest(self, stamp_ns: int) -> Window | None:
        return self._source(stamp_ns - self._delivery_ns) if self._source else None

    def fresh(self, stamp_ns: int) -> tuple[Window | None, bool]:
        """A window recent enough to speak for a stamp, and whether the due one is missing.

        Its `value` is what sets γ.
        """
        window = self.newest(stamp_ns)
        if window is None:
            return None, self._source is not None
        overdue_ns = stamp_ns - self._delivery_ns - window.closed_ns - window.hop_ns
        return _as_held(window) if overdue_ns <= _MAX_OVERDUE_NS else None, overdue_ns >= 0

    def has_lost_partner(self, now_ns: int, timeout_s: float) -> bool:
        """Whether the partner's gaze was once seen and is now gone, allowing for a window's age.

        Time for which self's camera was turned away on purpose does not count.
        """
        window = self.newest(now_ns)
        if window is None or window.partner_seen_ns is None:
            return False
        usual_age_ns = window.closed_ns - window.end_ns + window.hop_ns + self._delivery_ns
        seen_ns = max(window.partner_seen_ns, window.turned_away_ns or 0)
        return now_ns - usual_age_ns - seen_ns > to_ns(timeout_s)


def _as_held(window: Window) -> Window:
    # A publisher that knows nothing of `held` leaves it at 0, which a faded value never is.
    is_held = isnan(window.value) and 0 < window.held <= 1
    return replace(window, value=window.held) if is_held else window
