"""What a source of gaze raises."""

from hri_active_inference.errors import HriError


class NoGazeError(HriError):
    """There is no gaze now, but there may be later."""
