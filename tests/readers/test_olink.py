import numpy as np
import pandas as pd
import pytest
from readers import vendor_files as files

from panelwise import readers

NAN = np.nan


@pytest.fixture
def explore():
    """Three samples and a control, by three assays. The value is ten times the sample's number plus the assay's."""
    assays = [("IL6", "P05231"), ("IL12A_IL12B", "P29459_P29460"), ("NTproBNP", "NTproBNP")]
    rows = [
        (f"s{i}", "SAMPLE" if i < 4 else "PLATE_CONTROL", f"OID4000{j}", uniprot, assay, 10.0 * i + j, "PASS", "PASS")
        for i in (1, 2, 3, 4)
        for j, (assay, uniprot) in enumerate(assays)
    ]
    columns = ["SampleID", "SampleType", "OlinkID", "UniProt", "Assay", "NPX", "AssayQC", "SampleQC"]
    return pd.DataFrame(rows, columns=columns)


def test_a_failed_sample_is_left_out_and_a_failed_block_is_missing(explore, read):
    explore.loc[explore["NPX"].isin([20, 21, 22, 31]), "SampleQC"] = "FAIL"
    data = read(explore)
    np.testing.assert_array_equal(data.values, [[10, 11, 12], [30, NAN, 32]])
    assert list(data.samples["QC"]) == ["pass", "warning"]
    assert any("failed Olink's QC: 's2'" in note for note in data.notes)
    assert read(explore, keep_controls=True).values.ravel().tolist() == list(explore["NPX"])


def test_an_assay_with_a_warning_is_left_out_where_it_has_one(explore, read):
    explore.loc[explore["NPX"].isin([10, 20, 30, 22]), "AssayQC"] = "WARN"
    data = read(explore)
    np.testing.assert_array_equal(data.values, [[11, 12], [21, NAN], [31, 32]])
    assert any("'IL6'" in note for note in data.notes)
    needed = readers.read(explore, expected_features=["OID40000"])
    assert list(needed.column("IL6")) == [10, 20, 30]
    assert list(needed.features["flag"] != "") == [True, False, False]


def test_an_excluded_assay_is_no_warning_about_the_sample(explore, read):
    explore.loc[explore["Assay"] == "IL6", "SampleQC"] = "EXCLUDED"
    assert set(read(explore).samples["QC"]) == {"pass"}


def test_what_olink_gave_no_values_is_left_out_and_counted(explore, read):
    explore.loc[explore["SampleID"] == "s2", ["NPX", "SampleQC"]] = [NAN, "WARN"]
    explore.loc[explore["Assay"] == "IL6", ["NPX", "AssayQC"]] = [NAN, "EXCLUDED"]
    data = read(explore)
    assert data.values.tolist() == [[11, 12], [31, 32]]
    assert "failed Olink's QC: 's2'" in " ".join(data.notes) and "without values 1" in " ".join(data.notes)
    assert readers.read(explore, expected_features=["OID40000"]).n_features == 3


def test_the_type_of_a_sample_decides_over_its_id(explore, read):
    explore["SampleID"] = explore["SampleID"].replace({"s1": "Control_Sample_1"})
    assert list(read(explore).samples.index) == ["Control_Sample_1", "s2", "s3"]
    assert list(read(explore.drop(columns="SampleType")).samples.index) == ["s2", "s3", "s4"]


def test_explore_names_its_assays_by_gene(explore, read):
    data = read(explore)
    assert data.genes() == [["IL6"], ["IL12A", "IL12B"], []]
    assert list(data.features["uniprot"]) == ["P05231", "P29459;P29460", ""]


def test_the_genes_of_target_assays_come_from_their_accessions(read, save):
    head = [["Assay", "TF", "IL-1ra", "NEW"], ["Uniprot ID", "P13726", "P18510", "Q00000"]]
    data = read(save([*head, ["OlinkID", "OID00401", "OID00402", "OID00403"], ["s1", 1, 2, 3]]))
    assert data.genes() == [["F3"], ["IL1RN"], []]
    assert data.column("IL-1ra").name == data.column("IL1RN").name == "OID00402"


def test_raw_ct_values_are_not_taken_for_npx(explore, read, save):
    wide = [["Ct data"] if row == ["NPX data"] else row for row in files.OLINK_WIDE]
    for source in (explore.rename(columns={"NPX": "Ct"}), save(wide)):
        data = read(source)
        assert (data.format, data.assay, data.features["ct"].all()) == ("olink", "Olink Ct", True)
        assert any("Export NPX" in note for note in data.notes)
    assert read(explore).assay == read(save(files.OLINK_WIDE)).assay == "Olink NPX"


def test_a_wide_export_warns_of_an_assay_plate_by_plate(read, save):
    rows = files.rows("""
Quantified data
Assay      | IL6    | TNF    | Plate ID | QC Warning
Uniprot ID | P05231 | P01375 | |
Unit       | pg/mL  | pg/mL  | |
Panel 1 | 1 | 2 | one | Pass
Block 2 | 3 | 4 | two | Pass
s3      | 5 | 6 | two | Fail
Assay warning | Pass | Pass    | one |
Assay warning | Pass | Warning | two |
""")
    data = read(save(rows))
    assert (list(data.samples.index), data.scale) == (["Panel 1", "Block 2"], "linear")
    np.testing.assert_array_equal(data.values, [[1, 2], [3, NAN]])


def test_remarks_around_a_wide_export_are_no_samples(read, save):
    rows = [[*(row + [""] * 5)[:5], "seen"] for row in files.OLINK_WIDE[2:9]]
    data = read(save([*rows, ["Run on 3 May"]]))
    assert (list(data.samples.index), list(data.features.index)) == (["s1", "s2"], ["OID1", "OID2"])


def test_two_wide_exports_in_one_file_are_refused(refusal, save):
    assert "several Olink exports" in refusal(save(files.OLINK_WIDE * 2))
