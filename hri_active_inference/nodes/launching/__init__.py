"""Which nodes start together: one description for the launch files and for `hri-aif run`."""
