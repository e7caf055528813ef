"""GEO: a series' matrices with their gene symbols, NCBI's counts for sequencing, and DataSets."""

import gzip
import os
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from panelwise import readers
from panelwise.errors import InputError, listing
from panelwise.fetching.downloads import Absent, Challenged, Downloads, address, place
from panelwise.fetching.folder import Contents
from panelwise.readers import files
from panelwise.readers.gene_names import with_gene_names
from panelwise.spelling import option

_HUMAN_GENOME = "GRCh38.p13"
_TABLE_NAME = re.compile(r".*\.(txt|tsv|csv|tab|xlsx?|gct|adat|rds|parquet|h5ad)(\.gz|\.bz2|\.zip)?", re.IGNORECASE)
_ROW_UNDER_HEADER = re.compile(rb"!series_matrix_table_begin\s+[^!\s][^\r\n]*[\r\n]\s*[^!\s]")


class _NoValues(InputError):
    """GEO describes the samples, but has no one table of their values."""


@dataclass(frozen=True)
class _Matrix:
    """The series matrix of one platform."""

    name: str
    cached: Path
    platform: str
    samples: frozenset[str]
    has_values: bool
    is_human: bool

    @classmethod
    def of_file(cls, name: str, cached: Path) -> _Matrix:
        with files.naming(name):
            content = files.load(cached).content

        def listed(field: bytes) -> list[str]:
            line = re.search(rb"[\r\n]!Sample_" + field + rb"\t(.*)", content)
            return re.findall(r'[^\t\r"]+', line[1].decode("latin-1")) if line else []

        platform = re.search(r"GPL\d+", " ".join([name, *listed(b"platform_id")]))
        if not platform or not (samples := listed(b"geo_accession")):
            raise InputError(f"{name} names no samples or no platform. Look at the series on GEO's website.")
        has_values = bool(_ROW_UNDER_HEADER.search(content))
        is_human = "Homo sapiens" in (listed(b"organism_ch1") or ["Homo sapiens"])
        return cls(name, cached, platform[0], frozenset(samples), has_values, is_human)


def fetch_dataset(accession: str, part: str | None, folder: Path, downloads: Downloads) -> Contents:
    if part:
        raise InputError(f"{accession} is a single table. Leave out {option('part')}.")
    name = f"{accession}.soft.gz"
    downloads.save(f"{_home('datasets', accession)}/soft/{name}", folder / name)
    return Contents([name])


def fetch_series(accession: str, part: str | None, folder: Path, downloads: Downloads) -> Contents:
    series = _Series(accession, downloads)
    if part and not re.fullmatch(r"GPL\d+", part, re.IGNORECASE):
        return series.submitted_table(series.matrices(None), folder, part)
    matrices = series.matrices(part and part.upper())
    # Each array has probes of its own, while one file of counts spans the sequencers.
    groups = {matrix.platform: [matrix] for matrix in matrices if matrix.has_values}
    if sequenced := [matrix for matrix in matrices if not matrix.has_values]:
        groups["sequencing"] = sequenced
    if len(groups) == 1:
        return series.part(matrices, folder)
    parts, notes = {}, []
    for name in sorted(groups, key=lambda name: -sum(len(matrix.samples) for matrix in groups[name])):
        try:
            parts[name] = series.part(groups[name], folder / name)
            parts[name].write(folder / name)
        except _NoValues as error:
            notes.append(f"The samples on {listing(matrix.platform for matrix in groups[name])} are left out. {error}")
    largest, *others = parts
    if others:
        notes.append(
            f"This is {largest}, the part of {accession} with most samples. For another, pass its subfolder: "
            f"{listing(others, 20)}."
        )
    own = parts[largest]
    return Contents(
        [f"{largest}/{name}" for name in own.data],
        [f"{largest}/{name}" for name in own.samples],
        own.gene_names and f"{largest}/{own.gene_names}",
        [*notes, *own.notes],
        own.scale,
    )


