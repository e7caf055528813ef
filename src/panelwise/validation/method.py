"""What `discover` does with one training part: rank the features, fit the candidates, calibrate."""

from dataclasses import dataclass
from functools import partial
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


class Candidate(NamedTuple):
    """A panel size, model and selector to compare."""

    size: int | None  # None: as many markers as are worth their cost, judged in each training part
    model: str
    selector: int  # its place in `Method.selectors`


@dataclass(frozen=True)
class Method:
    sizes: tuple[int, ...]
    models: tuple[str, ...]
    selectors: tuple[Selector, ...]

    @property
    def fixed_size_candidates(self) -> list[Candidate]:
        """The simplest first."""
        return [Candidate(*each) for each in product(self.sizes, self.models, range(len(self.selectors)))]

    @property
    def contenders(self) -> list[Candidate]:
        """Those among which cross-validation chooses. It is too noisy to choose a size where the selector can."""
        if all(selector.estimates_gains for selector in self.selectors):
            return [Candidate(None, *each) for each in product(self.models, range(len(self.selectors)))]
        return self.fixed_size_candidates

    @property
    def candidates(self) -> list[Candidate]:
        """All that are scored. The fixed sizes always are, to show what each further marker buys."""
        return list(dict.fromkeys([*self.fixed_size_candidates, *self.contenders]))

    def rank(self, training: Training, selector: int) -> Ranking:
        return self.selectors[selector].rank(training.for_selection, max(self.sizes))

    def size(self, candidate: Candidate, ranking: Ranking) -> int:
        return candidate.size or size_worth_its_cost(ranking.scores, self.sizes)


def choose_markers(training: Training, ranking: Ranking, size: int) -> Markers:
    places = np.arange(len(ranking.features))
    if (responses := training.task.responses(training.y)).shape[1] > 1:
        X = training.for_selection.X if training.has_batches else training.X
        places = shared_among_classes(X, responses, ranking)
    places = places[without_copies(training.X, ranking.features[places], size)]
    return Markers(ranking.features[places], ranking.penalty_weights[places])


def fit_candidates(training: Training, method: Method) -> Fitted:
    """Every candidate. The details hold each selector's largest panel and its own size, for `markers_in`."""
    details: dict[str, np.ndarray] = {}
    for selector in range(len(method.selectors)):
        ranking = method.rank(training, selector)
        largest = choose_markers(training, ranking, max(method.sizes))
        details |= {f"{name} {selector}": array for name, array in vars(largest).items()}
        details[f"size {selector}"] = np.array(size_worth_its_cost(ranking.scores, method.sizes))
    earlier: dict[tuple, Model] = {}
    predictors = []
    for candidate in method.candidates:
        markers = markers_in(details, candidate)
        predictors.append(Predictor(markers.features, fit_model(training, candidate.model, markers, earlier=earlier)))
    return Fitted(predictors, details)


def markers_in(details: dict[str, np.ndarray], candidate: Candidate) -> Markers:
    """A candidate's markers in one fold, from the details that `fit_candidates` gave."""
    largest = Markers(details[f"features {candidate.selector}"], details[f"penalty_weights {candidate.selector}"])
    return largest.first(candidate.size or int(details[f"size {candidate.selector}"]))


def fit_calibrated(training: Training, method: Method, candidate: Candidate, markers: Markers) -> Fitted:
    """One candidate with its probabilities. Its `markers` must have been chosen on this training part."""
    model = fit_model(training, candidate.model, markers)
    unseen = partial(_unseen_scores, training, method, candidate)
    calibration = training.task.link.calibrate(model.scores(training.inputs(markers.features)), unseen)
    return Fitted([Predictor(markers.features, model, calibration)])


def _unseen_scores(
    training: Training, method: Method, candidate: Candidate
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Standardised scores from inner folds that each select again, since reusing the panel would flatter them."""
    selector = method.selectors[candidate.selector].quicker()
    scores, rows = [], []
    for train, test in as_splits(training.folds(_CALIBRATION_FOLDS, 1, generator(training.seed, Stream.CALIBRATION))):
        if training.of(train).shortfall(1):
            continue
        ranking = selector.rank(training.for_selection.take(train), max(method.sizes))
        markers = choose_markers(training, ranking, method.size(candidate, ranking))
        every = fit_model(training, candidate.model, markers, train).scores(training.inputs(markers.features))
        scores.append(training.task.link.standardised(every[test], every[train]))
        rows.append(test)
    scored = np.concatenate(rows)
    return np.concatenate(scores), training.y[scored], training.balancing_weights()[scored]
