"""How a table was read, for people and for scripts."""

import re
from typing import Any

import numpy as np
import pandas as pd

from panelwise.dataset import Dataset, as_levels, as_numbers
from panelwise.errors import listing
from panelwise.spelling import option

_MOST_CLASSES = 12
_MOST_LEVELS_LISTED = 50
_FIRST_IDS = 5
_TECHNICAL_COLUMN = re.compile(r"SlideId|Subarray|Barcode|\w*NormScale|ANMLFraction|frame index")


def describe(data: Dataset) -> dict[str, Any]:
    """The facts that `inspect` prints as JSON."""
    is_missing = np.isnan(data.values)
    columns = {str(name): _describe_column(column) for name, column in data.samples.items()}
    targets = [
        name
        for name in columns
        if columns[name]["target"] and name != data.subject and not _TECHNICAL_COLUMN.match(name)
    ]
    has_values = not is_missing.all()
    return {
        "format": data.format,
        "n_samples": data.n_samples,
        "n_features": data.n_features,
        "first_samples": list(data.samples.index[:_FIRST_IDS]),
        "first_features": list(data.features.index[:_FIRST_IDS]),
        "feature_annotations": [key for key in ("gene", "name", "uniprot") if key in data.features],
        "layers": data.features["layer"].value_counts(sort=False).to_dict() if "layer" in data.features else {},
        "n_missing": int(is_missing.sum()),
        "missing_fraction": float(is_missing.mean()),
        "n_complete_features": int((~is_missing.any(axis=0)).sum()),
        "scale": data.scale,
        "range": [float(np.nanmin(data.values)), float(np.nanmax(data.values))] if has_values else None,
        "subject": data.subject,
        "sample_columns": list(columns),
        "columns": columns,
        "targets": sorted(targets, key=lambda name: columns[name]["target"]),
        "notes": list(data.notes),
        "sources": list(data.sources),
    }


def _describe_column(column: pd.Series) -> dict[str, Any]:
    counts = as_levels(column)[0].value_counts()
    numbers = as_numbers(column)
    facts: dict[str, Any] = {"n_missing": int(len(column) - counts.sum()), "n_levels": len(counts), "target": None}
    if len(counts) <= _MOST_LEVELS_LISTED:
        facts["counts"] = dict(sorted(counts.to_dict().items(), key=lambda item: (-item[1], item[0])))
    if numbers is not None and len(counts):
        facts |= {"min": float(numbers.min()), "median": float(numbers.median()), "max": float(numbers.max())}
    if len(counts) <= (_MOST_LEVELS_LISTED if numbers is None else _MOST_CLASSES) and (counts >= 3).sum() >= 2:
        facts["target"] = "classes"
    elif numbers is not None and len(counts) > 2:
        facts["target"] = "number"
    return facts


def summary_line(data: Dataset) -> str:
    """Format, shape, missingness and scale."""
    missing = np.isnan(data.values).mean()
    gaps = "no missing values" if not missing else "under 0.1% missing" if missing < 0.001 else f"{missing:.1%} missing"
    scale = {"linear": "linear scale", "log": "log scale", "counts": "counts", None: "scale not stated"}[data.scale]
    if data.scale is None and "scale" in data.features and data.features["scale"].notna().any():
        scale = "scale differs by layer"
    return f"Read as {data.format}: {data.n_samples:,} samples × {data.n_features:,} features, {gaps}, {scale}."


def describe_text(data: Dataset) -> str:
    """What `inspect` prints."""
    facts = describe(data)
    features = list(data.features.index[:_FIRST_IDS])
    if "gene" in data.features:
        genes = data.features["gene"].iloc[:_FIRST_IDS]
        features = [f"{name} ({gene})" if gene and gene not in name else name for name, gene in genes.items()]
    lines = [
        summary_line(data),
        "",
        f"Samples:  {_first(facts['first_samples'], data.n_samples)}",
        f"Features: {_first(features, data.n_features)}",
        f"Missing:  {facts['n_missing']:,} cells; {facts['n_complete_features']:,} features are complete",
    ]
    if facts["range"]:
        lines.append(f"Values:   {facts['range'][0]:.6g} to {facts['range'][1]:.6g}")
    if facts["layers"]:
        lines.append("Layers:   " + ", ".join(f"{name} ({count:,})" for name, count in facts["layers"].items()))
    if data.subject:
        lines.append(f"Patients: {facts['columns'][data.subject]['n_levels']:,}, named in {data.subject!r}")
    if data.notes:
        lines += ["", "Notes", *(f"  {note}" for note in data.notes)]
    if facts["targets"]:
        width = min(max(map(len, facts["targets"])), 32)
        lines += ["", f"Columns that could be a {option('target')}"]
        lines += [f"  {name:<{width}}  {_column_line(facts['columns'][name])}" for name in facts["targets"]]
    else:
        lines += [
            "",
            f"No sample column could be a {option('target')}. Add a table with {option('samples')}, or name a feature.",
        ]
    if others := [name for name in facts["sample_columns"] if name not in facts["targets"]]:
        lines += ["", f"Other sample columns: {listing(others, 30)}"]
    return "\n".join(lines)


def _first(ids: list[str], total: int) -> str:
    return ", ".join(name if len(name) <= 40 else f"{name[:37]}..." for name in ids) + (", ..." * (total > len(ids)))


def _column_line(column: dict[str, Any]) -> str:
    if column["target"] == "classes":
        shown = list(column["counts"].items())[:_MOST_CLASSES]
        text = ", ".join(f"{level[:40]} {count:,}" for level, count in shown)
        text += f" and {column['n_levels'] - len(shown)} more" * (column["n_levels"] > len(shown))
    else:
        text = f"numbers from {column['min']:.6g} to {column['max']:.6g}, median {column['median']:.6g}"
    return text + f"; {column['n_missing']:,} missing" * bool(column["n_missing"])
