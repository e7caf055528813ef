"""What `discover` does with one training part: vote, fit the candidates, calibrate."""

from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np

from panelwise.evaluation.fold import Fitted, Predictor, Training
from panelwise.models import fitting
from panelwise.models.frozen import Model
from panelwise.preprocessing import Layer
from panelwise.selection.papers_vote import both_selectors, by_votes, papers_picks
from panelwise.selection.smooth_vote import hidden_partners, in_turns, subsample_points, without_copies
from panelwise.study.splits import Stream, as_splits, generator, training_masks
from panelwise.tasks.base import VOTING

_SUBSAMPLE_FOLDS = 4
_COVARIATE_TRUST = 5.0  # covariates were not selected, so they are barely shrunk


class Candidate(NamedTuple):
    """Means the same in every fold. Candidates sort simplest first."""

    size: int
    model: str
    weights: tuple[int, int]  # LASSO, mRMR


@dataclass(frozen=True)
class Method:
    sizes: tuple[int, ...]
    models: tuple[str, ...]
    weights: tuple[tuple[int, int], ...]
    vote: str = "smooth"
    alpha: float | None = None
    criterion: str = "quotient"
    repeats: int = 10  # of the smooth vote's four folds

    @property
    def subsamples(self) -> int:
        return 5 if self.vote == "papers" else _SUBSAMPLE_FOLDS * self.repeats

    @property
    def candidates(self) -> list[Candidate]:
        return [Candidate(*each) for each in product(self.sizes, self.models, self.weights)]


def layer_priors(layers: tuple[Layer, ...]) -> np.ndarray | None:
    """The best of p noise features scores about sqrt(2 log p), so this gives each layer's noise the same chance."""
    if len(layers) < 2:
        return None
    sizes = np.array([layer.stop - layer.start for layer in layers])
    noise = np.sqrt(np.log(sizes + 2))
    return np.repeat(noise.min() / noise, sizes).astype(np.float32)


def count_votes(training: Training, method: Method, rows: np.ndarray | None = None, repeats: int = 0) -> np.ndarray:
    """Shape (2, p): each feature's points from the LASSO and from mRMR, using only `rows` of the training part."""
    n, p = training.X.shape
    rows = np.arange(n) if rows is None else rows
    rng = generator(training.seed, Stream.VOTE)
    design = training.of(rows)
    responses = training.adjusted_responses(training.y)
    votes = np.zeros((2, p))
    if method.vote == "papers":
        picks = papers_picks(max(len(training.kept), 1))
        for inner, _ in as_splits(design.folds(5, 1, rng)):
            tuning = as_splits(design.of(inner).folds(10, 1, rng))
            part = rows[inner]
            votes += both_selectors(
                training.adjusted[part], responses[part], picks, method.alpha, method.criterion, tuning
            )
        return votes

    within = training_masks(design.folds(_SUBSAMPLE_FOLDS, repeats or method.repeats, rng))
    masks = np.zeros((len(within), n), bool)
    masks[:, rows] = within
    partners = hidden_partners(training.adjusted, responses, np.isin(np.arange(n), rows))
    outcomes, responses = (np.broadcast_to(each, (len(masks), *each.shape)) for each in (training.y, responses))
    ranker = training.task.ranker(outcomes, responses, masks)
    picks, priors = max(20, *method.sizes), layer_priors(training.layers)
    for pool, points in subsample_points(training.adjusted, responses, masks, ranker, picks, priors, partners):
        votes[:, pool] += points
    return votes


