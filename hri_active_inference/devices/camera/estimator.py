"""Faces in a picture, and where one looks: from the head's pose and the irises' places."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from hri_active_inference.geometry import axes
from hri_active_inference.values import Vectors

from .models import Network
from .picture import Picture, View

MAX_FACES = 16
_LEAST_LOGIT = 0.4  # a probability of 0.6
_ANCHOR_STRIDE = 4
# How much of its surroundings each model was trained to see.
_FACE_MARGIN, _EYE_MARGIN = 1.5, 2.3

# Points of the face mesh. Left and right are as in the picture.
_EYE_CORNERS = ((33, 133), (362, 263))
_LEFT, _RIGHT = [33, 133, 234, 61], [263, 362, 454, 291]
_FOREHEAD, _CHIN = 10, 152
# Points of the iris model's eye contour.
_OUTER, _LOWER_LID, _INNER, _UPPER_LID = 0, 4, 8, 12

# An average adult, in metres. They set the scale, which synchrony does not depend on.
_FACE_BOX_M, _OUTER_CORNERS_M = 0.17, 0.09
# In eye widths: from the eyeball's centre to the iris, and to the line between the eye's corners.
_IRIS_RADIUS, _CORNER_DEPTH = 0.40, 0.2
_SHUT = 0.15


@dataclass(frozen=True, eq=False)
class Face:
    view: View

    @property
    def position(self) -> Vectors:
        return self.view.turn[:, 2] * _FACE_BOX_M * _FACE_MARGIN / self.view.width


@dataclass(frozen=True, eq=False)
class Look:
    """In the camera's optical frame."""

    direction: Vectors  # NaN while an eye is shut
    head_direction: Vectors
    origin: Vectors  # between the eyes, m


class GazeEstimator:
    def __init__(self, folder: Path) -> None:
        self._detector = Network(folder, "face_detection_full_range_sparse")
        self._mesh = Network(folder, "face_landmark")
        self._iris = Network(folder, "iris_landmark")

    def faces(self, picture: Picture) -> list[Face]:
        size, image = self._detector.size, picture.image
        scale = max(image.size) / size
        small = image.reduce(max(1, int(scale / 2)))  # far quicker than filtering it all
        square = ImageOps.pad(small, (size, size), Image.Resampling.BILINEAR, centering=(0, 0))
        boxes, logits = self._detector(np.asarray(square, np.float32) / 127.5 - 1)
        found = np.flatnonzero(logits.ravel() > _LEAST_LOGIT)
        found = found[np.argsort(-logits.ravel()[found])]
        rows, columns = np.divmod(found, size // _ANCHOR_STRIDE)
        anchors = (np.column_stack([columns, rows]) + 0.5) * _ANCHOR_STRIDE
        # For each candidate: the box's centre, its size, the two eyes, then other points.
        boxes = boxes[0, found].reshape(-1, 8, 2)
        sides, points = boxes[:, 1, 0] * scale, (boxes[:, [0, 2, 3]] + anchors[:, None]) * scale
        faces: list[Face] = []
        while len(points) and len(faces) < MAX_FACES:
            same = np.linalg.norm(points[:, 0] - points[0, 0], axis=1) <= abs(sides[0]) / 2
            (centre, left, right), half = points[same].mean(axis=0), (sides[same].mean() / 2, 0)
            rays = picture.rays([centre, left, right, centre - half, centre + half])
            width = math.dist(rays[3], rays[4]) * _FACE_MARGIN
            faces.append(Face(View.aimed(rays[0], rays[2] - rays[1], width)))
            sides, points = sides[~same], points[~same]
        return faces

    def look(self, picture: Picture, face: Face) -> Look | None:
        """None if a closer look finds no face after all."""
        size = self._mesh.size
        # The detector's box shifts with the camera; the mesh's own does far less.
        if (mesh := self._landmarks(picture, face.view)) is None:
            return None
        view = _around(mesh, face.view, size)
        if (mesh := self._landmarks(picture, view)) is None:
            return None
        points, rays = view.points(mesh, size), view.rays(mesh, size)
        rightward = (points[_RIGHT] - points[_LEFT]).sum(axis=0)
        head = axes.unit(np.cross(points[_CHIN] - points[_FOREHEAD], rightward))
        left, right = (rays[list(corners)] for corners in _EYE_CORNERS)
        direction = self._eye(picture, left, head, mirror=False)
        direction = axes.unit(direction + self._eye(picture, right, head, mirror=True))
        distance = _OUTER_CORNERS_M / math.dist(points[_LEFT[0]], points[_RIGHT[0]])
        return Look(direction, head, axes.unit(left[0] + right[1]) * distance)

    def _landmarks(self, picture: Picture, view: View) -> Vectors | None:
        mesh, logit = self._mesh(picture.crop(view, self._mesh.size))
        return np.asarray(mesh.reshape(-1, 3)) if logit.item() > 0 else None

    def _eye(self, picture: Picture, corners: Vectors, head: Vectors, *, mirror: bool) -> Vectors:
        """From the eyeball's centre through the iris. The model knows one eye only."""
        across, size = corners[1] - corners[0], self._iris.size
        view = View.aimed(corners.sum(axis=0), across, math.dist(*corners) * _EYE_MARGIN)
        view = view.mirrored() if mirror else view
        contour, iris = (
            view.rays(points.reshape(-1, 3), size)
            for points in self._iris(picture.crop(view, size))
        )
        along, seen_width = view.turn[:, 2], math.dist(contour[_OUTER], contour[_INNER])
        if math.dist(contour[_LOWER_LID], contour[_UPPER_LID]) < _SHUT * seen_width:
            return np.full(3, np.nan)
        # A turned head shows its eye narrower, and its corners beside the eyeball's centre.
        width = seen_width / math.sqrt(max(1 - float(head @ view.turn[:, 0]) ** 2, 0.25))
        centre = (contour[_OUTER] + contour[_INNER]) / 2 - head * _CORNER_DEPTH * width
        offset = (iris.mean(axis=0) - centre) / (_IRIS_RADIUS * width)
        sideways = offset - along * (offset @ along)
        return axes.unit(sideways - along * math.sqrt(max(1 - sideways @ sideways, 0.0)))


def _around(mesh: Vectors, view: View, size: int) -> View:
    low, high = mesh.min(axis=0), mesh.max(axis=0)
    centre, left, right = view.rays(
        np.array([(low + high) / 2, *mesh[[_LEFT[0], _RIGHT[0]]]]), size
    )
    return View.aimed(
        centre, right - left, max((high - low)[:2]) / size * view.width * _FACE_MARGIN
    )
