"""The saved panel: its steps, its formula and its guards for new data."""
