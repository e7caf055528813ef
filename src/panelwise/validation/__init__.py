"""Fitting inside folds: the estimate, the choice of a candidate, baselines and the test for signal."""
