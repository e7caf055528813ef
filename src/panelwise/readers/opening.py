"""From a file's bytes to its grids of cells: a workbook's sheets, a stored data frame, or delimited text."""

from panelwise.options.reading import ReadOptions
from panelwise.readers import files
from panelwise.readers.formats import geo_series, parquet, r_data, spss_stata, unsupported
from panelwise.readers.grids import workbook
from panelwise.readers.grids.grid import Grid
from panelwise.readers.grids.text import TextGrid, decode
from panelwise.readers.inapplicable import InapplicableOption


def open_grids(file: files.File, sheet: str | None, options: ReadOptions) -> list[Grid]:
    wanted = None if file.was_named else sheet
    if file.content.startswith(workbook.SIGNATURES):
        return list(workbook.read_sheets(file.content, wanted, options))
    if r_data.SIGNATURE.match(file.content):
        return list(r_data.read_grids(file.content, wanted, options))
    if wanted is not None:
        raise InapplicableOption("sheet", f"It has no sheets, so {wanted!r} names none. Leave that option out.")
    if file.content.startswith(parquet.SIGNATURE):
        return [parquet.read_grid(file.content, options)]
    if spss_stata.SIGNATURE.match(file.content):
        return [spss_stata.read_grid(file.content, options)]
    unsupported.refuse_by_content(file.content)
    return [TextGrid(geo_series.with_quotes_escaped(decode(file.take_content())), options)]
