"""cBioPortal: a study's archive, and the choice among its matrices."""

import shutil
import tarfile
from pathlib import Path, PurePosixPath

from panelwise.errors import InputError, listing
from panelwise.fetching.downloads import Downloads, address, is_plain_name
from panelwise.fetching.folder import Contents
from panelwise.readers import limits
from panelwise.readers.formats.cbioportal import read_metas
from panelwise.readers.study_folder import MANIFEST
from panelwise.spelling import option

# The kinds of data that are matrices, in the order in which one is taken unasked.
_KINDS = ("MRNA_EXPRESSION", "PROTEIN_LEVEL", "METHYLATION", "GENERIC_ASSAY", "COPY_NUMBER_ALTERATION", "GENESET_SCORE")
_NO_MATRIX_OF_NUMBERS = ("SEG", "DISCRETE_LONG", "CATEGORICAL", "BINARY")


def fetch_study(accession: str, part: str | None, folder: Path, downloads: Downloads) -> Contents:
    name = f"{accession}.tar.gz"
    _unpack(downloads.file(f"{address('PANELWISE_CBIOPORTAL_URL')}/{name}", name), name, folder)
    matrices = _matrices(folder)
    if not matrices:
        raise InputError(
            f"{accession} has no matrix of expression, protein, methylation or copy number. A list of mutations "
            "alone cannot be read, so choose another study."
        )
    if part and part not in matrices:
        raise InputError(f"{accession} has no matrix {part!r}. {option('part')} can be {listing(matrices, 30)}.")
    chosen = part or matrices[0]
    others = [name for name in matrices if name != chosen]
    note = f"This is {chosen} of {accession}. For another matrix, pass its file: {listing(others, 30)}."
    return Contents([chosen], notes=[note] if others else [])


def _unpack(archive: Path, name: str, folder: Path) -> None:
    """The files of the archive's top folder. Those below it, such as lists of cases, are not read."""
    size = 0
    try:
        with tarfile.open(archive) as members:
            for member in members:
                path = PurePosixPath(member.name)
                is_wanted = member.isfile() and len(path.parts) <= 2 and "case_lists" not in path.parts
                if is_wanted and is_plain_name(path.name) and path.name != MANIFEST:
                    size += member.size
                    limits.check_bytes(size, archive.stat().st_size)
                    content = members.extractfile(member)
                    assert content
                    with (folder / path.name).open("wb") as file:
                        shutil.copyfileobj(content, file)
    except tarfile.TarError:
        archive.unlink()
        raise InputError(f"cBioPortal's {name} is damaged. Give the same command later.") from None


def _matrices(folder: Path) -> list[str]:
    """Measured values come before z-scores, which depend on the other samples, and genes before the fewer miRNAs."""
    ranks = {}
    for name, meta in read_metas(folder).items():
        kind, datatype = meta.get("genetic_alteration_type"), meta.get("datatype")
        path = next((path for path in (folder / name, folder / f"{name}.gz") if path.is_file()), None)
        if path and kind in _KINDS and datatype not in _NO_MATRIX_OF_NUMBERS:
            ranks[path.name] = (_KINDS.index(kind), datatype == "Z-SCORE", -path.stat().st_size)
    return sorted(ranks, key=ranks.__getitem__)
