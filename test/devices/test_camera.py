import shutil
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import ImageOps
from support.camera import estimator, eyes_moved, face_models, lens, photograph, portrait
from support.published_gaze import assert_same_synchrony_live_and_from_a_bag
from support.scene import (
    CAMERA,
    START_NS,
    glances,
    joined,
    mean_synchrony,
    own_left_deg,
    robot_scene,
    turned,
)

from hri_active_inference.devices import DeviceError, SetupError
from hri_active_inference.devices.camera import (
    CameraGaze,
    GazeEstimator,
    Picture,
    intrinsics_of_calibration,
    to_rgb,
)
from hri_active_inference.messages import encode_gaze
from hri_active_inference.stamps import to_ns


class Camera:
    """On a robot's head. `late_s` and `focal_error` are faults of its driver."""

    def __init__(self, head=lambda seconds: turned(), rate_hz=4, late_s=0.0, focal_error=0.0):
        self.scene, self.reports = robot_scene()
        self.source = CameraGaze(self.scene, estimator())
        self._head, self._rate_hz, self._late_s, self._pictures = head, rate_hz, late_s, 0
        self._lens = lens() @ np.diag([1 + focal_error, 1 + focal_error, 1])

    def watch(self, count, people):
        """`people` is as for `photograph`, or a function of time that gives it."""
        parts = []
        for _ in range(count):
            self._pictures += 1
            now_s = self._pictures / self._rate_hz
            stamp_ns, captured_s = START_NS + to_ns(now_s), now_s - self._late_s
            self.scene.tree.add("base_link", "head", stamp_ns, self._head(now_s))
            seen = people(captured_s) if callable(people) else people
            image = photograph(self._head(captured_s), seen)
            self.source.put(stamp_ns, CAMERA, partial(Picture, image, self._lens))
            parts.append(self.source.read())
        return joined(parts)


def look_of(person):
    """Degrees to the person's own left, and up."""
    (direction,) = Camera().watch(1, {0: person}).direction
    return np.array([own_left_deg(direction), np.degrees(np.arcsin(direction[2]))])


def test_a_portrait_that_looks_at_the_lens_looks_at_the_robot():
    gaze = Camera().watch(1, {0: portrait()})
    assert -gaze.direction[0, 0] > np.cos(np.radians(15))
    assert -gaze.head_direction[0, 0] > np.cos(np.radians(15))


def test_gaze_follows_warped_irises_and_a_mirror_swaps_left_and_right():
    people = [eyes_moved(pixels) for pixels in (-6, 0, 6)]  # the picture's right is her left
    looks = np.array([look_of(person) for person in people])
    mirrored = np.array([look_of(ImageOps.mirror(person)) for person in people])
    assert (np.diff(looks[:, 0]) > 5).all()
    assert mirrored * (-1, 1) == pytest.approx(looks, abs=6)
    assert look_of(eyes_moved(0, -3))[1] > look_of(eyes_moved(0, 3))[1] + 5


def test_with_no_face_the_gaze_is_invalid():
    camera = Camera()
    assert camera.watch(1, {0: portrait()}).valid.all()
    uniform = portrait().crop((0, 380, 512, 600))
    assert camera.watch(2, {0: uniform}).valid.tolist() == [False, False]
    assert camera.reports == ["no face is seen"] * 2


def test_the_partner_is_who_was_first_alone_and_then_who_returns_to_that_place():
    partner, other = {15: portrait()}, {-15: ImageOps.mirror(portrait())}
    camera = Camera()
    assert not camera.watch(1, partner | other).valid.any()
    assert "several faces" in camera.reports[-1]
    alone = camera.watch(1, partner)
    assert alone.valid.all()
    assert np.abs(camera.watch(1, partner | other).origin - alone.origin).max() < 0.05
    assert not camera.watch(6, other).valid.any()  # long enough for the id to lapse
    assert "where the partner last was" in camera.reports[-1]
    assert np.abs(camera.watch(1, partner | other).origin - alone.origin).max() < 0.05


def synchrony_seen(people, seconds, seed=0, **faults):
    """Facing, and side by side; then the degrees by which the gaze wanders sideways."""

    def head(moment):
        return turned(*glances(moment, seed))

    gaze = Camera(head, 15, **faults).watch(15 * seconds, people)
    assert gaze.valid.mean() > 0.98
    values = [mean_synchrony(gaze, head, way) for way in ("facing", "side_by_side")]
    return *values, np.nanstd(own_left_deg(gaze.direction))


