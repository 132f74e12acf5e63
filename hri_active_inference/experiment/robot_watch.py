"""Whether a real robot plays its part in a session. One that cannot looks like one that yields."""

from collections.abc import Callable

from hri_active_inference.errors import HriError
from hri_active_inference.stamps import to_ns
from hri_active_inference.values import Action, Intention, Reach, ReachState, Touch
from hri_active_inference.web.words import DECISIONS, Words

_FAULTS = ("touches_unsensed", "gaze_lost", "expired", "clock_apart")  # as reasons to leave
_GRACE_NS = to_ns(0.5)  # for a controller to say that a reach's time has run out


class RobotWatch:
    def __init__(self, warn: Callable[[str], None]) -> None:
        self._warn = warn
        self._due_ns: dict[str, int] = {}  # by event: when its TOUCH must have had an answer
        self._answered: set[str] = set()  # an answer may overtake its TOUCH

    def note(self, news: Intention | Reach | Touch) -> None:
        if isinstance(news, Intention) and news.action is Action.TOUCH:
            self._due_ns[news.event_id] = news.valid_until_ns + _GRACE_NS
            return
        self._answered.add(news.event_id)
        if isinstance(news, Intention) and news.reason in _FAULTS:
            self._warn(f"the robot left {news.event_id}: {Words().reason(DECISIONS, news.reason)}")
        elif isinstance(news, Reach) and news.state is ReachState.FAILED:
            self._warn(f"the robot's reach failed in {news.event_id}: {news.detail}")

    def check(self, now_ns: int) -> None:
        for event_id in [key for key, due_ns in self._due_ns.items() if due_ns < now_ns]:
            del self._due_ns[event_id]
            if event_id not in self._answered:
                raise HriError("the robot meant to reach, and did not; enable its controller")
