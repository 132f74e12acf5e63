"""Makers' exports, with no columns named: small ones written here, and real ones."""

import gzip
import json
import math

import numpy as np
import pytest
from support.cli import hri_aif, refusal
from support.data import public_data
from support.recordings import S, info, save, session

from hri_active_inference.gaze import GazeAxes
from hri_active_inference.recordings import read_bag, write_bag
from hri_active_inference.recordings.gaze_files import read_gaze_file
from hri_active_inference.recordings.mapping import GazeFields
from hri_active_inference.values import Agent

# At 0.5 m, each pixel is 1 mm: 450,400 lies 0.1 to the left and 0.2 up for each 1 ahead.
SCREEN = "1000x1000,1x1,0.5"
LEFT_DEG, UP_DEG = math.degrees(math.atan(0.1)), math.degrees(math.atan2(0.2, math.hypot(1, 0.1)))
YAW, PITCH = math.atan(0.1), math.atan(0.2)
PRO_LAB = "Sensor\tGaze point X{0}\tGaze point Y{0}"
ASC = ["** TYPE: EDF_FILE", "MSG\t1 GAZE_COORDS 0.00 0.00 999.00 999.00", "  -63  7  -44  4"]

# The header, a valid row with any that are no samples, and an invalid row.
SMALL = {
    "Varjo Base": (
        "raw_timestamp,status,gaze_forward_x,gaze_forward_y,gaze_forward_z",
        "{ms}000000,2,-0.1,0.2,1",
        "{ms}000000,1,0,0,1",
    ),
    "older Pupil Player export": (
        "timestamp,index,confidence,gaze_point_3d_x,gaze_point_3d_y,gaze_point_3d_z",
        "{s},0,0.9,-50,-100,500",
        "{s},0,0.1,0,0,500",
    ),
    "Project Aria": (
        "tracking_timestamp_us,left_yaw_rads_cpf,right_yaw_rads_cpf,pitch_rads_cpf,"
        "left_eye_valid,right_eye_valid",
        f"{{ms}}000,{YAW - 0.01},{YAW + 0.01},{PITCH},1,1",
        "{ms}000,0,0,0,0,0",
    ),
    "Pico log from Unity": (
        "Timeline\t" + "\t".join(f"Combine Eye Gaze Vector. {axis}" for axis in "xyz"),
        "{s}\t-0.1\t0.2\t1",
        "{s}\t0\t0\t0",
    ),
    "OpenFace": (
        "face_id, timestamp, success, gaze_0_x, gaze_0_y, gaze_0_z, gaze_1_x, gaze_1_y, gaze_1_z",
        "0, {s}, 1, 0.11, -0.2, -1, 0.09, -0.2, -1",
        "0, {s}, 0, 0, 0, -1, 0, 0, -1",
    ),
    "Tobii Pro Glasses 2": (
        '{"ts":1,"s":0,"ac":[0,9,0]}',
        '{{"ts":{ms}000,"s":0,"gp3":[50,100,500]}}\n{{"ts":{ms}000,"s":0,"gp":[0.4,0.3]}}',
        '{{"ts":{ms}000,"s":1,"gp3":[0,0,1]}}',
    ),
    "Tobii Pro Lab, screen": (
        "Recording timestamp [μs]\t" + PRO_LAB.format(" [DACS px]"),
        "{ms}000\tEye Tracker\t450\t400\n{ms}001\tMouse\t\t",
        "{ms}000\tEye Tracker\t\t",
    ),
    "Tobii Pro Lab, screen; in ms, unnamed": (
        "Recording timestamp\t" + PRO_LAB.format(""),
        "{ms}\tEye Tracker\t450\t400",
        "{ms}\tEye Tracker\t\t",
    ),
    "Tobii Pro Lab, glasses; in µs, unnamed": (
        "Recording timestamp\tSensor\tGaze point 3D X\tGaze point 3D Y\tGaze point 3D Z",
        "{ms}000\tEye Tracker\t50,0\t100,0\t500,0\n{ms}001\tGyroscope\t\t\t",
        "{ms}000\tEye Tracker\t\t\t",
    ),
    "Tobii Studio 3": (
        "RecordingTimestamp\tGazePointX (ADCSpx)\tGazePointY (ADCSpx)\tValidityLeft",
        "{ms}\t450\t400\t0\n{ms}\t\t\t",
        "{ms}\t\t\t4",
    ),
    "Tobii Studio 2": (
        "Recording resolution:\t 1000 x 1000\n\nTimestamp\tGazePointXLeft\tGazePointYLeft\t"
        "ValidityLeft\tGazePointXRight\tGazePointYRight\tValidityRight\t",
        "{ms}\t449\t400\t0\t451\t400\t0\t",
        "{ms}\t-1000\t-1000\t4\t-1000\t-1000\t4\t",
    ),
    "Gazepoint": (
        "TIME(2026/01/31 12:00:00.000),TIMETICK(f=10000000),BPOGX,BPOGY,BPOGV,",
        "{s},7,0.45,0.4,1,",
        "{s},7,0.5,0.5,0,",
    ),
    "EyeLink ASC": (
        "\n".join([*ASC, "START\t1\tRIGHT\tSAMPLES"]),
        "{ms}\t 450.0\t 400.0\t 300.0\t...\nSFIX R {ms}",
        "{ms}\t   .\t   .\t 0.0\t...\nMSG\t{ms} blink",
    ),
    "EyeLink ASC; both eyes": (
        "\n".join([*ASC, "SAMPLES\tGAZE\tLEFT\tRIGHT\tRATE\t 100.00"]),
        "{ms}\t 440.0\t 400.0\t 300.0\t 460.0\t 400.0\t 300.0\t.....",
        "{ms}\t   .\t   .\t 0.0\t   .\t   .\t 0.0\t.....",
    ),
}


