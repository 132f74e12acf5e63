"""Names that the nodes of a study share, besides the package's usual topics."""

MIRROR = "mirror"  # the namespace in which a session's second person, or its agent, is self
ROBOT = "robot"  # the namespace of a real robot that is a session's partner
RECORDING = "recording"  # the bag that is being written, or nothing; the recorder's heartbeat
TASK_STATUS = "task_status"

# A view is the session as one person sees it. These go before the names of its topics and nodes.
OWN_VIEW, MIRROR_VIEW, ROBOT_VIEW = VIEWS = "", f"{MIRROR}/", f"{ROBOT}/"

SEATS = (1, 2)
SEAT_GAZE, SEAT_TOUCHES, SEAT_VIEW, SEAT_INPUT = (
    {seat: f"seat{seat}/{name}" for seat in SEATS} for name in ("gaze", "touches", "view", "input")
)
