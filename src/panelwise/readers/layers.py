"""Several omics tables of the same patients, side by side."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from panelwise.dataset import Dataset, Measurements
from panelwise.errors import InputError, listing
from panelwise.readers import names
from panelwise.readers.grids.table import as_slice
from panelwise.readers.ids import match_ids, refuse_repeats
from panelwise.spelling import option
from panelwise.wording import counted


def named_layers(source: Any) -> dict[str, Any] | None:
    """The layers by name, or None if the source is one table. A list of rows of numbers is one table."""
    if isinstance(source, Mapping):
        layers = {str(name): layer for name, layer in source.items()}
    elif isinstance(source, list | tuple) and all(map(_is_table, source)):
        layers = dict(zip(_layer_names(source), source, strict=True))
    else:
        return None
    if not layers:
        raise InputError("No data was given.")
    return layers


def _is_table(source: object) -> bool:
    return isinstance(source, str | os.PathLike | Dataset) or len(getattr(source, "shape", ())) == 2


def _layer_names(sources: Sequence[Any]) -> list[str]:
    paths = [Path(source) if isinstance(source, str | os.PathLike) else None for source in sources]
    stems = [
        Path(path.name.removesuffix(".gz").removesuffix(".zip")).stem if path else f"layer{place}"
        for place, path in enumerate(paths, 1)
    ]
    folders = [
        path.resolve().parent.name if path and stems.count(stem) > 1 else ""
        for path, stem in zip(paths, stems, strict=True)
    ]
    return names.made_unique([folder or stem for folder, stem in zip(folders, stems, strict=True)])


def join_layers(layers: dict[str, Dataset]) -> Dataset:
    """The samples that every layer has, in the order of the first."""
    for name, layer in layers.items():
        refuse_repeats(layer.samples.index, f"Layers are joined by id, so correct it in {name}.")
    is_numbered = [layer.samples.index[0].startswith("row") for layer in layers.values()]
    if all(is_numbered) and len({layer.n_samples for layer in layers.values()}) > 1:
        raise InputError("Layers without sample ids must have the same number of rows.")
    first = next(iter(layers.values()))
    ids = list(first.samples.index)
    places = {name: match_ids(ids, list(layer.samples.index))[0] for name, layer in layers.items()}
    shared = np.all([found >= 0 for found in places.values()], axis=0)
    if not shared.any():
        examples = "; ".join(f"{name} has {listing(layer.samples.index, 2)}" for name, layer in layers.items())
        raise InputError(f"No sample id is in every layer: {examples}. Name the id column with {option('id_column')}.")
    notes = [f"{name}: {note}" for name, layer in layers.items() for note in layer.notes]
    notes.append(f"{shared.sum():,} samples matched in all {len(layers)} layers.")
    samples, parts = first.samples.loc[shared, []], []
    for name, layer in layers.items():
        rows = places[name][shared]
        parts.append(layer.measurements[as_slice(rows)])
        samples = _with_annotations(samples, layer.samples.iloc[rows].set_axis(samples.index), name)
        if len(lone := layer.samples.index.delete(rows)):
            notes.append(
                f"Left out {counted(len(lone), 'sample')} of {name} that another layer lacks: {listing(lone, 3)}."
            )
    scales = {layer.scale for layer in layers.values()}
    features = _features(layers)
    return first.holding(
        Measurements.side_by_side(parts),
        samples=samples,
        features=features,
        qc_samples=_qc_samples(layers, features),
        format="+".join(dict.fromkeys(layer.format for layer in layers.values())),
        scale=first.scale if len(scales) == 1 else None,
        subject=next((layer.subject for layer in layers.values() if layer.subject), None),
        notes=tuple(notes),
        # A zero may be a gap in one layer and a count in another.
        gap_codes=tuple(sorted({code for layer in layers.values() for code in layer.gap_codes if code})),
        sources=tuple(source for layer in layers.values() for source in layer.sources),
    )


def _qc_samples(layers: dict[str, Dataset], features: pd.DataFrame) -> pd.DataFrame | None:
    """Each layer's, under the ids that its features have once they are joined."""
    parts = [
        layer.qc_samples.reindex(columns=layer.features.index).set_axis(
            features.index[features["layer"] == name], axis=1
        )
        for name, layer in layers.items()
        if layer.qc_samples is not None
    ]
    return pd.concat(parts) if parts else None


def _with_annotations(samples: pd.DataFrame, more: pd.DataFrame, layer: str) -> pd.DataFrame:
    """Add a layer's columns; one that is there already is added only if it differs."""
    new = [name for name in more if name not in samples or not samples[name].equals(more[name])]
    return pd.concat([samples, more[new].rename(columns={name: f"{layer}:{name}" for name in samples})], axis=1)


def _features(layers: dict[str, Dataset]) -> pd.DataFrame:
    uses = Counter(feature for layer in layers.values() for feature in layer.features.index)
    parts = []
    for name, layer in layers.items():
        part = layer.features.assign(layer=name, scale=layer.scale)
        clashes = np.array([uses[feature] > 1 for feature in part.index])
        if clashes.any() and "gene" not in part:
            # The plain name still finds the feature, as a gene symbol does.
            part["gene"] = np.where(clashes & ~part.index.str.contains(r"[|;,/\s]"), part.index, "")
        parts.append(part.set_axis(np.where(clashes, f"{name}:" + part.index, part.index)))
    features = pd.concat(parts)
    features = features.fillna({key: "" for key in ("gene", "name", "uniprot") if key in features})
    return features.set_axis(pd.Index(names.made_unique(list(features.index)), dtype=object, name="feature"))
