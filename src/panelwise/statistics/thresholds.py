"""Thresholds that meet a required specificity or sensitivity, and what a prevalence does to a probability."""

import numpy as np
from scipy.special import expit, logit, ndtr, ndtri

from panelwise.options.operating import Requirement
from panelwise.statistics.intervals import Interval

# The levels of the quantiles, as normal scores. On this scale a quantile is close to a straight line.
_LEVELS = np.linspace(-3.25, 3.25, 27)
_LEAST_TIED = 3  # samples


def class_quantiles(scores: np.ndarray, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Shape (2, levels): the distribution of the scores among negatives and among positives."""
    own = [(y == code) & (weights > 0) for code in (0, 1)]
    return np.array([_quantiles(scores[each], weights[each]) if each.any() else _quantiles(scores) for each in own])


def _quantiles(scores: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """A new score falls below the k-th of n with the chance k / (n + 1), so that is the level of the k-th.

    Beyond the lowest and the highest score, the tails are taken to be normal.
    """
    order = np.argsort(scores)
    weights = np.ones(len(scores)) if weights is None else weights[order]
    typical_weight = weights @ weights / weights.sum()
    levels = ndtri((weights.cumsum() + (typical_weight - weights) / 2) / (weights.sum() + typical_weight))
    beyond = _LEVELS - _LEVELS.clip(levels[0], levels[-1])
    return np.interp(_LEVELS, levels, scores[order]) + beyond * scores.std()


def clear_of_ties(quantiles: np.ndarray, scores: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The quantiles, moved past any score that many samples share, such as that of an undetected marker.

    Such samples all get the same call, so a threshold cannot pass some of them. It errs on the side of the requirement.
    """
    quantiles, margin = quantiles.copy(), 1e-6 * (scores.std() or 1.0)
    # A level's neighbour counts too, since a threshold is interpolated between the two.
    for code, side in ((0, 1), (1, -1)):
        own, cleared = side * scores[y == code], side * quantiles[code]
        next_levels = ndtr(side * _LEVELS + _LEVELS[1] - _LEVELS[0])
        values, counts = np.unique(own, return_counts=True)
        for value in values[counts >= _LEAST_TIED]:
            np.maximum(cleared, value + margin, out=cleared, where=next_levels > (own < value).mean())
        quantiles[code] = side * cleared
    return quantiles


def thresholds_for(requirement: Requirement, quantiles: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
    """The probability from which a call is positive, and for a grey zone the one below which it is negative.

    `quantiles` has the shape (..., 2, levels), in log odds.
    """

    def at(code: int, level: float) -> np.ndarray:
        shares = [np.interp(ndtri(level), _LEVELS, each) for each in np.eye(len(_LEVELS))]
        return quantiles[..., code, :] @ shares

    if "specificity" in requirement:
        return expit(at(0, requirement["specificity"])), None
    if "sensitivity" in requirement:
        return expit(at(1, 1 - requirement["sensitivity"])), None
    rule_in, rule_out = at(0, requirement["rule_in"]), at(1, 1 - requirement["rule_out"])
    # If the two cross, any threshold between them meets both requirements, and the zone is empty.
    middle = (rule_in + rule_out) / 2
    return expit(np.maximum(rule_in, middle)), expit(np.minimum(rule_out, middle))


def prevalence_shift(old: float | np.ndarray, new: float) -> np.ndarray:
    """What Bayes' rule adds to every log odds when the prevalence changes."""
    return logit(new) - logit(old)


def shifted(probabilities: float | np.ndarray, shift: float | np.ndarray) -> np.ndarray:
    return expit(logit(probabilities) + shift)


def weights_at_prevalence(y: np.ndarray, weights: np.ndarray, prevalence: float | None) -> np.ndarray:
    """Each row of `weights`, changed so that the positives have this share of it. A row with one class is kept."""
    if prevalence is None:
        return weights
    shares = (weights * y).sum(axis=-1, keepdims=True) / weights.sum(axis=-1, keepdims=True)
    shares = np.where((shares > 0) & (shares < 1), shares, prevalence)
    return weights * np.where(y, prevalence / shares, (1 - prevalence) / (1 - shares))


def predictive_values(sensitivity: Interval, specificity: Interval, prevalence: float) -> tuple[Interval, Interval]:
    """The PPV and the NPV at a prevalence. Each rests on a likelihood ratio, whose interval gives theirs."""
    return (
        _after_test(sensitivity, _complement(specificity), prevalence),
        _after_test(specificity, _complement(sensitivity), 1 - prevalence),
    )


def _complement(share: Interval) -> Interval:
    return Interval(1 - share.value, 1 - share.high, 1 - share.low)


def _after_test(right: Interval, wrong: Interval, prior: float) -> Interval:
    """`right` and `wrong` are the chances of a call in the class that it names, and in the other."""
    if not right.value + wrong.value > 0:
        return Interval(np.nan, np.nan, np.nan)
    value = prior * right.value / (prior * right.value + (1 - prior) * wrong.value)
    least, least_inverse = _least_ratio(right, wrong), _least_ratio(wrong, right)
    return Interval(value, prior * least / (prior * least + 1 - prior), prior / (prior + (1 - prior) * least_inverse))


def _least_ratio(top: Interval, bottom: Interval) -> float:
    """The lower limit of a ratio of independent shares, from their own limits (the MOVER method).

    Unlike a bootstrap, it still sees the doubt when no sample was a false positive.
    """
    product = top.value * bottom.value
    of_top, of_bottom = top.low * (2 * top.value - top.low), bottom.high * (2 * bottom.value - bottom.high)
    return 0.0 if of_top <= 0 else float(of_top / (product + np.sqrt(np.maximum(product**2 - of_top * of_bottom, 0))))
