"""How to read the input, and which part of it the question is about."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from panelwise.options.base import Label, Options, PythonObject, Table, Tables, setting


@dataclass(frozen=True, kw_only=True)
class ReadOptions(Options):
    """How the data are read and shaped."""

    samples: Tables = setting((), "The clinical table (CSV, Excel, SPSS, cBioPortal...), joined by sample id.")
    where: Sequence[str] = setting((), "Keep samples with COL=A, COL=A,B or COL!=A; for numbers also <, <=, > and >=.")
    exclude: Sequence[str] = setting(
        (), "Leave out features whose id, gene or name fits this pattern, such as 'Unknown*'."
    )
    complete: bool = setting(False, "Keep only features that have a value in every kept sample.")
    features: Sequence[str] = setting(
        (), "Also use as features the sample columns that fit this pattern (numbers or two levels)."
    )
    annotations: Sequence[str] = setting((), "Treat columns that fit this pattern as annotations, not measurements.")
    keep_controls: bool = setting(False, "Keep calibrators, QC samples, contaminants, decoys and control probes.")
    merge: Sequence[str] = setting((), "Merge levels of a column, as COL:NEW=A,B, such as 'stage:early=I,II'.")
    cut: Sequence[str] = setting((), "Cut a number into classes, as COL=60, COL=50,70 or COL=median.")
    average_replicates: str | None = setting(None, "Average the samples that share a value in this column.")
    change: str | None = setting(
        None, "Use each patient's change between two samples, as COL=BEFORE,AFTER; 'none' if the values are changes."
    )
    pair_by: str | None = setting(None, "The column that names the patient, for `change`.")
    join: Literal["auto", "layers", "cohorts"] = setting(
        "auto", "Whether several data files are layers of the same patients, or cohorts with the same features."
    )
    orientation: Literal["auto", "rows", "columns"] = setting(
        "auto", "Whether the samples of a plain table are its rows or its columns."
    )
    id_column: Label | None = setting(None, "The column of the data that holds the ids.")
    samples_id_column: Label | None = setting(None, "The column of the `samples` table that holds the ids.")
    match_by_order: bool = setting(
        False, "Match the rows of the `samples` table to the samples by position, not by id."
    )
    sheet: Label | None = setting(None, "The worksheet of the data, or the file to read inside a zip archive.")
    samples_sheet: Label | None = setting(None, "The worksheet of the `samples` table.")
    decimal: Literal["auto", "point", "comma"] = setting("auto", "The decimal mark of numbers written as text.")
    missing: Sequence[str] | PythonObject = setting(
        (), "Another word or number that means missing among the values, such as 0 or -999."
    )
    zeros: Literal["auto", "missing", "values"] = setting(
        "auto", "What a zero means. 'auto' takes it for missing among large intensities, or far below logged values."
    )
    gene_names: Table | None = setting(
        None, "A table that gives the gene of each feature id, such as UniProt or Ensembl accessions."
    )
    quantity: str | None = setting(
        None, "Which values to read where a file has several: 'iBAQ' in MaxQuant, an Olink column, an AnnData layer."
    )
    scale: Literal["auto", "linear", "log", "counts", "ct"] = setting(
        "auto", "The scale that the values are on, where the format does not say. 'ct' is qPCR's cycles."
    )
