"""GEO's curated DataSets (GDS), in SOFT."""

from panelwise.dataset import Dataset, Scale
from panelwise.errors import InputError
from panelwise.readers.assemble import sample_frame, with_subject
from panelwise.readers.clinical.sample_tables import columns_of
from panelwise.readers.feature_rows import from_feature_rows
from panelwise.readers.formats.probes import without_control_probes
from panelwise.readers.grids.grid import Grid
from panelwise.readers.grids.table import typed
from panelwise.readers.grids.text import TextGrid
from panelwise.readers.request import Request
from panelwise.spelling import option

# GEO's "count" is an array's intensity, not a count of reads; "transformed count" does not say how.
_SCALES: dict[str, Scale] = {
    "count": "linear",
    "log ratio": "log",
    "log2 ratio": "log",
    "log e ratio": "log",
    "log10 ratio": "log",
}
_ENTITIES = ("^DATABASE", "^DATASET", "^SERIES", "^PLATFORM", "^SAMPLE", "^Annot")


def recognises(request: Request) -> bool:
    return any(row[0].startswith(_ENTITIES) for row in request.grid.head[:8] if row)


def read(request: Request) -> Dataset:
    grid = request.grid
    if not any(row[0].startswith("^DATASET") for row in grid.head if row):
        raise InputError(
            "This SOFT file is not a GEO DataSet (GDS). For a series, pass its series_matrix.txt.gz. A platform's "
            f"table goes with {option('gene_names')}."
        )
    begin, end = grid.locate("!dataset_table_begin"), grid.locate("!dataset_table_end")
    if begin is None or end is None:
        raise InputError("This GEO DataSet lacks the end of its table. The file seems cut off.")
    header = grid.row(begin + 1)
    columns = [column for column, name in enumerate(header) if name.startswith("GSM")]
    table = grid.table(header, begin + 2, end, verbatim=set(range(len(header))) - set(columns))
    ids = [header[column] for column in columns]
    fields = _fields(grid, begin)
    samples = sample_frame(
        ids, ((name, typed(cells)) for name, cells in _subsets(fields, ids).items()), "geo_accession"
    )
    details = table.named_text(gene=["Gene symbol", "IDENTIFIER"], name=["Gene title"])
    scale = _SCALES.get(dict(fields).get("!dataset_value_type", ""))
    data = from_feature_rows(table, columns, table.text(0), details, format="geo_gds", scale=scale, samples=samples)
    identifier = table.find("IDENTIFIER")
    is_marked = identifier is not None and table.text(identifier) == "--Control"
    return with_subject(without_control_probes(data, request, is_marked), "individual")


def _fields(grid: Grid, stop: int) -> list[tuple[str, str]]:
    """The lines of "key = value". Only a comma can be part of a value; a tab starts a column that someone added."""
    n_cells = None if isinstance(grid, TextGrid) and grid.separator == "," else 1
    lines = (",".join(grid.row(row)[:n_cells]).partition("=") for row in range(stop))
    return [(key.strip(), value.strip()) for key, _, value in lines]


def _subsets(fields: list[tuple[str, str]], ids: list[str]) -> dict[str, list[str]]:
    subsets: list[dict[str, str]] = [{}]
    for key, value in fields:
        if key.startswith("^"):
            subsets.append({})
        subsets[-1][key] = value
    records: dict[str, list[tuple[str, str]]] = {sample: [] for sample in ids}
    for subset in subsets:
        for sample in subset.get("!subset_sample_id", "").split(","):
            level = (subset.get("!subset_type", "subset"), subset.get("!subset_description", ""))
            records.get(sample.strip(), []).append(level)
    return columns_of([records[sample] for sample in ids])
