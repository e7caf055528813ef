"""The table that every reader returns and every analysis takes."""

from panelwise.dataset.cells import MISSING_WORDS, as_levels, as_numbers, spell, to_floats
from panelwise.dataset.measurements import Measurements
from panelwise.dataset.table import Dataset, Scale, gene_symbols

__all__ = [
    "MISSING_WORDS",
    "Dataset",
    "Measurements",
    "Scale",
    "as_levels",
    "as_numbers",
    "gene_symbols",
    "spell",
    "to_floats",
]
