"""The result of one window."""

from dataclasses import dataclass, field
from enum import IntEnum
from math import nan


class Status(IntEnum):
    """Whether a window has a value, or why not. The numbers are those of `Synchrony.msg`."""

    UNKNOWN = 0
    OK = 1
    MISSING = 2
    STALE = 3
    TOO_FEW_VALID = 4
    FROZEN = 5
    WARMING_UP = 6


@dataclass(frozen=True, slots=True)
class Window:
    """One window's synchrony; `Synchrony.msg` explains the fields. Unknown numbers are NaN."""

    start_ns: int
    end_ns: int
    closed_ns: int
    hop_ns: int
    status: Status
    value: float = nan
    distance: float = nan
    cross_correlation: float = nan
    lag_s: float = nan
    valid_share: float = nan
    partner_seen_ns: int | None = None
    samples_received: int = field(default=0, repr=False, compare=False)
    samples_ignored: int = field(default=0, repr=False, compare=False)
    joint_attention: float = nan
    joint_lead: float = nan
    held: float = nan
    response: float = nan
    turned_away_ns: int | None = None


@dataclass(frozen=True, slots=True)
class SynchronyBreakdown:
    stamp_ns: int
    broken: bool
    value: float
