"""Names that the nodes of a study share, besides the package's usual topics."""

MIRROR = "mirror"  # the namespace in which the second person of a human session is self
RECORDING = "recording"  # the bag that is being written, or nothing; the recorder's heartbeat
TASK_STATUS = "task_status"

# A view is the session as one person sees it. These go before the names of its topics and nodes.
OWN_VIEW, MIRROR_VIEW = VIEWS = "", f"{MIRROR}/"
