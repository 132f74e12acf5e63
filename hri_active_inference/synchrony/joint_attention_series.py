"""Joint attention over two whole lists of looks."""

from collections.abc import Hashable, Iterable
from math import inf
from typing import Any

import numpy as np

from hri_active_inference.parameters.scene import JointAttentionParameters
from hri_active_inference.parameters.synchrony import SynchronyParameters
from hri_active_inference.stamps import to_ns
from hri_active_inference.values import Agent

from .joint_attention_engine import JointAttention, JointAttentionEngine, JointAttentionError
from .stretches import Stretches

Looks = Iterable[tuple[float, float, Hashable]]

_LATEST_S = 9e9  # stamps are 64-bit nanoseconds


def joint_attention(looks_a: Looks, looks_b: Looks, **params: Any) -> JointAttention:
    """The joint attention of self (a) and the partner (b), at every hop while there are looks.

    A look is `(start, end, object_id)`, in seconds on one clock. One that begins before the last
    has ended takes its place. `params` are `hop_s` and those of `JointAttentionParameters`.
    """
    hop = {"hop_s": params.pop("hop_s")} if "hop_s" in params else {}
    hop_ns = to_ns(SynchronyParameters(**hop).hop_s)
    engine = JointAttentionEngine(JointAttentionParameters(**params))
    a, b = _sorted("looks_a", looks_a), _sorted("looks_b", looks_b)
    for agent, looks in ((Agent.SELF, a), (Agent.PARTNER, b)):
        for index, (start_ns, end_ns, object_id) in enumerate(looks, 1):
            engine.look(agent, start_ns, object_id)
            if end_ns < (looks[index][0] if index < len(looks) else inf):
                engine.look(agent, end_ns, None)
    own, other = (np.array([k[:2] for k in looks], np.int64).reshape(-1, 2) for looks in (a, b))
    recorded = Stretches.covering(*np.concatenate((own, other)).T)
    recorded.check_clock(own.ravel(), other.ravel(), hop_ns)
    return engine.measure(recorded.hops(hop_ns))


def _sorted(name: str, looks: Looks) -> list[tuple[int, int, Hashable]]:
    return sorted((_checked(name, look) for look in looks), key=lambda look: look[:2])


def _checked(name: str, look: Any) -> tuple[int, int, Hashable]:
    try:
        start, end, object_id = look
        hash(object_id)
        if -_LATEST_S < float(start) <= float(end) < _LATEST_S:
            return to_ns(float(start)), to_ns(float(end)), object_id
    except (TypeError, ValueError):
        pass
    raise JointAttentionError(
        f"{name} holds {look!r}; a look is (start, end, object_id), in finite seconds with "
        "start ≤ end"
    )
