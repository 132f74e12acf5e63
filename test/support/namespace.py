"""LSL multicasts and Dask listens, so their tests run in a namespace with only loopback."""

import inspect
import os
import shutil
import subprocess
import sys

import pytest

from .data import ROOT

_ENTER = ["unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "-"]
_INSIDE = "HRI_AIF_TEST_NAMESPACE"


def in_network_namespace(test):
    """Run this test again in a pytest of its own, in a new namespace."""
    if os.environ.get(_INSIDE):
        addresses = subprocess.check_output(["ip", "-o", "addr"], text=True).splitlines()
        assert {line.split()[1] for line in addresses} == {"lo"}
        return test

    def outside():
        if not shutil.which("unshare") or subprocess.run([*_ENTER, "true"]).returncode:
            pytest.skip("needs `unshare -rn` and `ip`, to keep this test off the network")
        name = f"{inspect.getfile(test)}::{test.__name__}"
        command = [*_ENTER, sys.executable, "-m", "pytest", "-p", "no:cacheprovider", "-m=", name]
        environment = os.environ | {_INSIDE: "1", "PYTEST_ADDOPTS": ""}
        run = subprocess.run(command, env=environment, cwd=ROOT, capture_output=True, text=True)
        assert run.returncode == 0, run.stdout + run.stderr
        if "1 passed" not in run.stdout:
            pytest.skip(run.stdout.splitlines()[-2])

    return outside