def small(name):
    header, valid, invalid = SMALL[name]
    times = ({"ms": 1000 + 10 * n, "s": 1 + n / 100} for n in range(20))
    return [header, *((invalid if n == 5 else valid).format(**at) for n, at in enumerate(times))]


def assert_is_the_small_recording(found):
    assert (found["samples"], found["start_s"], found["invalid_share"]) == (20, 1, 0.05)
    assert found["rate_hz"] == pytest.approx(100)
    assert found["median_left_deg"] == pytest.approx(LEFT_DEG, abs=0.02)
    assert found["median_up_deg"] == pytest.approx(UP_DEG, abs=0.02)


@pytest.mark.parametrize("name", SMALL)
def test_a_layout_is_known_and_its_saved_mapping_reads_the_same(tmp_path, name):
    path, saved = save(tmp_path / "export", small(name)), tmp_path / "map.yaml"
    found = info(path, "--screen", SCREEN, "--save-map", saved)
    assert found["layout"] == name.partition(";")[0]
    assert_is_the_small_recording(found)
    assert_is_the_small_recording(info(path, "--map", saved))


@pytest.mark.parametrize(
    ("lines", "screen", "cause"),
    [
        (small("Gazepoint"), None, "such as --screen 1920x1080"),
        (small("Gazepoint"), "1920x1080,53x30,65", "its distance in metres"),
        (small("Gazepoint")[::10], SCREEN, "if its rows are fixations, export the samples"),
        (small("EyeLink ASC"), "1920x1080,1x1,1", "recorded at 1000x1000 pixels"),
        ([*ASC, "SAMPLES\tHREF\tLEFT", "5\t1.0\t1.0\t9.0"], SCREEN, "not gaze on the screen"),
        (ASC, SCREEN, "it has no samples"),
        (small("Tobii Studio 3"), "300x200,1x1,1", "lies off the screen"),
        ([*small("OpenFace"), "1, 1.2, 1, 0, 0, -1, 0, 0, -1"], None, "--where 'face_id==0'"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_an_export_does_not_say_is_asked_for(tmp_path, lines, screen, cause):
    options = ["--screen", screen] if screen else []
    assert cause in refusal("info", save(tmp_path / "export", lines), *options)


def bids(root, rows, columns=(), unit="pixel", origin=("top", "left"), **entries):
    """What all runs share lies at the top, beside a sidecar of another task."""
    (folder := root / "sub-01" / "beh").mkdir(parents=True)
    shared = {
        "Columns": ["timestamp", "x_coordinate", "y_coordinate", *columns],
        "SampleCoordinateSystem": "gaze-on-screen",
        "StartTime": 99,
        "timestamp": {"Units": "ms"},
        **{name: {"Units": unit} for name in ("x_coordinate", "y_coordinate")},
    }
    screen = {"ScreenResolution": [1000, 1000], "ScreenSize": [1, 1], "ScreenDistance": 0.5}
    sidecars = {
        root / "task-a_physio.json": shared,
        root / "task-other_physio.json": {"Columns": ["wrong"]},
        root / "task-a_events.json": {"StimulusPresentation": screen | {"ScreenOrigin": origin}},
        folder / "sub-01_task-a_recording-eye1_physio.json": {"StartTime": 1} | entries,
    }
    for path, content in sidecars.items():
        path.write_text(json.dumps(content))
    text = "".join(f"{7000 + 10 * n}\t{row}\n" for n, row in enumerate(rows))
    path = folder / "sub-01_task-a_recording-eye1_physio.tsv.gz"
    path.write_bytes(gzip.compress(text.encode()))
    return path


@pytest.mark.parametrize(
    ("point", "sidecar"),
    [
        ("450\t400", {}),
        ("450\t600", {"origin": ["bottom", "left"]}),
        ("-5\t10", {"origin": ["center", "center"], "unit": "cm"}),
        (f"{-LEFT_DEG}\t{UP_DEG}", {"unit": "degrees", "SampleCoordinateSystem": "eye-in-head"}),
    ],
)
def test_bids_is_read_by_its_sidecars_on_the_clock_of_its_events(tmp_path, point, sidecar):
    path = bids(tmp_path, ["n/a\tn/a", *[point] * 19], **sidecar)
    assert_is_the_small_recording(info(path))
    events = ["onset\tduration\tobject_id\tself_rt\tpartner_rt", "1.05\t0.1\tcup\tn/a\t0.05"]
    trials = save(tmp_path / "sub-01_task-a_events.tsv", events)
    hri_aif("import", "--self", path, "--trials", trials, "--out", tmp_path / "bag")
    (touch,) = read_bag(tmp_path / "bag").touches
    assert (touch.stamp_ns, touch.who) == (1.1 * S, Agent.PARTNER)


def test_bids_that_says_too_little_is_refused_or_read_by_named_columns(tmp_path):
    path = bids(tmp_path, ["0.45\t0.4"] * 20, unit="arbitrary")
    assert "gaze-on-screen in 'arbitrary'" in refusal("info", path)
    named = "--time timestamp --time-unit ms --normalised x_coordinate,y_coordinate --screen"
    assert info(path, *named.split(), SCREEN)["median_left_deg"] == pytest.approx(LEFT_DEG)
    (tmp_path / "task-a_physio.json").unlink()
    assert "*_physio.json" in refusal("info", path)


def test_true_rays_come_back_unturned_in_their_frames(tmp_path):
    columns = [f"{name}_{axis}" for name in ("direction", "head_direction") for axis in "xyz"]
    columns += ["frame_id", "axes"]
    rows = [f"-1\t0\t0\t0\t1\t0\t{frame}" for frame in ["world\tframe"] * 19 + ["n/a\town"]]
    tidy = ["\t".join(["t", *columns]), *(f"{1 + n / 100}\t{row}" for n, row in enumerate(rows))]
    for path in (bids(tmp_path, [f"0\t0\t{r}" for r in rows], columns), save(tmp_path / "t", tidy)):
        gaze = read_gaze_file(path).recording.gaze[Agent.SELF]
        assert gaze.frames == (("world", GazeAxes.FRAME), ("", GazeAxes.OWN))
        assert gaze.stamp_ns[[0, -1]].tolist() == [S, 1.19 * S]
        np.testing.assert_array_equal(gaze.direction, [(-1, 0, 0)] * 20)
        np.testing.assert_array_equal(gaze.head_direction, [(0, 1, 0)] * 20)


def test_each_file_of_this_packages_own_export_is_read_alone(tmp_path):
    write_bag(tmp_path / "bag", recording := session())
    own = recording.gaze[Agent.SELF]
    hri_aif("export", tmp_path / "bag", "--format", "bids", "--out", tmp_path / "bids")
    hri_aif("export", tmp_path / "bag", "--out", tmp_path / "csv")
    tidy = tmp_path / "csv" / "gaze.csv"
    assert "--where 'agent==" in refusal("info", tidy)
    read = [read_gaze_file(path) for path in (tmp_path / "bids").rglob("*eye1_physio.tsv.gz")]
    read.append(read_gaze_file(tidy, GazeFields(where="agent==self")))
    streams = [each.recording.gaze[Agent.SELF] for each in read]
    with_hand = [gaze for gaze in streams if gaze.hand_position is not None]
    assert (len(streams), len(with_hand)) == (3, 2)
    for gaze in with_hand:
        assert np.diff(gaze.stamp_ns).tolist() == np.diff(own.stamp_ns).tolist()
        np.testing.assert_allclose(gaze.direction, own.direction)
        np.testing.assert_allclose(gaze.hand_position, own.hand_position)


WIDE, STUDIO, EYELINK = (
    "1920x1080,0.6x0.34,0.65",
    "1280x1024,0.34x0.27,0.65",
    "1024x768,0.4x0.3,0.6",
)
BIDS = "bids/sub-EP10_ses-01_task-dots_run-01_recording-eye1_physio.tsv.gz"
# Samples, their rate, the invalid share, and the median degrees left and up. They were worked out
# without this package, from other columns where a file has them. The screens' sizes are assumed.
REAL = {
    "aria/generalized_eye_gaze.csv": (123, 10.0, 0, 5.9, -24.6, ""),
    "aria/vergence.csv": (123, 10.0, 0, 3.5, -24.9, ""),
    "openface/subj01.csv": (158, 30.0, 0, -0.2, -18.0, ""),
    "openface/video2.csv": (608, 29.8, 0, 2.1, -9.7, ""),
    "pico/boxing_VR.csv": (492, 90.0, 0.0122, -2.6, 15.2, ""),
    "pico/neo2_eye.xdf": (2762, 60.0, 0.0304, 0, 1.2, ""),
    "pupil-player/gaze_positions.csv": (1324, 239.5, 0.8557, 11.4, 5.0, ""),
    "varjo-base/2021-06-21.csv": (4299, 99.0, 0, 1.9, -0.9, ""),
    "varjo-base/2021-07-08.csv": (5360, 99.6, 0.0153, 1.2, 0, ""),
    "tobii-glasses2/livedata.json": (5607, 100.1, 0.0722, 1.7, 9.6, ""),
    BIDS: (51, 10.0, 0, -0.2, -0.4, ""),
    "gazepoint/user1_all_gaze.csv": (1165, 60.9, 0.0258, 2.0, -4.4, WIDE),
    "tobii-pro-lab/no_units.tsv": (1106, 60.0, 0.0090, -12.0, -8.3, WIDE),
    "tobii-pro-lab/normal.tsv": (4860, 300.0, 0.0136, -0.7, -0.7, WIDE),
    "tobii-pro-lab/right_eye.tsv": (4872, 299.9, 0.2488, -1.3, 0.9, WIDE),
    "tobii-studio/studio2_all_data.tsv": (586, 50.2, 0, -1.3, 1.9, STUDIO),
    "eyelink/bino500.asc.gz": (1745, 500.0, 0, 0.2, -0.1, EYELINK),
    "eyelink/binoRemote250.asc.gz": (5125, 250.0, 0, 0.1, -1.1, EYELINK),
    "eyelink/mono2000.asc.gz": (8976, 2000.0, 0, -0.1, 0.1, EYELINK),
    "eyelink/monoRemote500.asc.gz": (41582, 500.0, 0.0012, 2.1, 1.2, EYELINK),
}


@pytest.mark.parametrize("name", REAL)
def test_a_real_export_gives_what_was_worked_out_from_it(name):
    samples, rate_hz, invalid, left, up, screen = REAL[name]
    found = info(public_data(f"exports/{name}"), "--screen", screen)
    assert found["samples"] == samples
    assert found["rate_hz"] == pytest.approx(rate_hz, abs=0.1)
    assert found["invalid_share"] == pytest.approx(invalid, abs=0.0001)
    assert (found["median_left_deg"], found["median_up_deg"]) == pytest.approx((left, up), abs=0.25)
