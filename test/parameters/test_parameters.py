from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.cli import refusal

from hri_active_inference.errors import ParameterError
from hri_active_inference.parameters import (
    as_declared,
    groups,
    load_config,
    parse_assignments,
    write_config,
)
from hri_active_inference.parameters.config import values_for
from hri_active_inference.parameters.model import ModelParameters
from hri_active_inference.parameters.ros_arguments import split_ros_arguments
from hri_active_inference.resources import CONFIG_DIR


def test_each_name_is_declared_once():
    names = Counter(name for group in groups() for name in group.own_fields())
    assert [name for name, count in names.items() if count > 1] == []


def test_the_defaults_survive_a_file(tmp_path):
    defaults = {name: value for group in groups() for name, value in group().model_dump().items()}
    write_config(tmp_path / "all.yaml", defaults)
    loaded = load_config(tmp_path / "all.yaml")
    assert [group.pick(loaded) for group in groups()] == [group() for group in groups()]


def test_a_config_of_version_1_opens_whole():
    config = load_config(Path(__file__).parent / "samples" / "config_v1.yaml")
    read = {name: value for group in groups() for name, value in group.pick(config)}
    assert len(config) > 100
    assert {name: read[name] for name in config} == config


@pytest.mark.parametrize("path", sorted(CONFIG_DIR.glob("*.yaml")), ids=lambda path: path.name)
def test_packaged_configs_set_valid_values(path):
    config = load_config(path)
    picked = {name for group in groups() for name in group.pick(config).model_fields_set}
    assert picked == set(config) != set()


def test_a_launch_arguments_text_becomes_its_declared_type():
    assert as_declared("still_sensor", "true") is True
    assert repr(as_declared("camera_fov_deg", "60")) == "60.0"
    assert as_declared("partner_id", "007") == "007"
    with pytest.raises(ParameterError, match="'still_sensor' cannot be 'maybe'"):
        as_declared("still_sensor", "maybe")


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({"gama0": 1}, "did you mean 'gamma0'"),
        ({"gamma0": -1}, "'gamma0' cannot be -1"),
        ({"gamma0": "high"}, "'gamma0' cannot be 'high'"),
        ({"gamma0": float("nan")}, "'gamma0' cannot be nan"),
        ({"gamma0": True}, "'gamma0' cannot be True"),
        ({"risk": "none"}, "'agreement' or 'published'"),
    ],
)
def test_a_bad_setting_is_refused_by_name(values, words):
    with pytest.raises(ParameterError, match=words):
        ModelParameters(**values)


@pytest.mark.parametrize(
    "text",
    [
        "gamma0: 0.5\nguard: false\n",
        "\ufeff# mine\r\n\r\ngamma0: 5e-1\r\nguard: off\r\n",
        "/**:\n  ros__parameters:\n    gamma0: 0.5\n    guard: False\n    use_sim_time: true\n",
        "robot:\n  inference:\n    ros__parameters: {gamma0: .5, guard: no}\n",
    ],
)
def test_a_config_reads_the_same_however_it_is_laid_out(tmp_path, text):
    (tmp_path / "c.yaml").write_bytes(text.encode())
    parameters = ModelParameters(**load_config(tmp_path / "c.yaml"))
    assert parameters == ModelParameters(gamma0=0.5, guard=False)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("gama0: 1", "unknown parameter 'gama0'"),
        ("a: {gamma0: 1}\nb: {gamma0: 2}", "both 1 and 2"),
        ("gamma0: {value: 1}", "unknown parameter 'value'"),
        ("gamma0=1", "name: value"),
        ("gamma0: [1", "line 1"),
        ("a: " + "{a: " * 50 + "1" + "}" * 50, "nested at most"),
        ("a: " + "[" * 5000, "nested at most"),
        ("gamma0: 1\ngamma0: 1", "line 2: 'gamma0' is given twice"),
        ("a:\n\tgamma0: 1", "line 2"),
        ("a: &a {b: *a}", "holds itself"),
        ("guard: !!bool maybe", "maybe"),
        ("a: {hand_timeout_s: 1}\nb: {hand_timeout_s: soon}", "cannot be 'soon'"),
        (
            "a0: &a0 {gamma0: 1}\n"
            + "".join(f"a{n + 1}: &a{n + 1} {{<<: [{f'*a{n}, ' * 50}]}}\n" for n in range(6)),
            "at most 1,000,000 values",
        ),
        ("#" * 1_000_001, "at most 1,000,000 bytes"),
    ],
    ids=range(14),
)
def test_a_bad_config_is_refused_with_its_name_and_the_cause(tmp_path, text, words):
    (tmp_path / "c.yaml").write_text(text)
    with pytest.raises(ParameterError, match=rf"c\.yaml: .*{words}"):
        load_config(tmp_path / "c.yaml")


