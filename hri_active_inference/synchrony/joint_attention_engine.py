"""Whether two partners look at the same objects, as their looks come in.

Ten times a second, each partner's object is matched with what the other looked at within the lag
(cross-recurrence). The fading sum of matches is ranked among the sums that the same looks give
against the other's looks of 5 to 64 s earlier. That keeps what each likes to look at and removes
the timing, so 0.5 is chance however many objects there are.
"""

from collections.abc import Hashable
from dataclasses import dataclass
from heapq import heappop, heappush
from itertools import count
from math import exp, nan, sqrt
from typing import Any
from zlib import crc32

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hri_active_inference.errors import HriError
from hri_active_inference.jit import inlined, kernel
from hri_active_inference.parameters.scene import JointAttentionParameters
from hri_active_inference.stamps import NS_PER_S
from hri_active_inference.values import Agent, Look, Stamps, Vectors

from .window import Status

TICK_S, TICK_NS = 0.1, NS_PER_S // 10
NO_OBJECT = -1
# In ticks: the shifts that stand for chance, and the looks that a shifted pairing needs first.
FIRST_SHIFT, SHIFT_STEP, SHIFTS, SETTLING = 50, 10, 60, 20
LEAST_PAIRINGS = 10
TIE = 0.02  # scores run from 0 to 2, and a smaller difference than this means nothing
_KEPT = 1024  # ticks of history; after so many without a look, all is forgotten
_LEAD_MEMORY_S = 30.0
_NEVER, _FOR_EVER_NS = -(2**40), 2**63 - 1
# An object's code is its class in the high bits, and in these its instance, or 0 for any.
_INSTANCE_BITS = 32
_INSTANCE = 2**_INSTANCE_BITS - 1

_TICK = np.dtype([("object", np.int64), ("looked", np.int64), ("activity", np.float64)])
_PARTNER = np.dtype(
    [(name, np.int64) for name in ("object", "until_ns", "first", "looked", "leads")]
    + [("led", np.float64)]
)
_OK, _MISSING, _STALE, _WARMING_UP = map(
    int, (Status.OK, Status.MISSING, Status.STALE, Status.WARMING_UP)
)


class JointAttentionError(HriError, ValueError):
    """The looks or times given cannot be those of two partners on one clock."""


@dataclass(frozen=True, eq=False)
class JointAttention:
    """Arrays with one entry for each time; NaN where unknown."""

    stamp_ns: Stamps
    status: NDArray[np.uint8]
    value: Vectors
    """From 0 to 1, and 0.5 by chance."""
    lead: Vectors
    """Who has lately been first at shared objects: from 1, always self, to −1, the partner."""

    @property
    def time(self) -> Vectors:
        return self.stamp_ns / NS_PER_S


