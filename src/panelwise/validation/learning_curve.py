"""The whole method with fewer training patients, scored on the same held-out folds."""

import numpy as np

from panelwise.execution.workers import Workers
from panelwise.study.splits import Stream, as_splits, generator
from panelwise.study.study import Study
from panelwise.validation.estimate import CrossValidation, cross_validate
from panelwise.validation.method import Method

_PARTS = 4
_FEWEST = 4  # patients of each outcome, to train on


def learning_curve(study: Study, method: Method, folds: np.ndarray, workers: Workers) -> dict[float, CrossValidation]:
    """By the mean number of training patients: a quarter of each fold's, a half, three quarters and all."""
    splits = as_splits(folds)
    # Each smaller set lies within the larger ones, and has the same mix of outcomes.
    parts = [
        study.of(train).folds(_PARTS, 1, generator(study.seed, Stream.LEARNING_CURVE, number))[0]
        for number, (train, _) in enumerate(splits)
    ]
    curve = {}
    for count in range(1, _PARTS + 1):
        smaller = [(train[part < count], test) for (train, test), part in zip(splits, parts, strict=True)]
        designs = [study.of(train) for train, _ in smaller]
        if count == _PARTS or not any(design.shortfall(_FEWEST) for design in designs):
            stage = f"Learning from {count / _PARTS:.0%} of the patients"
            size = float(np.mean([design.n_patients for design in designs]))
            curve[size] = cross_validate(study, method, folds, workers, stage, splits=smaller)
    return curve
