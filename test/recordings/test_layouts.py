"""Real trackers' files, against what their sources say of them."""

import numpy as np
import pandas as pd
import pytest
import pyxdf
from support.cli import hri_aif, refusal
from support.data import public_data
from support.recordings import assert_same, info, save, xdf_of_own_streams

from hri_active_inference.recordings import read_bag
from hri_active_inference.recordings.gaze_files import read_gaze_file
from hri_active_inference.values import Agent

# Samples, seconds, samples a second while recording, and the share that is invalid.
FACTS = {
    "vive-eyedentify/TESTNA01_2D_Fist3.csv": (1518, 12.6, 120, 0.138),
    "vive-eyedentify/TESTNA10_360VR_Fist3.csv": (1664, 13.9, 120, 0.372),
    "vive-spaces/StandardSaccade_101.txt": (2782, 41.7, 74, 0.529),
    "vive-firefly/continuous_data_1913.txt": (9603, 159.0, 61, 0.079),
    "vive-firefly/continuous_data_4003.txt": (2304, 37.9, 61, 0.274),
    "vive-zeiss/tracking_data_0_10.csv": (1729, 128.8, 86, 11 / 1729),
    "pupil-cloud/trampoline_02/gaze.csv": (5338, 26.8, 200, 0.394),
    "pupil-cloud/trampoline_03": (8087, 40.5, 200, 0.307),
    "pupil-core/long/gaze_positions.csv": (9302, 39.2, 237, 0.148),
    "pupil-core/short/gaze_positions.csv": (2054, 6.9, 296, 0.215),
    "tobii-glasses3/calibration_1/gazedata.gz": (6547, 65.6, 100, 412 / 6547),
    "varjo/in.csv": (3370, 17.1, 198, 0),
    "xdf/vive_gaze.xdf": (27815, 232.0, 120, 0.156),
    "lund/TrafikEhuset_TL48.csv": (14580, 72.9, 200, 0),
    "stitched-session/self_gaze.csv": (9110, 72.9, 125, 30 / 9110),
    "vr-dyad-boxtask": (5086, 106.0, 89, 13 / 5086),
}


def own_gaze(path):
    return read_gaze_file(path).recording.gaze[Agent.SELF]


@pytest.mark.parametrize("name", FACTS)
def test_info_agrees_with_the_source(name):
    found, (samples, duration_s, rate_hz, invalid) = info(public_data(name)), FACTS[name]
    assert found["samples"] == samples
    assert found["duration_s"] == pytest.approx(duration_s, abs=0.06)
    assert found["rate_hz"] == pytest.approx(rate_hz, abs=0.6)
    assert found["invalid_share"] == pytest.approx(invalid, abs=0.001)


# Columns that grow to the left and upwards. Most are not those that the layout reads.
@pytest.mark.parametrize(
    ("name", "separator", "left", "up"),
    [
        ("vive-eyedentify/TESTNA05_2D_Spread7.csv", ";", "`gaze_direct_R.x`", "`gaze_direct_R.y`"),
        ("vive-spaces/StandardSaccade_101.txt", r"\s+", "`gaze_direct_L.x`", "`gaze_direct_L.y`"),
        ("vive-firefly/continuous_data_4003.txt", ",", "GazeX", "GazeY"),
        ("vive-zeiss/tracking_data_0_10.csv", ";", "-`left_eye_gaze.x`", "`left_eye_gaze.y`"),
        ("pupil-cloud/trampoline_02/gaze.csv", ",", "-`gaze x [px]`", "-`gaze y [px]`"),
        ("pupil-core/long/gaze_positions.csv", ",", "-norm_pos_x", "norm_pos_y"),
        ("varjo/in.csv", ";", "-CalcXEccentricity", "CalcYEccentricity"),
    ],
)
def test_a_look_to_the_left_has_positive_y_and_up_positive_z(name, separator, left, up):
    table = pd.read_csv(public_data(name), sep=separator)
    direction = pd.DataFrame(own_gaze(public_data(name)).direction)
    assert direction[0].min() > 0
    assert direction[1].corr(table.eval(left), method="spearman") > 0.9
    assert direction[2].corr(table.eval(up), method="spearman") > 0.9


