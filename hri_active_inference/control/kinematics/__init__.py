"""A robot from its URDF: its head, arms and grippers, and how they reach.

Every module but `urdf` needs the `humanoid` extra, so none is imported here.
"""
