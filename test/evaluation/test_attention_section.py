import pandas as pd
from support.cli import hri_aif
from support.looks import as_looks, later, wandering
from support.session import event

from hri_active_inference.recordings import Recording, write_bag
from hri_active_inference.recordings.recording import by_stamp
from hri_active_inference.stamps import to_ns
from hri_active_inference.values import Glance, Purpose


def session(folder, name, seed, lag_s, *glances):
    own = wandering(seed, 60, start=1)
    looks = by_stamp([*as_looks(own, later(own, lag_s)), *glances])
    events = [event(at_s + seed, f"e{at_s}") for at_s in (20, 40)]
    write_bag(folder / name, Recording(events=events, touches=[], other_inputs=looks))


def test_the_report_shows_joint_attention_and_who_leads_but_not_for_a_robot_that_follows(tmp_path):
    for seed, lag_s in enumerate((0.4, 0.3, -0.4, 0.9, 0.7)):
        session(tmp_path / "study", f"pair{seed}", seed, lag_s)
    bid = Glance(to_ns(15), Purpose.BID, "saw", alternatives=("drill",))
    session(tmp_path / "study", "robot", 5, -0.4, bid)
    hri_aif("evaluate", tmp_path / "study", "--out", tmp_path / "out", "--jobs", 1)
    sessions, tests = (
        pd.read_csv(tmp_path / "out" / "tables" / f"joint_attention{name}.csv")
        for name in ("", "_tests")
    )
    assert sessions["leader"][:3].tolist() == ["self", "self", "partner"]
    people, robot = tests.to_dict("records")
    assert (people["n_pairs"], people["mean"] > 0.9, people["p"] < 0.001) == (5, True, True)
    assert (robot["measure"], robot["mean"]) == ("response", 0.5)
    page = (tmp_path / "out" / "report.html").read_text()
    assert "Who leads" in page
    assert "above chance at 0." in page
    assert "Synchrony, and the weight" in page
