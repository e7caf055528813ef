"""The calculator's first steps: what each typed cell means, and the sample's loading."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from panelwise.dataset import to_floats
from panelwise.panel.panel import Panel
from panelwise.preprocessing.loading import Normaliser
from panelwise.report.calculator.table import Formula, Table

_EMPTY_WORDS = ("", "na", "n/a", "nan", "missing")
_UNDETECTED_WORDS = ("nd", "n.d.", "bdl", "blq", "lod", "not detected", "undetected")
_UNAMPLIFIED_WORDS = ("undetermined", "undet", "no ct", "no cq")


class Measured(NamedTuple):
    """A number that the laboratory types in."""

    name: str
    layer: int
    place: int | None  # among the panel's markers and references; None for a layer's total


def measured_features(panel: Panel) -> list[Measured]:
    """The markers, then the references. A total stands for its features, which may be thousands."""
    loading, names = panel.preprocessor.loading, panel.markers + panel.references
    found = [Measured(name, int(loading.layers[place]), place) for place, name in enumerate(panel.markers)]
    for layer, normaliser in enumerate(loading.normalisers):
        if normaliser and normaliser.method == "total":
            of_layer = f" of layer {layer + 1}" * (len(loading.normalisers) > 1)
            undone = f", each as {normaliser.base:.10g}^value - 1" * bool(normaliser.base)
            found.append(Measured(f"Total of all {len(normaliser.features):,} features{of_layer}{undone}", layer, None))
        elif normaliser:
            found += [Measured(names[at], layer, int(at)) for at in normaliser.features if at >= len(panel.markers)]
    return found


def layer_recipe(panel: Panel, layer: int) -> Mapping[str, Any]:
    """How that layer of the training data was read."""
    layers = panel.reading.recipe.get("layers", ())
    return layers[layer] if layer < len(layers) else {}


def is_one_of(cell: str, words: Iterable[str]) -> str:
    return "OR(" + ",".join(f'{cell}="{word}"' for word in words) + ")"


def is_empty(cell: str) -> str:
    return is_one_of(cell, _EMPTY_WORDS)


def tidied(cell: str) -> Formula:
    return Formula(f'IF(ISNUMBER({cell}),{cell},IF(ISERROR({cell}),"error",LOWER(TRIM({cell}))))')


def as_amount(cell: str, normaliser: Normaliser) -> str:
    return f"({normaliser.base!r}^MIN({cell},{200 / np.log(normaliser.base):.17g})-1)" if normaliser.base else cell


def add_readings(table: Table, panel: Panel, features: list[Measured], typed: list[str]) -> None:
    """Each `state` is value, empty, below, above or unreadable. `typed` has the addresses of the input cells."""
    recipes = [layer_recipe(panel, each.layer) for each in features]
    codes = [_missing_codes(recipe) for recipe in recipes]
    table.add("name", "Reading", [each.name for each in features])
    table.add("entry", "As typed", map(tidied, typed))
    for number in range(max(map(len, codes))):
        table.add(f"code{number}", "Code for missing", [own[number] if number < len(own) else None for own in codes])
    table.add("state", "Meaning", [_state(recipe, len(own)) for recipe, own in zip(recipes, codes, strict=True)])
    table.add("blank", "Is empty", Formula('IF({state}="empty",1,0)'))
    undetected = ["above" if recipe.get("scale") == "ct" else "below" for recipe in recipes]
    table.add(
        "undetected",
        "Shows no amount",
        [Formula(f'IF(OR({{state}}="empty",{{state}}="{side}",{{entry}}=0),1,0)') for side in undetected],
    )
    _add_references(table, panel, features)


def _missing_codes(recipe: Mapping[str, Any]) -> list[float | str]:
    words = [*recipe.get("missing", ()), *["0"] * (recipe.get("zeros") == "missing")]
    return [word.lower() if np.isnan(code) else code for word, code in zip(words, to_floats(words), strict=True)]


def _state(recipe: Mapping[str, Any], n_codes: int) -> Formula:
    scale = recipe.get("scale", "auto")
    # Among Ct values, more cycles mean less, so an undetected target lies above the limit.
    undetected = "above" if scale == "ct" else "below"
    unamplified = {"cycles": "above", "low": "below"}.get(recipe.get("undetermined", ""), "empty")
    is_missing = ",".join([is_empty("{entry}"), *(f"{{entry}}={{code{number}}}" for number in range(n_codes))])
    is_less = is_one_of("LEFT({entry},1)", "<≤")
    cases = {
        f"OR({is_missing})": "empty",
        "ISNUMBER({entry})": "value",
        f"AND({is_less},ISNUMBER(VALUE(MID({{entry}},2,99))))": "below",
        f"OR({is_less},{is_one_of('{entry}', _UNDETECTED_WORDS)})": undetected,
        is_one_of("LEFT({entry},1)", ">≥"): "above",
        is_one_of("{entry}", _UNAMPLIFIED_WORDS): unamplified if scale == "auto" else undetected,
    }
    return first_that_applies({test: f'"{state}"' for test, state in cases.items()}, '"unreadable"')


def first_that_applies(cases: Mapping[str, str], otherwise: str) -> Formula:
    """Nested IFs, since older versions of Excel have no IFS."""
    return Formula("".join(f"IF({test},{result}," for test, result in cases.items()) + otherwise + ")" * len(cases))


def _add_references(table: Table, panel: Panel, features: list[Measured]) -> None:
    """For each layer with a loading: how each of its references compares with training. A marker may be one too."""
    for layer, normaliser in enumerate(panel.preprocessor.loading.normalisers):
        if normaliser is None:
            continue
        places = [None] if normaliser.method == "total" else normaliser.features.tolist()
        levels = dict(zip(places, normaliser.levels, strict=True))
        own = [levels.get(each.place) if each.layer == layer else None for each in features]
        is_seen = '{state}="value"' if normaliser.logged else 'AND({state}="value",N({entry})>0)'
        amount, level = as_amount("{entry}", normaliser), f"{{level{layer}}}"
        if normaliser.method == "total":
            ratio = f'IF({is_seen},{{entry}}/2^{level},"")'
        elif normaliser.method == "ratio":
            ratio = f'IF({{state}}="value",{amount}/2^{level},"")'
        else:
            ratio = f'IF({is_seen},{amount if normaliser.logged else f"LOG({amount},2)"}-{level},"")'
        table.add(f"level{layer}", "Reference's usual log2", own)
        for key, title, formula in (("seen", "Is measured", f"IF({is_seen},1,0)"), ("ratio", "Against usual", ratio)):
            table.add(f"{key}{layer}", title, [None if each is None else Formula(formula) for each in own])


def loading_formula(readings: Table, layer: int, normaliser: Normaliser) -> Formula:
    """The log2 of the sample's loading, as `Normaliser.log_sizes` gives it."""
    ratios = readings.span(f"ratio{layer}")
    if normaliser.method in ("total", "ratio"):
        return Formula(f"IF(SUM({ratios})>0,LOG(AVERAGE({ratios}),2),0)")
    return Formula(f"IF(COUNT({ratios})>0,{'MEDIAN' if normaliser.method == 'median' else 'AVERAGE'}({ratios}),0)")
