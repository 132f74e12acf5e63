"""The controller with another program's pick skill, and the example of one."""

import signal
import sys
from math import dist

import pytest
from support.data import ROOT
from support.launched import Launched
from support.robot import PLACES, POSES, WORKSPACE, Port, Rig
from support.robot_cell import NEAR, Cell

from hri_active_inference.control.goals import Goal, GoalState
from hri_active_inference.control.skill import Skill, SkillResult
from hri_active_inference.values import ObjectState, ReachState, SceneObject


class Skilled(Rig):
    """The test answers for the skill, through `goal`."""

    is_active = True

    def restart(self):
        super().restart()
        self.port = Port(self, self.command)
        self.controller.limbs = Skill(self.port, WORKSPACE, answer_s=2.0)

    def send(self, request):
        self.goal = Goal(GoalState.ACTIVE)
        return self.goal

    def cancel(self):
        pass

    def begin(self, *arguments):
        started, decision = self.states.count("STARTED"), self.intend(*arguments)
        self.run_until(lambda: self.states.count("STARTED") > started)
        return decision


def test_the_skill_is_told_the_objects_size_and_its_hold_is_the_touch():
    rig = Skilled()
    cup = SceneObject("7", "cup", PLACES["far_left"], (0.1, 0.1, 0.2), ObjectState.IN_VIEW)
    rig.controller.limbs.objects = [cup]
    rig.begin()
    assert rig.commands == [("e1", cup)]
    rig.goal.feedback = True
    rig.intend("next")
    rig.run(1)
    assert rig.states == ["STARTED", "touch", "COMPLETED"]
    rig.goal.state, rig.goal.result = GoalState.SUCCEEDED, SkillResult(True, "")
    rig.run(0.1)
    assert rig.states[3:] == ["STARTED"]


@pytest.mark.parametrize(
    ("state", "result", "ending"),
    [
        (GoalState.SUCCEEDED, SkillResult(True, ""), ["touch", "COMPLETED"]),
        (GoalState.SUCCEEDED, SkillResult(False, "no grasp"), ["FAILED"]),
        (GoalState.ABORTED, SkillResult(True, ""), ["FAILED"]),
        (GoalState.REJECTED, None, ["FAILED"]),
        (GoalState.SENT, None, ["FAILED"]),
    ],
)
def test_only_a_success_is_a_touch(state, result, ending):
    rig = Skilled()
    rig.begin()
    rig.goal.state, rig.goal.result = state, result
    rig.run(3)
    assert rig.states[1:] == ending


def test_a_withdrawal_is_repeated_until_heard_and_the_next_reach_waits_for_the_skills_end():
    rig = Skilled()
    decision = rig.begin()
    rig.port.cancels_to_lose = 2
    rig.withdraw(decision)
    assert rig.commands[1:] == ["cancel"]
    rig.intend("next")
    rig.run(1)
    assert (rig.commands[1:], rig.states) == (["cancel"] * 3, ["STARTED", "ABORTED"])
    rig.goal.state = GoalState.CANCELED
    rig.run(0.1)
    assert rig.states[2:] == ["STARTED"]


def test_the_example_touches_an_object_and_is_stopped_when_the_controller_is_killed(graph):
    cell = Cell(graph, arm_interface="action", poses_file="simulated", skill_answer_s=30.0)
    with Launched(graph, sys.executable, ROOT / "examples/pick_skill.py"):
        cell.bring_up()
        assert cell.ending(cell.show(NEAR)).state is ReachState.COMPLETED
        touching, home = POSES.places["left"].path[-1], POSES.home
        graph.wait(
            lambda: any(dist(state.position, touching) < 0.02 for state in cell.joint_states),
            "the arm at the object",
        )
        graph.wait(lambda: dist(cell.joint_states[-1].position, home) < 0.002, "its return")

        cell.set_slider(0.1)  # so that a slow test still finds the arm on its way
        decision = cell.show(NEAR, duration_s=60)
        cell.first(cell.reaches, decision.event_id)
        graph.wait(lambda: cell.velocity[0] > 0, "the arm to set off")
        graph.stop(cell.nodes["controller"], signal.SIGKILL)
        cell.wait_still()
        assert dist(cell.joint_states[-1].position, touching) > 0.02
