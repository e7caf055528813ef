"""The preprocessing of several cohorts. Each has steps of its own, which bring it to the scale that all share."""

from dataclasses import dataclass, replace

import numpy as np

from panelwise.preprocessing.alignment import Alignment
from panelwise.preprocessing.preprocessor import Preprocessor
from panelwise.preprocessing.step import Samples


def with_alignment(own: Preprocessor, alignment: Alignment) -> Preprocessor:
    """A cohort's steps, changed to give the model's inputs. Their own bounds stay where the alignment has none."""
    lows = np.where(np.isfinite(alignment.lows), alignment.lows, own.scaling.lows)
    highs = np.where(np.isfinite(alignment.highs), alignment.highs, own.scaling.highs)
    scaling = replace(own.scaling, means=alignment.means, spreads=alignment.spreads, lows=lows, highs=highs)
    return Preprocessor(own.steps | {"scaling": scaling})


def of_values(alignment: Alignment, own: Preprocessor) -> Alignment:
    """An unbounded alignment of the z-scores that `own` gives, as one of the values behind them."""
    means, spreads = own.scaling.means, own.scaling.spreads
    return replace(alignment, means=means + alignment.means * spreads, spreads=alignment.spreads * spreads)


@dataclass(frozen=True)
class CohortPreprocessor(Preprocessor):
    """`steps` are those of the home cohort, which a saved panel takes. Values are given on its scale."""

    cohorts: np.ndarray  # of each row of the study's table
    of_cohort: dict[int, Preprocessor]

    def _through(self, samples: Samples, features: np.ndarray | None, until: str | None) -> np.ndarray:
        features = np.arange(self.n_features) if features is None else features
        rows = np.arange(len(self.cohorts)) if samples.rows is None else samples.rows
        values = np.empty((len(features), len(rows)))
        for cohort in np.unique(self.cohorts[rows]):
            own, is_member = self.of_cohort[cohort], self.cohorts[rows] == cohort
            part = own._through(replace(samples, rows=rows[is_member]), features, until)
            values[:, is_member] = part if until is None else self._on_home_scale(part, own, features)
        return values

    def _on_home_scale(self, values: np.ndarray, own: Preprocessor, features: np.ndarray) -> np.ndarray:
        """A feature that does not vary in both cohorts cannot be converted, and is unknown."""
        home, spreads = self.scaling, own.scaling.spreads[features, None]
        home_spreads = home.spreads[features, None]
        factors = home_spreads / np.where((spreads > 0) & (home_spreads > 0), spreads, np.nan)
        return (values - own.scaling.means[features, None]) * factors + home.means[features, None]