class JointAttentionEngine:
    """A value depends only on the looks up to its time, however they were added or asked for."""

    def __init__(self, parameters: JointAttentionParameters) -> None:
        self._settings = (
            round(parameters.joint_lag_s / TICK_S),
            round(parameters.look_timeout_s / TICK_S),
            exp(-TICK_S / parameters.joint_evidence_s),
        )
        self._codes: dict[Hashable, int] = {}
        # A heap of stamp_ns, order of arrival, partner, object and until_ns.
        self._changes: list[tuple[int, int, int, int, int]] = []
        self._arrivals = count()
        self._tick = _NEVER // 2  # before any stamp, and long after the last look
        self._history = np.zeros((2, _KEPT), _TICK)
        self._partners = np.array([(NO_OBJECT, 0, _NEVER, _NEVER, 0, 0.0)] * 2, _PARTNER)
        self._sums = np.zeros(1 + 2 * SHIFTS)

    def look(
        self,
        agent: Agent,
        stamp_ns: int,
        object_id: Hashable | None,
        instance_id: str = "",
        until_ns: int | None = None,
    ) -> None:
        """From this stamp on, the agent looks at this object; with None, at none or unknown.

        Two instances of an object differ, and a look that names no instance matches both.
        A change that comes after its time was measured counts from the next measurement on.
        """
        code = NO_OBJECT
        if object_id is not None:
            code = self._codes.setdefault(object_id, len(self._codes)) << _INSTANCE_BITS
            code |= crc32(instance_id.encode(errors="replace"))
        who, until_ns = int(agent is not Agent.SELF), _FOR_EVER_NS if until_ns is None else until_ns
        heappush(self._changes, (stamp_ns, next(self._arrivals), who, code, until_ns))

    def add(self, look: Look) -> None:
        """The same for a `Look`. One that does not say whose it is, is ignored."""
        if look.who:
            until_ns = look.stamp_ns + look.valid_for_ns if look.valid_for_ns else None
            self.look(look.who, look.stamp_ns, look.object_id or None, look.instance_id, until_ns)

    @property
    def leads(self) -> Vectors:
        """How often so far self, and the partner, was at an object when the other came to it."""
        return self._partners["leads"].astype(np.float64)

    def measure(self, stamps_ns: ArrayLike) -> JointAttention:
        """Joint attention at times that do not go back, within a call or between calls."""
        stamps = np.array(stamps_ns, np.int64, ndmin=1)
        ticks = stamps // TICK_NS
        for index in np.flatnonzero(np.diff(ticks, prepend=self._tick) < 0):
            raise JointAttentionError(
                f"joint attention was measured past {stamps[index] / NS_PER_S:g} s already; "
                "ask for times in order"
            )
        status, (value, lead) = np.empty(len(ticks), np.uint8), np.empty((2, len(ticks)))
        if len(ticks):
            due, last_ns = [], int(ticks[-1]) * TICK_NS
            while self._changes and self._changes[0][0] <= last_ns:
                due.append(heappop(self._changes))
            changes = np.array(due, np.int64).reshape(-1, 5)
            state = self._history, self._partners, self._sums
            used = _run(*state, self._settings, self._tick, changes, ticks, status, value, lead)
            for change in due[used:]:  # late, and no tick has passed since
                heappush(self._changes, change)
            self._tick = int(ticks[-1])
        return JointAttention(stamps, status, value, lead)


