"""One sample's score in the report, and which files a laboratory gets."""

import openpyxl
import pytest
from cases import SMALL, quick
from scipy.special import expit

from panelwise.report import handover, page


@pytest.mark.parametrize("model", ["LR", "SVM"])
def test_the_parts_of_a_score_add_up_to_its_probability(model):
    result, (X, samples) = quick(*SMALL.draw(0), models=model, covariates="age", prevalence=0.1), SMALL.draw(1)
    X.iloc[0] = None  # so the second sample is the first with a call
    scored = result.validate(X, samples=samples)
    parts = scored.tables["explanation"]
    assert set(parts["sample_id"]) == {X.index[1]}
    assert parts.query("part == 'marker'")["value"].tolist() == X[result.panel].iloc[1].tolist()
    assert expit(parts["adds"].sum()) == pytest.approx(scored.predictions["probability"][1])
    assert ("interactions" in set(parts["part"])) == (model == "SVM")
    assert handover.has_calculator(scored.record) == (model == "LR")
    assert (b"no spreadsheet" in page.specification(scored.record)) == (model == "SVM")


def test_each_stratum_has_its_own_sheets(runs):
    book = openpyxl.load_workbook(runs.folder("stratified") / "calculator.xlsx")
    assert [sheet["A1"].value for sheet in book.worksheets[::2]] == ["Panel for status, in F", "Panel for status, in M"]


def test_names_stay_text(runs, hostile_names):
    folder = runs.folder("hostile")
    cells = [cell for sheet in openpyxl.load_workbook(folder / "calculator.xlsx") for row in sheet for cell in row]
    assert set(hostile_names) <= {cell.value for cell in cells if cell.data_type == "s"}
    assert not [cell.value for cell in cells if cell.data_type == "f" and "well" in cell.value]
    assert "<script>" not in (folder / "assay.html").read_text(encoding="utf-8")
