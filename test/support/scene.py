"""A robot whose head carries a camera, and people in front of it."""

import numpy as np

from hri_active_inference import synchrony
from hri_active_inference.gaze import GazeStream
from hri_active_inference.gaze.tf import TfContext
from hri_active_inference.geometry import axes
from hri_active_inference.geometry.frames import FrameTree
from hri_active_inference.geometry.transforms import Transform
from hri_active_inference.parameters.devices import FixedFrameParameters
from hri_active_inference.parameters.synchrony import SynchronyParameters
from hri_active_inference.stamps import to_ns

START_NS = to_ns(1000)
CAMERA = "camera_optical"
OPTICAL = Transform(rotation=axes.matrix_to_quaternion(axes.to_ros(np.eye(3), "optical").T))


def turned(left_deg=0.0, down_deg=0.0, at=(0, 0, 0)):
    left, down = axes.about_axis(2, np.radians(left_deg)), axes.about_axis(1, np.radians(down_deg))
    return Transform(np.array(at, float), axes.compose(left, down))


def left_deg(directions):
    return np.degrees(np.arctan2(directions[..., 1], directions[..., 0]))


def own_left_deg(directions):
    """Of someone who faces the robot."""
    return left_deg(-directions)


def glances(seconds, seed=0):
    """Degrees to the left and down of a head that looks about, never the same way twice."""
    rng = np.random.default_rng(seed)
    waves = rng.uniform(0.5, 6, (2, 8)) * seconds + rng.uniform(0, 6, (2, 8))
    return np.sin(waves).sum(axis=1) * (2.5, 1.2)


def robot_scene(**settings):
    """A scene with the camera fixed to `head`, and the list of what it reports."""
    tree, reports = FrameTree(), []
    tree.add("head", CAMERA, None, OPTICAL)
    return TfContext(tree, FixedFrameParameters(**settings), reports.append), reports


def mean_synchrony(gaze, head_at, arrangement):
    """Between a robot's head and what it saw; NaN if it is unknown throughout."""
    seconds = (gaze.stamp_ns - START_NS) / 1e9
    robot = [head_at(moment).vector(axes.FORWARD) for moment in seconds]
    own = GazeStream(gaze.stamp_ns, np.array(robot))
    values = synchrony.sliding_streams(
        own, gaze, SynchronyParameters(arrangement=arrangement)
    ).value
    return np.nan if np.isnan(values).all() else np.nanmean(values)


def joined(parts):
    return GazeStream.concatenate([part for part in parts if len(part)])


def facing_robot(left_deg=0.0, at=(1, 0, 0)):
    """The pose, in the robot's base, of a face that is turned to its own left."""
    return turned(180 + left_deg, at=at)
