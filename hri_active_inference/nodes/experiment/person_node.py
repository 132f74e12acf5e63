"""A simulated person as the partner, for demos and rehearsals."""

from random import Random

from hri_active_inference.gaze import GazeStream
from hri_active_inference.nodes.common.run import run
from hri_active_inference.parameters.simulation import PersonParameters
from hri_active_inference.simulation.eyes import Eyes, JointAttention
from hri_active_inference.simulation.players import Person
from hri_active_inference.values import Agent, Stamps

from .player import PlayerNode, PlayerNodeSettings


class PersonNodeSettings(PlayerNodeSettings, PersonParameters):
    pass


class PersonNode(PlayerNode):
    NAME = "person"
    settings: PersonNodeSettings

    def configure(self) -> None:
        self._sides = list(Agent) if self.settings.publish_self_gaze else [Agent.PARTNER]
        by_hand = self.settings.person_reports == "hand"
        self.open_outputs(self._sides, touches=not by_hand, hand=by_hand)

    def start(self) -> None:
        super().start()
        self._arrive()

    def clock_jumped(self, *, backward: bool) -> None:
        if backward:
            self._arrive()

    def gaze(self, stamps: Stamps) -> dict[Agent, GazeStream]:
        return {side: eyes.sample(stamps) for side, eyes in self._eyes.items()}

    def _arrive(self) -> None:
        seed = self.settings.player_seed
        scene, random = self.play(Person(Random(seed), self.settings)), Random(f"{seed} gaze")
        joint = JointAttention(random.getrandbits(64), self.settings.human_coupling)
        self._eyes = {
            side: Eyes(side, scene, joint, random.getrandbits(64), random.getrandbits(64))
            for side in self._sides
        }


def main() -> int:
    return run(PersonNode)


if __name__ == "__main__":
    raise SystemExit(main())
