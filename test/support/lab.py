"""A study's nodes, with an experimenter, two trackers and a scene."""

import json

from rcl_interfaces.srv import SetParametersAtomically
from rclpy.parameter import Parameter
from std_msgs.msg import String
from std_srvs.srv import Trigger

from hri_active_inference.experiment.topics import MIRROR, TASK_STATUS
from hri_active_inference.messages import codec, decode_gaze, encode, topics
from hri_active_inference.nodes.common import wire
from hri_active_inference.values import Agent, Touch

QUICK = {
    "easy_kitchen": ["kettle"],
    "easy_garage": ["saw"],
    "hard_kitchen": [""],
    "hard_garage": [""],
    "practice_trials": 0,
    "lead_in_s": 0.3,
    "waiting_s": 0.3,
    "waiting_jitter": 0.0,
    "showing_s": 0.6,
}


class Desk:
    """An experimenter's hold on the task node."""

    def __init__(self, graph):
        self.graph = graph
        self._statuses = graph.collect(
            TASK_STATUS, String, wire.LATCHED, lambda m: json.loads(m.data)
        )
        self._read = 0  # the status that the last wait found
        for command in ("start", "pause", "abort", "redo"):
            graph.client(f"/task/{command}", Trigger)

    @property
    def status(self):
        return self._statuses[-1]

    def ask(self, command):
        return self.graph.call(f"/task/{command}", Trigger)

    def do(self, command):
        answer = self.ask(command)
        assert answer.success, answer.message

    def run_only(self, name):
        change = [Parameter("run_only", value=name).to_parameter_msg()]
        service = "/task/set_parameters_atomically"
        assert self.graph.call(
            service, SetParametersAtomically, parameters=change
        ).result.successful

    def wait(self, **wanted):
        """The next such status, even if it has passed by the time that the test looks."""

        def matches():
            unread = list(enumerate(self._statuses))[self._read :]
            return [place for place, status in unread if wanted.items() <= status.items()]

        self.graph.wait(matches, f"the task's status to be {wanted}")
        self._read = matches()[0]
        return self._statuses[self._read]

    def finish(self, session):
        self.wait(session=session)
        assert self.wait(phase="idle")["result"] == "finished"


class Lab(Desk):
    """A study's nodes, a tracker for each seat, and a scene in which people take what is theirs."""

    def __init__(self, graph, folder):
        super().__init__(graph)
        self.folder = folder
        (folder / "roster.csv").write_text("pair,first,second\nx,ann,bob\ny,cy,di\n")
        self.settings = QUICK | {"roster": str(folder / "roster.csv"), "study_dir": str(folder)}
        seats = {"self/gaze": "/seat1/gaze", "partner/gaze": "/seat2/gaze"}
        self.task, self.recorder = graph.start("task", self.settings), graph.start("recorder")
        self.trackers = graph.start(
            "person", {"publish_self_gaze": True}, namespace="rig", remap=seats
        )
        graph.start("bot", {"person_reach_s": 0.0})
        for view in ("", MIRROR):
            graph.start("synchrony", namespace=view)
            graph.start("inference", {"role": "shadow"}, namespace=view)
        codec.warm_up(Touch)
        self._hands = {seat: graph.publisher(f"seat{seat}/touches") for seat in (1, 2)}
        graph.subscribe_values(topics.OBJECT_EVENTS, self._on_event)
        graph.wait_active(*graph.running)
        graph.wait_heard(self.task, topics.OBJECT_EVENTS, by=4)
        graph.wait_heard(self.task, topics.TOUCHES, by=3)
        graph.wait_heard(
            self.task, f"{MIRROR}/{topics.OBJECT_EVENTS}", f"{MIRROR}/{topics.TOUCHES}"
        )
        graph.wait(lambda: all(p.get_subscription_count() for p in self._hands.values()), "a match")
        for topic in seats.values():
            self._wait_for_open_eyes(topic)

    def _wait_for_open_eyes(self, topic):
        """The first samples that the task hears may all lie in a blink."""
        graph, gaze = self.graph, wire.topic_class(topics.GAZE[Agent.SELF])
        graph.wait(lambda: float(graph.diagnostic(self.task, f"{topic} rate_hz")) > 0, "gaze")
        heard = []
        graph.subscribe(topic, heard.append, gaze, wire.SENSOR, raw=True)
        graph.wait(lambda: heard and decode_gaze(heard).valid.sum() > 40, "valid gaze")

    def _on_event(self, event):
        seat = 1 if event.labels["participant"] in ("ann", "cy") else 2
        # With the bot, the other seat's person fidgets, and that must not count.
        seat = seat if event.labels["owner"] == "self" else 3 - seat
        self._hands[seat].publish(encode(Touch(self.graph.now_ns(), event.event_id, None)))

    def mark(self, session):
        path = self.folder / session / "ABORTED"
        return path.read_text().strip() if path.exists() else None
