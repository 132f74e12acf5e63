"""The replay scenario, written once for plain pytest and for launch_testing."""

import numpy as np
import pandas as pd

from hri_active_inference.evaluation.windows import MeasuredWindows
from hri_active_inference.recordings import Bag, BagWriter, read_bag, read_table
from hri_active_inference.synchrony import Status
from support.cli import hri_aif
from support.data import public_data
from support.recordings import values_in


def import_vr_session(folder):
    task, bag = public_data("vr-dyad-boxtask"), folder / "vr"
    hri_aif("import", "--self", task, "--partner", task, "--out", bag)
    return bag


def evaluated(bag, out, *options):
    hri_aif("evaluate", bag, "--out", out, "--no-report", *options)
    table = read_table(out / "decisions.csv")
    return table[table.agent == "self"].reset_index(drop=True)


def assert_same_decisions(live, offline):
    assert len(live) > 0
    for column in ("event_id", "object_id", "action", "reason", "learned"):
        assert live[column].tolist() == offline[column].tolist(), column
    for column in ("partner_touched", "synchrony", "gamma", "p_touch", "p_partner"):
        np.testing.assert_allclose(live[column], offline[column], atol=1e-4, err_msg=column)


def check_running_nodes_agree_with_evaluate(graph, bag, folder, least_known=300):
    """The nodes must have been started with `node_parameters` for this bag."""
    from hri_active_inference.nodes.tools.replay import Replay

    recording = read_bag(bag)
    with BagWriter(folder / "outputs") as outputs:
        result = Replay(graph, recording, {}, outputs).run(rate=float("inf"))
    live = pd.DataFrame([trial.row() for trial in result.trials])
    assert_same_decisions(live, evaluated(bag, folder / "offline"))

    # Each trial's log starts at its onset, so no decision has a window: compare all of them.
    with Bag(folder / "outputs") as outputs:
        windows = values_in(outputs, "/synchrony")
    offline = MeasuredWindows(recording, {})
    assert sum(window.status is Status.OK for window in windows) > least_known
    for window in windows:
        assert repr(window) == repr(offline(window.closed_ns))
    return windows
