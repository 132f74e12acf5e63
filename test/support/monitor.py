"""A monitor's board that a real session fills, with no ROS."""

import numpy as np

from hri_active_inference.gaze import GazeStream
from hri_active_inference.stamps import to_ns
from hri_active_inference.values import Agent, Settings, TouchSensing
from hri_active_inference.web.board import Board

from .session import Bench, blank_beliefs, window_closed_by

WINDOW = window_closed_by(to_ns(10), value=0.8)


def settings(at_s, revision, partner_id="", run_id="", **parameters):
    beliefs = blank_beliefs(partner_id)
    return Settings(to_ns(at_s), "inference", revision, partner_id, parameters, beliefs, run_id)


class Watched(Bench):
    """Every input and output of the session also reaches `board`."""

    now_s = 100.0

    def __init__(self, **parameters):
        self.board, self._told = Board(), 0
        super().__init__(**parameters)
        self.board.note(self.session.settings)

    def submit(self, *values, at_s=None):
        for value in values:
            self.board.note(value)
            super().submit(value, at_s=at_s)
            self._tell()

    def advance(self, to_s):
        super().advance(to_s)
        self._tell()

    def _tell(self):
        for output in self.outputs[self._told :]:
            self.board.note(output)
        self._told = len(self.outputs)

    def beat(self, window=WINDOW, *, gamma=0.72, moving=tuple(Agent), still=()):
        """A second more of what live nodes and trackers send."""
        for _ in range(10):
            self.now_s += 0.1
            stamps = to_ns(self.now_s) + np.arange(4) * to_ns(0.025)
            for agent in (*moving, *still):
                left = np.sin(stamps / 1e9) if agent in moving else np.zeros(4)
                directions = np.column_stack([np.ones(4), left / 4, np.zeros(4)])
                self.board.gaze[agent].add_samples(GazeStream(stamps, directions), self.now_s)
            if window:
                self.board.on_window(window, self.now_s)
            if gamma:
                self.board.on_gamma(gamma, self.now_s)

    def lose_touches(self, at_s):
        self.submit(TouchSensing(to_ns(at_s), "bench", False))

    def view(self, at_s=0):
        return self.board.view(self.now_s, to_ns(at_s))

    def trial(self, at_s=0):
        """The newest, with its notes as one text."""
        row = self.view(at_s)["trials"][0]
        return row | {"notes": " ".join(row["notes"])}

    def faults(self, at_s=0):
        return {fault["whose"]: fault["text"] for fault in self.view(at_s)["faults"]}

    def whose(self):
        return {row["name"]: row["whose"] for row in self.view()["objects"]}
