"""Where on the table the robot puts its objects, and what it has put there."""

import numpy as np

from hri_active_inference.control.workspace import Workspace
from hri_active_inference.errors import ParameterError
from hri_active_inference.parameters.humanoid import TableTopParameters
from hri_active_inference.values import Vectors

from .grasps import Upright

_GRID_M = 0.02
_MOST_POINTS = 50_000
_BETWEEN_M = 0.045  # room for a finger between two objects


class OwnArea:
    """No detector need see it: it holds what the robot has put down since it was last emptied."""

    def __init__(self, parameters: TableTopParameters, workspace: Workspace) -> None:
        if not parameters.own_area or len(parameters.own_area) % 4:
            raise ParameterError("set own_area to [least x, least y, greatest x, greatest y]")
        self._rectangles = np.reshape(parameters.own_area, (-1, 2, 2))
        for low, high in self._rectangles:
            is_on_table = (low >= parameters.table_min[:2]) & (high <= parameters.table_max[:2])
            if not (is_on_table & (low < high)).all():
                raise ParameterError(f"own_area from {low} to {high} is no rectangle on the table")
            if ((low < workspace.high[:2]) & (high > workspace.low[:2])).all():
                raise ParameterError(
                    "own_area overlaps the workspace, where its objects would be offered again"
                )
        if np.ptp(self._rectangles, axis=1).prod(axis=1).sum() > _MOST_POINTS * _GRID_M**2:
            raise ParameterError(f"own_area may cover at most {_MOST_POINTS * _GRID_M**2:g} m²")
        self.holds: list[Upright] = []

    @property
    def centres(self) -> Vectors:
        return np.asarray(self._rectangles.mean(axis=1))

    def free_points(self, thing: Upright, others: list[Upright]) -> Vectors:
        """(n, 2): where the object would lie inside, however it is turned, and apart from all."""
        radius_m, grids = _radius_m(thing), []
        for low, high in self._rectangles:
            x, y = (
                np.arange(a + radius_m, b - radius_m + 1e-9, _GRID_M)
                for a, b in zip(low, high, strict=True)
            )
            grids.append(np.column_stack([np.repeat(x, len(y)), np.tile(y, len(x))]))
        points = np.vstack(grids)
        for other in (*self.holds, *others):
            apart_m = radius_m + _radius_m(other) + _BETWEEN_M
            points = points[np.linalg.norm(points - other.centre[:2], axis=1) >= apart_m]
        return points


def _radius_m(thing: Upright) -> float:
    return float(np.hypot(*thing.size[:2])) / 2
