import datetime

import numpy as np
import pytest
import somadata
import xlsxwriter

from panelwise import readers
from panelwise.readers import demo_path

SEQ_IDS = ("3000-1", "10336-3", "2567-5")


def adat(seq_ids=SEQ_IDS, checks=("PASS", "PASS", "PASS"), header=(), last_name="Leptin"):
    aptamers = {
        "SeqId": seq_ids,
        "TargetFullName": ["Albumin", "Insulin", last_name],
        "ColCheck": ["PASS", "FLAG", "PASS"],
    }
    return [
        ["^HEADER"],
        *header,
        ["^TABLE_BEGIN"],
        *(["", "", "", field, *cells] for field, cells in aptamers.items()),
        ["SampleId", "SampleType", "RowCheck"],
        ["c", "Calibrator", "FLAG", "", 100, 100, 100],
        *([f"s{row}", "Sample", check, "", 100 + row, 200, 300] for row, check in enumerate(checks)),
    ]


def test_samples_that_fail_the_row_check_are_left_out(read, refusal, save):
    path = save(adat(checks=["PASS", "FLAG", ""]))
    data = read(path)
    assert data.column("3000-1").to_dict() == {"s0": 100, "s2": 102}
    assert any("RowCheck: 's1'" in note for note in data.notes)
    assert list(read(path, keep_controls=True, where="SampleType=Sample").samples.index) == ["s0", "s1", "s2"]
    path = save(adat(checks=["FLAG"]))
    assert "--keep-controls" in refusal(path)
    assert "s0" in read(path, keep_controls=True).samples.index


def test_aptamers_that_fail_the_column_check_are_marked(read, save):
    assert list(read(save(adat())).features["flag"] != "") == [False, True, False]


def test_internal_aptamers_are_left_out_unless_a_panel_needs_them(read, save):
    path = save(adat(last_name="Internal Use Only"))
    assert list(read(path).features.index) == ["3000-1", "10336-3"]
    assert tuple(readers.read(path, expected_features=["2567-5"]).features.index) == SEQ_IDS


@pytest.mark.parametrize(
    ("header", "assay"),
    [
        ([], None),
        ([["!AssayVersion", "V4"]], "SomaScan v4.0"),
        ([["!AssayVersion", "v4.1"], ["StudyMatrix", "EDTA Plasma"]], "SomaScan v4.1, plasma"),
        ([["!AssayVersion", "v5.0"], ["SignalSpace", "v4.1"], ["!StudyMatrix", "Serum"]], "SomaScan v4.1, serum"),
    ],
)
def test_the_assay_is_the_version_that_the_values_are_in(header, assay, read, save):
    assert read(save(adat(header=header))).assay == assay


def test_a_seq_id_is_the_same_with_and_without_its_version(read, save):
    old = save(adat([f"{seq_id}_3" for seq_id in SEQ_IDS]))
    assert tuple(read(old).features.index) == SEQ_IDS
    assert read(old).column("10336-3_3").name == "10336-3"
    assert read(old, exclude="10336-3_3").n_features == 2
    for path in (old, save(adat())):
        found = readers.read(path, expected_features=["10336-3_3", "seq.2567.5"])
        assert list(found.features.index) == ["3000-1", "10336-3_3", "seq.2567.5"]


def test_two_versions_of_one_aptamer_keep_their_own_ids(read, save):
    ids = ["3000-1_1", "3000-1_2", "2567-5_1"]
    assert list(read(save(adat(ids))).features.index) == ids


def test_seq_ids_that_excel_made_dates(read, save, tmp_path):
    assert any("into dates: 'Jan-00'" in note for note in read(save(adat(["Jan-00", *SEQ_IDS[1:]]))).notes)
    with xlsxwriter.Workbook(tmp_path / "adat.xlsx", {"default_date_format": "mmm-yy"}) as book:
        sheet = book.add_worksheet()
        for place, row in enumerate(adat([datetime.date(3000, 1, 1), *SEQ_IDS[1:]])):
            sheet.write_row(place, 0, row)
    assert tuple(read(tmp_path / "adat.xlsx").features.index) == SEQ_IDS


def test_a_column_that_was_added_after_the_aptamers(read, save):
    rows = adat()
    added = ["Age", "", 50, 60, 70]
    data = read(save([*rows[:5], *([*(row + [""] * 7)[:7], cell] for row, cell in zip(rows[5:], added, strict=True))]))
    assert (tuple(data.features.index), list(data.samples["Age"])) == (SEQ_IDS, [50, 60, 70])


def test_the_table_without_the_lines_above_it(read, save):
    assert read(save(adat()[2:])).to_frame().equals(read(save(adat())).to_frame())


def test_the_demo_agrees_with_the_vendors_reader(read):
    theirs = somadata.read_adat(str(demo_path()))
    everything = read(demo_path(), keep_controls=True)
    np.testing.assert_allclose(everything.values, theirs.to_numpy(dtype=float), rtol=1e-14)
    assert list(everything.features["gene"]) == list(theirs.columns.get_level_values("EntrezGeneSymbol").str.strip())
    ours = read(demo_path())
    passed = theirs.pick_on_meta(axis=0, name="SampleType", values=["Sample"]).pick_on_meta(0, "RowCheck", ["PASS"])
    assert list(ours.samples.index) == list(passed.index.get_level_values("SampleId"))
    assert read(theirs).to_frame().equals(ours.to_frame())
    assert read(theirs).assay == ours.assay == "SomaScan v4.0, plasma"
