import numpy as np
import pytest
from readers import vendor_files as files
from readers.saving import SAVED_AS, as_text

NAN = np.nan
# Format, scale, samples, features with their genes, and values.
READINGS = {
    "ADAT": ("adat", "linear", "001 002", {"8468-19": "KLK3", "3032-11": "CGA"}, [[900.5, 100.1], [200.5, 800.2]]),
    "OLINK_LONG": ("olink", "log", "s1 s2", {"OID1": "IL6", "OID2": "IL6"}, [[1.5, -2.5], [NAN, 4.5]]),
    "OLINK_WIDE": ("olink", "log", "s1 s2", {"OID1": "IL6", "OID2": "TNF"}, [[1.5, -2.5], [NAN, 4.5]]),
    "MAXQUANT": ("maxquant", "linear", "a b", {"P1;P2": "TP53", "P3": "EGFR"}, [[1100, 3100], [NAN, 4100]]),
    "DIANN": ("diann", "linear", "a b", {"P1": "TP53", "P3": "EGFR"}, [[1100.5, 3100], [NAN, 4100]]),
    "GCT_2": ("gct", None, "a b", {"1_at": "TP53", "2_at": "EGFR"}, [[1.5, 3], [-2, 4]]),
    "GCT_3": ("gct", None, "a b", {"1_at": "TP53", "2_at": "EGFR"}, [[1.5, 3], [-2, 4]]),
    "SERIES": ("geo_series", None, "GSM1 GSM2", {"1": "", "2": ""}, [[1.5, 3], [NAN, 4]]),
    "GDS": ("geo_gds", "log", "GSM1 GSM2 GSM3", {"1_at": "TP53", "2_at": "EGFR"}, [[1.5, 3], [NAN, 4], [2, 5]]),
    "CBIOPORTAL": ("cbioportal", None, "a-01 b-01", {"TP53": "TP53", "1956": ""}, [[1.5, 3], [NAN, 4]]),
    "MWTAB": ("mwtab", None, "b a", {"alanine": "", "glycine": ""}, [[1.5, 3], [NAN, 4]]),
}


@pytest.mark.parametrize("way", SAVED_AS)
@pytest.mark.parametrize("name", READINGS)
def test_reading(name, way, read, save):
    data = read(save(SAVED_AS[way](files.EVERY[name])))
    format, scale, samples, genes, values = READINGS[name]
    assert (data.format, data.scale, list(data.samples.index)) == (format, scale, samples.split())
    assert dict(zip(data.features.index, map("".join, data.genes()), strict=True)) == genes
    np.testing.assert_array_equal(data.values, values)


@pytest.mark.parametrize(
    ("name", "shape"),
    [("ADAT", (3, 3)), ("OLINK_LONG", (3, 3)), ("MAXQUANT", (2, 4)), ("DIANN", (2, 3)), ("GCT_2", (2, 3))],
)
def test_controls_are_counted_or_kept(name, shape, read, save):
    path = save(files.EVERY[name])
    assert any(note.startswith("Left out") for note in read(path).notes)
    assert read(path, keep_controls=True).values.shape == shape


@pytest.mark.parametrize(
    ("name", "annotations"),
    [
        ("ADAT", {"Sex": ["M", "F"]}),
        ("OLINK_LONG", {"PlateID": ["one", "two"], "QC": ["pass", "warning"]}),
        ("OLINK_WIDE", {"PlateID": ["one", "one"], "QC": ["pass", "warning"]}),
        ("GCT_3", {"dose": [10, -1]}),
        ("SERIES", {"sex": ["M", "F"], "age": [50, -1]}),
        ("GDS", {"disease state": ["normal", "tumour", "tumour"]}),
        ("MWTAB", {"Disease": ["no", "yes"], "Age": [-1, 50]}),
    ],
)
def test_sample_annotations(name, annotations, read, save):
    assert read(save(files.EVERY[name])).samples[list(annotations)].fillna(-1).to_dict("list") == annotations


@pytest.mark.parametrize("name", ["ADAT", "OLINK_LONG"])
def test_the_format_names_the_subject(name, read, save):
    assert read(save(files.EVERY[name])).subject == "Subject"


@pytest.mark.parametrize("name", ["ADAT", "OLINK_LONG", "MAXQUANT", "DIANN", "GCT_2", "SERIES", "GDS", "MWTAB"])
def test_a_file_cut_off_in_its_values_is_refused(name, refusal, save):
    text = as_text(files.EVERY[name])
    marks = {"ADAT": "200.5", "OLINK_LONG": "two", "MAXQUANT": "3100", "DIANN": "Receptor", "MWTAB": "glycine"}
    assert "cut off" in refusal(save(text[: text.rindex(marks.get(name, "\t3")) + 2]))


@pytest.mark.parametrize("name", ["ADAT", "OLINK_WIDE", "GCT_2", "GCT_3", "SERIES", "GDS", "MWTAB"])
def test_a_title_above_the_file_changes_nothing(name, read, save):
    data = read(save([["Our pilot study"], [], *files.EVERY[name]]))
    assert data.format == READINGS[name][0]
    np.testing.assert_array_equal(data.values, READINGS[name][-1])


