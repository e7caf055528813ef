"""CLS, the labels of a GCT, which go by position."""

import re

from panelwise.errors import InputError
from panelwise.readers.clinical.sample_tables import SampleTable
from panelwise.readers.grids.grid import Grid


def recognises(grid: Grid) -> bool:
    first = " ".join(grid.head[0])
    is_categorical = re.fullmatch(r"\d+\s+\d+\s+1", first) and len(grid) > 1 and grid.first_cell(1).startswith("#")
    return bool(is_categorical) or first.casefold() == "#numeric"


def sample_table(name: str, grid: Grid) -> SampleTable:
    lines = [" ".join(grid.row(row)) for row in range(len(grid))]
    if lines[0].startswith("#"):
        profiles = {title.lstrip("# "): values.split() for title, values in zip(lines[1::2], lines[2::2], strict=False)}
        if len(lines) % 2 == 0 or len({len(values) for values in profiles.values()}) != 1:
            raise InputError("A numeric CLS needs a line of values, all as long, under each name.")
        return SampleTable(name, profiles, by_position=True)
    n_samples, n_classes, _ = map(int, lines[0].split())
    classes, labels = lines[1].lstrip("#").split(), " ".join(lines[2:]).split()
    used = list(dict.fromkeys(labels))
    if len(labels) != n_samples or len(classes) != n_classes or len(used) > n_classes:
        raise InputError(
            f"This CLS declares {n_samples:,} samples in {n_classes} classes, but has {len(labels):,} labels "
            f"of {len(used)} kinds, and {len(classes)} class names."
        )
    codes = [str(code) for code in range(n_classes)]
    if set(used) <= set(classes):
        return SampleTable(name, {"class": labels}, by_position=True)
    # GenePattern counts the classes from 0, and GSEA names any other labels in order of appearance.
    meaning = dict(zip(codes if set(used) <= set(codes) else used, classes, strict=False))
    note = f"In {name}, " + ", ".join(f"{code} is {label!r}" for code, label in meaning.items()) + "."
    if list(meaning)[: len(used)] != used:
        note += (
            f" Check this: it is how GenePattern reads the file, but GSEA takes the first label, {used[0]}, for "
            f"{classes[0]!r}. To remove the doubt, write the class names in place of the codes."
        )
    return SampleTable(name, {"class": [meaning[label] for label in labels]}, by_position=True, notes=(note,))