def test_assignments_convert_by_the_declared_type():
    config = parse_assignments(["gamma0 = 1e-1", "guard=off", "partner_id=007"])
    assert ModelParameters.pick(config) == ModelParameters(gamma0=0.1, guard=False)
    assert config["partner_id"] == "007"
    with pytest.raises(ParameterError, match="name=value"):
        parse_assignments(["gamma0"])


def given_to(node, *arguments):
    entries, _ = split_ros_arguments(["--ros-args", *map(str, arguments)])
    return {name: as_declared(name, value) for name, value in values_for(node, entries).items()}


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        *(("partner_id", text, text) for text in ("007", "123E5", "1.50", "off", "2026-13-45")),
        ("partner_id", "'007'", "007"),
        ("easy_kitchen", "[]", []),
        ("easy_kitchen", "[007, on,'a, b']", ["007", "on", "a, b"]),
        ("scene_position", "[1, 0.5, 1e-2]", [1.0, 0.5, 0.01]),
        ("use_sim_time", "True", True),
    ],
)
def test_a_value_arrives_as_given_by_every_way(tmp_path, name, text, value):
    typed, written = tmp_path / "typed.yaml", tmp_path / "written.yaml"
    typed.write_text(f"/**:\n  ros__parameters:\n    {name}: {text}\n")
    write_config(written, {name: value})
    for option in (("-p", f"{name}:={text}"), ("--params-file", typed), ("--params-file", written)):
        assert given_to("/any", *option) == {name: value}
    assert as_declared(name, parse_assignments([f"{name}={text}"])[name]) == value
    if name != "use_sim_time":
        assert as_declared(name, load_config(typed)[name]) == load_config(written)[name] == value
    if "'" not in text[0]:  # a launch argument
        assert as_declared(name, text) == value


@given(st.text(), st.lists(st.text(), max_size=3))
def test_any_text_survives_a_file(tmp_path_factory, text, texts):
    path, values = tmp_path_factory.getbasetemp() / "c.yaml", {"bag": text, "easy_garage": texts}
    write_config(path, values)
    assert load_config(path) == given_to("/any", "--params-file", path) == values


def test_aliases_merges_and_the_lists_that_launch_writes_are_read(tmp_path):
    (tmp_path / "c.yaml").write_text(
        "a: {ros__parameters: &shared {showings: &n 3, partner_id: 007, bag: *n}}\n"
        "b: {ros__parameters: {<<: *shared, showings: 4, hand_home: !!python/tuple [1, 2, 3]}}\n"
    )
    shared = {"partner_id": "007", "bag": "3"}
    assert given_to("/a", "--params-file", tmp_path / "c.yaml") == shared | {"showings": 3}
    own = {"showings": 4, "hand_home": [1, 2, 3]}
    assert given_to("/b", "--params-file", tmp_path / "c.yaml") == shared | own


@pytest.mark.parametrize(
    ("section", "nodes"),
    [
        ("/**", {"/n", "/a/n", "/a/b/n", "/a/m"}),
        ("n", {"/n"}),
        ("/*", {"/n"}),
        ("/*/n", {"/a/n"}),
        ("/**/n", {"/n", "/a/n", "/a/b/n"}),
        ("a/*", {"/a/n", "/a/m"}),
    ],
)
def test_a_section_names_nodes_as_in_ros(tmp_path, section, nodes):
    (tmp_path / "c.yaml").write_text(f"{section}: {{ros__parameters: {{gamma0: 1}}}}")
    every = ("/n", "/a/n", "/a/b/n", "/a/m")
    assert {node for node in every if given_to(node, "--params-file", tmp_path / "c.yaml")} == nodes


def test_only_settings_are_taken_from_the_command_line():
    line = "node -p x --ros-args -r a:=b -p n:gamma0:=1 -p m:gamma0:=2 -- -p y"
    entries, others = split_ros_arguments(line.split())
    assert " ".join(others) == "node -p x --ros-args -r a:=b -- -p y"
    assert values_for("/lab/n", entries) == {"gamma0": "1"}


def test_a_file_may_give_nodes_their_own_values(tmp_path):
    path = tmp_path / "c.yaml"
    path.write_text(
        "/**: {ros__parameters: {gamma0: 0.5, qos_overrides: {/t: {publisher: {depth: 1}}}}}\n"
        "a: {ros__parameters: {hand_frame: left, source_timeout_s: 1, tau: 1}}\n"
        "b: {ros__parameters: {hand_frame: right, source_timeout_s: 2, tau: 2}}\n"
    )
    assert load_config(path, settled=["tau"]) == {"gamma0": 0.5}
    assert given_to("/b", "--params-file", path)["hand_frame"] == "right"
    assert "--set tau=" in refusal("simulate", "--out", tmp_path / "out", "--config", path)
    assert "--set source_timeout_s=" in refusal("stream", "--config", path, "--set", "tau=1")
