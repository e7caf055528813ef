"""Markers that are specific to a sex, or to any stratum."""
