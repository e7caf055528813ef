"""A linear panel as a sum that can be worked by hand, and that gives the same number as `predict`."""

from dataclasses import dataclass

import numpy as np

from panelwise.fields import Fields
from panelwise.panel.panel import Panel
from panelwise.preprocessing.loading import Normaliser


@dataclass(frozen=True, eq=False)
class Formula(Fields):
    """One calibrated score: the intercept, plus each term times its coefficient."""

    score: str
    intercept: float
    terms: dict[str, float]


@dataclass(frozen=True, eq=False)
class TermRule(Fields):
    """What a term counts as where there is no plain value, and the bounds that it is held within."""

    term: str
    if_empty: float | None
    if_below_limit: float | None
    if_above_limit: float | None
    at_least: float | None
    at_most: float | None


@dataclass(frozen=True, eq=False)
class LoadingRule(Fields):
    """How a loading in the terms is measured, with the typical value of each of its references."""

    name: str
    rule: str
    typical: dict[str, float]


def formulas(panel: Panel) -> list[Formula] | None:
    """None if the model is not a weighted sum."""
    if panel.model.kind != "linear":
        return None
    scalings = panel.preprocessor.scaling, panel.covariate_preprocessor.scaling
    means = np.concatenate([each.means for each in scalings])
    spreads = np.concatenate([each.spreads for each in scalings])
    slope, offset = panel.calibration.slope, panel.calibration.offset
    coefficients = slope * panel.model.arrays["coef"] / np.where(spreads > 0, spreads, np.inf)
    intercepts = slope * panel.model.arrays["intercept"] + offset - coefficients @ means
    return [
        Formula(score, intercept, dict(zip(_terms(panel), row, strict=True)))
        for score, intercept, row in zip(panel.target.task.link.score_names, intercepts, coefficients, strict=True)
    ]


def term_rules(panel: Panel) -> list[TermRule]:
    rows: list[tuple[float, ...]] = []
    for preprocessor in (panel.preprocessor, panel.covariate_preprocessor):
        gaps, scaling = preprocessor.gaps, preprocessor.scaling
        floors = gaps.floors.clip(scaling.lows, scaling.highs)
        ceilings = gaps.ceilings.clip(scaling.lows, scaling.highs)
        if_empty = np.select([gaps.gap_sides < 0, gaps.gap_sides > 0], [floors, ceilings], scaling.means)
        rows += zip(if_empty, floors, ceilings, scaling.lows, scaling.highs, strict=True)
    return [TermRule(term, *row) for term, row in zip(_terms(panel), rows, strict=True)]


def loading_rules(panel: Panel) -> list[LoadingRule]:
    names = np.array(panel.markers + panel.references, object)
    loading, rules = panel.preprocessor.loading, []
    for layer, normaliser in enumerate(loading.normalisers):
        if normaliser is not None:
            levels = normaliser.levels if normaliser.logged else np.exp2(normaliser.levels)
            references = ["total"] if normaliser.method == "total" else list(names[normaliser.features])
            typical = dict(zip(references, levels, strict=True))
            undone = f", with each value x taken as {normaliser.base:.10g}^x - 1" if normaliser.base else ""
            rules.append(LoadingRule(loading.loading_name(layer), _rule(normaliser) + undone, typical))
    return rules


def _rule(normaliser: Normaliser) -> str:
    if normaliser.method == "total":
        return f"the total of the {len(normaliser.features):,} features that training had, over its typical value"
    if normaliser.logged:
        return f"the {normaliser.method} of each measured reference less its typical value"
    average = {"mean": "geometric mean", "median": "median", "ratio": "mean"}[normaliser.method]
    return f"the {average} of each measured reference over its typical value"


def _terms(panel: Panel) -> list[str]:
    terms = [panel.preprocessor.term(marker, place) for place, marker in enumerate(panel.markers)]
    return terms + [term for covariate in panel.covariates for term in covariate.terms]
