"""Public studies, by their accession."""

import shlex
from pathlib import Path

from panelwise import readers
from panelwise.fetching.study import fetch_study
from panelwise.streams import say


def fetch(
    accession: str,
    *,
    out: str | Path | None = None,
    part: str | None = None,
    overwrite: bool = False,
    verbose: bool = False,
) -> Path:
    """Download a study from GEO, the Metabolomics Workbench or cBioPortal.

    Parameters
    ----------
    accession : str
        Such as ``"GSE2990"``, ``"GDS507"``, ``"ST000022"``, ``"AN000041"`` or ``"brca_tcga"``. ``"example"`` is the
        tutorial's simulated study, which needs no download.
    out : path, optional
        The folder for the study. By default it is named after the accession.
    part : str, optional
        The platform, supplementary file, analysis or matrix to take as the data, where a study has several.
    overwrite : bool
        Replace a study that was fetched into the folder before. Other files there are never replaced.
    verbose : bool
        Show the progress, and print how the study reads.

    Returns
    -------
    Path
        The folder, which `read` and every analysis take as their data.

    Examples
    --------
    >>> cohort = pw.read(pw.fetch("GSE2990", out="validation"))
    """
    folder, data = fetch_study(accession, None if out is None else Path(out), part, overwrite, verbose)
    if verbose:
        say("\n".join([readers.summary_line(data), *(f"  {note}" for note in data.notes)]))
        say(f"\nSaved in {folder}. Next: panelwise inspect {shlex.quote(str(folder))}")
    return folder
