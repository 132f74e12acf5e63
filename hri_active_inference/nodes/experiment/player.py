"""What the person node and the bot node do alike: look, reach and touch, as the partner."""

from geometry_msgs.msg import PointStamped

from hri_active_inference.control.topics import HAND
from hri_active_inference.errors import HriError
from hri_active_inference.gaze import GazeStream
from hri_active_inference.messages import encode, encode_gaze, topics
from hri_active_inference.nodes.common import wire
from hri_active_inference.nodes.common.base import ManagedNode
from hri_active_inference.parameters.experiment import ProtocolParameters
from hri_active_inference.parameters.simulation import PlayerParameters, SimulationParameters
from hri_active_inference.session.limits import event_fault
from hri_active_inference.simulation.eyes import Scene, sample_stamps
from hri_active_inference.simulation.live_partner import LivePartner
from hri_active_inference.simulation.players import Player
from hri_active_inference.stamps import to_ns
from hri_active_inference.values import Agent, ObjectEvent, Pose, Stamps, Touch

_TICK_S = 0.02
_MOST_CATCH_UP_NS = to_ns(1.0)


class PlayerNodeSettings(ProtocolParameters, SimulationParameters, PlayerParameters):
    pass


class PlayerNode(ManagedNode):
    """Subclasses call `open_outputs` from `configure`, then `play` and `rest` as they see fit."""

    settings: PlayerNodeSettings

    def gaze(self, stamps: Stamps) -> dict[Agent, GazeStream]:
        raise NotImplementedError

    def open_outputs(self, sides: list[Agent], *, touches: bool, hand: bool) -> None:
        self._gaze = {side: self.publisher(topics.GAZE[side]) for side in sides}
        self._contacts = self.publisher(topics.TOUCHES) if touches else None
        self._hand = self.publisher(HAND, PointStamped) if hand else None

    def start(self) -> None:
        self.rest()
        self._touches = self.subscribe_values(topics.TOUCHES, self._on_touch, expect="nothing")
        self.subscribe_values(topics.OBJECT_EVENTS, self._on_event)
        self.add_timer(_TICK_S, self._tick)

    def play(self, player: Player) -> Scene:
        x, y, z = self.settings.scene_position
        table = Pose(self.settings.scene_frame, (x, y, z))
        reach_s = self.settings.person_reach_s
        self._partner: LivePartner | None = LivePartner(player, reach_s, table)
        self._scene, self._sampled_ns = Scene(), self.now_ns()
        return self._scene

    def consider(self, partner: LivePartner, event: ObjectEvent) -> None:
        partner.show(event)

    def rest(self) -> None:
        self._partner = None

    def send_touch(self, touch: Touch) -> None:
        if self._contacts:
            self._contacts.publish(encode(touch))

    def send_gaze(self, side: Agent, message: bytes) -> None:
        self._gaze[side].publish(message)

    def _on_event(self, event: ObjectEvent) -> None:
        if fault := event_fault(event):
            raise HriError(f"an event is ignored: {fault}")
        if self._partner:
            self._scene.show(event)
            self.consider(self._partner, event)

    def _on_touch(self, touch: Touch) -> None:
        now_ns = self.now_ns()
        if self._partner:
            self._partner.note(touch, now_ns)

    def _tick(self) -> None:
        wire.drain(self._touches)  # self may have been first
        now_ns = self.now_ns()
        if self._partner is None or now_ns == 0:
            return
        for touch in self._partner.advance(now_ns):
            self.send_touch(touch)
        if self._hand:
            hand = self._partner.hand(now_ns)
            header = wire.header(now_ns, hand.frame_id)
            self._hand.publish(PointStamped(header=header, point=wire.pose(hand).position))
        after_ns, self._sampled_ns = max(self._sampled_ns, now_ns - _MOST_CATCH_UP_NS), now_ns
        stamps = sample_stamps(after_ns, now_ns, self.settings.simulated_rate_hz)
        for side, stream in (self.gaze(stamps) if len(stamps) else {}).items():
            for raw in encode_gaze(stream):
                self.send_gaze(side, raw)
