"""How the user shaped the panel, in columns of the study's table."""

from dataclasses import dataclass, field, replace

import numpy as np

from panelwise.analyses.discover.summary import ShapeSummary
from panelwise.errors import InputError, listing
from panelwise.notices import Notice, warning
from panelwise.preprocessing import Layer, Preprocessor
from panelwise.preprocessing.settings import LARGE_TABLE
from panelwise.selection.base import Selector, Swaps, swapped
from panelwise.selection.shaped import Among, Fixed, Including, Swapping
from panelwise.spelling import option
from panelwise.study.cohorts import home_cohort_name
from panelwise.study.question import Question
from panelwise.validation.baselines import Rivals

FORCED_ALONE = "forced markers alone"


@dataclass(frozen=True)
class Shape:
    forced: tuple[int, ...] = ()
    is_fixed: bool = False  # the forced markers are the whole panel
    candidates: tuple[int, ...] | None = None
    swaps: Swaps = ()
    signatures: dict[str, tuple[int, ...]] = field(default_factory=dict)
    notices: tuple[Notice, ...] = ()  # on how the names were read

    def around(self, selector: Selector) -> Selector:
        """The selector that follows these wishes."""
        if self.candidates is not None:
            selector = Among(selector, self.candidates)
        if self.forced:
            selector = Fixed(self.forced) if self.is_fixed else Including(selector, self.forced)
        return Swapping(selector, self.swaps) if self.swaps else selector

    def choosable(self, n_features: int) -> list[int]:
        """All that the search may return."""
        if self.is_fixed:
            return sorted(self.forced)
        return list(range(n_features)) if self.candidates is None else sorted({*self.candidates, *self.forced})

    @property
    def rivals(self) -> Rivals:
        alone = {FORCED_ALONE: self.forced} if self.forced and not self.is_fixed else {}
        among = None if self.candidates is None else tuple(sorted({*self.candidates, *self.forced}))
        return Rivals(among, self.signatures | alone)

    def of_layer(self, start: int, stop: int) -> Shape:
        """For a table of those columns only."""

        def own(columns: tuple[int, ...]) -> tuple[int, ...]:
            return tuple(column - start for column in columns if start <= column < stop)

        swaps = tuple((pair[0], pair[1]) for pair in map(own, self.swaps) if len(pair) == 2)
        return Shape(own(self.forced), self.is_fixed, None if self.candidates is None else own(self.candidates), swaps)


UNSHAPED = Shape()


def with_references_among_candidates(question: Question, shape: Shape) -> Question:
    """A panel is of no use if its references for loading cannot be measured.

    A short list is likely to be of markers, which cannot measure loading. Its references come from the whole layer.
    """

    def limited(layer: Layer) -> Layer:
        own = shape.of_layer(layer.start, layer.stop).candidates or ()
        return replace(layer, assayed=np.array(own)) if len(own) >= LARGE_TABLE else layer

    if shape.candidates is None:
        return question
    return replace(question, study=replace(question.study, layers=tuple(map(limited, question.study.layers))))


def check_usable(question: Question, shape: Shape, preprocessor: Preprocessor) -> None:
    """A named marker that the preprocessing drops cannot be in the panel."""
    names = question.data.features.index
    needed = [*shape.forced, *(new for _, new in shape.swaps)]
    if sparse := [column for column in needed if not preprocessor.gaps.kept[column]]:
        if question.study.cohorts is not None:
            raise InputError(
                f"The cohort {home_cohort_name(question)!r}, on whose scale the panel reads values, lacks too many "
                f"values of {listing(names[sparse])}. Name another marker, or leave that cohort out with "
                f"{option('where')}."
            )
        share = np.isnan(question.data.values[:, sparse]).mean(axis=0).max()
        raise InputError(
            f"Too many values of {listing(names[sparse])} are missing ({share:.0%}). Name another marker, or raise "
            f"{option('max_missing')}."
        )
    if len(constant := np.setdiff1d(np.array(needed, int), preprocessor.usable)):
        raise InputError(f"Every sample has the same value of {listing(names[constant])}. Name another marker.")
    if shape.candidates is not None and not np.isin(shape.choosable(len(names)), preprocessor.usable).any():
        raise InputError(f"All of {option('candidates')} are constant or have too many gaps. List other features.")


def shape_notices(question: Question, shape: Shape, preprocessor: Preprocessor, panel: np.ndarray) -> list[Notice]:
    names = question.data.features.index
    notices = [*shape.notices, *_idle_swaps(question, shape, panel)]
    for name, columns in shape.signatures.items():
        if len(lost := np.setdiff1d(columns, preprocessor.usable)):
            text = f"The signature {name!r} was fitted without {listing(names[lost])}: constant, or too often missing."
            notices.append(warning("signature_incomplete", text, "signature", markers=list(names[lost])))
    return notices


def shape_summary(question: Question, shape: Shape) -> ShapeSummary:
    names = question.data.features.index
    return ShapeSummary(
        forced=list(names[swapped(np.array(shape.forced, int), shape.swaps)[1]]),
        is_fixed=shape.is_fixed,
        n_candidates=None if shape.candidates is None else len(shape.candidates),
        swaps={names[old]: names[new] for old, new in shape.swaps},
        signatures={name: list(names[list(columns)]) for name, columns in shape.signatures.items()},
    )


def _idle_swaps(question: Question, shape: Shape, panel: np.ndarray) -> list[Notice]:
    """Warnings for the swaps that left no trace in the panel."""
    notices = []
    replaced = {old for old, _ in shape.swaps}
    for new in dict.fromkeys(new for _, new in shape.swaps if new not in panel and new not in replaced):
        names = question.data.features.index
        olds = names[[old for old, other in shape.swaps if other == new]]
        text = (
            f"{names[new]!r} is not in the panel, since the search did not choose {listing(olds)}. "
            f"To force it in, use {option('include', names[new])}."
        )
        notices.append(warning("swap_unused", text, "swap", marker=names[new]))
    return notices