def test_a_moving_camera_finds_no_synchrony_in_a_still_person():
    facing, side_by_side, wander_deg = synchrony_seen({0: portrait()}, 16)
    assert max(facing, side_by_side) < 0.75
    assert wander_deg < 2  # the head's is 5


def test_what_it_publishes_gives_the_same_synchrony_live_and_from_a_bag(tmp_path):
    gaze = Camera(rate_hz=10).watch(15, lambda seconds: {0: eyes_moved(glances(seconds)[0] / 2)})
    messages = list(encode_gaze(gaze))
    assert_same_synchrony_live_and_from_a_bag(tmp_path / "bag", messages, window_s=1.0)


@pytest.mark.soak
@pytest.mark.timeout(1200)
def test_over_minutes_a_still_person_is_at_chance_and_one_who_follows_is_not():
    for faults in ({}, {"late_s": 0.03, "focal_error": 0.05}):
        runs = np.array([synchrony_seen({0: portrait()}, 60, seed, **faults) for seed in range(3)])
        print(f"still {faults}: facing, side by side, wander {runs.mean(axis=0).round(2)}")
        assert runs[:, :2].mean(axis=0) == pytest.approx([0.5, 0.5], abs=0.15)

    def following(seconds):
        left, down = glances(seconds - 0.2)
        return {0: eyes_moved(-0.5 * left, 0.5 * down)}

    facing, _, _ = synchrony_seen(following, 60)
    print(f"following: facing {facing:.2f}")
    assert facing > 0.85


@pytest.mark.parametrize(
    ("size", "roi", "expected"),
    [
        ((1280, 720), (0, 0, 0, 0), (1000, 640, 360)),
        ((640, 360), (0, 0, 0, 0), (500, 320, 180)),  # binned or resized
        ((640, 360), (400, 100, 640, 360), (1000, 240, 260)),  # cropped
        ((320, 180), (400, 100, 640, 360), (500, 120, 130)),  # both
    ],
)
def test_a_crop_moves_the_lenses_centre_and_only_binning_scales_it(size, roi, expected):
    region = SimpleNamespace(
        **dict(zip(("x_offset", "y_offset", "width", "height"), roi, strict=True))
    )
    projection = [1000, 0, 640, 0, 0, 1000, 360, 0, 0, 0, 1, 0]
    info = SimpleNamespace(width=1280, height=720, p=projection, roi=region)
    focal, cx, cy = expected
    assert intrinsics_of_calibration(*size, info).tolist() == [
        [focal, 0, cx],
        [0, focal, cy],
        [0, 0, 1],
    ]


def image(encoding, pixel, **fields):
    row = bytes(pixel) * 2 + b"pad"
    given = {"width": 2, "height": 2, "step": len(row), "data": row * 2} | fields
    return SimpleNamespace(encoding=encoding, **given)


@pytest.mark.parametrize(
    ("encoding", "pixel", "rgb"),
    [
        ("rgb8", [1, 2, 3], [1, 2, 3]),
        ("bgr8", [3, 2, 1], [1, 2, 3]),
        ("rgba8", [1, 2, 3, 9], [1, 2, 3]),
        ("bgra8", [3, 2, 1, 9], [1, 2, 3]),
        ("mono8", [7], [7, 7, 7]),
        ("yuv422_yuy2", [7, 128], [7, 7, 7]),
        ("yuv422", [128, 7], [7, 7, 7]),
    ],
)
def test_padded_images_are_decoded_without_cv_bridge(encoding, pixel, rgb):
    assert np.asarray(to_rgb(image(encoding, pixel))).tolist() == [[rgb] * 2] * 2


@pytest.mark.parametrize(
    ("message", "text"),
    [
        (image("16UC1", [0, 0]), "'16UC1'; use one of rgb8"),
        (image("rgb8", [0, 0, 0], height=3), "too short"),
        (image("rgb8", [0, 0, 0], width=0), "is 0 x 2"),
    ],
)
def test_an_image_that_cannot_be_read_is_refused_by_cause(message, text):
    with pytest.raises(DeviceError, match=text):
        to_rgb(message)


def test_missing_or_damaged_models_are_refused_and_never_fetched_unasked(tmp_path):
    with pytest.raises(SetupError, match=r"run `python -m hri_active_inference\.devices\.camera"):
        GazeEstimator(tmp_path)
    assert not any(tmp_path.iterdir())
    shutil.copytree(face_models(), tmp_path, dirs_exist_ok=True)
    (tmp_path / "iris_landmark.tflite").write_bytes(b"cut off")
    with pytest.raises(SetupError, match=r"iris_landmark\.tflite is missing or damaged"):
        GazeEstimator(tmp_path)
