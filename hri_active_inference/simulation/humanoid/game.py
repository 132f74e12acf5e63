"""A world with a real player in it: what their page says, and what it is shown."""

from typing import Any

from hri_active_inference.values import Agent, Glance, Pose, Purpose, SceneObject
from hri_active_inference.web.channel import CLOSED, Message
from hri_active_inference.web.ledger import Ledger
from hri_active_inference.web.table_view import TableView

from .laying import Laying
from .player import Player
from .world import World

_SHOWN_TRIALS = 30
_GLANCES = {
    Purpose.FACE: "It looks at you.",
    Purpose.FOLLOW: "It follows your look to the {}.",
    Purpose.BID: "It looks at the {}, to see whether you do too.",
    Purpose.TARGET: "It looks at the {}, which it means to take.",
    Purpose.TABLE: "It looks over the table.",
}


class Game:
    """`robot_key` is that of the robot's drawing."""

    def __init__(self, world: World, robot_key: str) -> None:
        self._world, self._robot_key = world, robot_key
        parameters = world.parameters
        self._table = parameters.table_min, parameters.table_max
        world.partner = self._player = Player(
            world.seat, world.robot.table_z, parameters.simulated_seed
        )
        self.ledger = Ledger()
        self.is_ready = self.has_ended = self._has_begun = False
        self._glance = Glance(0, Purpose.UNKNOWN)

    def on_glance(self, glance: Glance) -> None:
        self._glance = glance

    def on_message(self, message: Message) -> None:
        """What is not understood is passed over."""
        player, is_pressed = self._player, message.get("is_pressed") is True
        match message:
            case {"type": "point", "id": str(instance_id)}:
                player.point_at(instance_id, is_pressed=is_pressed)
            case {"type": "point", "point": [int() | float() as x, int() | float() as y, _]}:
                low, high = self._table
                is_on_table = low[0] <= x <= high[0] and low[1] <= y <= high[1]
                player.point_at((x, y, high[2]) if is_on_table else None, is_pressed=is_pressed)
            case {"type": "point"}:
                player.point_at(None)
            case {"type": "take", "id": str(instance_id)}:
                player.take(instance_id)
            case {"type": "draw_back"}:
                player.draw_back()
            case {"type": "presence", "is_present": bool(is_present)}:
                player.is_present = is_present
            case {"type": "start"} if self.is_ready:
                self._has_begun = True
                self._world.begin()
            case {"type": "finish"} if self._world.layings or self._world.referee:
                self._world.finish()
            case {"type": kind} if kind == CLOSED:
                player.is_present = False
                player.draw_back()

    def moment(self) -> dict[str, Any]:
        """The simulator's own state, but for whose the robot takes each object to be."""
        world, body = self._world, self._world.body
        camera, posture = body.head.pose(body.q), world.posture
        frame = world.robot.model.frame
        table = TableView(
            table=self._table,
            objects=world.objects(),
            rays={
                Agent.SELF: (camera[:3, 3].tolist(), camera[:3, 0].tolist()),
                Agent.PARTNER: (posture.eyes, posture.gaze),
            },
            hands=posture.hands,
            looks={Agent.SELF: self._glance.object_id, Agent.PARTNER: self._player.looks_at},
            robot=self._robot_key,
            anchor=(frame, Pose(frame)),
            joints=dict(zip(world.robot.model.joints, body.q.tolist(), strict=True)),
        )
        return table.view(self.ledger)

    def state(self, now_ns: int) -> dict[str, Any]:
        world, ledger = self._world, self.ledger
        blank = Laying.of(world.items)
        laying = world.referee.laying if world.referee else [blank, *world.layings][-1]
        names = [thing.object_id for thing in sorted(world.objects(), key=_from_players_left)]
        return {
            "phase": self._phase(),
            "has_ended": self.has_ended,
            "laying_count": world.parameters.layings,
            "layings": [ended.summary() for ended in world.layings],
            "from_the_left": names,
            "objects": [
                {
                    "id": name,
                    "owner": owner,
                    "taken_by": laying.taken_by.get(name, ""),
                    "is_wanted": name in self._player.wants,
                    "whose": ledger.whose_instance(name, name),
                }
                for name, owner in laying.owners.items()
            ],
            "glance": _GLANCES.get(self._glance.purpose, "").format(self._glance.object_id),
            "trials": ledger.trials.view(ledger.words, now_ns, is_deciding=True)[:_SHOWN_TRIALS],
        }

    def _phase(self) -> str:
        if self._world.is_over:
            return "over"
        if self._world.referee:
            return "playing"
        return "laying" if self._has_begun else "ready" if self.is_ready else "starting"


def _from_players_left(thing: SceneObject) -> float:
    """They face the robot, whose y is to its own left."""
    return thing.pose.position[1]