def ranked_panel(training: Training, votes: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """The best `size` features, and how far each is trusted."""
    ranking = by_votes(votes)
    if (responses := training.task.responses(training.y)).shape[1] > 1:
        ranking = in_turns(training.adjusted if training.has_batches else training.X, responses, ranking, votes)
    panel = without_copies(training.X, ranking, size)
    return panel, _trust(votes[panel])


def _trust(votes: np.ndarray) -> np.ndarray:
    """The root of each marker's share of the top vote."""
    return np.sqrt(votes / votes.max(initial=1e-9))


def with_trust(model: Model, trust: np.ndarray) -> Model:
    """A linear model that was fitted to scaled inputs, rewritten for the inputs themselves."""
    return fitting.linear(model.arrays["coef"] * trust, model.arrays["intercept"])


def input_trust(training: Training, marker_trust: np.ndarray) -> np.ndarray:
    return np.concatenate([marker_trust, np.full(training.covariates.shape[1], _COVARIATE_TRUST)])


def fit_model(
    training: Training,
    name: str,
    features: np.ndarray,
    trust: np.ndarray,
    rows: np.ndarray | slice = slice(None),
    known: dict[tuple, Model] | None = None,
) -> Model:
    """One model on one panel. `known` holds earlier fits, since equal panels recur and the soft vote reuses them."""
    known = {} if known is None else known
    task, key = training.task, (name, features.tobytes(), trust.tobytes())
    if key in known:
        return known[key]
    X, y = training.of(rows).within_batches(training.inputs(features)[rows]), training.y[rows]
    if not X.size:
        model = task.cheap_model(X, task.responses(y), 1.0)
    elif name == VOTING:
        members = (fit_model(training, member, features, trust, rows, known) for member in task.papers_models)
        model = fitting.soft_voter(members, X, y)
    elif task.models[name].linear:
        scale = input_trust(training, trust)
        model = with_trust(task.models[name].fit(X * scale, y), scale)
    else:
        model = task.models[name].fit(X, y)
    known[key] = model
    return model


def fit_candidates(training: Training, method: Method) -> Fitted:
    """Every candidate, from one vote. The details hold the votes, and the longest panel of each pair of weights."""
    votes = count_votes(training, method)
    panels = {weights: ranked_panel(training, weights @ votes, max(method.sizes)) for weights in method.weights}
    known: dict[tuple, Model] = {}
    predictors = []
    for size, name, weights in method.candidates:
        features, trust = (each[:size] for each in panels[weights])
        predictors.append(Predictor(features, fit_model(training, name, features, trust, known=known)))
    longest = {f"panel {weights}": features for weights, (features, _) in panels.items()}
    return Fitted(predictors, sparse_votes(votes) | longest)


def sparse_votes(votes: np.ndarray) -> dict[str, np.ndarray]:
    voted = np.flatnonzero(votes.any(axis=0))
    return {"voted": voted, "votes": votes[:, voted]}


def dense_votes(details: dict[str, np.ndarray], p: int) -> np.ndarray:
    votes = np.zeros((2, p))
    votes[:, details["voted"]] = details["votes"]
    return votes


def _unseen_scores(
    training: Training, method: Method, candidate: Candidate
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Standardised scores from inner folds that each rerun the vote; reusing the panel would flatter them."""
    task = training.task
    scores, rows = [], []
    for train, test in as_splits(training.folds(5, 1, generator(training.seed, Stream.CALIBRATION))):
        if training.of(train).shortfall(1):
            continue
        votes = candidate.weights @ count_votes(training, method, train, repeats=2)
        features, trust = ranked_panel(training, votes, candidate.size)
        every = fit_model(training, candidate.model, features, trust, train).scores(training.inputs(features))
        scores.append(task.standardised(every[test], every[train]))
        rows.append(test)
    scored = np.concatenate(rows)
    return np.concatenate(scores), training.y[scored], training.balancing_weights()[scored]


def fit_calibrated(
    training: Training,
    method: Method,
    candidate: Candidate,
    votes: np.ndarray | None = None,
) -> Fitted:
    """One candidate with its probabilities. `votes` spares the vote."""
    votes = count_votes(training, method) if votes is None else votes
    features, trust = ranked_panel(training, candidate.weights @ votes, candidate.size)
    model = fit_model(training, candidate.model, features, trust)
    unseen = partial(_unseen_scores, training, method, candidate)
    calibration = training.task.calibrate(model.scores(training.inputs(features)), training.y, unseen)
    return Fitted([Predictor(features, model, calibration)], sparse_votes(votes))
