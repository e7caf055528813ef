"""Whether named markers were picked by looking at these very samples, in which case no figure for them would hold.

A list from elsewhere, however good, is only partly found again by a search of these samples, since some other features
are lucky. To see how large that part can be, the cohort is simulated again and again, with the named markers nearly as
strong as they look. A list that the real search matches better than any simulated one shares the luck of these samples.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from panelwise.analyses.discover.shape import Shape
from panelwise.errors import InputError, listing
from panelwise.kernels.ridge import residuals
from panelwise.kernels.shrinkage import real_shares
from panelwise.selection.base import SelectionData, Selector
from panelwise.selection.between_within import BetweenWithin
from panelwise.selection.markers import shared_among_classes
from panelwise.selection.shrunken_effects import ShrunkenEffects
from panelwise.spelling import option
from panelwise.study.question import Question
from panelwise.study.splits import Stream, generator
from panelwise.validation.fold import Fitted, Training, fit_everyone

_REPLICAS = 200
# How much of what looks like luck in a named marker is counted as real. With all of it, most lists that were picked
# from noise would pass. With none, true markers would be refused.
_BENEFIT_OF_DOUBT = 0.7
_LONGEST_PANEL = 50  # a longer list is likelier to have come from testing each feature alone


def refuse_hindsight(question: Question, shape: Shape) -> None:
    lists = {"panel" if shape.is_fixed else "include": shape.forced, "candidates": shape.candidates or ()}
    lists = {name: named for name, named in lists.items() if 1 < len(named) <= question.data.n_features / 2}

    def check(training: Training) -> Fitted:
        for name, named in lists.items():
            if len(shared := picked_here(training.for_selection, named)):
                raise InputError(
                    f"The markers in {option(name)} seem to have been picked from these same samples: "
                    f"{len(shared)} of the {len(named)} ({listing(question.data.features.index[shared], 3)}) lead a "
                    "search of them, which a list from elsewhere would hardly do. Their figure would be too good. "
                    f"Drop {option(name)}, and change the panel that the search finds with {option('swap')}. If they "
                    f"did come from elsewhere, pass {option('chosen_elsewhere', True)}."
                )
        return Fitted([])

    if lists:
        fit_everyone(question.study, check)


def picked_here(data: SelectionData, named: tuple[int, ...]) -> np.ndarray:
    """The named features that lead a search, if they are more than a list from elsewhere would have. Else empty."""
    selectors = [BetweenWithin()] if len(named) > _LONGEST_PANEL else [BetweenWithin(), ShrunkenEffects()]
    for selector in selectors:
        leaders = _leaders(selector, data, len(named))
        match = _match(named, leaders)
        simulated = (_match(named, _leaders(selector, each, len(named))) for each in _replicas(data, named))
        if match > 1 and all(each < match for each in simulated):
            return leaders[np.isin(leaders, named)]
    return np.zeros(0, int)


def _leaders(selector: Selector, data: SelectionData, count: int) -> np.ndarray:
    ranking = selector.rank(data, count)
    if selector.estimates_gains and data.responses.shape[1] > 1:  # as in the panel of a run
        ranking = ranking.take(shared_among_classes(data.X, data.responses, ranking))
    return ranking.features[:count]


def _match(named: tuple[int, ...], leaders: np.ndarray) -> int:
    """How many features the lists share, and one more if even their order is the same."""
    return int(np.isin(leaders, named).sum()) + (named == tuple(leaders))


def _replicas(data: SelectionData, named: tuple[int, ...]) -> Iterator[SelectionData]:
    """The same effects with fresh luck. Residuals are shuffled by sample, which keeps the features' correlations."""
    noise = residuals(data.X, data.responses)
    effects = data.X - noise
    freedom = max(len(noise) - 2, 1)
    z_scores = np.sqrt(freedom * effects.var(axis=0) / np.maximum(noise.var(axis=0), 1e-12))
    # With several classes, chance alone gives a squared z-score of one for each class but the first.
    shares = real_shares(z_scores.astype(float) / np.sqrt(max(data.responses.shape[1] - 1, 1)))
    shares[list(named)] += _BENEFIT_OF_DOUBT * (1 - shares[list(named)])
    effects *= shares.astype(effects.dtype)
    rng = generator(data.seed, Stream.HINDSIGHT)
    for _ in range(_REPLICAS):
        yield replace(data, X=(effects.T + noise.T[:, rng.permutation(len(noise))]).T)
