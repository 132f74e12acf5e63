import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from hri_active_inference.geometry import axes

FORWARD_LEFT_UP = {
    "ros": [(1, 0, 0), (0, 1, 0), (0, 0, 1)],
    "unity": [(0, 0, 1), (-1, 0, 0), (0, 1, 0)],
    "sranipal": [(0, 0, 1), (1, 0, 0), (0, 1, 0)],
    "openvr": [(0, 0, -1), (-1, 0, 0), (0, 1, 0)],
    "optical": [(0, 0, 1), (-1, 0, 0), (0, -1, 0)],
}


@pytest.mark.parametrize("name", axes.AXES)
def test_forward_left_and_up_become_x_y_and_z(name):
    np.testing.assert_array_equal(axes.to_ros(FORWARD_LEFT_UP[name], name), np.eye(3))
    np.testing.assert_array_equal(axes.from_ros(np.eye(3), name), FORWARD_LEFT_UP[name])


@given(st.sampled_from(axes.AXES), st.integers(0, 1000))
def test_turning_then_converting_equals_converting_then_turning(name, seed):
    rotations = Rotation.random(4, seed)
    vectors = np.random.default_rng(seed).normal(size=(4, 3))
    expected, converted = axes.to_ros(rotations.apply(vectors), name), axes.to_ros(vectors, name)
    quaternions = axes.quaternions_to_ros(rotations.as_quat(), name)
    matrices = axes.matrices_to_ros(rotations.as_matrix(), name)
    np.testing.assert_allclose(axes.rotate(quaternions, converted), expected, atol=1e-12)
    np.testing.assert_allclose(np.einsum("nij,nj->ni", matrices, converted), expected, atol=1e-12)
    assert abs(axes.matrix_to_quaternion(matrices[0]) @ quaternions[0]) == pytest.approx(1)


def test_unity_turns_right_about_y_and_down_about_x_in_the_order_z_x_y():
    right, down = axes.rotate(axes.unity_euler_to_ros([(0, 90, 0), (90, 0, 0)]), axes.FORWARD)
    np.testing.assert_allclose([right, down], [(0, -1, 0), (0, 0, -1)], atol=1e-12)
    expected = Rotation.from_euler("zxy", [30, 10, 20], degrees=True).as_quat()
    np.testing.assert_allclose(
        axes.unity_euler_to_ros([10, 20, 30]), axes.quaternions_to_ros(expected, "unity")
    )


@pytest.mark.parametrize(
    ("name", "y"), [("ros", 1), ("sranipal", 1), ("unity", -1), ("openvr", -1), ("optical", -1)]
)
def test_azimuth_follows_the_sideways_axis_and_elevation_is_up(name, y):
    found = axes.from_angles([90, 0], [0, 90], name)
    np.testing.assert_allclose(found, [(0, y, 0), (0, 0, 1)], atol=1e-12)


def test_a_vector_with_no_length_has_no_direction():
    found = axes.unit([(0, 3, 4), (0, 0, 0), (np.inf, 0, 0), (np.nan, 1, 1)])
    assert found[0].tolist() == [0, 0.6, 0.8]
    assert np.isnan(found[1:]).all()
