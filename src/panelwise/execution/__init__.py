"""The parallel map, with its checkpoints and progress. It knows nothing of the work that it spreads."""
