"""Whether named markers were picked by looking at these very samples, in which case no figure for them would hold.

The best that anyone can bring from elsewhere is the list of the truly best features, and a search of these samples
finds only part of that list. How large a part is seen by taking the whole cohort's list as the truth, and searching
random halves. Markers that match the whole cohort's search better than any half does share its luck.
"""

import numpy as np

from panelwise.analyses.discover.shape import Shape
from panelwise.errors import InputError, listing
from panelwise.selection.base import SelectionData, Selector
from panelwise.selection.between_within import BetweenWithin
from panelwise.selection.shrunken_effects import ShrunkenEffects
from panelwise.spelling import option
from panelwise.study.question import Question
from panelwise.study.splits import Stream, generator, training_masks
from panelwise.validation.fold import Fitted, Training, fit_everyone

_HALVES = 200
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
    selectors: list[Selector] = [ShrunkenEffects(), BetweenWithin()]
    for selector in selectors[len(named) > _LONGEST_PANEL :]:
        leaders = selector.rank(data, len(named)).features[: len(named)]
        shared = leaders[np.isin(leaders, named)]
        if len(shared) > 1 and not _some_half_finds(len(shared), leaders, selector, data):
            return shared
    return np.zeros(0, int)


def _some_half_finds(count: int, leaders: np.ndarray, selector: Selector, data: SelectionData) -> bool:
    for half in training_masks(data.folds(2, _HALVES // 2, generator(data.seed, Stream.HINDSIGHT))):
        found = selector.rank(data.take(half), len(leaders)).features[: len(leaders)]
        if np.isin(found, leaders).sum() >= count:
            return True
    return False
