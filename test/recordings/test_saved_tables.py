"""Tables as spreadsheets save them: encodings, workbooks, languages and thousands."""

import gzip
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.cli import refusal
from support.recordings import assert_same, gaze_lines, info, save, save_workbook

from hri_active_inference.errors import HriError
from hri_active_inference.parameters.yaml_reader import read_yaml
from hri_active_inference.recordings import read_table, read_text_table
from hri_active_inference.recordings.gaze_files import read_gaze_file

pytestmark = pytest.mark.filterwarnings("ignore:The default load_merged_cells")


@given(
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"]),
    name=st.sampled_from(["Küche", "José", "5°", "µ", "l’œuf", "€", "Ångström", "cup"]),
    rows_before=st.sampled_from([0, 3, 400]),
)
def test_text_is_the_same_in_every_encoding(tmp_path_factory, encoding, name, rows_before):
    path = tmp_path_factory.getbasetemp() / "encoded.csv"
    path.write_text("n,name\n" + "1,a\n" * rows_before + f"2,{name}\n", encoding)
    assert read_text_table(path)["name"].tolist() == ["a"] * rows_before + [name]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_yaml_too_and_what_only_looks_like_a_space_is_named(tmp_path, encoding):
    (path := tmp_path / "a.yaml").write_text("title: Küche\r\nn: 1\r\n", encoding)
    assert read_yaml(path) == {"title": "Küche", "n": 1}
    for text, cause in (("a:\n\tb: 1", "line 2 has a tab"), ("a:\xa01\nb: 2", "1 has a no-break")):
        path.write_text(text, encoding)
        with pytest.raises(HriError, match=cause):
            read_yaml(path)


def test_text_cells_stay_as_they_are_typed(tmp_path):
    table = read_text_table(save(tmp_path / "t.csv", ["Pair ID;Age", "007; 2,50 ", ";", "NA;"]))
    assert table.to_dict("list") == {"pair_id": ["007", "NA"], "age": ["2,50", ""]}
    assert table.attrs["lines"] == (2, 4)


def test_a_workbook_gives_what_its_csv_gives(tmp_path):
    lines = gaze_lines()
    rows = [["Pilot"], [], lines[0].split(","), *(map(float, n.split(",")) for n in lines[1:])]
    found = read_gaze_file(save_workbook(tmp_path / "a.xlsx", [["About"]], rows, [["x"]])).recording
    assert_same(found, read_gaze_file(save(tmp_path / "a.csv", lines)).recording)
    assert "'S1' is read" in found.notes[0]
    cells = [[], ["Pair", "ok", "rt", "says"], [7.0, True, 0.5, "a\tb; c"], ["007", False, "", "ü"]]
    table = read_table(save_workbook(tmp_path / "b.XLSX", cells))
    assert table.fillna(-1).to_numpy().tolist() == [
        ["7", True, 0.5, "a\tb; c"],
        ["007", False, -1, "ü"],
    ]
    assert table.attrs["lines"] == (3, 4)
    typed = save_workbook(tmp_path / "d.xlsx", [["rt", "n"], [0.5, 1.25], ["0,75", 2]])
    assert read_table(typed)["rt"].tolist() == [0.5, 0.75]
    assert "not a readable .xlsx" in refusal("info", save(tmp_path / "c.xlsx", lines))


@pytest.mark.parametrize(("yes", "no"), [("WAHR", "FALSCH"), ("VRAI", "FAUX"), ("TRUE", "FALSE")])
@pytest.mark.parametrize("valid", ["ok", "ok==1", "ok==true", "ok!=False"])
def test_truth_values_in_a_spreadsheets_language(tmp_path, yes, no, valid):
    rows = [f"0,0{n};1;0;0;{yes if n else no}" for n in range(4)]
    path = save(tmp_path / "a.csv", ["s;a;b;c;ok", *rows])
    options = ["--time", "s", "--time-unit", "s", "--direction", "a,b,c", "--axes", "ros"]
    assert info(path, *options, "--valid", valid)["invalid_share"] == 0.25
    assert read_table(path)["ok"].tolist() == [False, True, True, True]


@pytest.mark.parametrize(
    ("lines", "numbers"),
    [
        (["a,b", "995,x", '"1,000",x', '"1,004.5",x'], [995, 1000, 1004.5]),
        (["a;b", "995;x", "1.000;x", "1.004,5;x"], [995, 1000, 1004.5]),
        (["a;b", "995;x", "1 000;x", "1\u00a0004,5;x"], [995, 1000, 1004.5]),
        (["a;b", "1,500;x", "4,500;x", "7;x"], [1.5, 4.5, 7]),
        (["a;b", "995;0,5", "1,000;1"], [995, 1]),
        (["a,b", "995,x", "1.000,x"], [995, 1]),
        (["a,b", "995,x", '"1,000",x'], None),
        (["a,b", '"1,000",0.5', '"1,005",0.5'], None),
        (["a;b", "995;x", "1.000;x"], None),
        (["a;b", "1.000;0,5", "1.005;0,5"], None),
    ],
)
def test_thousands_are_read_as_such_or_refused_where_nothing_shows_it(tmp_path, lines, numbers):
    path = save(tmp_path / "t.csv", lines)
    if numbers:
        assert read_table(path)["a"].tolist() == numbers
    else:
        with pytest.raises(HriError, match=r"line \d: a is '1.000', .* thousands separator"):
            read_table(path)


def test_a_small_archive_of_millions_of_rows_is_refused_before_it_is_unpacked(tmp_path):
    piece = gzip.compress(b"1,1,0,0\n" * 1_000_000)
    (packed := tmp_path / "a.csv.gz").write_bytes(gzip.compress(b"t,x,y,z\n") + piece * 25)
    book = save_workbook(tmp_path / "a.xlsx", [["x" * 30_000] * 300])
    tracemalloc.start()
    try:
        for path in (packed, book):
            with pytest.raises(HriError, match="unpacks to over 100 times its size"):
                read_gaze_file(path)
        assert tracemalloc.get_traced_memory()[1] < 100e6
    finally:
        tracemalloc.stop()


def test_an_accent_after_megabytes_of_plain_text_is_not_garbled(tmp_path):
    path = tmp_path / "late.csv"
    path.write_text("n,object_id\n" + f"1,{'x' * 200}\n" * 21_000 + "2,Schüssel\n", "utf-8")
    assert read_text_table(path)["object_id"].iloc[-1] == "Schüssel"
