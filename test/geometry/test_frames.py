import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation, Slerp

from hri_active_inference.geometry import frames
from hri_active_inference.geometry.frames import FrameTree
from hri_active_inference.geometry.transforms import Transform

MS = 1_000_000


def at(x):
    return Transform(np.array([x, 0.0, 0.0]))


def as_matrix(transform):
    matrix = np.eye(4)
    matrix[:3, :3] = Rotation.from_quat(transform.rotation).as_matrix()
    matrix[:3, 3] = transform.translation
    return matrix


@given(st.integers(0, 1000))
def test_a_lookup_across_two_branches_is_the_product_of_their_matrices(seed):
    rng, tree = np.random.default_rng(seed), FrameTree()
    links = [Transform(rng.normal(size=3), q) for q in Rotation.random(4, seed).as_quat()]
    for (parent, child), link in zip(("ra", "ab", "rc", "cd"), links, strict=True):
        tree.add(parent, child, None, link)
    a, b, c, d = map(as_matrix, links)
    found = as_matrix(tree.lookup("b", "/d", 0))
    np.testing.assert_allclose(found, np.linalg.inv(a @ b) @ c @ d, atol=1e-9)


@given(st.integers(0, 1000), st.integers(0, 100))
def test_a_link_is_interpolated_whatever_order_it_came_in(seed, stamp_ms):
    rotations, tree = Rotation.random(2, seed), FrameTree()
    for index in (1, 0):
        link = Transform(at(index).translation, rotations.as_quat()[index])
        tree.add("a", "b", index * 100 * MS, link)
    found = tree.lookup("a", "b", stamp_ms * MS)
    assert found.translation[0] == pytest.approx(stamp_ms / 100)
    assert abs(found.rotation @ Slerp([0, 100], rotations)(stamp_ms).as_quat()) == pytest.approx(1)


def test_stale_unlinked_and_forgotten_links_are_unknown():
    tree = FrameTree(history_s=5)
    for stamp_ms in (0, 1000):
        tree.add("a", "b", stamp_ms * MS, at(stamp_ms))
    tree.add("a", "b", 1100 * MS, at(np.nan))
    assert tree.newest_stamp("a", "b") == 1000 * MS
    assert tree.lookup("a", "b", 1040 * MS).translation[0] == 1000
    assert tree.lookup("a", "b", 1100 * MS) is None
    assert tree.lookup("a", "b", -100 * MS) is None
    assert tree.lookup("a", "elsewhere", 0) is None
    tree.add("a", "b", 5500 * MS, at(1))
    assert tree.lookup("a", "b", 0) is None


def test_clearing_keeps_what_is_sent_only_once():
    tree = FrameTree()
    tree.add("a", "static", None, at(1))
    tree.add("a", "moving", 0, at(1))
    tree.clear()
    assert tree.frames() == ["static"]


def test_a_cycle_ends_and_passing_frames_do_not_pile_up():
    tree = FrameTree()
    tree.add("a", "b", None, at(1))
    tree.add("b", "a", None, at(-1))
    assert tree.lineage("a") == ["a", "b"]
    for number in range(frames.MAX_FRAMES + 10):
        tree.add("a", f"face_{number}", number, at(1))
    assert len(tree.frames()) == frames.MAX_FRAMES
    assert {"a", "b"} < set(tree.frames())


def test_the_fixed_frame_is_odom_before_map_and_else_the_root():
    tree = FrameTree()
    for parent, child in [("map", "r/odom"), ("r/odom", "head"), ("tripod", "camera")]:
        tree.add(parent, child, None, at(0))
    assert (tree.fixed_frame("head"), tree.fixed_frame("camera")) == ("r/odom", "tripod")


def test_a_link_that_is_sent_once_a_second_is_known_all_the_time():
    tree = FrameTree()
    for second in range(6):
        tree.add("a", "b", second * 1000 * MS, at(second))
    found = [tree.lookup("a", "b", ms * MS).translation[0] for ms in range(0, 5001, 10)]
    assert found == pytest.approx(np.arange(501) / 100)


def test_a_frame_that_is_handed_over_keeps_its_past_under_its_first_parent():
    tree = FrameTree()
    tree.add("room", "table", None, at(10))
    tree.add("room", "hand", None, at(20))
    for stamp_ms, parent, x in [
        (300, "hand", 5),
        (0, "table", 0),
        (100, "table", 1),
        (200, "hand", 3),
    ]:
        tree.add(parent, "cup", stamp_ms * MS, at(x))
    found = [tree.lookup("room", "cup", ms * MS).translation[0] for ms in (50, 150, 200, 250)]
    assert found == pytest.approx([10.5, 11, 23, 24])
    assert tree.lineage("cup") == ["cup", "hand", "room"]


@pytest.mark.parametrize("parent", ["b", "/b", ""])
@pytest.mark.parametrize("stamp_ns", [None, 0])
def test_a_link_to_itself_or_to_no_frame_is_ignored(parent, stamp_ns):
    tree = FrameTree()
    tree.add("a", "b", 0, at(1))
    tree.add(parent, "b", stamp_ns, at(2))
    assert tree.lookup("a", "b", 0).translation[0] == 1