def test_the_same_holds_for_tobii_and_xdf():
    path = public_data("tobii-glasses3/calibration_1/gazedata.gz")
    image = [data.get("gaze2d", [np.nan] * 2) for data in pd.read_json(path, lines=True)["data"]]
    pairs = pd.DataFrame(np.hstack([own_gaze(path).direction[:, 1:], image])).corr()
    assert max(pairs[0][2], pairs[1][3]) < -0.95
    path = public_data("xdf/vive_gaze.xdf")
    found, raw = own_gaze(path), pyxdf.load_xdf(path)[0][0]["time_series"]
    np.testing.assert_allclose(
        found.direction[found.valid], raw[found.valid][:, [6, 4, 5]], atol=0.01
    )


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("vive-eyedentify/TESTVA03_2D_Spread9.csv", "a header and no samples"),
        ("vive-firefly/continuous_data_3696.txt", "none of its 254 samples has a valid gaze"),
        ("xdf/minimal.xdf", "SendDataC.time, SendDataC.0"),
        ("lund", "several gaze files"),
    ],
)
def test_what_holds_no_gaze_is_refused_by_name(name, cause):
    message = refusal("info", public_data(name))
    assert name in message
    assert cause in message


def test_a_cut_xdf_file_is_never_read_in_silence(tmp_path):
    (cut := tmp_path / "cut.xdf").write_bytes(
        public_data("xdf/vive_gaze.xdf").read_bytes()[:50_000]
    )
    found = info(cut)
    assert found["samples"] == 1081
    assert "cut short" in found["notes"][0]


def test_the_pupil_position_is_the_left_eyes_in_metres():
    found = own_gaze(public_data("vive-eyedentify/TESTNA01_2D_Fist3.csv"))
    np.testing.assert_allclose(found.pupil_position[0], (-0.0380, 0.0391, 0.0024), atol=1e-4)
    assert abs(np.nanmedian(found.origin[:, 1])) < 0.01


def test_losing_one_eye_is_no_saccade(tmp_path):
    eyes = [f"gaze_direct_{side}.{axis}" for side in "LR" for axis in "xyz"]
    masks = ["31;31", "31;8", "25;31", "8;8", "31;31"]
    rows = [
        f"{638_400_000_000_000_001 + n * 83_333};{m};-0.03;0;1;0.03;0;1"
        for n, m in enumerate(masks)
    ]
    header = ";".join(["time(100ns)", "eye_valid_L", "eye_valid_R", *eyes])
    found = own_gaze(save(tmp_path / "log.csv", [header, rows[0], ";" * 8, *rows[1:]]))
    assert found.valid.tolist() == [True, True, True, False, True]
    np.testing.assert_allclose(found.direction[found.valid], [(1, 0, 0)] * 4, atol=1e-9)
    assert found.stamp_ns[1] == 1_704_403_200_008_333_400


def test_varjos_example_log(tmp_path):
    lines = [
        "Frame;CaptureTime;LogTime;GazeStatus;CombinedGazeForward",
        "1;1000000000000000000;5;VALID;(-0,600, 0,000, 0,800)",
        "2;1000000000005000000;5;INVALID;",
    ]
    found = own_gaze(save(tmp_path / "log.csv", lines))
    np.testing.assert_allclose(found.direction, [(0.8, 0.6, 0), [np.nan] * 3])


def test_the_box_task_gives_both_players_in_their_heads_and_its_touches(tmp_path):
    folder = public_data("vr-dyad-boxtask")
    hri_aif("import", folder, "--out", tmp_path / "a")
    hri_aif("import", "--self", folder, "--partner", folder, "--out", tmp_path / "b")
    assert_same(found := read_bag(tmp_path / "a"), read_bag(tmp_path / "b"))
    assert "".join(event.object_id[-1] for event in found.events) == "332213133333"
    assert [sum(touch.who is agent for touch in found.touches) for agent in Agent] == [12, 11]
    events = {event.event_id: event for event in found.events}
    for touch in found.touches:
        event = events[touch.event_id]
        assert 2e9 < touch.stamp_ns - event.stamp_ns < event.duration_ns
    for agent, gaze in found.gaze.items():
        assert np.nanmedian(gaze.direction[:, 0]) > 0.9
        # Cube3 stands to self's left, and so to the right of the partner who faces them.
        at_cube = [
            np.searchsorted(gaze.stamp_ns, touch.stamp_ns - 200_000_000)
            for touch in found.touches
            if touch.who is agent and events[touch.event_id].object_id == "Cube3"
        ]
        for channel in (gaze.direction, gaze.head_direction, gaze.hand_position):
            assert (np.median(channel[at_cube, 1]) > 0) == (agent is Agent.SELF)


def test_this_packages_own_stream_speaks_for_itself_unless_there_are_two(tmp_path):
    found = own_gaze(xdf_of_own_streams(tmp_path / "one.xdf", ["pc1"]))
    np.testing.assert_allclose(found.direction, [(0.8, 0.6, 0)] * 3)
    assert list(found.channels()) == ["direction"]
    two = xdf_of_own_streams(tmp_path / "two.xdf", ["pc1", "pc2"])
    assert "pc2.direction_x" in refusal("info", two)
    options = ["--time", "pc2.time", "--time-unit", "s", "--axes", "unity"]
    assert info(two, *options, "--direction", "pc2.direction")["samples"] == 3
