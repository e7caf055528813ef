"""From a file's bytes to its grids of cells: a workbook's sheets, a Parquet table, or delimited text."""

from panelwise.options.reading import ReadOptions
from panelwise.readers import files
from panelwise.readers.formats import parquet, unsupported
from panelwise.readers.grids import workbook
from panelwise.readers.grids.grid import Grid
from panelwise.readers.grids.text import TextGrid, decode


def open_grids(file: files.File, sheet: str | None, options: ReadOptions) -> list[Grid]:
    if file.content.startswith(workbook.SIGNATURES):
        return list(workbook.read_sheets(file.content, None if file.was_named else sheet, options))
    if file.content.startswith(parquet.SIGNATURE):
        return [parquet.read_grid(file.content, options)]
    unsupported.refuse_by_content(file.content)
    return [TextGrid(decode(file.take_content()), options)]
