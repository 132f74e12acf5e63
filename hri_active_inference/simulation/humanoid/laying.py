"""What happens while one laid table is cleared, from the simulator's own state."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from hri_active_inference.values import Agent

from .tableware import Item


@dataclass
class Laying:
    """Plain values, so that it can be sent as JSON. Agents are `self`, `partner` or empty."""

    owners: dict[str, str]  # by object id, as is the next
    taken_by: dict[str, str] = field(default_factory=dict)
    seconds: float = 0.0  # until the last object was put away, or the time ran out
    # From a person's hand to the surface of a robot's hand that moves; None if neither moved.
    nearest_hand_m: float | None = None
    grasps: int = 0
    lifted: list[str] = field(default_factory=list)  # by the robot, even if it put them back
    failed_grasps: int = 0  # the gripper closed on nothing, or lost what it held
    knocked: list[str] = field(default_factory=list)  # over, or off the table
    collisions: int = 0  # steps in which an arm touched the table or the other arm

    @staticmethod
    def of(items: Sequence[Item]) -> "Laying":
        return Laying({item.object_id: item.owner.value for item in items})

    def count(self, who: Agent) -> int:
        return list(self.taken_by.values()).count(who.value)

    def summary(self) -> Mapping[str, Any]:
        """Its entry in `table.json`."""
        objects = [
            {"object_id": name, "owner": owner, "taken_by": self.taken_by.get(name, "")}
            for name, owner in self.owners.items()
        ]
        return {"seconds": self.seconds, "nearest_hand_m": self.nearest_hand_m, "objects": objects}
