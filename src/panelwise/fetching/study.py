"""Fetching one study: which repository has it, and whether what arrived can be read."""

import re
import shlex
from collections.abc import Callable
from pathlib import Path

from panelwise import readers
from panelwise.dataset import Dataset
from panelwise.errors import InputError
from panelwise.fetching import cbioportal, example, geo, workbench
from panelwise.fetching.downloads import Absent, Downloads
from panelwise.fetching.folder import Contents, StudyFolder
from panelwise.spelling import option

Fetcher = Callable[[str, str | None, Path, Downloads], Contents]
_FETCHERS: dict[str, Fetcher] = {
    r"GSE[1-9]\d*": geo.fetch_series,
    r"GDS[1-9]\d*": geo.fetch_dataset,
    # The Workbench takes a shorter id for the start of many.
    r"ST\d{6}": workbench.fetch_study,
    r"AN\d{6}": workbench.fetch_analysis,
}
_CBIOPORTAL_ID = re.compile(r"[a-z\d]+_[\w-]+", re.IGNORECASE | re.ASCII)


def fetch_study(
    accession: str, out: Path | None, part: str | None, overwrite: bool, verbose: bool
) -> tuple[Path, Dataset]:
    """The study's folder, and how it reads."""
    accession, fetcher = _recognise(accession.strip())
    folder = StudyFolder((out or Path(accession)).expanduser(), overwrite)
    with folder.staging():
        try:
            contents = fetcher(accession, part, folder.staged, Downloads(folder.cache, verbose))
        except Absent as error:
            raise InputError(
                f"{accession} could not be fetched: {error} Check the accession, and that its data are public."
            ) from None
        folder.publish(contents, accession)
    try:
        return folder.path, readers.read(folder.path)
    except InputError as error:
        words = [str(folder.path / name) for name in contents.data]
        tables = [str(folder.path / name) for name in contents.samples]
        samples = f", with {option('samples', tables)}" if tables else ""
        raise InputError(
            f"{accession} is saved in {str(folder.path)!r}, but cannot be read as it is. {error} "
            f"Go on from the data in {shlex.join(words)}{samples}."
        ) from None


def _recognise(accession: str) -> tuple[str, Fetcher]:
    if accession.casefold() == "example":
        return "example", example.write_study
    for pattern, fetcher in _FETCHERS.items():
        if re.fullmatch(pattern, accession.upper(), re.ASCII):
            return accession.upper(), fetcher
    if _CBIOPORTAL_ID.fullmatch(accession):
        return accession.lower() if accession.isupper() else accession, cbioportal.fetch_study
    raise InputError(
        f"{accession!r} is not the accession of a study that panelwise can fetch. Give a GEO series or DataSet "
        "(GSE2990, GDS507), a Metabolomics Workbench study or analysis with all six digits (ST000022, AN000041), "
        "or a cBioPortal study (brca_tcga)."
    )
