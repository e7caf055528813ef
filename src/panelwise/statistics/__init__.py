"""Metrics, intervals and other figures that are computed from arrays."""
