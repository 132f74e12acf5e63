"""`--cluster`, on a real Dask cluster that has only loopback."""

import os
import tempfile
from pathlib import Path

import pytest
from support.cli import hri_aif, refusal
from support.killing import hidden, visible
from support.namespace import in_network_namespace

from hri_active_inference import parallel

SMALL = ("--set", "showings=1", "--set", "lead_in_s=1", "--set", "simulated_rate_hz=30")


def commands(study):
    return {
        "evaluate": ("evaluate", *sorted(study.glob("*_human"))),
        "fit": (
            "fit",
            *sorted(study.glob("*pair01*")),
            "--recoveries",
            2,
            "--set",
            "model=repeat_last",
        ),
        "power": ("power", "--pool", 10, "--pairs", 5, "--recoveries", 2, *SMALL),
    }


@in_network_namespace
def test_a_cluster_gives_the_same_bytes():
    distributed = pytest.importorskip("distributed")
    cluster = distributed.LocalCluster(
        n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    )
    with cluster, tempfile.TemporaryDirectory() as scratch, pytest.MonkeyPatch.context() as patch:
        patch.chdir(scratch)
        address, here, there = cluster.scheduler_address, Path("here"), Path("there")
        hri_aif("simulate", "--pairs", 2, "--out", "study", "--jobs", 1, *SMALL[2:])
        for name, command in commands(Path("study")).items():
            done = cluster.scheduler.n_tasks
            hri_aif(*command, "--out", here / name, "--jobs", 1)
            hri_aif(*command, "--out", there / name, "--cluster", address)
            assert cluster.scheduler.n_tasks > done + 1
        assert visible(there) == visible(here)
        assert hidden(Path()) == []

        with parallel.on_cluster(address):
            assert os.getpid() not in parallel.in_parallel(lambda _: os.getpid(), [1], "Ids", 1)
        patch.setattr(parallel, "__version__", "99")
        assert "and not 99" in refusal("power", "--cluster", address)
        patch.setattr(parallel, "_CONNECT_S", 0.2)
        cluster.close()
        assert "no Dask scheduler answers" in refusal("power", "--cluster", address)
