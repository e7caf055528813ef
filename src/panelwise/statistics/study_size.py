"""How many patients it takes to measure a frozen model's performance, or to show that it beats a figure."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
from scipy.special import expit, logit, ndtri

from panelwise.statistics.intervals import Z

Variance = Callable[[float, float], float]  # of a measure, from its true value and the number of patients

_MOST_PATIENTS = 10**9
_SIMULATED = 1500  # patients, from whom the variance of the C-index is worked out


def for_precision(variance: Variance, value: float, margin: float) -> int:
    """For a 95% interval of ± `margin`."""
    return _fewest(lambda n: Z * variance(value, n) ** 0.5 <= margin)


def to_beat(variance: Variance, value: float, figure: float, power: float) -> int:
    """For a 95% interval that lies above `figure` in the share `power` of studies, if `value` is the truth."""

    def is_enough(n: int) -> bool:
        # An interval may take its width from either value, so the wider is planned for.
        margin = Z * max(variance(figure, n), variance(value, n)) ** 0.5
        return margin + ndtri(power) * variance(value, n) ** 0.5 <= value - figure

    return _fewest(is_enough)


def _fewest(is_enough: Callable[[int], bool]) -> int:
    too_few, enough = 1, _MOST_PATIENTS
    while enough - too_few > 1:
        middle = (too_few + enough) // 2
        too_few, enough = (too_few, middle) if is_enough(middle) else (middle, enough)
    return enough


def newcombe(auc: float, n: float, prevalence: float) -> float:
    """The AUC's variance as Riley et al. (2021) use it. It suits scores that vary equally in both classes."""
    pairs = n**2 * prevalence * (1 - prevalence)
    return auc * (1 - auc) * (1 + (n / 2 - 1) * ((1 - auc) / (2 - auc) + auc / (1 + auc))) / pairs


def hanley_mcneil(auc: float, n: float, prevalence: float) -> float:
    """The AUC's variance by Hanley and McNeil (1982). It suits scores that vary more among the cases."""
    cases, others = n * prevalence, n * (1 - prevalence)
    two_cases, two_others = auc / (2 - auc), 2 * auc**2 / (1 + auc)
    among_cases, among_others = max(cases - 1, 0) * (two_cases - auc**2), max(others - 1, 0) * (two_others - auc**2)
    return (auc * (1 - auc) + among_cases + among_others) / (cases * others)


def mean_of_shares(value: float, n: float, classes: Sequence[float]) -> float:
    """The variance of a balanced accuracy, given each class's share of the patients. Of one class, a sensitivity's."""
    return value * (1 - value) * sum(1 / share for share in classes) / (n * len(classes) ** 2)


def r_squared(value: float, n: float) -> float:
    """As in Archer et al. (2021)."""
    return 4 * max(value, 0) * (1 - value) ** 2 / n


def c_index(value: float, n: float, event_share: float) -> float:
    """The variance under proportional hazards, with normal scores and with censoring that is spread evenly in time."""
    values, variances = _c_index_variances(event_share)
    return float(np.interp(value, values, variances)) / n


@cache
def _c_index_variances(event_share: float) -> tuple[np.ndarray, np.ndarray]:
    """The C-index and n times its variance, for ever stronger scores."""
    rng, evenly = np.random.default_rng(0), (np.arange(_SIMULATED) + 0.5) / _SIMULATED
    scores, waits, follow_up = ndtri(evenly), -np.log(rng.permutation(evenly)), rng.permutation(evenly)
    # Rare events are simulated as common ones, since the variance then depends only on their number.
    simulated_share = max(event_share, 0.2)
    is_higher, rows = scores[:, None] > scores, []
    for strength in (0, 0.3, 0.6, 1, 1.5, 2.2, 3.5, 6, 12):
        times = waits * np.exp(-strength * scores)
        ends = follow_up * np.quantile(times / follow_up, simulated_share)
        is_first = (times <= ends)[:, None] & (times[:, None] < np.minimum(times, ends))
        agrees = is_first & is_higher
        value = agrees.sum() / is_first.sum()
        # Each patient's influence on a ratio of two sums over pairs.
        influences = sum(agrees.sum(axis=axis) - value * is_first.sum(axis=axis) for axis in (0, 1)) / is_first.sum()
        rows.append((value, _SIMULATED * (influences**2).sum() * simulated_share / event_share))
    values, variances = np.array([*rows, (1, 0)]).T
    return values, variances


def for_observed_over_expected(prevalence: float, margin: float) -> int:
    """For the ratio of observed to expected cases, whose interval is symmetric in logs (Riley et al. 2021)."""
    return for_precision(lambda _, n: (1 - prevalence) / (n * prevalence), 1, float(np.arcsinh(margin)))


def for_calibration_slope(auc: float, prevalence: float, margin: float) -> int:
    """From the information in a well calibrated score that is normal in each class (Riley et al. 2021)."""
    gap, normal = np.sqrt(2) * ndtri(auc), ndtri((np.arange(4000) + 0.5) / 4000)
    log_odds = logit(prevalence) + gap * np.concatenate([normal + gap / 2, normal - gap / 2])
    weights = np.repeat([prevalence, 1 - prevalence], len(normal)) / len(normal) * expit(log_odds) * expit(-log_odds)
    information = weights @ (log_odds - np.average(log_odds, weights=weights)) ** 2
    return for_precision(lambda _, n: 1 / (n * information), 1, margin)
