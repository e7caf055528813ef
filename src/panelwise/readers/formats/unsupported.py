"""Files that people pass by mistake, each with what to do instead."""

import re
from codecs import BOM_UTF8

from panelwise.errors import InputError
from panelwise.readers.formats import cls
from panelwise.readers.request import Request
from panelwise.spelling import option

_BY_FIRST_BYTES = {
    rb"BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!|\x28\xb5\x2f\xfd": "This kind of archive is not read. Unpack it first.",
    rb"(?s).{257}ustar": "This is a tar archive. Unpack it, and pass the data file inside.",
    rb"%PDF|\x89PNG|\xff\xd8\xff": "This is a PDF or an image, not a table.",
    rb"version https://git-lfs|/annex/objects": "This is a Git pointer to the data. Download the file itself.",
    rb"(?i)\s*<(!doctype|html|\?xml)": "This is a web page or XML, not a table. Download the file itself.",
    rb'\s*(\{\s*["}]|\[\s*[{\["\]])': "This is JSON, not a table. Pass a CSV, or the format's text version.",
}


def refuse_by_content(content: bytes) -> None:
    for pattern, message in _BY_FIRST_BYTES.items():
        if re.match(pattern, content[:1000].removeprefix(BOM_UTF8)):
            raise InputError(message)


def refuse_as_data(request: Request) -> None:
    """Refuse text that has rows and columns, but no measurements."""
    grid = request.grid
    if cls.recognises(grid):
        raise InputError(
            f"This is a CLS file of labels. Pass the GCT as the data, and this file with {option('samples')}."
        )
    if all(len(row) > 2 and row[1].startswith("http") for row in grid.head):
        raise InputError("This is a list of gene sets (GMT), not measurements of samples.")
    if request.header.is_cbioportal_clinical:
        raise InputError(
            f"This is a cBioPortal clinical table. Pass a matrix as the data, and this file with {option('samples')}."
        )
    if request.header.has("loc.start", "seg.mean") or request.header.has("Site1_Hugo_Symbol"):
        raise InputError("This is a list of segments or structural variants. Pass a table of genes by samples.")
    if request.header.has("Protein.Group", "Run") or request.header.has("Protein.Group", "File.Name"):
        raise InputError("This is DIA-NN's main report, with a row for each precursor and run. Pass its pg_matrix.tsv.")
    if request.header.has("Protein group IDs") and not request.header.has("Protein IDs"):
        raise InputError("This is another of MaxQuant's tables. Pass proteinGroups.txt, from the same folder.")
    if grid.first_cell(0) == "<Header>":
        raise InputError("This RCC file holds one sample. Load all into nSolver, and export their counts as one table.")
    if grid.first_cell(0) == "N_unmapped" or request.header.has("relative_abundance", "#clade_name"):
        raise InputError("This file holds one sample. Merge the samples' files into one table, with a column for each.")
    if grid.first_cell(0).startswith(("cancer_study_identifier:", "type_of_cancer:")):
        raise InputError("This is a cBioPortal meta file. Pass one of the study's data_*.txt matrices.")
