"""The choices that changed what a table's values mean, so that a saved panel can read new data in the same way.

A recipe maps option names to their values. Under "layers" it has those that each layer settles for itself.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from panelwise.dataset import Dataset, spell
from panelwise.options.reading import ReadOptions

_KEPT = ("quantity", "keep_controls", "merge", "average_replicates", "change", "pair_by", "features")
_MANY_ZEROS = 0.005  # more than rounding gives
_DEFAULTS = ReadOptions()


def recorded(data: Dataset, options: ReadOptions, layers: Sequence[Dataset]) -> Dataset:
    """The data with their recipe. A table that was read before keeps the recipe that it had."""
    given = {name: value for name in _KEPT if (value := getattr(options, name)) != getattr(_DEFAULTS, name)}
    recipe = {"layers": [_of_layer(layer, options) for layer in layers]} | dict(data.reading)
    for name, value in given.items():
        recipe[name] = [*recipe.get(name, ()), *value] if isinstance(value, tuple) else value
    return replace(data, reading=recipe)


def _of_layer(layer: Dataset, options: ReadOptions) -> dict[str, Any]:
    """What was found from the values is kept too: a few new samples could not give it away again."""
    codes = [spell(code) for code in layer.gap_codes if code != 0]
    zeros = (
        "missing" if 0 in layer.gap_codes else "values" if (layer.values == 0).mean() > _MANY_ZEROS else options.zeros
    )
    scale = "ct" if layer.is_ct().any() else options.scale
    return {"missing": list(dict.fromkeys([*map(str, options.missing), *codes])), "zeros": zeros, "scale": scale}


def still_to_apply(recipe: Mapping[str, Any], source: object, options: ReadOptions) -> dict[str, Any]:
    """The part of a recipe that neither the user has overruled nor an earlier reading has applied."""
    done = set(source.reading) - {"layers"} if isinstance(source, Dataset) else set()
    if "change" in done or (options.change or "").casefold() == "none":
        # The values are changes already, on no scale of the assay's.
        done |= {"change", "pair_by", "average_replicates", "layers"}
    return {
        name: value
        for name, value in recipe.items()
        if name not in done and (name == "layers" or getattr(options, name) == getattr(_DEFAULTS, name))
    }


def with_recipe(options: ReadOptions, recipe: Mapping[str, Any]) -> ReadOptions:
    if (options.change or "").casefold() == "none":
        options = replace(options, change=None)
    return replace(options, **{name: value for name, value in recipe.items() if name != "layers"})


def for_layers(options: ReadOptions, recipe: Mapping[str, Any], count: int) -> list[ReadOptions]:
    """The options of each layer. Layers that arrive in another number get only what all had in common."""
    layers = recipe.get("layers") or [{}]
    if len(layers) != count:
        layers = [{name: value for name, value in layers[0].items() if all(each[name] == value for each in layers)}]
        layers *= count
    return [
        replace(
            options,
            missing=(*options.missing, *layer.get("missing", ())),
            zeros=layer.get("zeros", "auto") if options.zeros == "auto" else options.zeros,
            scale=layer.get("scale", "auto") if options.scale == "auto" else options.scale,
        )
        for layer in layers
    ]
