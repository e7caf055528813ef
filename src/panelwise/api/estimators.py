"""The whole default method as scikit-learn estimators, for anyone's cross-validation."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from joblib import effective_n_jobs
from numpy.typing import ArrayLike
from scipy.special import logit
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from panelwise import readers
from panelwise.analyses.common.summary import Estimate
from panelwise.analyses.discover.final_fit import final_fit
from panelwise.analyses.discover.method import method_for
from panelwise.api.calls import DiscoverCall
from panelwise.api.objects import as_columns
from panelwise.errors import listing
from panelwise.execution.workers import Workers, job_count
from panelwise.study.question import build_study, preparation_from
from panelwise.tasks import Predictions
from panelwise.validation.estimate import cross_validate, outer_folds
from panelwise.validation.fold import preprocess_everyone

_FEWEST_IN_A_CLASS = 3
_SHARED_DOCS = """

    `fit` does what `discover` does to find its panel: it prepares the raw values, finds repeated samples, ranks the
    features, and chooses the size and the model. NaN is a gap. `predict` answers for every sample, so
    it has none of the guards of `pw.predict`.

    Parameters
    ----------
    max_features : int, optional
        The most markers in the panel; by default 20.
    min_features : int, default=1
        The fewest markers in the panel.
    selector : str or scikit-learn selector, optional
        As in `discover`, with the same default.
    models : str or list of str, optional
        As in `discover`.
    repeats : int, optional
        Repeats of the inner cross-validation; by default 3, and fewer for large cohorts.
    n_jobs : int, optional
        The number of cores to use; by default one.
    random_state : int, RandomState or None, default=0
        Seeds every random draw.

    Attributes
    ----------
    markers_ : ndarray of int
        The columns of the panel's markers, best first.
    references_ : ndarray of int
        The other columns that the panel needs, to remove each sample's loading.
    estimate_ : Estimate
        The leak-free estimate of the main metric, from the training samples.

    Examples
    --------
    >>> from sklearn.model_selection import cross_val_score
    >>> cross_val_score(pw.{name}(max_features=5, repeats=1), X, {y}, cv=3)
    """


class _PanelEstimator(BaseEstimator):
    def __init__(
        self,
        max_features: int | None = None,
        *,
        min_features: int = 1,
        selector: Any = DiscoverCall.selector,
        models: Sequence[str] = (),
        repeats: int | None = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.max_features = max_features
        self.min_features = min_features
        self.selector = selector
        self.models = models
        self.repeats = repeats
        self.n_jobs = n_jobs
        self.random_state = random_state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _fit(self, X: np.ndarray, y: np.ndarray, groups: ArrayLike | None, **question: Any) -> Self:
        is_seed = isinstance(self.random_state, int | np.integer)
        call = DiscoverCall(
            X,
            y,
            groups=None if groups is None else np.asarray(groups),
            max_features=self.max_features,
            min_features=self.min_features,
            selector=self.selector,
            models=self.models,
            repeats=self.repeats,
            jobs=effective_n_jobs(self.n_jobs),
            seed=self.random_state if is_seed else check_random_state(self.random_state).randint(2**31),
            **question,
        )
        data, call = as_columns(readers.read(X), call)
        asked = build_study(data, call, preparation_from(call), call.seed)
        study, method = asked.study, method_for(asked.study, call)
        with Workers(job_count(call.jobs, X.size)) as workers:
            preprocess_everyone(study)  # stops if no feature is usable
            validation = cross_validate(
                study, method, outer_folds(study, method, call.repeats), workers, "Cross-validating"
            )
            self._panel = final_fit(asked, method, validation.chosen).panel
        self.markers_ = data.features.index.get_indexer(self._panel.markers)
        self.references_ = data.features.index.get_indexer(self._panel.references)
        self.estimate_ = Estimate(study.task.metric.name, *map(float, validation.choice.estimate()))
        return self

    def _predictions(self, X: ArrayLike) -> Predictions:
        check_is_fitted(self)
        X = validate_data(self, X, reset=False, dtype=float, ensure_all_finite="allow-nan")
        return self._panel.predict(readers.read(X, replayed=self._panel.reading.recipe))


class PanelClassifier(ClassifierMixin, _PanelEstimator):
    __doc__ = "A small panel for two classes or more." + _SHARED_DOCS.format(name="PanelClassifier", y="y")

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Find the panel. `groups` names each sample's patient; without it, repeats are found from the values."""
        values, labels = validate_data(self, X, y, dtype=float, ensure_all_finite="allow-nan", ensure_min_samples=10)
        check_classification_targets(labels)
        self.classes_, codes, counts = np.unique(labels, return_inverse=True, return_counts=True)
        if len(self.classes_) < 2:
            raise ValueError("y has only one class, and a panel needs two or more.")
        if rare := self.classes_[counts < _FEWEST_IN_A_CLASS].tolist():
            raise ValueError(f"Each class needs {_FEWEST_IN_A_CLASS} samples. Leave out or merge {listing(rare)}.")
        return self._fit(values, codes, groups, task="binary" if len(self.classes_) == 2 else "multiclass")

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Calibrated probabilities, with a column for each of `classes_`."""
        outputs = self._predictions(X).outputs
        return np.hstack([1 - outputs, outputs]) if len(self.classes_) == 2 else outputs

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """For two classes, the log odds beyond the panel's threshold. For more, the log of each probability."""
        predictions = self._predictions(X)
        probabilities = predictions.outputs.clip(1e-15, 1 - 1e-15)
        if len(self.classes_) > 2:
            return np.log(probabilities)
        return logit(probabilities[:, 0]) - logit(predictions.thresholds)

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The panel's calls. Two classes are cut at the training prevalence, not at a probability of one half."""
        scores = self.decision_function(X)
        return self.classes_[scores.argmax(axis=1) if scores.ndim > 1 else (scores >= 0).astype(int)]


class PanelRegressor(RegressorMixin, _PanelEstimator):
    __doc__ = "A small panel for a number." + _SHARED_DOCS.format(name="PanelRegressor", y="X[:, :3].sum(axis=1)")

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Find the panel. `groups` names each sample's patient; without it, repeats are found from the values."""
        values, numbers = validate_data(
            self, X, y, dtype=float, ensure_all_finite="allow-nan", ensure_min_samples=10, y_numeric=True
        )
        return self._fit(values, numbers, groups, task="regression")

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The predicted numbers."""
        return self._predictions(X).outputs[:, 0]
