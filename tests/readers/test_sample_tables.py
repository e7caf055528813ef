import numpy as np
import pandas as pd
import pytest

from panelwise.errors import InputError
from panelwise.readers import with_labels


def test_joins_by_id_and_names_the_unmatched(markers, clinic, read):
    table = clinic[::-1].rename(index={"K3": "Z9"})
    data = read(markers, samples=table)
    assert data.samples["stage"].fillna("none").tolist() == ["I", "II", "none", "IV", "I", "II", "III", "IV"]
    assert any("7 of 8" in note and "'K3'" in note and "'Z9'" in note for note in data.notes)


def test_the_id_column_is_found_anywhere(markers, clinic, read, save):
    table = clinic.rename_axis("tube").reset_index()[["age", "group", "tube"]][::-1]
    assert list(read(markers, samples=save(table.to_csv(index=False))).samples["group"]) == list(clinic["group"])


def test_ids_that_r_or_excel_respelled_match_with_a_note(read, save):
    data = read(save("gene,X001,A.1\nTP53,1,2\nEGFR,3,4\n"), samples=save("id,sex\nA-1,F\n1,M\n"))
    assert data.samples["sex"].to_dict() == {"X001": "M", "A.1": "F"}
    assert any("spelled differently" in note for note in data.notes)


def test_ids_that_differ_only_in_zeros_stay_apart(read, save):
    data = read(save("sample,a\n001,1\n01,2\n1,3\n"), samples=save("sample,arm\n1,x\n001,z\n"))
    assert data.samples["arm"].fillna("none").tolist() == ["z", "none", "x"]


def test_ages_are_not_taken_for_numbered_ids(read, refusal, save):
    numbered = save("sample,a\n" + "".join(f"{row},{row}\n" for row in range(1, 60)))
    assert "--match-by-order" in refusal(numbered, samples=save("tube,age,visits\nx,41,3\ny,52,4\n"))


def test_order_is_used_only_on_request(markers, clinic, read, refusal):
    table = clinic.rename(index=lambda name: f"tube {name[1:]}x")
    assert "--match-by-order" in refusal(markers, samples=table)
    assert list(read(markers, samples=table, match_by_order=True).samples["stage"]) == list(clinic["stage"])
    assert "cannot be matched by order" in refusal(markers, samples=table[1:], match_by_order=True)


def test_two_columns_of_ids_are_asked_about(markers, clinic, read, refusal, save):
    path = save(clinic.rename_axis("left").assign(right=clinic.index[::-1]).to_csv())
    assert "--samples-id-column" in refusal(markers, samples=path)
    assert read(markers, samples=path, samples_id_column="right").samples["stage"].iloc[0] == "IV"
    assert "Did you mean 'right'" in refusal(markers, samples=path, samples_id_column="rigth")


def test_a_repeated_id_in_the_sample_table_is_refused(markers, clinic, refusal):
    assert "'K1'" in refusal(markers, samples=clinic.rename(index={"K2": "K1"}))


def test_a_table_of_patients_joins_through_the_table_of_samples(markers, read, save):
    samples = pd.DataFrame({"patient_id": list("aabbccdd")}, markers.index)
    data = read(markers, samples=[save("patient_id,sex\nd,F\nc,M\nb,M\na,F\n"), samples])
    assert "".join(data.samples["sex"]) == "FFMMMMFF"


def test_run_paths_match_their_names(read, save):
    runs = [["Protein", r"D:\raw\a1.raw", "/data/b1.mzML"], ["P1", 1, 2], ["P2", 3, 4]]
    data = read(save(runs), samples=save("file,arm\nb1.mzML,y\na1,x\n"))
    assert data.samples["arm"].to_dict() == {"a1": "x", "b1": "y"}


def test_a_mistyped_column_gets_the_nearest(markers, clinic, read):
    with pytest.raises(InputError, match="Did you mean 'stage'"):
        read(markers, samples=clinic).column("stgae")


@pytest.mark.parametrize("prepare", [lambda frame: frame, pd.DataFrame.reset_index])
def test_a_series_of_labels_joins_on_its_index(prepare, markers, clinic, read):
    data, name = with_labels(read(prepare(markers)), prepare(clinic)["stage"][::-1])
    assert list(data.samples[name]) == list(clinic["stage"])


def test_labels_without_an_index_go_by_position(markers, read):
    data, name = with_labels(read(markers.to_numpy()), np.arange(8))
    assert list(data.samples[name]) == list(range(8))
    with pytest.raises(InputError, match="each of 8 samples"):
        with_labels(data, [1, 2])
    with pytest.raises(InputError, match="to_numpy"):
        with_labels(read(markers), pd.Series(range(8)))


def test_layers_join_by_id(markers, read):
    data = read({"serum": markers, "urine": 2 * markers[["TP53"]][:0:-1]})
    assert list(data.samples.index) == list(markers.index[1:])
    assert list(data.features["layer"]) == ["serum"] * 4 + ["urine"]
    np.testing.assert_array_equal(data.column("urine:TP53"), 2 * data.column("serum:TP53"))


def test_tcga_samples_find_their_patients(read, save):
    matrix = save("gene,TCGA-A1-A0SD-01A,TCGA-A1-A0SE-01A\nTP53,1,2\nEGFR,3,4\n")
    data = read(matrix, samples=save("bcr_patient_barcode,sex\nTCGA-A1-A0SE,F\nTCGA-A1-A0SD,M\n"))
    assert list(data.samples["sex"]) == ["M", "F"]


def test_merged_headings_above_the_names(read, save):
    table = save("Clinic\n,Demographics,,Outcome\nid,age,sex,dead\ns1,5,M,1\ns2,6,F,0\nAll ages in years\n")
    data = read(save("id,a\ns1,1\ns2,2\n"), samples=table)
    assert data.samples.to_dict("list") == {"age": [5, 6], "sex": ["M", "F"], "dead": [1, 0]}


def test_a_sample_table_without_a_header_is_refused(markers, clinic, refusal, save):
    assert "column names" in refusal(markers, samples=save(clinic.to_csv(header=False)))
