"""Recordings as tables for other software."""
