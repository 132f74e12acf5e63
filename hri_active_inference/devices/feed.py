"""The promise that every source keeps: new gaze, or invalid gaze, but never old gaze."""

from collections.abc import Callable

import numpy as np

from hri_active_inference.gaze import GazeStream, NoGazeError
from hri_active_inference.gaze.stream import NO_GAZE, UNKNOWN, rays
from hri_active_inference.stamps import to_ns, to_seconds

from .source import Clock, GazeSource

_INVALID_EVERY_NS = to_ns(0.05)
_SILENCE_NS = to_ns(2.0)
_MAX_LEAD_NS, _MAX_AGE_NS = to_ns(1.0), to_ns(5.0)


class Feed:
    """A source's samples with rising stamps, and invalid ones while it is silent.

    `report` hears why there is no gaze, again and again for as long as that lasts. `silence` is
    what it hears of a source that gives neither samples nor a reason.
    """

    def __init__(
        self,
        source: GazeSource,
        clock: Clock,
        timeout_s: float,
        report: Callable[[str], object],
        silence: str = "",
    ) -> None:
        self.tracking = False  # a valid sample has come since the last silence
        self._source, self._clock, self._report = source, clock, report
        self._timeout_ns, self._silence = to_ns(timeout_s), silence
        self._heard_ns = clock()  # when a new sample last arrived
        self._arrived_ns = self._heard_ns  # or any sample, or a reason for none
        self._captured_ns = self._sent_ns = 0  # the newest stamp from the source, and given out
        self._frame_id = ""

    def read(self) -> GazeStream:
        try:
            samples, silence = self._source.read(), self._silence
        except NoGazeError as error:
            samples, silence = NO_GAZE, ""
            self._report(str(error))
        now_ns = self._clock()
        if len(samples) or not silence or not self._arrived_ns:  # a simulated clock starts at 0
            self._arrived_ns = now_ns
        if len(samples) and len(samples := self._new(samples, now_ns)):
            self._heard_ns, self._frame_id = now_ns, samples.frame_id
            self.tracking = self.tracking or bool(samples.valid.any())
            if samples.stamp_ns[0] <= self._sent_ns:  # a slow source is back, behind invalid ones
                samples = samples[samples.stamp_ns > self._sent_ns]
            self._sent_ns = max(self._sent_ns, self._captured_ns)
            return samples
        if now_ns - self._heard_ns < self._timeout_ns:
            return NO_GAZE
        self.tracking = False
        if now_ns - self._sent_ns < _INVALID_EVERY_NS:
            return NO_GAZE
        if silence and now_ns - self._arrived_ns > _SILENCE_NS:
            self._report(silence)
        self._sent_ns = now_ns
        return rays([now_ns], [UNKNOWN], self._frame_id)

    def _new(self, samples: GazeStream, now_ns: int) -> GazeStream:
        ages = now_ns - samples.stamp_ns
        plausible = (ages >= -_MAX_LEAD_NS) & (ages <= _MAX_AGE_NS)
        if not plausible.all():
            age_s = to_seconds(int(ages[~plausible][0]))
            self._report(
                f"gaze is stamped {abs(age_s):.1f} s {'behind' if age_s > 0 else 'ahead of'} this "
                "computer's clock; synchronise the clocks, and set use_sim_time alike everywhere"
            )
            samples = samples[plausible]
        newest = np.maximum.accumulate(np.append(self._captured_ns, samples.stamp_ns))
        self._captured_ns = int(newest[-1])
        rising = newest[1:] > newest[:-1]
        return samples if rising.all() else samples[rising]
