import pytest
import xlsxwriter


@pytest.fixture
def book(tmp_path):
    return xlsxwriter.Workbook(tmp_path / "study.xlsx")


def add_sheet(book, rows, name=None, top=0, left=0):
    sheet = book.add_worksheet(name)
    for place, row in enumerate(rows):
        sheet.write_row(top + place, left, row)
    return sheet


def test_a_label_merged_down_belongs_to_each_row(book, read):
    rows = [["sample_id", "group", "IL6", "CRP"], *([f"K{row}", None, row, 2.5] for row in range(4))]
    sheet = add_sheet(book, rows, top=3, left=1)
    sheet.merge_range("B2:E3", "Serum study")
    sheet.merge_range("C5:C7", "case")
    sheet.write("C8", "control")
    sheet.merge_range("B9:E9", "Values are in pg/mL")
    book.close()
    data = read(book.filename)
    assert data.samples.to_dict("list") == {"group": ["case", "case", "case", "control"]}
    assert data.values.tolist() == [[row, 2.5] for row in range(4)]


def test_a_label_merged_across_belongs_to_each_column(book, read):
    sheet = add_sheet(book, [["gene", "K1", "K2", "K3", "K4"], ["IL6", 1, 2, 3, 4], ["CRP", 5, 6, 7, 8]], top=1)
    sheet.merge_range("B1:C1", "case")
    sheet.merge_range("D1:E1", "control")
    book.close()
    assert list(read(book.filename).samples["group"]) == ["case", "case", "control", "control"]


def test_a_hidden_sheet_is_read_only_by_name(book, read):
    add_sheet(book, [["sample_id", "IL6"], ["a", 1], ["b", 2]])
    add_sheet(book, [["sample_id", "IL6"], *([f"K{row}", row + 0.5] for row in range(50))], "draft").hide()
    book.close()
    assert read(book.filename).n_samples == 2
    assert read(book.filename, sheet="draft").n_samples == 50
