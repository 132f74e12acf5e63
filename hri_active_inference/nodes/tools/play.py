"""The demo, with a real person at a page in place of the simulated one."""

from math import inf

from hri_active_inference.simulation.humanoid.topics import PLAY_NODE

from .demo import Demo


class Play(Demo):
    WORLD = PAGE = PLAY_NODE
    FIXED = (("label_simulated", True), ("label_gaze_source", "pointer"))
    SLOWEST = inf  # it waits for them to press Start

    def stop_all_but_the_page(self) -> None:
        for node in list(self._graph.running):
            if node is not self._nodes[self.PAGE]:
                self._graph.stop(node)
