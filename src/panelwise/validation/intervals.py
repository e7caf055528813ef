"""The interval of the metric that a run reports."""

import numpy as np

from panelwise.statistics.intervals import Interval, Z, interval
from panelwise.study.study import Design

# In cross-validation each pair of samples meets twice, once on each side of the split. That can double the variance
# that a bootstrap of the stored predictions sees (Bates et al. 2024).
CROSS_VALIDATION_INFLATION = 2.0


def main_interval(design: Design, value: float, error: float, inflation: float) -> Interval:
    """The bootstrap's interval, widened where the counts of patients cannot support it.

    A bootstrap of five cases that happen to score well sees little doubt. So the interval also holds every true value
    v under which the result is within 1.96 standard errors, with the variance v (1 - v) / size. That variance is
    multiplied by `inflation` at chance, and by less as v nears 1.
    """
    metric, is_compared = design.task.metric, design.comparable_within_batches()
    found = interval(value, error, metric.kind, metric.effective_size(design.y))
    if metric.kind != "share" or not np.isfinite(found.low) or not is_compared.any():
        return found
    patient_and_class = np.column_stack([design.patients, design.task.strata(design.y)])[is_compared]
    one_each = np.unique(patient_and_class, axis=0, return_index=True)[1]
    size = metric.size_at_chance(design.y[is_compared][one_each])
    truths = np.linspace(0, 1, 1001)
    inflations = 1 + (inflation - 1) * np.clip((1 - truths) / (1 - metric.chance), 0, 1)
    likely = truths[(truths - value) ** 2 * size <= Z**2 * truths * (1 - truths) * inflations]
    return Interval(value, float(likely.min(initial=found.low)), float(likely.max(initial=found.high)))
