"""The choices that changed what a table's values mean, so that a saved panel can read new data in the same way.

A recipe maps option names to their values. Under "layers" it has those that each layer settles for itself.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from panelwise.dataset import Dataset, spell
from panelwise.options.reading import ReadOptions
from panelwise.readers.undetected import meaning_of_undetermined, with_undetermined_as, zero_is_a_gap

_KEPT = ("quantity", "keep_controls", "merge", "average_replicates", "change", "pair_by", "features")
_MANY_ZEROS = 0.005  # more than rounding gives
_OF_SCALE = {"ct": "cycles", "linear": "low", "counts": "low", "log": "low"}  # what `Undetermined` means
_DEFAULTS = ReadOptions()


def recorded(data: Dataset, options: ReadOptions, layers: Sequence[Dataset]) -> Dataset:
    """The data with their recipe. A table that was read before keeps the recipe that it had."""
    given = {name: value for name in _KEPT if (value := getattr(options, name)) != getattr(_DEFAULTS, name)}
    recipe = dict(data.reading) | {"layers": [each for layer in layers for each in _of_layer(layer, options)]}
    for name, value in given.items():
        recipe[name] = [*recipe.get(name, ()), *value] if isinstance(value, tuple) else value
    return replace(data, reading=recipe)


def _of_layer(layer: Dataset, options: ReadOptions) -> list[dict[str, Any]]:
    """One entry, or for a table that was read before, those of its own layers with what the user has said since."""
    stated = {name: value for name in ("zeros", "scale") if (value := getattr(options, name)) != "auto"}
    return [
        each | stated | {"missing": list(dict.fromkeys([*map(str, options.missing), *each["missing"]]))}
        for each in layer.reading.get("layers") or [_found_in(layer)]
    ]


def _found_in(layer: Dataset) -> dict[str, Any]:
    """All that the values settle, even where the question did not arise: a few new samples could not settle it."""
    has_zeros = (layer.values == 0).sum() > _MANY_ZEROS * layer.values.size
    return {
        "missing": [spell(code) for code in layer.gap_codes if code != 0],
        "zeros": "missing" if zero_is_a_gap(layer) else "values" if has_zeros else "auto",
        "scale": "ct" if layer.is_ct().any() else layer.scale or "auto",
        "undetermined": meaning_of_undetermined(layer),
    }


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
    """The options of each layer."""
    return [
        replace(
            options,
            missing=(*options.missing, *layer.get("missing", ())),
            zeros=layer.get("zeros", "auto") if options.zeros == "auto" else options.zeros,
            scale=layer.get("scale", "auto") if options.scale == "auto" else options.scale,
        )
        for layer in _entries(recipe, count)
    ]


def with_trained_meanings(layers: Sequence[Dataset], options: ReadOptions, recipe: Mapping[str, Any]) -> list[Dataset]:
    """The layers with each `Undetermined` on the side that it had in training, unless the user names a scale."""
    return [
        with_undetermined_as(layer, _OF_SCALE.get(entry.get("scale", ""), entry["undetermined"]))
        if entry and options.scale == "auto"
        else layer
        for layer, entry in zip(layers, _entries(recipe, len(layers)), strict=True)
    ]


def _entries(recipe: Mapping[str, Any], count: int) -> list[dict[str, Any]]:
    """Layers that arrive in another number get only what all had in common."""
    layers = recipe.get("layers") or [{}]
    if len(layers) == count:
        return layers
    common = {name: value for name, value in layers[0].items() if all(each[name] == value for each in layers)}
    return [({"undetermined": "unknown"} if layers[0] else {}) | common] * count
