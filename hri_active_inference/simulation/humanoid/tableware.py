"""The objects on the table, and where they are laid."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hri_active_inference.errors import ParameterError
from hri_active_inference.values import Agent, Vectors

_APART_M = 0.14  # between centres
_RIM_M = 0.03  # from the workspace's edge


@dataclass(frozen=True)
class Item:
    object_id: str
    owner: Agent
    size: tuple[float, float, float]
    mass_kg: float
    is_round: bool = False


ITEMS = (
    Item("salt", Agent.PARTNER, (0.045, 0.045, 0.09), 0.12, is_round=True),
    Item("glue", Agent.SELF, (0.045, 0.045, 0.1), 0.1, is_round=True),
    Item("tea", Agent.PARTNER, (0.06, 0.045, 0.08), 0.06),
    Item("screws", Agent.SELF, (0.055, 0.045, 0.08), 0.2),
    Item("juice", Agent.PARTNER, (0.05, 0.04, 0.11), 0.2),
    Item("paint", Agent.SELF, (0.05, 0.05, 0.08), 0.15, is_round=True),
    Item("jam", Agent.PARTNER, (0.05, 0.05, 0.075), 0.18, is_round=True),
    Item("fuses", Agent.SELF, (0.05, 0.04, 0.09), 0.05),
    Item("pepper", Agent.PARTNER, (0.045, 0.045, 0.1), 0.08, is_round=True),
    Item("oil", Agent.SELF, (0.045, 0.045, 0.11), 0.15, is_round=True),
    Item("cocoa", Agent.PARTNER, (0.055, 0.05, 0.09), 0.12),
    Item("nails", Agent.SELF, (0.05, 0.045, 0.075), 0.2),
)


def scatter(
    count: int, low: Sequence[float], high: Sequence[float], random: np.random.Generator
) -> Vectors:
    """(count, 3): x, y and the turn of each object, anywhere in a rectangle and apart."""
    corners = np.array(low[:2]) + _RIM_M, np.array(high[:2]) - _RIM_M
    for _ in range(200):
        points: list[Vectors] = []
        free = random.uniform(corners[0], np.maximum(*corners), (400, 2))
        while len(free) and len(points) < count:
            points.append(free[0])
            free = free[np.linalg.norm(free - free[0], axis=1) >= _APART_M]
        if len(points) == count:
            turns = random.uniform(-np.pi, np.pi, count)
            return np.column_stack([random.permutation(points), turns])
    raise ParameterError(
        f"{count} objects do not fit into the workspace, {_APART_M} m apart; lower laid_objects"
    )
