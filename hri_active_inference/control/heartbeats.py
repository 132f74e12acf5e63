"""Whether the nodes that an arm depends on are still there."""

from hri_active_inference.stamps import to_ns
from hri_active_inference.values import TouchSensing

from .clock import Now


class Heartbeats:
    def __init__(self, timeout_s: float) -> None:
        self._timeout_ns = to_ns(timeout_s)
        self._gamma_until_ns: int | None = None  # steady, as is the next
        self._sensing_until_ns: int | None = None  # None while no sensor has promised a heartbeat

    def on_gamma(self, now: Now) -> None:
        self._gamma_until_ns = now.steady_ns + self._timeout_ns

    def on_sensing(self, sensing: TouchSensing, now: Now) -> None:
        if sensing.valid_for_ns > 0:
            until_ns = now.steady_ns + sensing.valid_for_ns
            self._sensing_until_ns = max(until_ns, self._sensing_until_ns or 0)

    def forget_sensors(self, now: Now) -> None:
        """A sensor that has fallen silent is no longer waited for."""
        if self._sensing_until_ns is not None and now.steady_ns > self._sensing_until_ns:
            self._sensing_until_ns = None

    def silent(self, now: Now) -> str:
        """The topic that has fallen silent, if any."""
        if self._gamma_until_ns is None or now.steady_ns > self._gamma_until_ns:
            return "gamma"
        if self._sensing_until_ns is not None and now.steady_ns > self._sensing_until_ns:
            return "touch_sensing"
        return ""
