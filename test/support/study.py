"""A study's runner with no ROS."""

from pathlib import Path

import numpy as np

from hri_active_inference.experiment.attempts import set_aside
from hri_active_inference.experiment.design import load_design
from hri_active_inference.experiment.link import Reply
from hri_active_inference.experiment.runner import Runner, RunnerSettings, read_attempts
from hri_active_inference.gaze import GazeStream
from hri_active_inference.messages import encode_gaze
from hri_active_inference.stamps import to_ns

(GAZE,) = encode_gaze(GazeStream(np.array([1]), np.array([[1.0, 0, 0]])))


class Study:
    """A runner, and its `Link`: two trackers, a recorder that makes folders, and willing nodes."""

    STEP_S = 0.5

    def __init__(self, folder, **settings):
        (folder / "roster.csv").write_text("pair,first,second\nx,ann,bob\n")
        files = {"roster": str(folder / "roster.csv"), "study_dir": str(folder)}
        settings = RunnerSettings(**{"showings": 1, "lead_in_s": 1} | files | settings)
        design = load_design(settings.model_dump(exclude_unset=True))
        self.now_s, self.bag, self.silent, self.refusing = 1.0, None, set(), set()
        self.sent, self.asked, self.failures = [], [], []
        self.arguments, self.warnings = {}, []
        self.runner = Runner(settings, design, read_attempts(settings, design), self)
        self.tick()

    def run(self, seconds):
        for _ in range(round(seconds / self.STEP_S)):
            self.now_s += self.STEP_S
            self.tick()

    def tick(self):
        self.feed()
        self.runner.nodes.on_heartbeat(str(self.bag or ""))
        self.runner.tick(to_ns(self.now_s))

    def feed(self):
        for seat in (1, 2):
            self.runner.seats.on_gaze(seat, GAZE)

    def do(self, command):
        needs_time = command in ("start", "redo")
        return getattr(self.runner, command)(*([to_ns(self.now_s)] if needs_time else []))

    def on(self, topic):
        return [value for name, value in self.sent if name == topic]

    def publish(self, topic, value):
        self.sent.append((topic, value))
        if topic == "touches" and self.runner.session.trials:
            self.runner.session.trials.note(value)

    def announce(self, status):
        self.status = status

    def report_failure(self, text):
        self.failures.append(text)

    def warn(self, text):
        self.warnings.append(text)

    def is_delivered(self, topic):
        return True

    def request(self, service, argument=""):
        if service in self.silent:
            return None
        self.asked.append(service)
        self.arguments[service] = argument
        if service in self.refusing:
            return lambda: Reply(False, "inactive")
        if service == "recorder/start":
            self.bag = Path(argument)
            self.bag.mkdir()
            set_aside(self.bag, "unfinished")
        elif service == "recorder/finish":
            set_aside(self.bag, None)
        if service in ("recorder/finish", "recorder/abort"):
            self.bag = None
        return lambda: Reply(True, "")

    def is_published(self, topic):
        return topic not in self.silent

    def full_name(self, name, *, service=False):
        return f"/study/{name}"

    def steady_s(self):
        return self.now_s
