"""How alike two samples' values are, beyond what samples of one class or one plate share."""

from functools import cached_property

import numpy as np

from panelwise.kernels.groups import minus_group_means
from panelwise.lazy import randomized_svd, rankdata

_MOST_FEATURES, _MOST_VALUES = 2000, 2_000_000
_FEWEST_FEATURES = 10
_MOST_COMPONENTS = 20
_PAIRS_AT_ONCE = 2**20
_FEWEST_ROWS = 512  # of a block of pairs; a thinner matrix product waits on memory
# Likeness is a pair's correlation (as Fisher's z), in robust standard deviations above that of a usual pair.
_POSSIBLY_RELATED, _SURELY_RELATED = 3.0, 6.0
# How much more alike a sample is to its group than to any other sample. Cohorts without repeats have about 0 or less.
_CLEAR_MARGIN, _CERTAIN_MARGIN = 0.5, 1.5
_REPLICATE_CORRELATION = 0.7
_LARGEST_GROUP = 12


def probe_of(X: np.ndarray) -> np.ndarray:
    """Evenly spaced features, enough to stand for the table."""
    count = min(_MOST_FEATURES, max(_MOST_VALUES // len(X), 300))
    return X[:, :: -(-X.shape[1] // count)]


def identical_samples(X: np.ndarray) -> np.ndarray:
    """A code for each sample, shared by samples with the same values, unless chance could explain that.

    Two patients may well have the same five mutations, but not the same five concentrations.
    """
    probe = np.ascontiguousarray(np.nan_to_num(probe_of(X), nan=1e300) + 0.0)
    rows = probe.view(f"V{probe.shape[1] * probe.itemsize}").ravel()
    _, first, codes, counts = np.unique(rows, return_index=True, return_inverse=True, return_counts=True)
    distinct, identical = probe[first], np.arange(len(X))
    for code in np.flatnonzero(counts > 1):
        members = np.flatnonzero(codes == code)
        others_share = ((distinct == distinct[code]).sum(axis=0) - 0.5) / len(distinct)
        # Only rare values count, since common ones, such as the zeros of a failed sample, come together.
        chance = np.prod(others_share[others_share < 0.1]) * len(X) ** 2
        if chance < 1e-4 and np.array_equal(X[members[0]], X[members[-1]], equal_nan=True):
            identical[members] = members[0]
    return identical


class Likeness:
    """Correlations between samples' ranks.

    What many samples share, such as a class or a subtype, lies in the leading principal components. Those are shrunk to
    the size of the next one, so that only what a few samples share stands out.
    """

    def __init__(self, X: np.ndarray, batches: np.ndarray) -> None:
        n, probe = len(X), probe_of(X)
        is_gap = np.isnan(probe)
        ranks = rankdata(np.where(is_gap, np.inf, probe), axis=0)
        ranks = np.where(is_gap, 0, ranks / (n + 1 - is_gap.sum(axis=0)) - 0.5)
        # A feature that is mostly one value, as most microbes are mostly zero, would link all samples that have it.
        ranks = minus_group_means(ranks[:, ranks.var(axis=0) > 0.7 / 12], batches).astype(np.float32)
        self.is_known = ranks.shape[1] >= _FEWEST_FEATURES and n >= 12
        if not self.is_known:
            return
        self.profiles = unit_rows(ranks)  # with the leading components still in
        count = min(_MOST_COMPONENTS, n // 8, ranks.shape[1] // 8) + 1
        left, sizes, right = randomized_svd(ranks, count, n_iter=3, random_state=0)
        ranks -= (left * (sizes - sizes[-1])) @ right
        self.residuals = unit_rows(ranks)
        usual = _fisher(self.residuals[:: n // 200 + 1] @ self.residuals.T)
        self.centre = float(np.median(usual))
        self.spread = max(1.4826 * float(np.median(abs(usual - self.centre))), 1e-3)

    def _standardised(self, correlations: np.ndarray) -> np.ndarray:
        return (_fisher(correlations) - self.centre) / self.spread

    def _correlation(self, likeness: float) -> float:
        return float(np.tanh(self.centre + likeness * self.spread))

    def supports(self, groups: np.ndarray) -> bool:
        """Whether samples of one group are clearly more alike than others."""
        order = np.argsort(groups, kind="stable")
        is_pair = np.diff(groups[order]) == 0
        if not self.is_known or not is_pair.any():
            return False
        first, second = self.residuals[order[:-1][is_pair]], self.residuals[order[1:][is_pair]]
        return bool(self._standardised((first * second).sum(axis=1)).mean() > max(1, 4 / np.sqrt(is_pair.sum())))

    @cached_property
    def _pairs(self) -> np.ndarray:
        """Rows of (first, second, likeness), the most alike first."""
        n = len(self.residuals)
        step = max(_PAIRS_AT_ONCE // n + 1, _FEWEST_ROWS)
        pairs = np.concatenate([self._closest_pairs(start, step) for start in range(0, n, step)])
        return pairs[np.argsort(-pairs[:, 2], kind="stable")]

    def _closest_pairs(self, start: int, step: int) -> np.ndarray:
        """Of `step` samples with any later one. Only one block of their correlations is held at a time."""
        rows, least = self.residuals[start : start + step], max(self._correlation(_POSSIBLY_RELATED), 0)
        kept, width = np.empty((0, 3)), _PAIRS_AT_ONCE // len(rows)
        for offset in range(start, len(self.residuals), width):
            correlations = rows @ self.residuals[offset : offset + width].T
            first, second = np.divmod(np.flatnonzero(correlations > least), correlations.shape[1])
            found = np.column_stack([first + start, second + offset, self._standardised(correlations[first, second])])
            kept = np.concatenate([kept, found[found[:, 0] < found[:, 1]]])
            kept = kept[np.argsort(-kept[:, 2], kind="stable")[: _LARGEST_GROUP * step]]
        return kept

    def replicates(self) -> np.ndarray:
        """A code for each sample, shared by samples that are as alike as two runs of one tube."""
        return self._grouped_from(max(_SURELY_RELATED, float(self._standardised(np.array(_REPLICATE_CORRELATION)))))

    def groupings(self) -> list[np.ndarray]:
        """The groupings that could be the patients: the likeliest first, then ever more cautious ones.

        Where the cohort falls into tight groups with clear space around them, fainter likenesses are repeats too.
        """
        loose = self._grouped_from(_POSSIBLY_RELATED)
        margin = self._margin(loose)
        if margin >= _CERTAIN_MARGIN:
            return [loose]
        cautious = [self._grouped_from(_SURELY_RELATED), self.replicates()]
        return [loose, *cautious] if margin >= _CLEAR_MARGIN else cautious

    def _grouped_from(self, least: float) -> np.ndarray:
        codes, members = np.arange(len(self.residuals)), [[sample] for sample in range(len(self.residuals))]
        sums, enough = list(self.residuals), self._correlation(0.6 * least)  # each group's, at its code
        for first, second in self._pairs[self._pairs[:, 2] >= least, :2].astype(int):
            own, other = codes[first], codes[second]
            if own == other:
                continue
            # By the mean over all their pairs, so that links cannot chain into one huge group.
            a, b = members[own], members[other]
            correlation = float(sums[own] @ sums[other]) / (len(a) * len(b))
            is_small = len(a) + len(b) <= _LARGEST_GROUP or correlation > _REPLICATE_CORRELATION
            if is_small and correlation >= enough:
                codes[b], sums[own] = own, sums[own] + sums[other]
                a += b
        return codes

    def _margin(self, groups: np.ndarray) -> float:
        """How much closer a typical sample is to its own group than to the closest other sample."""
        rows = np.arange(0, len(groups), len(groups) // 300 + 1)
        likeness = self._standardised(self.residuals[rows] @ self.residuals.T)
        is_own = groups[rows, None] == groups
        outside = np.where(is_own, -np.inf, likeness).max(axis=1)
        is_own[np.arange(len(rows)), rows] = False
        inside = (likeness * is_own).sum(axis=1) / np.maximum(is_own.sum(axis=1), 1)
        return float(np.median(inside - outside))


def unit_rows(values: np.ndarray) -> np.ndarray:
    return values / np.maximum(np.linalg.norm(values, axis=1, keepdims=True), 1e-9)


def _fisher(correlations: np.ndarray) -> np.ndarray:
    return np.arctanh(np.clip(correlations, -0.9999, 0.9999))
