"""Gaze files as people save them, and layouts that they must name."""

import gzip
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.cli import hri_aif, refusal
from support.recordings import assert_same, gaze_lines, info, save

from hri_active_inference.errors import HriError
from hri_active_inference.recordings import read_bag
from hri_active_inference.recordings.gaze_files import read_gaze_file
from hri_active_inference.values import Agent

LINES = gaze_lines()
LINES[4] = "0.03,NaN,NaN,NaN"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("tables")


@pytest.fixture(scope="module")
def clean(folder):
    return read_gaze_file(save(folder / "clean.csv", LINES)).recording


@given(
    separator=st.sampled_from([",", ", ", ";", "\t", "|", "   "]),
    decimal=st.sampled_from(".,"),
    title=st.sampled_from(
        [[], ["Study 3, day 2", ""], ["# rate: 100"], ["Export", "Rate{0}100{0}day{0}2"]]
    ),
    padded=st.booleans(),
    case=st.sampled_from([str.lower, str.upper]),
    missing=st.sampled_from(["NaN", "INVALID", "n/a", "#DIV/0!", "-nan(ind)", "0"]),
    end=st.sampled_from(["\n", "\r\n", "\r"]),
    mark=st.sampled_from(["", "\ufeff"]),
    last=st.sampled_from(["", "\n", "\n\n", "\n50{}1"]),
    packed=st.booleans(),
)
def test_however_it_was_saved_it_gives_the_clean_result(
    folder, clean, separator, decimal, title, padded, case, missing, end, mark, last, packed
):
    decimal = "." if "," in separator else decimal
    rows = [line.replace(",", separator).replace(".", decimal) for line in LINES[1:]]
    title = [(line + "{0}" * (3 - line.count("{0}")) * padded).format(separator) for line in title]
    lines = [*title, case(separator.join("txyz")), *rows[:9], separator * 3 * padded, *rows[9:]]
    text = mark + "\n".join(lines).replace("NaN", missing) + last.format(separator)
    data = text.replace("\n", end).encode()
    path = folder / ("saved.csv.gz" if packed else "saved.csv")
    path.write_bytes(gzip.compress(data) if packed else data)
    found = read_gaze_file(path).recording
    assert_same(found, clean)
    assert any("cut off" in note for note in found.notes) == ("50" in last)


