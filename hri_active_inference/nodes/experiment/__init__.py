"""The nodes that run a study's sessions, and its simulated partners."""
