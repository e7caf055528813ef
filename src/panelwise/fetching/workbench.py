"""The Metabolomics Workbench: the mwTab of each analysis of a study, with its results file."""

import csv
import json
import re
from contextlib import suppress
from pathlib import Path, PureWindowsPath
from urllib.parse import quote

from panelwise import readers
from panelwise.errors import InputError, listing
from panelwise.fetching.downloads import Absent, Downloads, Unavailable, address, is_plain_name, refuse_challenge
from panelwise.fetching.folder import Contents
from panelwise.readers import files
from panelwise.readers.clinical.sample_tables import columns_of
from panelwise.readers.grids.text import decode
from panelwise.spelling import option

_DOCUMENT_START = re.compile(rb"(?=#METABOLOMICS WORKBENCH)")
_RESULTS_FILE = re.compile(r"^\S*_RESULTS_FILE[ \t]+(.+?)\s*(?:\t|UNITS:|$)", re.MULTILINE)
# Layers keep only the samples that all of them have.
_LEAST_SHARED = 0.8


def fetch_analysis(accession: str, part: str | None, folder: Path, downloads: Downloads) -> Contents:
    if part:
        raise InputError(f"{accession} is a single analysis. Leave out {option('part')}.")
    return _analysis(accession, None, folder, downloads)[0]


def fetch_study(accession: str, part: str | None, folder: Path, downloads: Downloads) -> Contents:
    names = _analysis_ids(accession, downloads)
    if part and part.upper() not in names:
        raise InputError(f"{accession} has no analysis {part!r}. {option('part')} can be {listing(names, 20)}.")
    analyses, samples, notes = {}, {}, []
    for name in [part.upper()] if part else names:
        try:
            analyses[name], samples[name] = _analysis(name, accession, folder, downloads)
        except Absent as error:
            notes.append(f"{name} was left out: {error}")
    if not analyses:
        raise Absent(" ".join(notes))
    largest = max(samples.values(), key=len)
    joined = Contents([], notes=notes)
    shared = largest
    for name in sorted(analyses, key=lambda name: -len(samples[name])):
        if not joined.data or len(shared & samples[name]) >= max(_LEAST_SHARED * len(largest), 1):
            shared = shared & samples[name]
            joined.data += analyses[name].data
            joined.samples += analyses[name].samples
            notes += analyses[name].notes
        else:
            why = "has other samples" if samples[name] else "cannot be read as it is"
            notes.append(f"{name} {why}, and is left out. Its file is {analyses[name].data[0]}.")
    return joined


def _analysis_ids(study: str, downloads: Downloads) -> list[str]:
    url = f"{address('PANELWISE_WORKBENCH_URL')}/rest/study/study_id/{study}/analysis"
    text = downloads.text(url)
    try:
        reply = json.loads(text, strict=False) or {}
        # One analysis comes as a bare row, and several as numbered rows.
        rows = [reply] if "analysis_id" in reply else reply.values()
        names = {str(row["analysis_id"]) for row in rows if row.get("study_id", study) == study}
    except ValueError, LookupError, TypeError, AttributeError:
        refuse_challenge(text, url)
        raise Unavailable(f"{url} sent no list of analyses. Give the same command later.") from None
    if not (names := {name for name in names if re.fullmatch(r"AN\d+", name)}):
        raise Absent(f"{url} lists no analysis.")
    return sorted(names)


def _analysis(name: str, study: str | None, folder: Path, downloads: Downloads) -> tuple[Contents, set[str]]:
    """The analysis's files and its samples. It has no samples if it cannot be read."""
    home = f"{address('PANELWISE_WORKBENCH_URL')}/rest/study/analysis_id/{name}"
    mwtab = folder / f"{name}.txt"
    with suppress(Absent):
        document = _own_document(downloads.file(f"{home}/mwtab/txt", mwtab.name, b"#END"), name, study)
        mwtab.write_bytes(document)
        if not (samples := _samples_in(mwtab)) and (results := _results_name(document)):
            url = f"{address('PANELWISE_WORKBENCH_URL')}/studydownload/{quote(results)}"
            downloads.save(url, folder / results)
            samples = _samples_in(mwtab)
        if samples:
            return Contents([mwtab.name]), samples
    for kind in ("datatable", "untarg_data"):
        with suppress(Absent):
            contents = _split_table(downloads.file(f"{home}/{kind}", f"{name} {kind}"), name, folder)
            return contents, _samples_in(folder / contents.data[0])
    if not mwtab.exists():
        raise Absent(f"{home} has no mwTab and no table of values.")
    return Contents([mwtab.name]), set()


def _own_document(reply: Path, analysis: str, study: str | None) -> bytes:
    """A reply can hold the mwTabs of other analyses too."""
    wanted = {f"ANALYSIS_ID:{analysis}", *([f"STUDY_ID:{study}"] if study else [])}
    for document in _DOCUMENT_START.split(files.load(reply).content):
        if wanted <= set(document.partition(b"\n")[0].decode("latin-1").split()):
            return document
    raise Absent(f"The Workbench sent no mwTab of {analysis}.")


def _results_name(document: bytes) -> str | None:
    found = _RESULTS_FILE.search(decode(document))
    name = PureWindowsPath(found[1]).name if found else ""
    return name if is_plain_name(name) else None


def _samples_in(path: Path) -> set[str]:
    try:
        return set(readers.read(path).samples.index)
    except InputError:
        return set()


def _split_table(reply: Path, analysis: str, folder: Path) -> Contents:
    """The Workbench's plain table has a row for each sample, with all its factors in the second cell."""
    lines = decode(files.load(reply).content).splitlines()
    rows = [line.split("\t") for line in lines if line.count("\t") >= 2]
    if len(rows) < 2 or rows[0][1].casefold() not in ("class", "group"):
        raise Absent(f"The Workbench sent no table of {analysis}.")
    pairs = ([pair.partition(":") for pair in re.split(r"\s\|\s?", row[1])] for row in rows[1:])
    factors = columns_of([[(key.strip(), value.strip()) for key, _, value in own] for own in pairs])
    ids = [row[0] for row in rows[1:]]
    tables = {
        f"{analysis}.tsv": [["sample_id", *rows[0][2:]], *([row[0], *row[2:]] for row in rows[1:])],
        f"{analysis}_factors.tsv": [["sample_id", *factors], *map(list, zip(ids, *factors.values(), strict=True))],
    }
    for name, table in tables.items():
        with (folder / name).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, delimiter="\t").writerows(table)
    values, samples = tables
    note = f"{analysis} has no mwTab that can be read, so its values are from the Workbench's plain table."
    return Contents([values], [samples], notes=[note])
