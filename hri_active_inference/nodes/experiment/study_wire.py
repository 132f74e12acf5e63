"""Names that the nodes of a study share, besides the package's usual topics."""

MIRROR = "mirror"  # the namespace in which the second person of a human session is self
RECORDING = "recording"  # the bag that is being written, or nothing; the recorder's heartbeat