def test_dropped_rows_are_counted(tmp_path):
    lines = [LINES[0], "s,m,m,m", *LINES[1:20], LINES[0], *LINES[20:], ",1,0,0"]
    found = info(save(tmp_path / "a.csv", lines))
    assert found["samples"] == 50
    assert "dropped 3 rows with no time, the first at line 2" in found["notes"][0]


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ([], "it is empty"),
        (LINES[:1], "a header and no samples"),
        (["t,x,y,z", "0,0,0,0", "0.01,-1,-1,-1"], "none of its 2 samples"),
        ([line.replace(".", ",") for line in LINES], "decimal commas"),
        ([*LINES, "0.50,1,0,0,7"], "line 52 has more cells"),
        ([*LINES, "0.50,1,0,0,7,8,9"], "line 52 has more cells"),
        ([*LINES, "0.50,1,0.1.2,0"], "line 52: y is '0.1.2'"),
        ([*LINES, '0.50,1,"0,0'], "quotation mark"),
        ([LINES[0], '0,1,"0,0', *LINES[2:]], "quotation mark"),
        ([*gaze_lines(start_s=5), *LINES[1:]], "line 52: 't' jumps by -5.490 s"),
        (["t,x,y,z", *(f"{n * 8},1,0,0" for n in range(9))], "--time-unit"),
        (["t,x,y,z", "1700000000000,1,0,0"], "too large for a time in s"),
        (["t,x,y,z", *["1.7E+09,1,0,0"] * 9], "too few digits"),
        (["t,x,y,z,x", "0,1,0,0,1"], "2 columns are named 'x'"),
        (["when,a,b,c", "0,1,0,0"], "It has: when, a, b, c. Name its columns with --time COL"),
        (['{"t": 0}', '{"t": 1', '{"t": 2}'], "line 2 is not valid JSON"),
        (['{"a":' * 30 + "1" + "}" * 30], "nested 16 deep"),
        (["[" * 100_000], "not valid JSON"),
        (["a," * 600_000], "at most 1,000,000 characters"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_the_file_and_the_cause(tmp_path, lines, cause):
    with pytest.raises(HriError) as refused:
        read_gaze_file(save(tmp_path / "bad.csv", lines))
    assert "bad.csv: " in str(refused.value)
    assert cause in str(refused.value)


def test_what_is_no_text_and_a_cut_archive_are_refused(tmp_path):
    (tmp_path / "video.csv").write_bytes(bytes(range(256)) * 9)
    assert "not text" in refusal("info", tmp_path / "video.csv")
    (tmp_path / "cut.gz").write_bytes(gzip.compress("\n".join(LINES).encode())[:-30])
    assert "cut short" in refusal("info", tmp_path / "cut.gz")


def records(ray):
    return [{"ms": 1000 + 10 * n, "eye": {"ray": ray, "ok": n != 1}} for n in range(3)]


UNITY = "--time ms --time-unit ms --axes unity "


@pytest.mark.parametrize(
    ("lines", "options"),
    [
        (
            [
                "ms;Gaze X;Gaze Y;Gaze Z;OK",
                "1000;-3;0;4;TRUE",
                "1010;-3;0;4;FALSE",
                "1020;-3;0;4;TRUE",
            ],
            UNITY + "--direction gaze_x,gaze_y,gaze_z --valid ok",
        ),
        (
            [
                "us,az,el,c",
                *(f"{1000 + 10 * n}000,36.8698976,0,{c}" for n, c in enumerate((1, 0.2, 0.7))),
            ],
            "--time us --time-unit us --angles az,el --axes ros --valid c>=0.6",
        ),
        (
            ["1000 3 0 4 31", "1010 3 0 4 25", "1020 3 0 4 3"],
            "--time 1 --time-unit ms --direction 2,3,4 --axes sranipal --valid 5&2",
        ),
        (
            [
                "at,ray,state",
                *(f'1970-01-01T00:00:01.0{n}Z,"[-3,0,-4]",{s}' for n, s in enumerate("aba")),
            ],
            "--time at --time-unit iso --direction ray --axes openvr --valid state==A",
        ),
        (list(map(json.dumps, records([-3, 0, 4]))), UNITY + "--direction eye.ray --valid eye.ok"),
        (
            [json.dumps({"by": "me", "log": records({"x": -3, "y": 0, "z": 4})}, indent=1)],
            UNITY + "--direction eye.ray --valid eye.ok",
        ),
    ],
)
def test_any_layout_is_read_by_naming_its_columns_and_again_by_the_saved_mapping(
    tmp_path, lines, options
):
    file, saved = save(tmp_path / "log", lines), tmp_path / "map.yaml"
    hri_aif(
        "import", "--self", file, *options.split(), "--out", tmp_path / "a", "--save-map", saved
    )
    hri_aif("import", "--self", file, "--map", saved, "--out", tmp_path / "b")
    assert_same(found := read_bag(tmp_path / "a"), read_bag(tmp_path / "b"))
    gaze = found.gaze[Agent.SELF]
    assert gaze.stamp_ns.tolist() == [1_000_000_000, 1_010_000_000, 1_020_000_000]
    np.testing.assert_allclose(gaze.direction, [(0.8, 0.6, 0), [np.nan] * 3, (0.8, 0.6, 0)])


def test_units_axes_and_the_meaning_of_a_flag_are_never_guessed(tmp_path):
    file = save(tmp_path / "a.csv", ["ms,a,b,c,mask", "0,0,0,1,31", "10,0,0,1,8"])
    named = ["info", file, "--time", "ms", "--direction", "a,b,c"]
    assert "also give --time-unit, --axes" in refusal(*named)
    assert "'mask&2'" in refusal(*named, *UNITY.split(), "--valid", "mask")
    assert "no 'masc'; it has ms, a, b, c, mask" in refusal(
        *named, *UNITY.split(), "--valid", "masc"
    )


def test_a_json_log_that_a_crash_cut_off(tmp_path):
    lines = [json.dumps({"t": n / 100, "x": 1, "y": 0, "z": 0}) for n in range(3)]
    (tmp_path / "log").write_text("\n".join(lines)[:-4])
    found = info(tmp_path / "log")
    assert found["samples"] == 2
    assert "dropped line 3" in found["notes"][0]
