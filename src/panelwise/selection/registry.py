"""The selectors that users can name."""

from panelwise.errors import InputError, listing
from panelwise.selection.base import Selector
from panelwise.selection.between_within import BetweenWithin
from panelwise.selection.from_sklearn import FromSklearn
from panelwise.selection.shrunken_effects import ShrunkenEffects
from panelwise.selection.smooth_vote import SmoothVote
from panelwise.spelling import option

SELECTORS: dict[str, Selector] = {
    "effects": ShrunkenEffects(),
    "vote": SmoothVote(),
    "lasso": SmoothVote(weights=(1, 0)),
    "mrmr": SmoothVote(weights=(0, 1)),
    "bw": BetweenWithin(),
}


def find_selector(asked: object) -> Selector:
    """From its name. From Python, a `Selector` or a scikit-learn selector will do as well."""
    if isinstance(asked, Selector):
        return asked
    if hasattr(asked, "get_support"):
        return FromSklearn(asked)
    if isinstance(asked, str) and asked.casefold() in SELECTORS:
        return SELECTORS[asked.casefold()]
    raise InputError(f"{option('selector')} must be one of {listing(SELECTORS, 20)}, not {asked!r}.")
