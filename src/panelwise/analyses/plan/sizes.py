"""The patients that each goal takes, for a run's kind of outcome."""

from dataclasses import dataclass
from functools import partial
from math import ceil

import numpy as np
import pandas as pd

from panelwise.statistics import study_size
from panelwise.statistics.study_size import Variance

FEWEST = 20  # in the smallest class, or with the event. The formulas do not hold for fewer
CALIBRATION_MARGIN = 0.1  # as Riley et al. advise


@dataclass(frozen=True)
class Measure:
    """A measure of performance in a study with a given mix of patients."""

    name: str
    formulas: dict[str, Variance]
    smallest_share: float  # of the patients that it depends on
    least: float  # a lower value is planned for as this one

    def variance(self, value: float, n: float) -> float:
        """By the more cautious formula."""
        return max(formula(float(np.clip(value, self.least, 0.999)), n) for formula in self.formulas.values())

    def for_precision(self, value: float, margin: float, up_to: float | None = None) -> int:
        """Enough for any true value from `value` `up_to` the other, since a lower one can be the easier to measure."""
        values = np.linspace(value, max(up_to or value, value), 21).tolist()
        return self._at_least_fewest(max(study_size.for_precision(self.variance, each, margin) for each in values))

    def to_beat(self, value: float, figure: float, power: float) -> int | None:
        if value < figure + 0.001:
            return None
        return self._at_least_fewest(study_size.to_beat(self.variance, value, figure, power))

    def _at_least_fewest(self, n: int) -> int:
        return max(n, ceil(FEWEST / self.smallest_share - 1e-9))


def measure_named(name: str, prevalence: float, counts: dict[str, int]) -> Measure:
    """`counts` are the run's classes, whose mix a study of more than two is taken to have."""
    if name == "AUC":
        formulas: dict[str, Variance] = {
            "Riley et al.": partial(study_size.newcombe, prevalence=prevalence),
            "Hanley and McNeil": partial(study_size.hanley_mcneil, prevalence=prevalence),
        }
        return Measure(name, formulas, min(prevalence, 1 - prevalence), 0.5)
    if name == "C-index":
        return Measure(name, {"Simulation": partial(study_size.c_index, event_share=prevalence)}, prevalence, 0.5)
    if name == "R²":
        return Measure(name, {"Archer et al.": study_size.r_squared}, 1, 0.01)
    classes = {"sensitivity": [prevalence], "specificity": [1 - prevalence]}.get(name)
    classes = classes or [count / sum(counts.values()) for count in counts.values() if count]
    return Measure(name, {"Binomial": partial(study_size.mean_of_shares, classes=classes)}, min(classes), 0.01)


def formulas_table(measure: Measure, value: float, margin: float) -> pd.DataFrame:
    """Each published formula as it is, with no floor."""
    value = max(value, measure.least)
    rows = [
        (measure.name, value, margin, name, study_size.for_precision(formula, value, margin))
        for name, formula in measure.formulas.items()
    ]
    return pd.DataFrame(rows, columns=["measure", "assumed", "precision", "formula", "n_patients"])


def calibration_table(auc: float, prevalence: float) -> pd.DataFrame:
    sizes = {"observed / expected cases": study_size.for_observed_over_expected(prevalence, CALIBRATION_MARGIN)}
    if 0.5 < auc < 1:
        sizes["calibration slope"] = study_size.for_calibration_slope(auc, prevalence, CALIBRATION_MARGIN)
    table = pd.DataFrame({"measure": list(sizes), "assumed": 1.0, "precision": CALIBRATION_MARGIN})
    return table.assign(formula="Riley et al.", n_patients=list(sizes.values()))
