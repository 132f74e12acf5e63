"""The parts of a recording that lie between its long pauses. Nothing is measured in a pause."""

from dataclasses import dataclass

import numpy as np

from hri_active_inference.errors import HriError
from hri_active_inference.stamps import NS_PER_S, to_ns
from hri_active_inference.values import Stamps

LONGEST_PAUSE_NS = to_ns(600.0)  # a shorter one stays inside its stretch, as unknown values
MOST_HOPS = 5_000_000  # 55 hours at the default hop


class SeriesError(HriError, ValueError):
    """What was given cannot be two recordings on one clock."""


@dataclass(frozen=True, eq=False)
class Stretches:
    starts: Stamps
    ends: Stamps

    @classmethod
    def covering(cls, starts: Stamps, ends: Stamps) -> "Stretches":
        """Of intervals in any order. A sample is one that ends where it starts."""
        starts, ends = np.sort(starts, kind="stable"), np.sort(ends, kind="stable")
        before = np.flatnonzero(starts[1:] - LONGEST_PAUSE_NS > ends[:-1])
        return cls(np.append(starts[:1], starts[before + 1]), np.append(ends[before], ends[-1:]))

    def hops(self, hop_ns: int) -> Stamps:
        """Every multiple of the hop that lies in a stretch."""
        firsts, stops = -(-self.starts // hop_ns), self.ends // hop_ns + 1
        if (stops - firsts).sum() > MOST_HOPS:
            raise self._refusal(f"which is more than {MOST_HOPS:,} hops")
        return np.concatenate([firsts[:0], *map(np.arange, firsts, stops)]) * hop_ns

    def check_clock(self, a: Stamps, b: Stamps, hop_ns: int) -> None:
        """Refuse partners' stamps that span days, unless some stretch holds two of each."""
        if not (len(a) and len(b)) or int(self.ends[-1]) - int(self.starts[0]) < MOST_HOPS * hop_ns:
            return
        counts = [np.bincount(self._index(stamps), minlength=len(self.ends)) for stamps in (a, b)]
        if not ((np.minimum(*counts) > 1) & (self.ends > self.starts)).any():
            raise self._refusal("and the two partners are never recorded together")

    def _refusal(self, why: str) -> SeriesError:
        first_s, last_s = self.starts[0] / NS_PER_S, self.ends[-1] / NS_PER_S
        return SeriesError(
            f"the times run from {first_s:g} s to {last_s:g} s, {why}; "
            "check the unit of time, and that both share a clock"
        )

    def rolled(self, stamps: Stamps, share: float) -> Stamps:
        """Later by a share of their own stretch. What passes its end comes round to its start."""
        index = self._index(stamps)
        starts, lengths = self.starts[index], np.maximum(1, self.ends - self.starts)[index]
        moved: Stamps = stamps - starts + np.rint(share * lengths).astype(np.int64)
        return np.asarray(starts + moved % lengths)

    def rolled_rows(self, stamps: Stamps, share: float) -> Stamps:
        """The row numbers of rising stamps, each stretch's rolled round by a share of them."""
        parts = np.split(np.arange(len(stamps)), stamps.searchsorted(self.starts[1:]))
        return np.concatenate([np.roll(rows, round(share * len(rows))) for rows in parts])

    def _index(self, stamps: Stamps) -> Stamps:
        return self.starts.searchsorted(stamps, side="right") - 1
