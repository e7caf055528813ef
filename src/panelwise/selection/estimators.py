"""The selectors as scikit-learn transformers."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, clone
from sklearn.feature_selection import SelectorMixin
from sklearn.model_selection import check_cv
from sklearn.utils import Tags, check_scalar
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import check_is_fitted, validate_data

from panelwise.kernels.lasso import lasso, lasso_cv
from panelwise.kernels.relevance import bw_ratios, class_indicators, top
from panelwise.selection.base import best_first
from panelwise.selection.papers_picks import mrmr_order, mrmr_picks, plain_folds


def _is_classes(y: np.ndarray, task: str) -> bool:
    if task not in ("auto", "classification", "regression"):
        raise ValueError(f"task must be 'auto', 'classification' or 'regression', not {task!r}.")
    if task != "auto":
        return task == "classification"
    levels = len(np.unique(y))
    if y.dtype.kind in "iuf" and levels > 2 and levels > min(10, len(y) / 2):
        return False
    return type_of_target(y, raise_unknown=True) != "continuous"


def _responses(y: np.ndarray, task: str) -> np.ndarray:
    if not _is_classes(y, task):
        return y.astype(float)[:, None]
    indicators = class_indicators(y)
    return indicators[:, 1:] if indicators.shape[1] == 2 else indicators


class _Selector(SelectorMixin, BaseEstimator):
    """Subclasses set ``selected_``, the chosen columns, best first."""

    selected_: np.ndarray

    def _validated(self, X: ArrayLike, y: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        return validate_data(self, X, y, dtype=np.float64, order="F", ensure_min_samples=2)

    def _count(self, asked: int | None) -> int:
        if asked is None:
            return mrmr_picks(self.n_features_in_)
        return min(check_scalar(asked, "n_features", Integral, min_val=1), self.n_features_in_)

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return np.isin(np.arange(self.n_features_in_), self.selected_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


class MRMRSelector(_Selector):
    """Minimum redundancy, maximum relevance.

    Parameters
    ----------
    n_features : int, optional
        How many to pick; by default ``ceil(log2(p))``.
    criterion : {"quotient", "difference"}
        The F statistic over the mean correlation with earlier picks, or the mutual-information difference.
    task : {"auto", "classification", "regression"}
        "auto" takes text, and whole numbers with at most ten values, as classes.

    Attributes
    ----------
    selected_ : ndarray
        Columns in the order picked.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(60, 30))
    >>> MRMRSelector(1).fit(X, X[:, 7] > 0).selected_.tolist()
    [7]
    """

    def __init__(self, n_features: int | None = None, *, criterion: str = "quotient", task: str = "auto") -> None:
        self.n_features = n_features
        self.criterion = criterion
        self.task = task

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        if self.criterion not in ("quotient", "difference"):
            raise ValueError(f"criterion must be 'quotient' or 'difference', not {self.criterion!r}.")
        values, target = self._validated(X, y)
        self.selected_ = mrmr_order(values, _responses(target, self.task), self._count(self.n_features), self.criterion)
        return self


class LassoSelector(_Selector):
    """Features with a non-zero coefficient in an exact least-squares LASSO. Features are not scaled.

    Two classes are coded 0 and 1; with more, each class is fitted against the rest.

    Parameters
    ----------
    alpha : float, optional
        The penalty; by default it is tuned as `LassoCV` tunes it.
    cv : int, splitter or list of splits
        The tuning folds. A number means unshuffled K-fold.
    task : {"auto", "classification", "regression"}

    Attributes
    ----------
    coef_ : ndarray of shape (n_features,), or (n_classes, n_features) for more than two classes
    alpha_ : float, or one for each class
    selected_ : ndarray
        Columns by falling absolute coefficient.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(60, 30))
    >>> LassoSelector(alpha=0.25).fit(X, X[:, 7] > 0).selected_.tolist()
    [7]
    """

    def __init__(self, alpha: float | None = None, *, cv: Any = 10, task: str = "auto") -> None:
        self.alpha = alpha
        self.cv = cv
        self.task = task

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        values, target = self._validated(X, y)
        responses = _responses(target, self.task).T
        if self.alpha is not None:
            check_scalar(self.alpha, "alpha", (int, float), min_val=0, include_boundaries="neither")
            fits = [lasso(values, response, self.alpha) for response in responses]
        else:
            plain = isinstance(self.cv, int)
            folds = plain_folds(len(values), self.cv) if plain else list(check_cv(self.cv).split(values, target))
            fits = [lasso_cv(values, response, folds) for response in responses]
        coef = np.array([fit.coef for fit in fits])
        self.coef_ = coef[0] if len(fits) == 1 else coef
        self.alpha_ = fits[0].alpha if len(fits) == 1 else np.array([fit.alpha for fit in fits])
        self.selected_ = best_first(np.abs(coef).max(axis=0))
        return self


class BWRatioSelector(_Selector):
    """The features with the largest ratio of between-class to within-class sums of squares.

    Parameters
    ----------
    n_features : int, default=25
        How many to keep.

    Attributes
    ----------
    scores_ : ndarray of shape (n_features,)
    selected_ : ndarray
        Columns by falling ratio.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(60, 30))
    >>> BWRatioSelector(1).fit(X, X[:, 7] > 0).selected_.tolist()
    [7]
    """

    def __init__(self, n_features: int = 25) -> None:
        self.n_features = n_features

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        values, labels = self._validated(X, y)
        if type_of_target(labels, raise_unknown=True) == "continuous":
            raise ValueError("Unknown label type: the BW ratio needs classes, and y is continuous.")
        self.scores_ = bw_ratios(values, labels)[0]
        best = top(self.scores_, self._count(self.n_features))
        self.selected_ = best[best_first(self.scores_[best])]
        return self


class RankWeightedSelector(_Selector):
    """A feature earns a selector's weight on each training fold where that selector picks it.

    Parameters
    ----------
    selectors : sequence of scikit-learn selectors, optional
        Anything with ``fit`` and ``get_support``; by default the LASSO and mRMR.
    weights : sequence of numbers, optional
        One a selector; by default 1, 2, … in order.
    threshold : float
        The fewest votes that a kept feature has.
    n_features : int, optional
        Keep at most this many.
    cv : int, splitter or list of splits
        A number means unshuffled folds, stratified for classes.

    Attributes
    ----------
    votes_ : ndarray of shape (n_features,)
    selected_ : ndarray
        Columns by falling votes.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(60, 30))
    >>> RankWeightedSelector(n_features=1).fit(X, X[:, 7] > 0).selected_.tolist()
    [7]
    """

    def __init__(
        self,
        selectors: Sequence[Any] | None = None,
        weights: Sequence[float] | None = None,
        *,
        threshold: float = 1,
        n_features: int | None = None,
        cv: Any = 5,
    ) -> None:
        self.selectors = selectors
        self.weights = weights
        self.threshold = threshold
        self.n_features = n_features
        self.cv = cv

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        values, target = self._validated(X, y)
        classes = _is_classes(target, "auto")
        task = "classification" if classes else "regression"
        selectors = [LassoSelector(task=task), MRMRSelector(task=task)] if self.selectors is None else self.selectors
        weights = range(1, len(selectors) + 1) if self.weights is None else self.weights
        if len(weights) != len(selectors):
            raise ValueError(f"There are {len(selectors)} selectors but {len(weights)} weights.")
        self.votes_ = np.zeros(self.n_features_in_)
        for train, _ in check_cv(self.cv, target, classifier=classes).split(values, target, groups):
            for selector, weight in zip(selectors, weights, strict=True):
                self.votes_ += weight * clone(selector).fit(values[train], target[train]).get_support()
        ranking = best_first(self.votes_ * (self.votes_ >= self.threshold))
        self.selected_ = ranking if self.n_features is None else ranking[: self._count(self.n_features)]
        return self
