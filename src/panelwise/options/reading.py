"""How to read the input, and which part of it the question is about."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from panelwise.options.checked import Options


@dataclass(frozen=True, kw_only=True)
class ReadOptions(Options):
    """Options for reading and shaping. From Python, one value may stand for a tuple, and a DataFrame for a path."""

    samples: tuple[Path, ...] = ()
    """Table of sample annotations (CSV, Excel, CLS, cBioPortal...), joined by id. Repeat for several."""
    where: tuple[str, ...] = ()
    """Keep samples with COL=A, COL=A,B or COL!=A; for numbers also <, <=, > and >=. Repeatable."""
    exclude: tuple[str, ...] = ()
    """Leave out features whose id, gene or name fits this pattern, such as 'Unknown*'. Repeatable."""
    complete: bool = False
    """Keep only features that have a value in every kept sample."""
    features: tuple[str, ...] = ()
    """Also use as features the sample columns that fit this pattern (numbers or two levels). Repeatable."""
    annotations: tuple[str, ...] = ()
    """Treat columns that fit this pattern as annotations, not measurements. Repeatable."""
    keep_controls: bool = False
    """Keep calibrators, QC samples, contaminants, decoys and control probes."""
    merge: tuple[str, ...] = ()
    """Merge levels of a column, as COL:NEW=A,B, such as 'stage:early=I,II'. Repeatable."""
    cut: tuple[str, ...] = ()
    """Cut a number into classes, as COL=60, COL=50,70 or COL=median. Repeatable."""
    average_replicates: str | None = None
    """Average the samples that share a value in this column."""
    change: str | None = None
    """Use each patient's change between two samples, as COL=BEFORE,AFTER; 'none' if the values are changes."""
    pair_by: str | None = None
    """The column that names the patient, for --change."""
    orientation: Literal["auto", "rows", "columns"] = "auto"
    """Whether the samples of a plain table are its rows or its columns."""
    id_column: str | None = None
    """The column of the data that holds the ids."""
    samples_id_column: str | None = None
    """The column of the --samples table that holds the ids."""
    match_by_order: bool = False
    """Match the rows of the --samples table to the samples by position, not by id."""
    sheet: str | None = None
    """The worksheet of the data, or the file to read inside a zip archive."""
    samples_sheet: str | None = None
    """The worksheet of the --samples table."""
    decimal: Literal["auto", "point", "comma"] = "auto"
    """The decimal mark of numbers written as text."""
    missing: tuple[str, ...] = ()
    """Another word or number that means missing among the values, such as 0 or -999. Repeatable."""
    zeros: Literal["auto", "missing", "values"] = "auto"
    """What a zero means. 'auto' takes it for missing among large intensities, or far below logged values."""
    gene_names: Path | None = None
    """A table that gives the gene of each feature id, such as UniProt or Ensembl accessions."""
    quantity: str | None = None
    """Which values to read where a file has several: 'iBAQ' in MaxQuant, an Olink column, an AnnData layer."""
    scale: Literal["auto", "linear", "log", "counts", "ct"] = "auto"
    """The scale that the values are on, where the format does not say. 'ct' is qPCR's cycles."""
