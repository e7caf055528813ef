"""A linear panel as a sum that can be worked by hand, and that gives the same number as `predict`."""

from typing import Any

import numpy as np

from panelwise.panel.panel import Panel
from panelwise.preprocessing.loading import Normaliser


def formula(panel: Panel) -> list[dict[str, Any]] | None:
    """Each calibrated score as an intercept and a coefficient for each term. None if the model is no sum."""
    if panel.model.kind != "linear":
        return None
    both, calibration = (panel.preprocessor, panel.covariate_preprocessor), panel.calibration
    means, spreads = np.concatenate([each.means for each in both]), np.concatenate([each.spreads for each in both])
    coef = calibration.slope * panel.model.arrays["coef"] / np.where(spreads > 0, spreads, np.inf)
    intercepts = calibration.slope * panel.model.arrays["intercept"] + calibration.offset - coef @ means
    return [
        {"score": score, "intercept": intercept, "terms": dict(zip(_terms(panel), row, strict=True))}
        for score, intercept, row in zip(panel.target.task.score_names(), intercepts, coef, strict=True)
    ]


def term_rules(panel: Panel) -> list[dict[str, Any]]:
    """What each term counts as where there is no plain value, and the bounds that it is held within."""
    rows: list[tuple[float, ...]] = []
    for frozen in (panel.preprocessor, panel.covariate_preprocessor):
        floors, ceilings = (each.clip(frozen.lows, frozen.highs) for each in (frozen.floors, frozen.ceilings))
        blanks = np.select([frozen.gap_sides < 0, frozen.gap_sides > 0], [floors, ceilings], frozen.means)
        rows += zip(blanks, floors, ceilings, frozen.lows, frozen.highs, strict=True)
    keys = ("if_empty", "if_below_limit", "if_above_limit", "at_least", "at_most")
    return [{"term": term} | dict(zip(keys, row, strict=True)) for term, row in zip(_terms(panel), rows, strict=True)]


def loadings(panel: Panel) -> list[dict[str, Any]]:
    """How each loading in the terms is measured: in words, and the typical value of each of its references."""
    names, found = np.array(panel.markers + panel.references, object), []
    for layer, normaliser in enumerate(panel.preprocessor.normalisers):
        if normaliser is not None:
            levels = normaliser.levels if normaliser.logged else np.exp2(normaliser.levels)
            references = ["total"] if normaliser.method == "total" else list(names[normaliser.features])
            typical = dict(zip(references, levels, strict=True))
            found.append({"name": _loading_name(panel, layer), "rule": _rule(normaliser), "typical": typical})
    return found


def _rule(normaliser: Normaliser) -> str:
    if normaliser.method == "total":
        return f"the total of the {len(normaliser.features):,} features that training had, over its typical value"
    if normaliser.logged:
        return f"the {normaliser.method} of each measured reference less its typical value"
    average = {"mean": "geometric mean", "median": "median", "ratio": "mean"}[normaliser.method]
    return f"the {average} of each measured reference over its typical value"


def _loading_name(panel: Panel, layer: int) -> str:
    return "loading" if len(panel.preprocessor.normalisers) == 1 else f"loading {layer + 1}"


def _terms(panel: Panel) -> list[str]:
    frozen, terms = panel.preprocessor, []
    for marker, layer, cofactor in zip(panel.markers, frozen.layers, frozen.cofactors, strict=True):
        if normaliser := frozen.normalisers[layer]:
            marker = f"{marker} {'-' if normaliser.logged else '/'} {_loading_name(panel, layer)}"
        if np.isnan(cofactor):
            terms.append(f"({marker})" if normaliser else marker)
        else:
            terms.append(f"log2({marker})" if cofactor == 0 else f"asinh({marker} / {cofactor:.8g}) / ln 2")
    return terms + [term for covariate in panel.covariates for term in covariate.terms]
