"""Which scale a layer's values are on, judged by their shape, and the log that suits them."""

import numpy as np

from panelwise.kernels.scaling import moments
from panelwise.preprocessing.settings import LARGE_TABLE


def log_scale(columns: np.ndarray, cofactors: np.ndarray) -> np.ndarray:
    """Transform features (rows) in place: by log2 at cofactor 0, by arcsinh at a positive one, not at all at NaN.

    The arcsinh is scaled to be log2 far from zero, and also takes zeros and negative values.
    """
    plain, soft = cofactors == 0, cofactors > 0
    if plain.all():
        return np.log2(np.maximum(columns, 1e-300, out=columns), out=columns)
    columns[plain] = np.log2(np.maximum(columns[plain], 1e-300))
    columns[soft] = np.arcsinh(columns[soft] / cofactors[soft, None]) / np.log(2)
    return columns


def undo_log_scale(values: np.ndarray, cofactor: float) -> np.ndarray:
    """One feature's values, back in the units of the file."""
    if np.isnan(cofactor):
        return values
    return np.exp2(values) if cofactor == 0 else cofactor * np.sinh(values * np.log(2))


def undo_log1p(values: np.ndarray, base: float) -> np.ndarray:
    """The amounts behind log(1 + amount). A `base` of 0 means that no log was taken."""
    if not base:
        return values
    # The cap keeps values in other units finite, so that the guards can name them.
    return np.where(np.isinf(values), values, np.expm1(np.minimum(values * np.log(base), 200)))


def cofactors_for(columns: np.ndarray) -> np.ndarray:
    """0 for a positive feature; else half its typical size, which follows any change of units."""
    cofactors = np.zeros(len(columns))
    soft = (columns <= 0).any(axis=1)
    sizes = np.abs(columns[soft])
    cofactors[soft] = np.exp(moments(np.log(np.where(sizes > 0, sizes, np.nan)))[1]) / 2
    return cofactors


def skews(columns: np.ndarray) -> np.ndarray:
    _, means, spreads = moments(columns)
    z = (columns - means[:, None]) / np.maximum(spreads, 1e-300)[:, None]
    return moments(z * z * z)[1]


def are_continuous(columns: np.ndarray) -> np.ndarray:
    """Which features have more than a few distinct values: not flags, genotypes or constants."""
    return (np.diff(np.sort(columns, axis=1), axis=1) > 0).sum(axis=1) >= 4


def continuous(probe: np.ndarray) -> np.ndarray:
    return probe[are_continuous(probe)]


def could_be_counts(probe: np.ndarray) -> bool:
    """Whole numbers from zero up, beyond the 0, 1 and 2 of genotypes."""
    seen = probe[~np.isnan(probe)]
    return len(seen) > 0 and seen.min() == 0 and seen.max() > 2 and not (seen % 1).any()


def are_counts(probe: np.ndarray) -> bool:
    """Scores and ratings are whole numbers too, but stay small."""
    return len(probe) >= LARGE_TABLE and could_be_counts(probe) and bool(np.nanmax(probe) >= 100)


def wants_logs(measured: np.ndarray) -> bool:
    """Raw intensities have a long right tail that logs remove, or a spread that grows with their level."""
    if not len(measured) or (measured < 0).mean() > 0.4:
        return False
    skew = np.median(skews(measured))
    if skew > 0.5 and abs(np.median(skews(log_scale(measured.copy(), cofactors_for(measured))))) < 0.6 * skew:
        return True
    if len(measured) < 20 or (measured < 0).any():
        return False
    _, means, spreads = moments(measured)
    low, high = np.quantile(means, [0.1, 0.9])
    if high < 5 * low or np.median(spreads / means) < 0.2 or not spreads.all():
        return False
    return bool(np.corrcoef(np.log(means), np.log(spreads))[0, 1] > 0.9)
