"""Using calculator.xlsx as a laboratory would, with LibreOffice to recalculate it."""

import io
import shutil
import subprocess

import openpyxl
import pandas as pd
import pytest
from python_calamine import CalamineWorkbook


def filled_in(calculator, values):
    """Every cell that is open to typing gets the value that its label names."""
    book = openpyxl.load_workbook(io.BytesIO(calculator))
    for label, cell in book["Calculator"].iter_rows(max_col=2):
        if not cell.protection.locked and label.value != "Sample":
            value = values["total" if label.value.startswith("Total of all") else label.value]
            cell.value = None if pd.isna(value) else value
            cell.data_type = "s" if isinstance(value, str) else "n"
    return book


def recalculate(folder):
    """Recalculate every workbook in the folder. Returns a function from a workbook's name to its form, by label."""
    if not shutil.which("soffice"):
        pytest.skip("LibreOffice Calc is not installed")
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "ods", "--outdir", folder, *folder.glob("*.xlsx")]
    subprocess.run(command, check=True, capture_output=True)

    def form(name):
        book = CalamineWorkbook.from_path(folder / f"{name}.ods")
        return {row[0]: row[1:] for row in book.get_sheet_by_index(0, load_merged_cells=False).to_python()}

    return form
