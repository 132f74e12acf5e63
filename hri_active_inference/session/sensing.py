"""When a touch by the partner would have been noticed."""

from hri_active_inference.stamps import to_ns
from hri_active_inference.values import TouchSensing

from .limits import MAX_SENSORS

_QUICKEST_TOUCH_NS = to_ns(0.3)  # nobody touches an object this soon after it appears


class TouchSensors:
    """Each source's last word. Touches are sensed while any source says so."""

    def __init__(self) -> None:
        self._sources: dict[str, TouchSensing] = {}
        self._last_gap_ns = 0  # the end of the latest stretch in which nothing was sensed

    def note(self, sensing: TouchSensing) -> None:
        if not self.are_sensed(sensing.stamp_ns):
            self._last_gap_ns = max(self._last_gap_ns, sensing.stamp_ns)
        self._sources.pop(sensing.source, None)
        self._sources[sensing.source] = sensing
        if len(self._sources) > MAX_SENSORS:
            del self._sources[next(iter(self._sources))]

    def forget_run(self, run_id: str) -> None:
        """A new run of the inference node has heard no heartbeat, and nothing from the last."""
        self._sources = {
            name: sensing
            for name, sensing in self._sources.items()
            if name != run_id and not sensing.valid_for_ns
        }

    def rewind(self) -> None:
        """The clock has gone back, so what was said earlier would seem to hold for too long."""
        self._last_gap_ns = 0
        for name, sensing in self._sources.items():
            if sensing.valid_for_ns:
                self._sources[name] = TouchSensing(0, name, False, sensing.valid_for_ns)

    def are_sensed(self, stamp_ns: int) -> bool:
        return any(
            sensing.sensed
            and (not sensing.valid_for_ns or stamp_ns <= sensing.stamp_ns + sensing.valid_for_ns)
            for sensing in self._sources.values()
        )

    def have_failed(self, stamp_ns: int) -> bool:
        """A sensor with a heartbeat is silent or blind, and nothing stands in for it."""
        has_heartbeat = any(sensing.valid_for_ns for sensing in self._sources.values())
        return has_heartbeat and not self.are_sensed(stamp_ns)

    def silent(self, now_ns: int) -> list[str]:
        """The sensors whose heartbeat has stopped, unless another stands in for them."""
        overdue = [
            name
            for name, sensing in self._sources.items()
            if sensing.valid_for_ns and now_ns > sensing.stamp_ns + sensing.valid_for_ns
        ]
        return [] if not overdue or self.are_sensed(now_ns) else overdue

    def covered(self, onset_ns: int, now_ns: int) -> bool:
        """Whether any touch since an object's onset would have been noticed."""
        return self._last_gap_ns <= onset_ns + _QUICKEST_TOUCH_NS and self.are_sensed(now_ns)