@dataclass(frozen=True)
class _Series:
    accession: str
    downloads: Downloads

    def matrices(self, platform: str | None) -> list[_Matrix]:
        index = f"{_home('series', self.accession)}/matrix/"
        names = self.downloads.links(index, rf"({self.accession}(?:-GPL\d+)?_series_matrix\.txt\.gz)$")
        if not names:
            raise Absent(f"{index} lists no series matrix.")
        platforms = re.findall(r"GPL\d+", " ".join(names))
        if platform and platforms:
            names = [name for name in names if f"-{platform}_" in name]
        matrices = [_Matrix.of_file(name, self.downloads.file(index + name, name)) for name in names]
        if platform and platform not in [matrix.platform for matrix in matrices]:
            offered = platforms or [matrices[0].platform]
            raise InputError(
                f"{self.accession} has no platform {platform}. {option('part')} can be {listing(offered, 20)}."
            )
        return matrices

    def part(self, matrices: list[_Matrix], folder: Path) -> Contents:
        if matrices[0].has_values:
            return self._array(matrices[0], folder)
        try:
            return self._counts(matrices, folder)
        except Absent as error:
            return self.submitted_table(matrices, folder, why=str(error))

    def submitted_table(
        self, matrices: list[_Matrix], folder: Path, wanted: str | None = None, why: str = ""
    ) -> Contents:
        """The supplementary file that is `wanted`, or the only one that is a table."""
        index = f"{_home('series', self.accession)}/suppl/"
        offered = []
        with suppress(Absent):
            offered = self.downloads.links(index, rf"({self.accession}_[^/]+)$")
        tables = list(filter(_TABLE_NAME.fullmatch, offered))
        if wanted and wanted not in offered:
            choices = [matrix.platform for matrix in matrices] + tables
            raise InputError(
                f"{self.accession} has no file {wanted!r}. {option('part')} can be {listing(choices, 20)}."
            )
        if not wanted and len(tables) != 1:
            remedy = f"Name one of the submitter's tables with {option('part')}: {listing(tables, 20)}."
            no_remedy = f"Nor did the submitter give one table of all samples; {index} has what there is."
            raise _NoValues(f"{why} {remedy if tables else no_remedy}")
        name = wanted or tables[0]
        self.downloads.save(index + quote(name), folder / name)
        samples = [place(matrix.cached, folder / matrix.name).name for matrix in matrices]
        note = f"{why} The values are the submitter's own file, {name}. See the series' page for what they are."
        return Contents([name], samples, notes=[note.strip()])

    def _array(self, matrix: _Matrix, folder: Path) -> Contents:
        place(matrix.cached, folder / matrix.name)
        platform = matrix.platform
        curated = f"{_home('platforms', platform)}/annot/{platform}.annot.gz"
        submitted = f"{address('PANELWISE_GEO_URL')}/query/acc.cgi?targ=self&acc={platform}&form=text&view=data"
        tables = {f"{platform}.annot.gz": curated, f"{platform}.soft": submitted}
        return self._with_genes(Contents([matrix.name]), folder, tables)

    def _counts(self, matrices: list[_Matrix], folder: Path) -> Contents:
        service = f"{address('PANELWISE_GEO_URL')}/download/"
        lack = f"GEO has no values of {self.accession} in its series matrix, and no counts by NCBI"
        if any(matrix.is_human for matrix in matrices):
            # The page that lists the files may ask for a CAPTCHA, and the files themselves do not.
            names = [f"{self.accession}_raw_counts_{_HUMAN_GENOME}_NCBI.tsv.gz", f"Human.{_HUMAN_GENOME}.annot.tsv.gz"]
        else:
            try:
                names = self.downloads.links(f"{service}?acc={self.accession}", r"[?&]file=([^&]+)")
            except Challenged:
                raise Absent(f"{lack} could be found, since their page asks for a CAPTCHA.") from None
            except Absent:
                names = []
        name = next((name for name in names if "_raw_counts_" in name), None)
        if name is None:
            raise Absent(f"{lack}.")
        try:
            url = f"{service}?type=rnaseq_counts&acc={self.accession}&format=file&file={name}"
            counts = self.downloads.file(url, name)
        except Absent:
            raise Absent(f"{lack}.") from None
        described = frozenset().union(*(matrix.samples for matrix in matrices))
        counted = _save_columns(counts, described, folder / name)
        if not counted:
            raise Absent(f"{lack} for these samples.")
        samples = [place(matrix.cached, folder / matrix.name).name for matrix in matrices if matrix.samples & counted]
        note = f"The values are NCBI's raw read counts, for {len(counted):,} of {len(described):,} samples."
        genes = f"{service}?format=file&type=rnaseq_counts&file="
        tables = {name: genes + name for name in names if name.endswith(".annot.tsv.gz")}
        return self._with_genes(Contents([name], samples, notes=[note], scale="counts"), folder, tables)

    def _with_genes(self, contents: Contents, folder: Path, tables: dict[str, str]) -> Contents:
        """Take the first of the `tables` that names the features. A study is of use without one, too."""
        reason = "GEO offers no table of them."
        for name, url in tables.items():
            try:
                self.downloads.save(url, folder / name, b"!platform_table_end" if name.endswith(".soft") else b"")
                with_gene_names(readers.read(folder / contents.data[0]), folder / name)
            except InputError as error:
                reason = str(error).replace(f"{folder}{os.sep}", "")
                continue
            contents.gene_names = name
            return contents
        contents.notes.append(f"No gene symbols were fetched; {option('gene_names')} adds them from a table. {reason}")
        return contents


def _home(kind: str, accession: str) -> str:
    """GEO files each accession under its thousand: GSE2990 in GSE2nnn, and GPL96 in GPLnnn."""
    thousand = re.sub(r"\d{1,3}$", "nnn", accession)
    return f"{address('PANELWISE_GEO_FILES_URL')}/{kind}/{thousand}/{accession}"


def _save_columns(counts: Path, samples: frozenset[str], target: Path) -> set[str]:
    """Save the counts of those of the `samples` that have some, and return those. Any others have no labels."""
    with files.naming(target.name):
        lines = files.load(counts).content.splitlines()
        header = lines[0].decode("latin-1").split("\t")
        kept = [column for column, name in enumerate(header) if column and name in samples]
        if len(kept) == len(header) - 1 and kept:
            place(counts, target)
        elif kept:
            rows = (line.split(b"\t") for line in lines if line)
            with files.parsing("a table of counts"):
                text = b"".join(b"\t".join(cells[column] for column in [0, *kept]) + b"\n" for cells in rows)
            target.parent.mkdir(exist_ok=True)
            target.write_bytes(gzip.compress(text, compresslevel=3, mtime=0))
    return {header[column] for column in kept}
