"""A folder whose panelwise-study.json says which of its files are the data and which describe it."""

import json
import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, get_args

from panelwise.dataset import Dataset, Scale
from panelwise.errors import InputError, listing
from panelwise.readers import files
from panelwise.readers.layers import named_layers

MANIFEST = "panelwise-study.json"


@dataclass(frozen=True)
class Inputs:
    """The tables of data by the name of their layer, and the files that study folders bring with them."""

    layers: dict[str, Any]
    samples: tuple[Path, ...] = ()
    gene_names: Path | None = None
    notes: tuple[str, ...] = ()
    scales: dict[Path, Scale] = field(default_factory=dict)

    def on_stated_scale(self, name: str, layer: Dataset) -> Dataset:
        """The layer with the scale that its folder states, since a plain table cannot."""
        source = self.layers[name]
        scale = self.scales.get(source) if isinstance(source, Path) else None
        return replace(layer, scale=scale) if scale else layer


def inputs_of(source: Any) -> Inputs:
    """The source as layers, with each study folder replaced by the files that it lists."""
    layers: dict[str, Any] = {}
    studies = []
    for name, layer in (named_layers(source) or {"": source}).items():
        if not _is_study_folder(layer):
            layers[name] = layer
            continue
        study = _read_manifest(Path(layer).expanduser())
        studies.append(study)
        for own_name, path in study.layers.items():
            layers[f"{name} {own_name}".strip() if len(study.layers) > 1 else name] = path
    samples = tuple(path for study in studies for path in study.samples)
    gene_names = next((study.gene_names for study in studies if study.gene_names), None)
    notes = tuple(note for study in studies for note in study.notes)
    scales = {path: scale for study in studies for path, scale in study.scales.items()}
    return Inputs(layers, samples, gene_names, notes, scales)


def _is_study_folder(source: Any) -> bool:
    return isinstance(source, str | os.PathLike) and (Path(source).expanduser() / MANIFEST).is_file()


def _read_manifest(folder: Path) -> Inputs:
    with files.naming(folder / MANIFEST):
        with files.parsing("a list of a study's files"):
            manifest = json.loads((folder / MANIFEST).read_bytes())
            gene_names = manifest.get("gene_names")
            notes = tuple(map(str, manifest.get("notes", ())))
        data = _paths(folder, manifest.get("data"), "data")
        samples = _paths(folder, manifest.get("samples", []), "samples")
        genes = _paths(folder, [gene_names], "gene_names")[0] if gene_names else None
        scale = manifest.get("scale")
        if scale and scale not in get_args(Scale):
            raise InputError(f"'scale' can be {listing(get_args(Scale))}.")
        scales = dict.fromkeys(data, scale) if scale else {}
        return Inputs(named_layers(data) or {}, tuple(samples), genes, notes, scales)


def _paths(folder: Path, listed: object, key: str) -> list[Path]:
    if not isinstance(listed, list) or not all(isinstance(name, str) for name in listed):
        raise InputError(f"{key!r} must name files of this folder.")
    for name in listed:
        if Path(name).is_absolute() or ".." in Path(name).parts:
            raise InputError(f"{key!r} names {name!r}, which is outside this folder. Move the file into it.")
    return [folder / name for name in listed]
