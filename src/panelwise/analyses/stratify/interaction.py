"""Do markers act differently in different strata? A test for each feature, and one for them all."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import fdtrc

from panelwise.execution.workers import Arrays, Workers
from panelwise.kernels.blocks import in_blocks
from panelwise.lazy import sparse
from panelwise.preprocessing import Preprocessor
from panelwise.study.splits import Stream, generator
from panelwise.study.study import Study
from panelwise.validation.permutation import Permutations, sequential_test

_STRONGEST = 5  # features whose interactions make up the overall statistic
_BATCH = 25


@dataclass(frozen=True)
class Contrasts:
    """The difference between the two classes, with shape (..., strata, features). NaN where it cannot be judged."""

    differences: np.ndarray
    variances: np.ndarray  # of the differences
    spreads: np.ndarray  # within the classes
    freedom: np.ndarray

    def disagreement(self) -> np.ndarray:
        """Cochran's Q: how far the strata's differences lie from their weighted mean."""
        weights = 1 / self.variances
        common = (weights * self.differences).sum(axis=-2, keepdims=True) / weights.sum(axis=-2, keepdims=True)
        return (weights * (self.differences - common) ** 2).sum(axis=-2)

    def p_values(self) -> np.ndarray:
        """Welch's test, which lets each stratum keep its own spread."""
        k, weights = self.differences.shape[-2], 1 / self.variances
        doubt = ((1 - weights / weights.sum(axis=-2, keepdims=True)) ** 2 / self.freedom).sum(axis=-2) / (k**2 - 1)
        return fdtrc(k - 1, 1 / (3 * doubt), self.disagreement() / (k - 1) / (1 + 2 * (k - 2) * doubt))


def _cell_means(X: np.ndarray, cells: np.ndarray) -> np.ndarray:
    """Each cell's mean of its observed values."""
    members = sparse.csr_array((np.ones(len(cells)), (cells, np.arange(len(cells)))))
    counts = members @ ~np.isnan(X)
    return members @ np.nan_to_num(X) / np.where(counts > 0, counts, np.nan)


def contrasts(X: np.ndarray, outcomes: np.ndarray, strata: np.ndarray) -> Contrasts:
    """For each row of `outcomes`. Values should be near zero mean, so that sums of squares keep their digits."""
    shape = (len(outcomes), strata.max() + 1, 2, -1)
    members = (
        ((2 * strata + outcomes)[:, None] == np.arange(2 * shape[1])[:, None]).reshape(-1, len(strata)).astype(float)
    )
    missing = np.isnan(X)
    filled = np.where(missing, 0.0, X)
    counts = (members @ ~missing if missing.any() else members.sum(axis=1)).reshape(shape)
    counts = np.where(counts > 1, counts, np.nan)
    means = (members @ filled).reshape(shape) / counts
    squares = (members @ filled**2).reshape(shape) - counts * means**2
    freedom = counts.sum(axis=2) - 2
    pooled = squares.sum(axis=2) / freedom
    # The larger of the pooled and unpooled variances holds when a small class is the more variable one.
    variances = np.maximum(pooled * (1 / counts).sum(axis=2), (squares / (counts * (counts - 1))).sum(axis=2))
    variances = np.where(pooled > 1e-10, variances, np.nan)
    return Contrasts(means[:, :, 1] - means[:, :, 0], variances, np.sqrt(np.maximum(pooled, 0)), freedom)


def patient_table(study: Study, strata: np.ndarray, preprocessor: Preprocessor) -> tuple[Study, np.ndarray]:
    """Standardised values with gaps left in, and one row for each patient in each stratum and class."""
    keys, cells = np.unique(np.column_stack([study.patients, strata, study.y]), axis=0, return_inverse=True)
    X = np.full((len(keys), study.X.shape[1]), np.nan, np.float32, order="F")
    for part in in_blocks(preprocessor.usable, len(cells)):
        values = study.without_batch_effects(preprocessor.apply(study.samples(), part))
        is_gap = np.isnan(study.X[:, part]) & (preprocessor.gaps.gap_sides[part] == 0)
        X[:, part] = _cell_means(np.where(is_gap, np.nan, values), cells)
    return replace(study, X=X, y=keys[:, 2], patients=keys[:, 0], batches=np.zeros(len(keys), int)), keys[:, 1]


def interaction_p_values(table: Study, strata: np.ndarray) -> np.ndarray:
    parts = in_blocks(np.arange(table.X.shape[1]), len(strata))
    return np.concatenate([contrasts(table.X[:, part], table.y[None], strata).p_values()[0] for part in parts])


def _statistics(table: Study, unit: tuple[np.ndarray, np.ndarray, bool]) -> Arrays:
    outcomes, strata, null = unit
    cells, strongest = 2 * strata + table.y, []
    for part in in_blocks(np.arange(table.X.shape[1]), max(len(strata), 4 * len(outcomes))):
        X = table.X[:, part].astype(float)
        X = X - _cell_means(X, cells)[cells] if null else X
        strongest.append(np.sort(np.nan_to_num(contrasts(X, outcomes, strata).disagreement()))[:, -_STRONGEST:])
    return {"statistics": np.sort(np.hstack(strongest))[:, -_STRONGEST:].mean(axis=1)}


def interaction_test(table: Study, strata: np.ndarray, planned: int, workers: Workers) -> Permutations:
    """The null is that every marker acts alike in all strata.

    Shuffling the strata would also assume that they share their levels and spreads. Instead each cell's mean is
    removed and the rest is shuffled within its stratum. The shared effect need not be added back: Q ignores it.
    """

    def shuffled(number: int) -> np.ndarray:
        rng, y = generator(table.seed, Stream.PERMUTATION, number), table.y.copy()
        for own in strata == np.unique(strata)[:, None]:
            y[own] = table.of(own).shuffled(rng)
        return y

    outcomes = np.array([shuffled(number) for number in range(planned)])
    units = [(table.y[None], strata, False)]
    units += [(outcomes[start : start + _BATCH], strata, True) for start in range(0, planned, _BATCH)]
    values = np.concatenate(
        [each["statistics"] for each in workers.map(_statistics, table, units, "Testing for a difference")]
    )
    return sequential_test(values[0], values[1:], planned)
