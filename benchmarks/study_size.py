"""Simulated validation studies of the size that `plan` gives: the margin and the power that they really have.

python benchmarks/study_size.py
"""

import numpy as np
import pandas as pd
from scipy.special import ndtri

from panelwise.analyses.plan.sizes import measure_named

STUDIES = 1000


def concordance(risks, times, events):
    """Harrell's C with its standard error, by DeLong's method. The AUC is a special case."""
    is_first = events[:, None] & (times[:, None] < times)
    agrees = is_first & (risks[:, None] > risks)
    value = agrees.sum() / is_first.sum()
    influences = agrees.sum(0) + agrees.sum(1) - value * (is_first.sum(0) + is_first.sum(1))
    return value, np.linalg.norm(influences) / is_first.sum()


def auc_study(auc, prevalence, spread):
    """The cases' scores have `spread` times the others' standard deviation."""

    def study(n, rng):
        is_case = rng.random(n) < prevalence
        noise = rng.normal(size=n)
        return concordance(
            np.where(is_case, spread * noise + np.hypot(1, spread) * ndtri(auc), noise), 1 - is_case, is_case
        )

    return study


def survival_study(strength, censoring):
    """With exponential censoring, which is not what the plan assumes."""

    def study(n, rng, share=False):
        risks = rng.normal(size=n)
        times, ends = rng.exponential(np.exp(-strength * risks)), rng.exponential(1 / censoring, n)
        return (times < ends).mean() if share else concordance(risks, np.minimum(times, ends), times < ends)

    return study


def regression_study(explained):
    def study(n, rng):
        predicted, errors = rng.normal(0, np.sqrt([[explained], [1 - explained]]), (2, n))
        deviations = predicted + errors - (predicted + errors).mean()
        left = (errors**2).sum() / (deviations**2).sum()
        return 1 - left, np.linalg.norm(errors**2 - left * deviations**2) / (deviations**2).sum()

    return study


def designs(rng):
    for auc, prevalence, spread in [(0.7, 0.5, 1), (0.8, 0.3, 1), (0.85, 0.1, 1), (0.85, 0.1, 2), (0.9, 0.4, 1.5)]:
        yield "AUC", f"cases' SD {spread}", auc, prevalence, auc_study(auc, prevalence, spread)
    for strength, censoring in [(0.7, 0.3), (1.2, 3)]:
        study = survival_study(strength, censoring)
        truth = np.mean([study(3000, rng)[0] for _ in range(20)])
        yield "C-index", "", truth, study(100_000, rng, share=True), study
    for explained in (0.3, 0.7):
        yield "R²", "", explained, 1, regression_study(explained)


if __name__ == "__main__":
    rng, rows = np.random.default_rng(0), []
    for name, about, truth, prevalence, study in designs(rng):
        measure = measure_named(name, prevalence, {})
        precise, beating = measure.for_precision(truth, 0.05), measure.to_beat(truth, truth - 0.1, 0.8)
        margin = 1.96 * np.std([study(precise, rng)[0] for _ in range(STUDIES)])
        values, errors = np.transpose([study(beating, rng) for _ in range(STUDIES)])
        rows.append(
            (name, about, truth, prevalence, precise, margin, beating, np.mean(values - 1.96 * errors > truth - 0.1))
        )
    columns = ["measure", "", "truth", "prevalence", "n for ±0.05", "margin", "n to beat by 0.1", "power"]
    print(pd.DataFrame(rows, columns=columns).round(3).to_string(index=False))
