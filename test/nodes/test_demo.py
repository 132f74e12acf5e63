import json

import pytest
from support.cli import hri_aif, refusal

from hri_active_inference.recordings import Bag, read_table

pytest.importorskip("rclpy", reason="needs ROS 2")
pytest.importorskip("mujoco", reason="needs the humanoid extra")


@pytest.mark.timeout(900)
def test_the_pair_clears_the_table_and_the_robot_gets_quicker(tmp_path):
    short = "layings=2", "laid_objects=4", "simulated_pace=2"
    said = hri_aif("demo", "--seed=1", "--out", tmp_path, *(f"--set={each}" for each in short))
    first, second = json.loads((tmp_path / "table.json").read_text("utf-8"))
    for laying in (first, second):
        assert laying.keys() == {"seconds", "nearest_hand_m", "objects"}
        assert laying["objects"] == [
            {"object_id": "salt", "owner": "partner", "taken_by": "partner"},
            {"object_id": "glue", "owner": "self", "taken_by": "self"},
            {"object_id": "tea", "owner": "partner", "taken_by": "partner"},
            {"object_id": "screws", "owner": "self", "taken_by": "self"},
        ], said
        assert laying["nearest_hand_m"] >= 0.1
    assert second["seconds"] < first["seconds"]
    assert "Simulated data" in (tmp_path / "report.html").read_text("utf-8")

    with Bag(tmp_path / "bag") as bag:
        live = [message.action for message in bag.decoded("/intentions") if message.action != 3]
    offline = read_table(tmp_path / "decisions.csv")
    assert offline.synchrony.tail(4).notna().all()  # the first offers come before any bid
    assert offline.action.tolist() == [action - 1 for action in live]
    assert "already there" in refusal("demo", "--out", tmp_path)


def test_an_unknown_robot_is_refused_with_the_known_ones(tmp_path):
    assert "upper_body, talos, tiago_pro" in refusal("demo", "--robot=tallos", "--out", tmp_path)
