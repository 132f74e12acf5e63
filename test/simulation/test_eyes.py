import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.data import public_data

from benchmarks.simulation_quality import mean_synchrony, real_statistics, simulated_statistics
from hri_active_inference.gaze import GazeStream
from hri_active_inference.geometry.axes import from_angles
from hri_active_inference.simulation.eyes import BotEyes, Eyes, JointAttention, Scene, sample_stamps
from hri_active_inference.stamps import to_ns
from hri_active_inference.values import Agent, ObjectEvent, Pose

STAMPS = sample_stamps(to_ns(25), to_ns(65), 80)
ON_THE_LEFT = ObjectEvent(to_ns(40), "e", "o", to_ns(10), Pose("world", (0.5, 0.3, 0.0)))


def watching(side):
    scene = Scene()
    scene.show(ON_THE_LEFT)
    return Eyes(side, scene, JointAttention(1, 0.5), 2, 3), BotEyes(scene, 1.0, 4)


@given(st.sets(st.integers(1, len(STAMPS) - 1), max_size=8))
def test_gaze_is_the_same_sampled_live_in_pieces(cuts):
    def gaze(pieces):
        person, bot = watching(Agent.SELF)
        seen = [person.sample(stamps) for stamps in pieces]
        following = [bot.sample(stream.stamp_ns, stream) for stream in seen]
        return [GazeStream.concatenate(streams).direction for streams in (seen, following)]

    np.testing.assert_allclose(gaze(np.split(STAMPS, sorted(cuts))), gaze([STAMPS]), atol=1e-12)


@pytest.mark.parametrize(("side", "sign"), [(Agent.SELF, 1), (Agent.PARTNER, -1)])
def test_people_who_face_each_other_see_an_object_on_opposite_sides(side, sign):
    left = watching(side)[0].sample(STAMPS).direction[:, 1]
    shown = (to_ns(41) < STAMPS) & (to_ns(50) > STAMPS)
    assert sign * np.nanmedian(left[shown]) == pytest.approx(0.39, abs=0.05)
    assert np.nanmedian(left[~shown]) == pytest.approx(0, abs=0.05)


def test_the_bot_follows_at_five_a_second_and_then_looks_at_the_object():
    azimuth = np.where(to_ns(30) < STAMPS, -10.0, 0.0)
    person = GazeStream(STAMPS, from_angles(azimuth, 0 * azimuth))
    left = watching(Agent.SELF)[1].sample(STAMPS, person).direction[:, 1]
    degrees = np.degrees(np.arcsin(left[STAMPS.searchsorted([to_ns(30.2), to_ns(45)])]))
    assert degrees == pytest.approx([10 * (1 - np.exp(-1)), -23.2], abs=0.1)


def test_synchrony_is_at_chance_without_coupling_and_rises_with_it():
    means = [mean_synchrony(12, 5, "human", human_coupling=c).mean() for c in (0, 0.3, 0.6, 1)]
    assert means[0] == pytest.approx(0.5, abs=0.04)
    assert (np.diff(means) > 0.05).all()


def test_a_humanlike_bot_with_equal_coupling_plants_no_difference():
    null = {"bot_gaze": "humanlike", "bot_coupling": 0.3, "human_coupling": 0.3}
    bot, human = (mean_synchrony(12, 5, name, **null).mean() for name in ("bot", "human"))
    assert bot == pytest.approx(human, abs=0.05)


def test_simulated_gaze_lies_within_the_range_of_real_trackers():
    real = real_statistics(public_data("lund").parent)
    for name, value in simulated_statistics(7, 1).items():
        values = [figures[name] for figures in real.values()]
        assert min(values) <= value <= max(values), name
