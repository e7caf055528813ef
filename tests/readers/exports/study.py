"""One made-up study, and the parts of which its exports are built."""

from dataclasses import dataclass, field

import numpy as np

_RNG = np.random.default_rng(0)
SAMPLES = [f"S{number:02d}" for number in range(1, 9)]
GROUPS = ["case", "control"] * 4
GENES = ["TP53", "EGFR", "KRAS", "MYC", "PTEN", "IL6", "TNF", "CRP", "ALB", "APOE", "VWF", "GFAP"]
PROTEINS = [f"P{10000 + 37 * number}" for number in range(12)]
COMPOUNDS = [
    "alanine",
    "glycine",
    "serine",
    "valine",
    "leucine",
    "lactate",
    "citrate",
    "glucose",
    "taurine",
    "betaine",
    "choline",
    "urea",
]
NUMBERS = [str(3 * number + 1) for number in range(12)]
PROBES = [f"cg{1000 + 71 * number:08d}" for number in range(12)]
# Samples by features.
AREAS = (_RNG.lognormal(12, 2, 12) * _RNG.lognormal(0, 0.3, (8, 12))).round(1)
COUNTS = (AREAS / 200).round().astype(int)
LOGS = np.log2(AREAS).round(4)
CYCLES = (45 - LOGS).round(2)
BETAS = _RNG.uniform(0.05, 0.95, (8, 12)).round(4)
MASSES = _RNG.uniform(100, 900, 12).round(4)
TIMES = _RNG.uniform(0.5, 14, 12).round(2)
P_VALUES = _RNG.uniform(0, 0.005, (8, 12)).round(5)
LENGTHS = _RNG.integers(200, 3000, 12)


@dataclass
class Export:
    """The rows of a file, and its right reading under these options."""

    rows: list[list]
    format: str
    scale: str | None
    features: list[str]
    values: np.ndarray
    samples: list[str] = field(default_factory=SAMPLES.copy)
    options: dict = field(default_factory=dict)
    annotations: dict = field(default_factory=dict)


def side_by_side(*parts):
    """Rows from dicts of columns. One value stands for a whole column, and a short one is filled up with its first."""
    columns = [(name, cells) for part in parts for name, cells in part.items()]
    n_rows = max(len(cells) for _, cells in columns if np.ndim(cells))
    full = [
        [*cells, *[cells[0]] * (n_rows - len(cells))] if np.ndim(cells) else [cells] * n_rows for _, cells in columns
    ]
    return [[name for name, _ in columns], *map(list, zip(*full, strict=True))]


def block(template, values, samples=SAMPLES):
    return {template.format(name, n=place + 1): values[place] for place, name in enumerate(samples)}


def long_rows(header, row):
    """`row` gives the cells for the places of a sample and a feature."""
    return [header.split("|"), *(row(i, j) for i in range(8) for j in range(12))]


def with_top_edge(rows, n_left, edge):
    return [[*[""] * (n_left - 1), label, *cells] for label, cells in edge.items()] + rows
