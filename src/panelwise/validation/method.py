"""What `discover` does with one training part: rank the features, fit the candidates, calibrate."""

from dataclasses import dataclass
from functools import cache, partial
from itertools import product
from typing import NamedTuple

import numpy as np

from panelwise.models.frozen import Model
from panelwise.selection.base import Ranking, Selector
from panelwise.selection.markers import shared_among_classes, size_worth_its_cost, without_copies
from panelwise.study.splits import Stream, as_splits, generator
from panelwise.validation.fold import Fitted, Predictor, Training
from panelwise.validation.models import Markers, fit_model

_CALIBRATION_FOLDS = 5
_FEWEST_COHORTS = 3  # so that each inner fold still chooses markers that two cohorts agree on


class Candidate(NamedTuple):
    """A panel size, model and selector to compare."""

    size: int | None  # None: the selector's gains set the size, afresh in each training part
    model: str
    selector: int  # its place in `Method.selectors`


@dataclass(frozen=True)
class Method:
    """The sizes, models and selectors that a run tries. Each combination is a `Candidate`."""

    sizes: tuple[int, ...]
    models: tuple[str, ...]
    selectors: tuple[Selector, ...]

    @property
    def size_follows_gains(self) -> bool:
        return all(selector.estimates_gains for selector in self.selectors)

    @property
    def fixed_size_candidates(self) -> list[Candidate]:
        """The simplest first."""
        return [Candidate(*each) for each in product(self.sizes, self.models, range(len(self.selectors)))]

    @property
    def contenders(self) -> list[Candidate]:
        """The candidates that may become the panel.

        Cross-validation is a noisy judge of size, so it chooses one only for selectors that estimate no gains.
        """
        if self.size_follows_gains:
            return [Candidate(None, *each) for each in product(self.models, range(len(self.selectors)))]
        return self.fixed_size_candidates

    @property
    def candidates(self) -> list[Candidate]:
        """All that are scored. Fixed sizes are scored even if they cannot win, to show what a further marker buys."""
        return list(dict.fromkeys([*self.fixed_size_candidates, *self.contenders]))

    def rank(self, training: Training, selector: int) -> Ranking:
        return self.selectors[selector].rank(training.for_selection, max(self.sizes))

    def size(self, candidate: Candidate, ranking: Ranking) -> int:
        return candidate.size or size_worth_its_cost(ranking.scores, self.sizes)


def choose_markers(training: Training, ranking: Ranking, size: int) -> Markers:
    """The best `size` features of a ranking, shared among any classes, and without near copies. There may be fewer."""
    places = np.arange(len(ranking.features))
    if (responses := training.task.responses(training.y)).shape[1] > 1:
        X = training.for_selection.X if training.has_batches else training.X
        places = shared_among_classes(X, responses, ranking)
    forced = np.arange(ranking.n_forced)
    places = np.concatenate([forced, places[places >= len(forced)]])
    # A swap for a feature that is in the panel already leaves room for the next one.
    distinct = without_copies(training.X, ranking.features[places], size + len(ranking.swaps))
    chosen = ranking.take(places[sorted({*forced, *distinct})]).after_swaps()
    return Markers(chosen.features, chosen.penalty_weights).first(size)


def fit_candidates(training: Training, method: Method) -> Fitted:
    """Fit every candidate, ranking once for each selector.

    A smaller panel is the start of the largest. So the details keep only each selector's largest panel, and the size
    that its gains call for, from which `markers_in` gives any candidate's markers.
    """
    details: dict[str, np.ndarray] = {}
    for selector in range(len(method.selectors)):
        ranking = method.rank(training, selector)
        largest = choose_markers(training, ranking, max(method.sizes))
        details[f"features {selector}"] = largest.features
        details[f"penalty_weights {selector}"] = largest.penalty_weights
        details[f"size {selector}"] = np.array(size_worth_its_cost(ranking.scores, method.sizes))
    earlier_fits: dict[tuple, Model] = {}
    predictors = []
    for candidate in method.candidates:
        markers = markers_in(details, candidate)
        model = fit_model(training, candidate.model, markers, earlier=earlier_fits)
        predictors.append(Predictor(markers.features, model))
    return Fitted(predictors, details)


def markers_in(details: dict[str, np.ndarray], candidate: Candidate) -> Markers:
    """A candidate's markers in one fold, from the details that `fit_candidates` gave."""
    largest = Markers(details[f"features {candidate.selector}"], details[f"penalty_weights {candidate.selector}"])
    return largest.first(candidate.size or int(details[f"size {candidate.selector}"]))


def fit_calibrated(training: Training, method: Method, candidate: Candidate, markers: Markers) -> Fitted:
    """One candidate with its probabilities. Its `markers` must have been chosen on this training part."""
    model = fit_model(training, candidate.model, markers)
    unseen = cache(partial(_unseen_scores, training, method, candidate))
    link, scores = training.task.link, model.scores(training.inputs(markers.features))
    predictor = Predictor(markers.features, model, link.calibrate(scores, unseen))
    return Fitted([predictor], link.threshold_details(scores, training.y, unseen))


def _calibration_folds(training: Training) -> np.ndarray:
    """Whole cohorts where there are enough, since a panel is less sure in a new cohort than in those that it knows."""
    if training.cohorts is not None:
        telling = np.unique(training.cohorts[training.comparable_within_batches()])
        if len(telling) >= _FEWEST_COHORTS:
            return np.searchsorted(telling, training.cohorts)[None] % min(len(telling), _CALIBRATION_FOLDS)
    return training.folds(_CALIBRATION_FOLDS, 1, generator(training.seed, Stream.CALIBRATION))


def _unseen_scores(
    training: Training, method: Method, candidate: Candidate
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Standardised scores of held-out samples, with their outcomes and weights, to calibrate on.

    Each inner fold selects its own markers. The panel's were chosen with these samples, and would flatter them.
    """
    selector = method.selectors[candidate.selector].quicker()
    scores, rows = [], []
    for train, test in as_splits(_calibration_folds(training)):
        if training.of(train).shortfall(1):  # too few of some outcome to fit a model
            continue
        ranking = selector.rank(training.for_selection.take(train), max(method.sizes))
        markers = choose_markers(training, ranking, method.size(candidate, ranking))
        all_scores = fit_model(training, candidate.model, markers, train).scores(training.inputs(markers.features))
        scores.append(training.task.link.standardised(all_scores[test], all_scores[train]))
        rows.append(test)
    scored = np.concatenate(rows)
    return np.concatenate(scores), training.y[scored], training.balancing_weights()[scored]