@kernel
def _run(
    history: Any,
    partners: Any,
    sums: Vectors,
    settings: tuple[int, int, float],
    tick: int,
    changes: Stamps,
    asked: Stamps,
    status: NDArray[np.uint8],
    value: Vectors,
    lead: Vectors,
) -> int:
    """Advance from `tick` through each asked one. Returns how many changes it has used."""
    lag, timeout, keep = settings
    used = 0
    for row, until in enumerate(asked):
        while tick < until:
            tick += 1
            if tick - max(partners[0].looked, partners[1].looked) > _KEPT:
                _forget(history, partners, sums)
                next_change = -(-changes[used, 0] // TICK_NS) if used < len(changes) else until
                tick = max(tick, min(next_change, until))
            while used < len(changes) and changes[used, 0] <= tick * TICK_NS:
                partner = partners[changes[used, 2]]
                partner.object, partner.until_ns = changes[used, 3], changes[used, 4]
                used += 1
            _record(history, partners, tick, keep)
            _count_leads(history, partners, tick, lag)
            for pairing in range(len(sums)):
                a, b = _paired_ticks(pairing, tick)
                matches = _match(history, 0, a, b, lag) + _match(history, 1, b, a, lag)
                sums[pairing] = _faded(sums[pairing], keep) + matches
        if row and until == asked[row - 1]:
            status[row], value[row] = status[row - 1], value[row - 1]
        else:
            status[row], value[row] = _rank(history, partners, sums, tick, timeout)
        leads = partners[0].led + partners[1].led
        is_known = status[row] == _OK and leads > 0.5
        lead[row] = (partners[0].led - partners[1].led) / leads if is_known else nan
    return used


@inlined
def _faded(value: float, keep: float) -> float:
    return value * keep if value > 1e-12 else 0.0  # denormal numbers are slow


@inlined
def _at(history: Any, who: int, tick: int) -> Any:
    return history[who, tick & (_KEPT - 1)]


@inlined
def _paired_ticks(pairing: int, tick: int) -> tuple[int, int]:
    """Pairing 0 is the true one. The others take one partner's looks from earlier."""
    if pairing == 0:
        return tick, tick
    earlier = tick - FIRST_SHIFT - (pairing - 1) // 2 * SHIFT_STEP
    return (earlier, tick) if pairing % 2 else (tick, earlier)


@kernel
def _forget(history: Any, partners: Any, sums: Vectors) -> None:
    sums[:] = 0
    for who in range(2):
        partners[who].first, partners[who].led = _NEVER, 0.0
        for entry in history[who]:
            entry.object, entry.looked, entry.activity = NO_OBJECT, _NEVER, 0.0


@kernel
def _record(history: Any, partners: Any, tick: int, keep: float) -> None:
    for who in range(2):
        partner, entry = partners[who], _at(history, who, tick)
        entry.activity = _faded(_at(history, who, tick - 1).activity, keep)
        if partner.until_ns <= tick * TICK_NS:
            partner.object = NO_OBJECT
        if partner.object != NO_OBJECT:
            entry.activity += 1
            partner.looked = tick
            if partner.first == _NEVER:
                partner.first = tick
        entry.object, entry.looked = partner.object, partner.looked


@inlined
def _is_same(a: int, b: int) -> bool:
    is_same: bool = (a == b) | (a == b & ~_INSTANCE) | (a & ~_INSTANCE == b)
    return is_same


@inlined
def _recency(history: Any, who: int, tick: int, code: int, lag: int) -> float:
    """1 if `who` looked at the object at this tick, and less the longer before; 0 past the lag."""
    for back in range(lag + 1):
        if _is_same(_at(history, who, tick - back).object, code):
            return 1 - back / (lag + 1)
    return 0.0


@inlined
def _match(history: Any, who: int, own_tick: int, other_tick: int, lag: int) -> float:
    code = _at(history, who, own_tick).object
    return 0.0 if code == NO_OBJECT else _recency(history, 1 - who, other_tick, code, lag)


@kernel
def _count_leads(history: Any, partners: Any, tick: int, lag: int) -> None:
    """One partner has led when the other comes newly to the object that they were looking at."""
    for who in range(2):
        code, other = partners[who].object, partners[1 - who]
        other.led = _faded(other.led, exp(-TICK_S / _LEAD_MEMORY_S))
        is_new = code != NO_OBJECT and _recency(history, who, tick - 1, code, lag) == 0
        if is_new and _recency(history, 1 - who, tick - 1, code, lag) > 0:
            other.led += 1
            other.leads += 1


@inlined
def _score(history: Any, sums: Vectors, pairing: int, tick: int) -> float:
    """Matches for each tick of looking, so that merely looking more earns nothing."""
    a, b = _paired_ticks(pairing, tick)
    activity = sqrt(_at(history, 0, a).activity * _at(history, 1, b).activity)
    return float(sums[pairing] / (activity + 1))


@kernel
def _rank(history: Any, partners: Any, sums: Vectors, tick: int, timeout: int) -> tuple[int, float]:
    longest_ago = min(partners[0].looked, partners[1].looked)
    if longest_ago == _NEVER:
        return _MISSING, nan
    if tick - longest_ago >= timeout:
        return _STALE, nan
    score, beaten, pairings = _score(history, sums, 0, tick), 0.0, 0
    for pairing in range(1, len(sums)):
        a, b = _paired_ticks(pairing, tick)
        has_settled = min(a - partners[0].first, b - partners[1].first) > SETTLING
        unseen = max(a - _at(history, 0, a).looked, b - _at(history, 1, b).looked)
        if has_settled and unseen < timeout:
            margin = score - _score(history, sums, pairing, tick)
            beaten += 0.5 if abs(margin) < TIE else int(margin > 0)
            pairings += 1
    if pairings < LEAST_PAIRINGS:
        return _WARMING_UP, nan
    return _OK, (beaten + 0.5) / (pairings + 1)
