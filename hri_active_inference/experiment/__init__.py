"""A live study: its sessions, its roster, the attempts at each session, and their running."""
