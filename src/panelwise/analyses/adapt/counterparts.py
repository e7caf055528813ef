"""Which feature of the new platform measures each marker, and in which direction."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from panelwise.dataset import Dataset
from panelwise.errors import InputError
from panelwise.notices import Notice, note, warning
from panelwise.panel.adapting import Counterparts
from panelwise.panel.matching import none_of_the_markers, refuse_namesakes, refuse_text
from panelwise.panel.panel import Panel, Reading
from panelwise.spelling import option

_CYCLES = (5, 50)  # between which the usual Ct value lies


def recipe_elsewhere(reading: Reading) -> dict[str, Any]:
    """Without what belongs to the assay at home. Cycles stay cycles: taken for amounts, they would reverse a panel."""
    recipe = {name: value for name, value in reading.recipe.items() if name not in ("layers", "quantity")}
    layers = reading.recipe.get("layers", ())
    if any(layer["scale"] == "ct" for layer in layers):
        unstated = {"missing": [], "zeros": "auto", "scale": "auto", "undetermined": "unknown"}
        recipe["layers"] = [layer if layer["scale"] == "ct" else unstated for layer in layers]
    return recipe


def counterparts(panel: Panel, tables: Mapping[str, pd.DataFrame], data: Dataset) -> tuple[Counterparts, list[Notice]]:
    """By id, or else by gene, where just one feature has the marker's gene and no other marker does."""
    refuse_namesakes(panel, data)
    places = data.features.index.get_indexer(list(panel.markers))
    genes = _genes_at_home(panel, tables)
    by_gene = {}
    for marker in np.flatnonzero(places < 0):
        measuring = [
            place
            for place, (name, own) in enumerate(zip(data.features.index, data.genes(), strict=True))
            if genes[marker] in (name, *own[: len(own) == 1])
        ]
        if len(measuring) == 1 and genes.count(genes[marker]) == 1 and measuring[0] not in places:
            places[marker], by_gene[panel.markers[marker]] = measuring[0], data.features.index[measuring[0]]
    refuse_text([name for name, place in zip(panel.markers, places, strict=True) if place < 0], data)
    if (places < 0).all():
        raise none_of_the_markers(panel, data)
    is_ct = data.is_ct()[places] & (places >= 0)
    _refuse_false_cycles(data.values[:, places[is_ct]])
    signs = np.where((places >= 0) & (is_ct != _were_cycles(panel)), -1, 1)

    pairs = "; ".join(f"{old!r} as {new!r}" for old, new in by_gene.items())
    notices = [note("matched_by_gene", f"Matched by gene: {pairs}.", pairs=by_gene)] * bool(by_gene)
    if (signs < 0).any():
        text = "One platform gives cycles, which fall as amounts rise, so the markers' signs were reversed."
        notices.append(note("signs_reversed", text, "scale"))
    return Counterparts(places, signs), notices


def possible_cycles(panel: Panel, data: Dataset, found: Counterparts) -> list[Notice]:
    """Logs of intensities look just like cycles, so this is only a warning, and only if the level is new."""
    present = found.places >= 0
    values = data.values[:, found.places[present]]
    values, at_home = values[~np.isnan(values)], np.median(panel.preprocessor.scaling.means[present])
    if data.scale or data.is_ct().any() or _were_cycles(panel).any() or not len(values):
        return []
    low, middle, high = np.quantile(values, [0.02, 0.5, 0.98])
    if not (
        low > 12 and middle > 20 and high < 42 and abs(middle - at_home) > 5 and abs(np.log2(middle) - at_home) > 1
    ):
        return []
    text = (
        f"The markers lie between {low:.0f} and {high:.0f}, as qPCR cycles do, but were taken to rise with the amount. "
        f"If they are cycles, every call is reversed: pass {option('scale', 'ct')}."
    )
    return [warning("possible_cycles", text, "scale")]


def _genes_at_home(panel: Panel, tables: Mapping[str, pd.DataFrame]) -> list[str]:
    table = tables.get("panel")
    known = dict(zip(table["feature"], table["gene"], strict=True)) if table is not None and "gene" in table else {}
    return [known.get(name) or name for name in panel.markers]


def _were_cycles(panel: Panel) -> np.ndarray:
    """The recipe has the layers in the order given, and the preprocessor has them by name."""
    are_ct = [layer["scale"] == "ct" for layer in panel.reading.recipe.get("layers", ())]
    if len(set(are_ct)) < 2 or len(are_ct) != len(panel.reading.layers):
        return np.full(len(panel.markers), any(are_ct))
    return np.array(are_ct)[np.argsort(panel.reading.layers)][panel.preprocessor.loading.layers]


def _refuse_false_cycles(values: np.ndarray) -> None:
    seen = values[~np.isnan(values)]
    if len(seen) and not _CYCLES[0] < np.median(seen) < _CYCLES[1]:
        raise InputError(
            f"The markers were read as qPCR cycles, but their usual value is {np.median(seen):.3g}. If they rise with "
            f"the amount, say so with {option('scale', 'linear')} or {option('scale', 'log')}."
        )
