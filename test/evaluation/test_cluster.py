"""`--cluster`, on a real Dask cluster that has only loopback."""

import os
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest
from support.cli import hri_aif, refusal
from support.killing import hidden, visible
from support.namespace import in_network_namespace
from support.studies import saved, shared_out

from hri_active_inference import parallel

SMALL = ("--set", "lead_in_s=1", "--set", "simulated_rate_hz=30")


@contextmanager
def local_cluster(workers):
    distributed = pytest.importorskip("distributed")
    cluster = distributed.LocalCluster(
        n_workers=workers, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    )
    with cluster, tempfile.TemporaryDirectory() as scratch, pytest.MonkeyPatch.context() as patch:
        patch.chdir(scratch)
        yield cluster, patch


def check_same_bytes(cluster, name, *arguments):
    done = cluster.scheduler.n_tasks
    hri_aif(name, *arguments, "--out", here := Path("here", name), "--jobs", 1)
    hri_aif(name, *arguments, "--out", name, "--cluster", cluster.scheduler_address)
    assert cluster.scheduler.n_tasks > done + 1
    assert visible(Path(name)) == visible(here)
    assert hidden(Path()) == []


@in_network_namespace
def test_a_cluster_gives_the_same_bytes_or_a_reason():
    with local_cluster(1) as (cluster, patch):
        address = cluster.scheduler_address
        for rounds in (6, 7):
            saved(Path("study", str(rounds)), shared_out(rounds))
        check_same_bytes(cluster, "evaluate", "study", "--no-report")
        check_same_bytes(cluster, "fit", "study", "--recoveries", 2, "--set", "model=repeat_last")
        with parallel.on_cluster(address):
            assert os.getpid() not in parallel.in_parallel(lambda _: os.getpid(), [1], "Ids", 1)
        patch.setattr(parallel, "__version__", "99")
        assert "and not 99" in refusal("power", "--cluster", address)
        patch.setattr(parallel, "_CONNECT_S", 0.2)
        cluster.close()
        assert "no Dask scheduler answers" in refusal("power", "--cluster", address)


@pytest.mark.soak
@in_network_namespace
def test_a_study_with_gaze_gives_the_same_bytes_on_two_workers():
    with local_cluster(2) as (cluster, _):
        hri_aif("simulate", "--pairs", 2, "--out", "study", "--jobs", 1, *SMALL)
        bags = sorted(Path("study").glob("*_human"))
        check_same_bytes(cluster, "evaluate", *bags)
        check_same_bytes(cluster, "fit", *bags, "--recoveries", 2, "--set", "model=concept")
        check_same_bytes(cluster, "power", "--pool", 10, "--pairs", 5, "--recoveries", 2, *SMALL)
