"""A recording's synchrony: as it was measured live, or else measured again from gaze and looks."""

from bisect import bisect_right

from hri_active_inference import synchrony
from hri_active_inference.parameters.synchrony import SynchronyParameters
from hri_active_inference.recordings import Recording
from hri_active_inference.session import WindowSource
from hri_active_inference.session.windows import WindowLog
from hri_active_inference.values import Glance, Look

from .recorded_settings import Config, is_as_recorded, synchrony_settings


def uses_recorded_windows(recording: Recording, config: Config) -> bool:
    """The live node had gaze from before the bag began, and may have missed some that is in it."""
    return bool(recording.windows) and is_as_recorded(recording, config, "synchrony")


def can_be_measured(recording: Recording) -> bool:
    return bool(recording.gaze or recording.of(Look))


def windows_of(recording: Recording, config: Config) -> WindowSource | None:
    if uses_recorded_windows(recording, config):
        return WindowLog(recording.windows)
    return MeasuredWindows(recording, config) if can_be_measured(recording) else None


class MeasuredWindows:
    """Worked out only where they are asked for, which must be in order of time.

    As live, each run of the synchrony node starts with no history.
    """

    def __init__(self, recording: Recording, config: Config) -> None:
        self._recording = recording
        self._runs = synchrony_settings(recording, config)
        self._starts = [run.stamp_ns for run in self._runs]
        self._engines: dict[int, synchrony.Engine] = {}

    def __call__(self, stamp_ns: int) -> synchrony.Window:
        run = max(0, bisect_right(self._starts, stamp_ns) - 1)
        window = self._engine(run).newest(stamp_ns)
        if run and window.closed_ns < self._starts[run]:  # its first window has yet to close
            return self(self._starts[run] - 1)
        return window

    def closed_by(self, stamp_ns: int) -> list[synchrony.Window]:
        """All since the last call, as a live node publishes them: many times faster than singly."""
        run = max(0, bisect_right(self._starts, stamp_ns) - 1)
        if run and run not in self._engines:
            earlier = self.closed_by(self._starts[run] - 1)
            self._engine(run).close(self._starts[run] - 1)
            return earlier + self.closed_by(stamp_ns)
        return self._engine(run).close(stamp_ns)

    def _engine(self, run: int) -> synchrony.Engine:
        if run not in self._engines:
            engine = synchrony.Engine(SynchronyParameters.pick(self._runs[run].parameters))
            for agent, stream in self._recording.gaze.items():
                engine.add(agent, stream[stream.stamp_ns >= self._starts[run]] if run else stream)
            for value in self._recording.other_inputs:
                is_heard = not run or value.stamp_ns >= self._starts[run]
                if is_heard and isinstance(value, Look | Glance):
                    engine.note(value)
            self._engines = {n: e for n, e in self._engines.items() if n == run - 1} | {run: engine}
        return self._engines[run]
