"""Offline analysis: decisions, metrics, statistics, fitting and the report."""
