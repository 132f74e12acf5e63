"""A gaze file that could be misread is read rightly, or refused with the option that mends it."""

import gzip
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.cli import hri_aif, refusal
from support.data import public_data
from support.recordings import (
    S,
    assert_same,
    gaze_lines,
    info,
    save,
    stream,
    wandering,
    xdf_of_own_streams,
)

from hri_active_inference.gaze import GazeAxes, GazeStream
from hri_active_inference.geometry import axes
from hri_active_inference.recordings import Recording, read_bag, write_bag
from hri_active_inference.recordings.gaze_files import read_gaze_file
from hri_active_inference.recordings.summary import describe_stream
from hri_active_inference.values import Agent, Look

TIME = ["--time", "s", "--time-unit", "s"]
NAMED = [*TIME, "--direction", "a,b,c", "--axes", "ros"]
A, B = wandering(200), axes.unit(wandering(200, 1) + np.array([0, 0.5, 0]))


def row(n, values, *more):
    return ",".join([f"{1 + n / 100:.4f}", *(f"{value:.7f}" for value in values), *more])


def table(path, values, header="s,a,b,c"):
    return save(path, [header, *map(row, range(len(values)), values)])


def imported(tmp_path, *options):
    out = tmp_path / f"bag{len(list(tmp_path.iterdir()))}"
    hri_aif("import", *options, "--out", out)
    return [gaze.direction for gaze in read_bag(out).gaze.values()]


@given(left=st.floats(-180, 180), up=st.floats(-60, 60), optical=st.booleans())
def test_where_gaze_points_and_how_widely_in_any_heading(left, up, optical):
    sweep = np.linspace(-10, 10, 101)
    directions = axes.from_angles(left + sweep, up + sweep / 2)
    directions = axes.from_ros(directions, "optical" if optical else "ros")
    kind = GazeAxes.OPTICAL_FRAME if optical else GazeAxes.FRAME
    found = describe_stream(GazeStream(np.arange(101), directions, frame_id="f", axes=kind))
    assert (found["median_left_deg"] - left + 1) % 360 == pytest.approx(1)
    assert found["median_up_deg"] == pytest.approx(up, abs=1e-6)
    assert (found["spread_left_deg"], found["spread_up_deg"]) == pytest.approx((18, 9))


def test_gaze_that_is_never_valid_points_nowhere():
    assert describe_stream(GazeStream(np.arange(3), np.zeros((3, 3))))["median_left_deg"] is None


def test_gaze_at_a_camera_is_turned_round_and_gaze_in_a_room_when_asked(tmp_path):
    camera = table(tmp_path / "camera.csv", axes.from_ros(A * (-1, -1, 1), "optical"))
    np.testing.assert_allclose(
        imported(tmp_path, "--self", camera, *NAMED[:-1], "optical"), [A], atol=1e-6
    )
    assert "points backwards" in info(camera, *NAMED[:-1], "optical")["notes"][0]
    room = table(tmp_path / "room.csv", A @ axes.facing(np.pi / 2))
    assert "not ahead. Give --turn" in refusal("info", room, *NAMED)
    turned, left = (info(room, *NAMED, option) for option in ("--turn", "--as-is"))
    assert turned["median_left_deg"] == pytest.approx(0, abs=1e-6)
    assert left["median_left_deg"] == pytest.approx(90, abs=10)
    assert turned["spread_left_deg"] == pytest.approx(left["spread_left_deg"])


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        (axes.from_ros(A, "unity"), "up, where nobody looks for long; check --axes"),
        (wandering(1100) + np.array([500, 0, 0]), "hardly moves"),
    ],
)
def test_gaze_that_nobody_has_is_refused_unless_it_is_wanted_as_it_is(tmp_path, values, cause):
    assert cause in refusal("info", path := table(tmp_path / "a.csv", values), *NAMED)
    assert info(path, *NAMED, "--as-is")["samples"] == len(values)


@pytest.mark.parametrize(
    ("mirror", "right", "wrong"), [(1, "side_by_side", "facing"), (-1, "facing", "side_by_side")]
)
def test_synchrony_names_the_arrangement_by_which_it_is_above_chance(
    tmp_path, mirror, right, wrong
):
    gaze = axes.unit(wandering(1500) * (1, 1, 0.1))
    own, partner, stranger = (
        table(tmp_path / f"{number}.csv", values, "t,x,y,z")
        for number, values in enumerate((gaze, gaze * (1, mirror, 1), wandering(1500, 3)))
    )
    said = [
        hri_aif("synchrony", own, other, "--set", f"arrangement={name}", "--set", "hop_s=0.5")
        for other, name in ((partner, wrong), (partner, right), (stranger, wrong))
    ]
    assert f"--set arrangement={right} it is 1.000, above chance" in said[0]
    assert "arrangement" not in said[1] + said[2]