def test_an_older_wide_olink_export_with_a_column_added(read, save):
    rows = [[*row, "arm" * (row[0] == "Assay")] for row in files.OLINK_WIDE[2:5]]
    data = read(save([*rows, files.OLINK_WIDE[-2] + [""], files.OLINK_WIDE[7] + ["x"], files.OLINK_WIDE[8] + ["y"]]))
    assert data.to_frame()["TNF"].to_dict() == {"s1": -2.5, "s2": 4.5}
    assert list(data.samples["arm"]) == ["x", "y"]


def test_an_olink_sample_run_twice_is_refused_or_averaged(read, refusal, save):
    path = save([*files.OLINK_LONG, [*files.OLINK_LONG[1][:-2], "2.5", "a"]])
    assert "'s1'" in refusal(path)
    assert read(path, average_replicates="SampleID").values[0].tolist() == [2, -2.5]


def test_maxquant_quantities(read, refusal, save):
    path = save(files.MAXQUANT)
    assert read(path, quantity="intensity").values.tolist() == [[1000, 3000], [2000, 4000]]
    assert "'LFQ intensity', 'Intensity'" in refusal(path, quantity="iBAQ")


def test_maxquant_values_that_were_logged_are_not_called_linear(read, save):
    assert read(save([["Protein IDs", "LFQ intensity a", "LFQ intensity b"], ["P1", 21.5, 23]])).scale is None


@pytest.mark.parametrize(
    ("rows", "remedy"),
    [
        ([["Sequence", "PEP", "Intensity a", "Protein group IDs"], ["AAK", 0.1, 5, 0]], "proteinGroups.txt"),
        ([["Run", "Protein.Group", "PG.MaxLFQ"], ["a", "P1", 5]], "pg_matrix.tsv"),
        ([["Hugo_Symbol", "Start", "Tumor_Sample_Barcode"], ["TP53", 5, "a"]], "MAF"),
        ([*files.SERIES[:7], files.SERIES[-1]], "--samples"),
    ],
)
def test_a_neighbouring_file_gets_directions(rows, remedy, refusal, save):
    assert remedy in refusal(save(rows))


def test_a_series_matrix_labels_its_supplementary_counts(read, save):
    series = save([*files.SERIES[:7], files.SERIES[-1]])
    data = read(save(",right,left\nTP53,1,2\nEGFR,3,4\n"), samples=series)
    assert data.samples["sex"].to_dict() == {"right": "F", "left": "M"}


@pytest.mark.parametrize("labels", ["ALL AML", "0 1", "x y"])
def test_cls_goes_by_position(labels, read, save):
    data = read(save(files.GCT_2), samples=save(f"2 2 1\n# ALL AML\n{labels}\n"))
    assert list(data.samples["class"]) == ["ALL", "AML"]


def test_a_cls_of_another_length_is_refused(refusal, save):
    assert "3 samples" in refusal(save(files.GCT_2), samples=save("3 2 1\n# ALL AML\n0 1 1\n"))


def test_a_cbioportal_study_folder(read, save):
    matrix, comments = save(files.CBIOPORTAL, "data_mrna.txt"), [["#a", "b"]] * 4
    save([*comments, ["PATIENT_ID", "SAMPLE_ID"], ["b", "b-01"], ["a", "a-01"]], "data_clinical_sample.txt", matrix)
    save([*comments, ["PATIENT_ID", "SEX"], ["b", "Male"], ["a", "Female"]], "data_clinical_patient.txt", matrix)
    save("datatype: Z-SCORE\ndata_filename: data_mrna.txt\n", "meta_mrna.txt", matrix)
    data = read(matrix)
    assert (list(data.samples["SEX"]), data.subject, data.scale) == (["Female", "Male"], "PATIENT_ID", "log")
    assert len(data.sources) == 3


def test_an_untargeted_mwtab_finds_its_results_file(read, refusal, save):
    study = save([*files.MWTAB[:7], ["#MS"], ["MS:MS_RESULTS_FILE", "results.txt", "UNITS:area"], ["#END"]])
    assert "results.txt" in refusal(study)
    save([["mz_rt", " a", " b"], ["90.05_1.2", 1, 2]], "results.txt", study)
    assert read(study).samples["Disease"].to_dict() == {"a": "yes", "b": "no"}


def test_mwtab_factors_may_hold_their_own_separators(read, save):
    text = as_text(files.MWTAB).replace("Disease:yes\tAge=50", "Time:12:00 | Fat:PC 16:0\tFile=a=50%.raw")
    found = read(save(text)).samples.loc["a", ["Time", "Fat", "File"]]
    assert list(found) == ["12:00", "PC 16:0", "a=50%.raw"]


@pytest.mark.parametrize("name", ["OLINK_LONG", "MAXQUANT", "DIANN", "CBIOPORTAL"])
def test_a_retyped_header_and_a_row_of_totals_change_nothing(name, read, save):
    header, *rows = files.EVERY[name]
    data = read(save([[cell.upper() for cell in header], *rows, ["Total", *[""] * (len(header) - 2), 99]]))
    assert data.format == READINGS[name][0]
    np.testing.assert_array_equal(data.values, READINGS[name][-1])
