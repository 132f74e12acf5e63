import numpy as np
import pytest
from support.data import public_data

from benchmarks.reach_trials import CUBES, recorded
from hri_active_inference.simulation.reaches import grasp_point, human_reach


@pytest.mark.parametrize("seed", range(5))
def test_a_reach_runs_smoothly_from_rest_to_its_object(seed):
    random, start, centre = np.random.default_rng(seed), (0, 0, 0.8), np.array([0.4, 0.2, 0.84])
    path = human_reach(start, grasp_point(centre, 0.08, start, random), random, clear_m=0.1)
    points = path.at(np.arange(-0.1, path.duration_s + 0.1, 0.01))
    np.testing.assert_allclose(points[[0, -1]], [start, path.end], atol=1e-9)
    assert (np.abs(path.end - centre) <= 0.04 + 1e-9).all()
    assert points[:, 2].max() > 0.9
    assert np.linalg.norm(np.diff(points, axis=0), axis=1).max() < 0.025


def style(points):
    """The top speed and the greatest height of a path at 10 Hz."""
    return 10 * np.linalg.norm(np.diff(points, axis=0), axis=1).max(), points[:, 2].max()


@pytest.mark.parametrize("who", ["person", "actor"])
def test_reaches_are_as_quick_and_as_high_as_recorded_ones(who):
    samples, trials = recorded(public_data("box-reaches"), who)
    random, real, simulated = np.random.default_rng(0), [], []
    for trial in trials:
        hand = samples.between(trial.contact_s - 1.5, trial.contact_s).hand
        end = grasp_point(CUBES[trial.target].centre, 0.2, hand[0], random)
        real.append(style(hand[::9]))
        simulated.append(style(human_reach(hand[0], end, random).at(np.arange(0, 2, 0.1))))
    (speed, height), (real_speed, real_height) = np.median(simulated, 0), np.median(real, 0)
    assert speed == pytest.approx(real_speed, rel=0.25)
    assert height == pytest.approx(real_height, abs=0.06)