def test_small_angles_need_their_unit_and_a_saved_mapping_keeps_it(tmp_path):
    path = table(tmp_path / "a.csv", [(0.26, -0.2)] * 20, "s,u,v")
    named = [path, *TIME, "--angles", "u,v", "--axes", "ros"]
    assert "--angle-unit rad or deg" in refusal("info", *named)
    for unit, left in (("rad", 14.897), ("deg", 0.26)):
        info(*named, "--angle-unit", unit, "--save-map", tmp_path / unit)
        assert info(path, "--map", tmp_path / unit)["median_left_deg"] == pytest.approx(left, 1e-3)


@pytest.mark.parametrize(
    ("point", "options", "wrong"),
    [
        ((660, 270), ["--pixels"], ("--normalised", "lies off the screen")),
        ((660, 810), ["--screen-origin", "bottom-left", "--pixels"], None),
        ((-300, 270), ["--screen-origin", "centre", "--pixels"], None),
        ((660 / 1920, 0.25), ["--normalised"], ("--pixels", "too small for pixels")),
    ],
)
def test_places_on_a_screen(tmp_path, point, options, wrong):
    path = table(tmp_path / "a.csv", [point] * 20, "s,u,v")
    named = [path, *TIME, "--screen", "1920x1080,0.6x0.4,0.65"]
    found = info(*named, *options, "u,v")
    assert (found["median_left_deg"], found["median_up_deg"]) == pytest.approx((8.21, 8.66), 1e-3)
    if wrong:
        assert wrong[1] in refusal("info", *named, wrong[0], "u,v")


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([r for n in range(200) for r in (row(n, A[n], "p"), row(n, B[n], "q"))], "of another"),
        (
            [r for n in range(200) for r in (row(n, A[n], "p"), row(n + 0.4, B[n], "q"))],
            "to and fro",
        ),
        ([r for n in range(200) for r in (row(n, A[n], "p"), row(n + 0.4, (), ",,,q"))], "sensors"),
        ([row(n, rays[n], who) for who, rays in (("p", A), ("q", B)) for n in range(200)], "jumps"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_mixed_rows_are_refused_with_the_condition_that_parts_them(tmp_path, rows, cause):
    path = save(tmp_path / "a.csv", ["s,a,b,c,kind", *rows])
    message = refusal("info", path, *NAMED)
    assert cause in message
    assert "--where 'kind==p'" in message
    found = imported(tmp_path, "--self", path, *NAMED, "--where", "kind==p")
    np.testing.assert_allclose(found, [A], atol=1e-6)


def test_two_people_come_from_one_file_of_a_known_layout_and_again_by_the_mapping(tmp_path):
    rows = [r for n in range(200) for r in (row(n, A[n], "0"), row(n, B[n], "1"))]
    path, saved = save(tmp_path / "a.csv", ["t,x,y,z,face", *rows]), tmp_path / "map.yaml"
    sides = ["--self", path, "--partner", path]
    where = ["--where", "self:face==1", "--where", "partner:face==0", "--save-map", saved]
    for options in (where, ["--map", saved]):
        np.testing.assert_allclose(imported(tmp_path, *sides, *options), [B, A], atol=1e-6)
    assert "no row meets face==7; face holds 0, 1" in refusal("info", path, "--where", "face==7")
    write_bag(tmp_path / "bag", Recording({Agent.SELF: stream()}))
    assert "--where is for files of gaze" in refusal("info", tmp_path / "bag", "--where", "face==0")


def test_one_pairs_looks_are_kept_from_a_table_of_several(tmp_path):
    rows = [f"{pair},{who},1,2,toy{pair}" for pair in (1, 2) for who in ("self", "partner")]
    path = save(tmp_path / "looks.csv", ["pair,who,start,end,object", *rows])
    hri_aif("import", path, "--where", "pair==2", "--out", tmp_path / "bag")
    assert [look.object_id for look in read_bag(tmp_path / "bag").of(Look)] == ["toy2"] * 2
    assert "no row meets pair==3" in refusal(
        "import", path, "--where", "pair==3", "--out", tmp_path / "x"
    )


def test_samples_that_were_logged_twice_count_once(tmp_path):
    header, *lines = gaze_lines()
    clean = read_gaze_file(save(tmp_path / "clean.csv", [header, *lines])).recording
    found = read_gaze_file(save(tmp_path / "a.csv", [header, *sorted(lines * 2)])).recording
    assert_same(found, clean)
    assert "dropped 50 rows that repeat the one before, the first at line 3" in found.notes[0]


def test_a_coarse_clock_and_a_flag_for_blinks_are_no_mixture(tmp_path):
    rows = [row(n // 2 * 2, A[n], str(int(n % 50 > 9)), str(n // 20)) for n in range(200)]
    found = info(save(tmp_path / "a.csv", ["s,a,b,c,ok,trial", *rows]), *NAMED, "--valid", "ok")
    assert (found["samples"], found["invalid_share"]) == (200, 0.2)


@pytest.mark.parametrize("fused", ["6.5True", "2.430.07", "-2.43910.0712"])
def test_cells_with_no_separator_between_them_are_named(tmp_path, fused):
    path = save(
        tmp_path / "a.csv", ["s,p,q,a,b,c", *(f"{n / 50},{fused},1,0,0,1" for n in range(9))]
    )
    assert f"line 2: p is '{fused}', two values" in refusal("info", path, *NAMED)


def test_rows_with_too_few_cells(tmp_path):
    header, *lines = gaze_lines(100)
    lacking = save(tmp_path / "a.csv", [header + ",conf", *lines])
    assert "100 rows have fewer cells" in (message := refusal("info", lacking))
    assert "--short-rows" in message
    assert info(lacking, "--short-rows")["invalid_share"] == 0
    remarks = [header + ",remark", lines[0] + ",ready", *lines[1:]]
    assert info(save(tmp_path / "b.csv", remarks))["invalid_share"] == 0
    full = [f"{line},0.9,06.05.2025,1.234.567" for line in lines]
    full[7] = full[7].replace(full[7].split(",")[1] + ",", "")
    found = info(save(tmp_path / "c.csv", [header + ",conf,day,size", *full]))
    assert found["invalid_share"] == 0.01
    assert "too few cells and are invalid, the first at line 9" in found["notes"][0]


@pytest.mark.parametrize("at", [1, 20, 51])
@pytest.mark.parametrize("time", ["0", "172000"])
def test_one_row_far_in_time_from_the_others_is_dropped(tmp_path, at, time):
    lines = gaze_lines(start_s=100_000)
    clean = read_gaze_file(save(tmp_path / "clean.csv", lines)).recording
    lines.insert(at, f"{time},1,0,0")
    found = read_gaze_file(save(tmp_path / "a.csv", lines)).recording
    assert_same(found, clean)
    assert f"far from all others, the first at line {at + 1}" in found.notes[0]


def test_the_same_holds_in_a_bag(tmp_path):
    gaze = stream()
    gaze.stamp_ns[-1] += 20 * 3600 * S
    write_bag(tmp_path / "bag", Recording({Agent.SELF: gaze}))
    assert info(tmp_path / "bag")["gaze"]["self"]["duration_s"] == 1.98


def test_an_xdf_file_cut_anywhere_in_its_last_chunk_gives_all_before_it(tmp_path):
    whole = xdf_of_own_streams(tmp_path / "a.xdf", ["pc"]).read_bytes()
    chunk = whole[whole.index(b"</info>") + 7 :]
    for kept in (1, 3, 6, 9, 12, len(chunk) - 1):
        (tmp_path / "cut.xdf").write_bytes(whole + chunk[:kept])
        (tmp_path / "cut.xdfz").write_bytes(gzip.compress(whole + chunk[:kept]))
        for found in map(info, tmp_path.glob("cut.*")):
            assert found["samples"] == 3
            assert f"dropped its last {kept} bytes" in found["notes"][0]
    (tmp_path / "bad.xdf").write_bytes(whole + b"\7" + chunk + chunk)
    assert "damaged" in refusal("info", tmp_path / "bad.xdf")


@pytest.mark.parametrize("name", ["pupil-core/short/gaze_positions.csv", "varjo/in.csv"])
def test_real_gaze_is_not_taken_for_odd_when_read_by_a_mapping(tmp_path, name):
    path, saved = public_data(name), Path(tmp_path, "map.yaml")
    known = info(path, "--save-map", saved)
    assert info(path, "--map", saved)["gaze"] == known["gaze"]
