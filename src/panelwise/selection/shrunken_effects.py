"""The default selector: shrink each feature's effect to the part that is not luck, then add markers one at a time."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from panelwise.kernels.forward import forward_search
from panelwise.kernels.lasso import centred_block
from panelwise.kernels.relevance import top
from panelwise.kernels.shrinkage import real_shares
from panelwise.selection.base import Ranking, SelectionData, Selector
from panelwise.selection.markers import SAME_MARKER
from panelwise.selection.partners import hidden_partners
from panelwise.tasks import Task

_POOL = 256  # features that the search chooses among. A larger pool chose the same ones
_SMALLEST_POOL_PER_RESPONSE = 32
# Correlations between features are noisy too. Trusting them more made panels less stable, and no more accurate.
_TRUST_IN_CORRELATIONS = 0.4
_FEWEST_RANKED = 50  # so that ranking.csv shows the runners-up, and gene sets have a list to test
_NEXT_TO_NO_EFFECT = 0.1  # of the strongest effect
_LARGEST_CORRELATION = 0.999  # keeps a perfect marker's z-score finite


@dataclass(frozen=True)
class ShrunkenEffects(Selector):
    estimates_gains = True

    def rank(self, data: SelectionData, size: int) -> Ranking:
        effects = _shrunken_effects(_correlations(data, data.responses[None])[0], data)
        ranking = _forward_ranking(data, effects, max(size, _FEWEST_RANKED))
        ranking = _capped_by_what_is_left(_with_hidden_partner(ranking, data, effects), data)
        return replace(ranking, columns={"gain": ranking.scores / ranking.scores.sum()})

    def rank_shuffles(
        self, data: SelectionData, outcomes: np.ndarray, responses: np.ndarray, size: int
    ) -> Iterator[Ranking]:
        return (_forward_ranking(data, _shrunken_effects(each, data), size) for each in _correlations(data, responses))

    def describe(self, task: Task) -> str:
        return (
            "forward selection on their correlations with the outcome, which were first shrunk by empirical Bayes, "
            "allowing for the correlations between features"
        )


def _correlations(data: SelectionData, responses: np.ndarray) -> np.ndarray:
    """The correlation of every response with every feature, for many shuffles of the outcome at once.

    `responses` is (shuffles, samples, responses), and the result (shuffles, responses, features).
    """
    X = data.X
    centred = (responses - responses.mean(axis=1, keepdims=True)).transpose(0, 2, 1)
    centred /= np.maximum(np.linalg.norm(centred, axis=2, keepdims=True), 1e-150)
    squares = np.einsum("ij,ij->j", X, X)
    centred_squares = squares - X.sum(axis=0) ** 2 / len(X)
    varies = centred_squares > 1e-4 * squares  # by more than rounding
    lengths = np.sqrt(np.where(varies, centred_squares, np.inf))  # so that a constant correlates 0
    products = centred.reshape(-1, len(X)).astype(X.dtype) @ X
    products /= lengths
    return products.clip(-_LARGEST_CORRELATION, _LARGEST_CORRELATION, out=products).reshape(*centred.shape[:2], -1)


def _shrunken_effects(correlations: np.ndarray, data: SelectionData) -> np.ndarray:
    """The effects: each correlation times the share of it that is not luck.

    Each layer is judged by itself, so that the luckiest features of a large one cannot drown a small one.
    """
    z_scores = correlations * np.sqrt(max(len(data.X) - 2, 1) / (1 - correlations**2))
    layers = [slice(layer.start, layer.stop) for layer in data.layers] or [slice(None)]
    effects = correlations.astype(float)
    for effect, z in zip(effects, z_scores, strict=True):
        for layer in layers:
            effect[layer] *= real_shares(z[layer])
    return effects


def _forward_ranking(data: SelectionData, effects: np.ndarray, count: int) -> Ranking:
    """Up to `count` features, by forward selection among those with the largest effects."""
    pool_per_response = max(max(_POOL, 4 * count) // len(effects), _SMALLEST_POOL_PER_RESPONSE)
    pool = np.unique(np.concatenate([top(abs(effect), pool_per_response) for effect in effects]))
    unit_rows = centred_block(np.ascontiguousarray(data.X.T), pool, np.arange(len(data.X)))
    unit_rows /= np.linalg.norm(unit_rows, axis=1, keepdims=True)
    effects = np.ascontiguousarray(effects[:, pool])
    picks, gains = forward_search(unit_rows, effects, _TRUST_IN_CORRELATIONS, count, SAME_MARKER)
    strengths = np.linalg.norm(effects[:, picks], axis=0)
    return _ranking(pool[picks], gains, strengths / strengths.max(initial=1e-300))


def _capped_by_what_is_left(ranking: Ranking, data: SelectionData) -> Ranking:
    """No marker can add more than those before it leave unexplained, so a perfect one needs no company."""
    markers, responses = (each - each.mean(axis=0) for each in (data.X[:, ranking.features], data.responses))
    responses /= np.maximum(np.linalg.norm(responses, axis=0), 1e-150)
    explained = np.zeros(len(ranking.features) + 1)
    basis = np.linalg.qr(markers)[0]
    explained[1 : basis.shape[1] + 1] = ((basis.T @ responses) ** 2).sum(axis=1)
    left = responses.shape[1] - explained.cumsum()[:-1]
    return replace(ranking, scores=np.clip(left, 1e-12, ranking.scores))


def _ranking(features: np.ndarray, gains: np.ndarray, strengths: np.ndarray) -> Ranking:
    """`strengths` are the effects' sizes, as shares of the largest. The model shrinks a weaker marker more."""
    return Ranking(features, scores=np.maximum(gains, 1e-12), penalty_weights=np.sqrt(strengths))


def _with_hidden_partner(ranking: Ranking, data: SelectionData, effects: np.ndarray) -> Ranking:
    """The search cannot find a feature with next to no effect of its own, so one that clearly helps is put second."""
    strengths = np.linalg.norm(effects, axis=0)
    has_effect = strengths >= _NEXT_TO_NO_EFFECT * strengths.max()
    partners = hidden_partners(data.X, data.responses, data.n_patients, has_effect)[:1]
    if not len(partners) or has_effect[partners[0]]:
        return ranking
    others = ranking.features != partners[0]
    features, gains, weights = (each[others] for each in (ranking.features, ranking.scores, ranking.penalty_weights))
    # The partner counts for as much as the best marker, so that it is neither cut from the panel nor shrunk away.
    return _ranking(np.insert(features, 1, partners), np.insert(gains, 1, gains[0]), np.insert(weights**2, 1, 1))
