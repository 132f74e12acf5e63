"""How well two partners' gaze moves together."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .breakdown import BreakdownDetector
from .window import Status, SynchronyBreakdown, Window

if TYPE_CHECKING:
    from .engine import Engine, warm_up
    from .joint_attention_engine import JointAttention, JointAttentionEngine
    from .joint_attention_series import joint_attention
    from .period import PeriodMeasures, period_measures
    from .raw import min_max
    from .series import Series, sliding, sliding_streams

__all__ = [
    "BreakdownDetector",
    "Engine",
    "JointAttention",
    "JointAttentionEngine",
    "PeriodMeasures",
    "Series",
    "Status",
    "SynchronyBreakdown",
    "Window",
    "joint_attention",
    "min_max",
    "period_measures",
    "sliding",
    "sliding_streams",
    "warm_up",
]


def __getattr__(name: str) -> Any:
    # Most nodes need only Window and Status, and should not wait for numba.
    if name in __all__:
        for module in ("engine", "period", "raw", "series", "joint_attention_series"):
            if name in (names := vars(import_module(f"{__name__}.{module}"))):
                return names[name]
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
