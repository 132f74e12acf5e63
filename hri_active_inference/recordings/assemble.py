"""One recording from a bag or from lab files, with its trials, on one clock."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from hri_active_inference.errors import HriError
from hri_active_inference.gaze import GazeStream
from hri_active_inference.stamps import to_ns, to_seconds
from hri_active_inference.values import Agent, Glance, Look, Settings

from . import clocks
from .bags.bag import Bag, is_bag
from .bags.reader import read_inputs, refuse_empty
from .exported.index import is_export
from .mapping import SourceMap
from .recording import Recording

Offset = float | Literal["start"] | None


@dataclass(frozen=True)
class Assembled:
    recording: Recording
    offset_ns: int  # added to the source's clock

    def for_nodes(self) -> "Assembled":
        """Shifted by whole seconds if a stamp is not after 0, which to a node means no clock."""
        added_ns = clocks.offset_to_positive_ns(self.recording)
        if not added_ns:
            return self
        notes = [
            *self.recording.notes,
            f"added {to_seconds(added_ns):g} s to every time, as a stamp must be after 0",
        ]
        recording = replace(clocks.shifted(self.recording, added_ns), notes=notes)
        return Assembled(recording, self.offset_ns + added_ns)


@dataclass(frozen=True)
class Opener:
    """How to read a user's recordings. Calling it reads one. It can be pickled.

    An offset is seconds to add to those times. With `start`, the partner's first sample, or the
    trials' time 0, is put at self's first sample.
    """

    mapping: SourceMap = field(default_factory=SourceMap)
    msg_paths: Sequence[Path] = ()
    trials: Path | None = None
    trials_offset: Offset = None
    partner_offset: Offset = None
    progress: bool = False
    looks: Path | None = None

    def __call__(self, path: Path | str) -> Recording:
        return self.session(Path(path)).for_nodes().recording

    def session(self, path: Path) -> Assembled:
        """A bag, or a lab file or folder that holds both partners."""
        if is_export(path):
            from .exported.folder import read_recording  # loads pandas

            return self._finish(read_recording(path), 0)
        if path.exists() and not is_bag(path):
            recording = self._file(path, Agent.SELF)
            if not clocks.side_span_ns(recording, Agent.PARTNER):
                raise HriError(
                    f"{path}: this is one person's gaze, not a session; join it with the "
                    "partner's with `hri-aif import --self FILE --partner FILE`"
                )
            return self._finish(recording, 0)
        self.refuse_file_options([path])
        with Bag(path, self.msg_paths) as bag:
            recording = read_inputs(bag, self.mapping)
            if not self.trials:
                refuse_empty(recording)
            return self._finish(recording, bag.clock_offset_ns)

    def pair(self, paths: Mapping[Agent, Path]) -> Assembled:
        """Each side from its own file or bag, or both from one that holds both."""
        self.refuse_file_options(paths.values())
        sides: dict[Agent, Recording] = {}
        for agent, path in paths.items():
            sides[agent] = side = self._side(path, agent)
            has_both = all(clocks.side_span_ns(side, each) for each in Agent)
            if has_both and len({p.resolve() for p in paths.values()}) < len(paths):
                return self._finish(side, 0)
        looks = [look for agent, side in sides.items() for look in side.looks_of(agent)]
        own = sides.get(Agent.SELF, Recording()).with_looks(looks)
        return self._finish(
            replace(
                own,
                windows=(),
                outputs=(),
                gaze={
                    agent: _own_stream(side, paths[agent], agent)
                    for agent, side in sides.items()
                    if side.gaze or not side.looks_of(agent)
                },
                notes=list(dict.fromkeys(note for side in sides.values() for note in side.notes)),
            ),
            0,
        )

    def refuse_file_options(self, paths: Collection[Path]) -> None:
        """Rows that the user meant to leave out must not be read in silence."""
        gaze = self.mapping.gaze
        is_unused = paths and not self.looks and all(is_bag(p) or is_export(p) for p in paths)
        if is_unused and gaze and gaze.where and not gaze.by_field:
            raise HriError("--where is for files of gaze or looks; a bag's mapping takes `where`")

    def _side(self, path: Path, agent: Agent) -> Recording:
        if not is_bag(path):
            recording = self._file(path, agent)
            return recording if agent is Agent.SELF else recording.seen_by_partner()
        with Bag(path, self.msg_paths) as bag:
            return read_inputs(bag, self.mapping)

    def _file(self, path: Path, agent: Agent) -> Recording:
        from .gaze_files import read_gaze_file  # loads pandas
        from .looks import is_looks_table, read_looks
        from .recognise import UnknownLayoutError

        fields = self.mapping.gaze_of(agent) or self.mapping.gaze
        try:
            return read_gaze_file(path, fields, progress=self.progress).recording
        except UnknownLayoutError:
            if not is_looks_table(path):
                raise
        return read_looks(path, fields.where if fields else ())

    def aligned(self, recording: Recording, clock_offset_ns: int = 0) -> Recording:
        """With the partner's offset applied and the trials added. Refuses parts that never meet."""
        recording = self._align_partner(recording)
        if self.looks:
            from .looks import with_table_of_looks  # loads pandas

            where = self.mapping.gaze.where if self.mapping.gaze else ()
            recording = with_table_of_looks(recording, self.looks, clock_offset_ns, where)
        if self.trials:
            return self._add_trials(recording, self.trials, clock_offset_ns)
        return recording

    def _finish(self, recording: Recording, offset_ns: int) -> Assembled:
        return Assembled(self.aligned(recording, offset_ns), offset_ns)

    def _align_partner(self, recording: Recording) -> Recording:
        own, other = (clocks.side_span_ns(recording, agent) for agent in Agent)
        if not (own and other):
            return recording
        offset = self.partner_offset
        by_ns = own[0] - other[0] if offset == "start" else to_ns(offset or 0)
        other = (other[0] + by_ns, other[1] + by_ns)
        shared_ns = min(own[1], other[1]) - max(own[0], other[0])
        spans = f"self's gaze runs {_spelt(own)} and the partner's {_spelt(other)}"
        if shared_ns < 0:
            raise HriError(
                f"{spans}, so they never overlap. Give `--partner-offset start` if both began "
                "together, or the seconds to add to the partner's clock"
            )
        notes = [*recording.notes]
        if 2 * shared_ns < min(own[1] - own[0], other[1] - other[0]):
            notes.append(f"{spans}; are they on one clock?")
        return replace(clocks.partner_shifted(recording, by_ns), notes=notes)

    def _add_trials(self, recording: Recording, path: Path, clock_offset_ns: int) -> Recording:
        from .trials import read_trials  # loads pandas

        trials = read_trials(path)
        gaze = clocks.span_ns(Recording(recording.gaze, other_inputs=recording.of(Look)))
        if self.trials_offset != "start":
            trials = clocks.shifted(trials, clock_offset_ns + to_ns(self.trials_offset or 0))
        elif gaze:
            trials = clocks.shifted(trials, (clocks.side_span_ns(recording, Agent.SELF) or gaze)[0])
        notes = [*recording.notes, *trials.notes]
        if gaze:
            outside = sum(
                event.stamp_ns > gaze[1] or event.stamp_ns + event.duration_ns < gaze[0]
                for event in trials.events
            )
            if outside == len(trials.events):
                raise HriError(
                    f"{path}: its trials run {_spelt(clocks.span_ns(trials) or gaze)} and the gaze "
                    f"{_spelt(gaze)}. Give `--trials-offset start` if they count from the first "
                    "sample, or the seconds to add to their times"
                )
            notes += [f"{path}: {outside} trials lie outside the gaze's time"] * bool(outside)
        if recording.events:
            notes.append(
                f"{path} replaces {len(recording.events)} recorded events and their touches"
            )
        # Recorded touches can serve the table's trials only if they named no others.
        kept = None if recording.events else recording.touches
        touches = kept if trials.touches is None else trials.touches
        return replace(
            recording,
            events=trials.events,
            touches=touches,
            other_inputs=[
                v for v in recording.other_inputs if isinstance(v, Settings | Look | Glance)
            ],
            outputs=(),
            notes=notes,
        )


def _own_stream(recording: Recording, path: Path, agent: Agent) -> GazeStream:
    """That side's gaze; or the only one, as a bag of one person may be given for either side."""
    if agent not in recording.gaze and len(recording.gaze) != 1:
        raise HriError(f"{path}: it holds no gaze that is recognised; see `hri-aif info`")
    return recording.gaze.get(agent) or recording.gaze[agent.other]


def _spelt(span: clocks.Span) -> str:
    return f"from {to_seconds(span[0]):.3f} s to {to_seconds(span[1]):.3f} s"
