import os
import subprocess
import sys

from support.cli import hri_aif

WARM_UP = """
from hri_active_inference import scene, synchrony
from hri_active_inference.parameters.synchrony import SynchronyParameters
synchrony.warm_up(SynchronyParameters())
scene.warm_up()
"""


def test_after_it_a_node_loads_its_kernels_and_compiles_none():
    hri_aif("compile")
    traced = os.environ | {"NUMBA_DEBUG_CACHE": "1"}
    said = subprocess.check_output([sys.executable, "-c", WARM_UP], env=traced, text=True)
    assert "data loaded" in said
    assert "data saved" not in said
