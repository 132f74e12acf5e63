"""Two live graphs, in separate namespaces, play each other. Both reaches always land."""

from support.world import World

from hri_active_inference.values import Action, Agent


def play(worlds, showings):
    """How many of the two reached, at each showing of one object."""
    reached = []
    for showing in range(showings):
        intentions = [world.show("cup", f"e{showing}", duration_s=0.1) for world in worlds]
        touches = [intention.action is Action.TOUCH for intention in intentions]
        for side, (world, intention) in enumerate(zip(worlds, intentions, strict=True)):
            for who, touched in ((Agent.SELF, touches[side]), (Agent.PARTNER, touches[1 - side])):
                if touched:
                    world.touch(intention, who)
            assert world.outcome(intention).learned
        reached.append(sum(touches))
    return reached


def test_two_default_agents_break_the_tie(graph):
    settings = {"first_touch_only": False}
    reached = play([World(graph, side, **settings) for side in ("left", "right")], 20)
    assert reached[0] == 0
    assert reached[-5:] == [1] * 5
