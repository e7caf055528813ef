import csv
import gzip
import io
import zipfile

import numpy as np
import pandas as pd
import pytest

from panelwise import readers
from panelwise.dataset import as_levels


def zipped(**members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


def workbook(frame, **options):
    packed = io.BytesIO()
    frame.to_excel(packed, engine="xlsxwriter", **options)
    return packed.getvalue()


def from_r(frame, separator):
    """As write.table does: all text in quotes, NA for gaps, and no name over the row names."""
    text = frame.to_csv(sep=separator, index_label=False, quoting=csv.QUOTE_NONNUMERIC, na_rep="NA")
    return text.replace('"NA"', "NA")


def european(frame):
    return frame.to_csv(sep=";", decimal=",")


SAVED_AS = {
    "clean": lambda frame: frame.to_csv(),
    "tabs": lambda frame: frame.to_csv(sep="\t"),
    "windows": lambda frame: frame.to_csv(lineterminator="\r\n").encode("cp1252"),
    "old mac": lambda frame: frame.to_csv(lineterminator="\r"),
    "byte-order mark": lambda frame: frame.to_csv().encode("utf-8-sig"),
    "utf-16": lambda frame: frame.to_csv(sep="\t").encode("utf-16"),
    "european": european,
    "separator line": lambda frame: "sep=;\n" + european(frame),
    "quoted decimal commas": lambda frame: frame.to_csv(decimal=","),
    "thousands": lambda frame: frame.to_csv(float_format="{:,.2f}".format),
    "all quoted": lambda frame: frame.to_csv(quoting=csv.QUOTE_ALL),
    "write.csv": lambda frame: frame.rename_axis("").to_csv(quoting=csv.QUOTE_NONNUMERIC),
    "write.csv, rows counted": lambda frame: frame.reset_index().to_csv(quoting=csv.QUOTE_NONNUMERIC),
    "write.table": lambda frame: from_r(frame, " "),
    "write.table, tabs": lambda frame: from_r(frame, "\t"),
    "title": lambda frame: "Serum study, batch 2\n\n" + frame.to_csv(),
    "padded title": lambda frame: "Serum study,,,,\n,,,,\n" + frame.to_csv(),
    "comments": lambda frame: "# exported today\n# by the core facility\n" + frame.to_csv(),
    "empty rows": lambda frame: frame.to_csv().replace("\n", "\n\n,,,\n"),
    "empty columns": lambda frame: frame.to_csv(lineterminator="\n").replace("\n", ",,\n"),
    "no last newline": lambda frame: frame.to_csv().rstrip("\n"),
    "gzip": lambda frame: gzip.compress(frame.to_csv().encode()),
    "zip": lambda frame: zipped(table=frame.to_csv(), README="Thank you for your order."),
    "gzip of a zip": lambda frame: gzip.compress(zipped(table=frame.to_csv())),
    "workbook": workbook,
    "workbook with margins": lambda frame: workbook(frame, startrow=3, startcol=2),
    "workbook in a zip": lambda frame: zipped(book=workbook(frame)),
    "parquet": lambda frame: frame.to_parquet(),
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_every_way_of_saving_reads_alike(way, markers, clinic, read, save, assert_holds):
    data = read(save(SAVED_AS[way](clinic.join(markers))))
    assert_holds(data, markers)
    assert list(data.samples["group"]) == list(clinic["group"])
    np.testing.assert_array_equal(data.samples["age"], clinic["age"])


@pytest.mark.parametrize("way", SAVED_AS)
def test_every_way_of_saving_reads_alike_with_samples_in_columns(way, markers, clinic, read, save, assert_holds):
    assert_holds(read(save(SAVED_AS[way](markers.T.rename_axis("gene"))), samples=clinic), markers)


@pytest.mark.parametrize("columns", [["group"], ["group", "age"]])
@pytest.mark.parametrize("way", SAVED_AS)
def test_every_way_of_saving_a_sample_table_reads_alike(way, columns, markers, clinic, read, save):
    data = read(markers, samples=save(SAVED_AS[way](clinic[columns][::-1])))
    assert data.samples[columns].to_csv() == clinic[columns].to_csv()


def test_utf8_is_not_taken_for_a_windows_code_page(read, save):
    rows = [["gene", "P01", "P02"], ["β-alanine", "−1.5", 2], ["IL-6", 3, 4]]
    assert read(save(rows)).to_frame()["β-alanine"].tolist() == [-1.5, 2]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["5’-AMP", "IL–6", "µ(#1)", "±°C", "Größe€"])
def test_signs_that_look_like_no_language_are_kept(name, encoding, read, save):
    assert list(read(save(f"sample,{name},b\ns1,1,2\ns2,3,4\n".encode(encoding))).features.index) == [name, "b"]


def test_ids_and_names_stay_text(read, save):
    data = read(save("id,NA,NaN,007\n001,1,2,3\n1-A,4,5,6\n1e5,7,8,9\n NA ,1,1,1\n1.10,2,2,2\n"), orientation="rows")
    assert list(data.samples.index) == ["001", "1-A", "1e5", "NA", "1.10"]
    assert list(data.features.index) == ["NA", "NaN", "007"]


def test_genes_called_na_stay_in_the_first_column(read, save):
    data = read(save("gene,a,b\nNA,1,2\nNaN,3,4\n2-Sep,5,6\nTP53,7,8\nTP53,9,0\n"))
    assert list(data.features.index) == ["NA", "NaN", "2-Sep", "TP53", "TP53 (2)"]
    assert any("'2-Sep'" in note and "Excel" in note for note in data.notes)


def test_two_samples_with_one_id_are_refused(markers, refusal, save):
    twice = markers.rename(index={"K2": "K1"})
    assert "'K1'" in refusal(save(twice.to_csv()))
    assert "'K1'" in refusal(save(twice.T.rename_axis("gene").to_csv()))


@pytest.mark.parametrize("word", ["NA", "n/a", "--", "[Not Available]", "<LOD", "Filtered", "#DIV/0!", "-Inf", "N.D."])
def test_words_for_missing_leave_a_column_numeric(word, read, save):
    data = read(save(f"sample,a,b\ns1,{word},1\ns2,{word},2\ns3,3.5,3\n"))
    np.testing.assert_array_equal(data.values, [[np.nan, 1], [np.nan, 2], [3.5, 3]])
    assert readers.describe(data)["n_missing"] == 2


def test_other_words_are_refused_until_declared(read, refusal, save):
    path = save("sample,a,b\ns1,clotted,1\ns2,2,-999\ns3,3,3\n")
    assert all(part in refusal(path) for part in ("'clotted'", "'s1'", "'a'", "--missing"))
    np.testing.assert_array_equal(read(path, missing=["Clotted", -999]).values, [[np.nan, 1], [2, np.nan], [3, 3]])


def test_a_mark_that_could_be_either_is_asked_about(read, refusal, save):
    path = save([["sample", "a", "b"], ["s1", "1,234", 5], ["s2", "2,500", 6]])
    assert "--decimal" in refusal(path)
    assert read(path, decimal="comma").values[0, 0] == 1.234
    assert read(path, decimal="point").values[0, 0] == 1234


def test_a_label_row_and_annotation_columns(read, save):
    rows = [
        ["Metabolite", "m/z", "Description", "a1", "a2", "b1", "b2"],
        ["Label", "", "", "ill", "ill", "well", "well"],
        ["ala", 90.05, "alanine", 1, 2, 3, 4],
        ["gly", 76.04, "glycine", 5, 6, 7, 8],
    ]
    data = read(save(rows))
    assert data.to_frame().to_dict("list") == {"ala": [1, 2, 3, 4], "gly": [5, 6, 7, 8]}
    assert list(data.samples["Label"]) == ["ill", "ill", "well", "well"]
    assert list(data.features["name"]) == ["alanine", "glycine"]


def test_a_row_of_groups_above_the_sample_names(read, save):
    data = read(save([["", *"AAABBB"], ["gene", *"uvwxyz"], ["TP53", *range(6)], ["EGFR", *range(6)]]))
    assert data.samples["group"].to_dict() == dict(zip("uvwxyz", "AAABBB", strict=True))


def test_feature_names_need_not_be_the_first_column(markers, clinic, read, refusal, save, assert_holds):
    table = markers.T.assign(gene=markers.columns)
    assert_holds(read(save(table.to_csv(index=False))), markers)
    assert "--id-column" in refusal(save(markers.T.to_csv(index=False)), samples=clinic)


def test_an_ambiguous_orientation_is_asked_about(read, refusal, save):
    path = save(",ab,cd,ef\ngh,1,2,3\nij,4,5,6\n")
    assert "--orientation" in refusal(path)
    assert read(path, orientation="columns").values.tolist() == [[1, 4], [2, 5], [3, 6]]
    assert readers.read(path, expected_features=["cd"]).values.tolist() == [[1, 2, 3], [4, 5, 6]]


def test_clinical_columns_are_features_only_on_request(read, save):
    path = save("id,Age,OS_days,_site,sex,HLA class I,CRP\na,50,300,1,M,1,2\nb,60,200,2,F,3,4\n")
    assert list(read(path).features.index) == ["HLA class I", "CRP"]
    asked = read(path, features=["age", "sex"], annotations="CRP")
    assert asked.to_frame().to_dict("list") == {"HLA class I": [1, 3], "Age": [50, 60], "sex": [1, 0]}


def test_efs_is_a_gene_among_genes(read):
    genes = pd.DataFrame(np.ones((2, 1200))).add_prefix("G").assign(EFS=[1, 2])
    assert "EFS" in read(genes).features.index
    assert "EFS" in read(genes.iloc[:, -5:]).samples


def test_mutation_calls_are_features(read, save):
    text = "Grade,Case_ID,IDH1,TP53,Race\nLGG,a,MUTATED,NOT_MUTATED,white\nGBM,b,--,NOT_MUTATED,asian\n"
    data = read(save(text + "GBM,c,NOT_MUTATED,NOT_MUTATED,white\n"))
    np.testing.assert_array_equal(data.values, [[1, 0], [np.nan, 0], [0, 0]])
    assert (list(data.samples.index), list(data.samples)) == (["a", "b", "c"], ["Grade", "Race"])


@pytest.mark.parametrize("units", [",,mg/L,mg/L,mM,mM", ",,-,-,-,-"])
def test_units_totals_and_footnotes_are_no_samples(units, markers, clinic, read, save, assert_holds):
    header, *rows = clinic[["group"]].join(markers).to_csv().splitlines()
    assert_holds(read(save("\n".join([header, units, *rows, "Total,,1,2,3,4", "Measured in May"]))), markers)


def test_qc_samples_are_left_out_and_counted(read, save):
    text = "sample,Disease,a,b\ns1,control,1,2\nQC_01,,1,2\ns2,Pooled QC,1,2\nBlank 2,,0,0\ns3,buffer,3,4\n"
    data = read(save(text))
    assert list(data.samples.index) == ["s1", "s3"]
    assert any("Left out 3 control samples" in note for note in data.notes)
    assert read(save(text), keep_controls=True).n_samples == 5


def test_line_breaks_and_quotes_inside_cells(read, save):
    data = read(save('id,remark,a\ns1,"one\ntwo, three\nfour",1\ns2,a 5" tube,2\ns3,"said ""no""",3\n'))
    assert list(data.samples["remark"]) == ["one two, three four", 'a 5" tube', 'said "no"']
    assert data.values.ravel().tolist() == [1, 2, 3]


def test_the_sheet_of_measurements_is_found_or_asked_about(markers, clinic, read, refusal, tmp_path, assert_holds):
    path = tmp_path / "study.xlsx"
    with pd.ExcelWriter(path, engine="xlsxwriter") as book:
        clinic.to_excel(book, sheet_name="Clinic")
        markers.to_excel(book, sheet_name="Raw")
    assert_holds(read(path), markers)
    assert list(read(path, samples=path, samples_sheet="clinic").samples["stage"]) == list(clinic["stage"])
    with pd.ExcelWriter(path, engine="xlsxwriter") as book:
        markers.to_excel(book, sheet_name="Raw")
        (markers * 2).to_excel(book, sheet_name="Scaled")
    assert "--sheet" in refusal(path)
    assert "Did you mean 'Scaled'" in refusal(path, sheet="Scalde")
    assert_holds(read(path, sheet="Scaled"), markers * 2)


def test_one_of_several_files_in_a_zip_is_named(markers, read, refusal, save, assert_holds):
    path = save(zipped(raw=markers.to_csv(), scaled=(markers * 2).to_csv()))
    assert "--sheet" in refusal(path)
    assert_holds(read(path, sheet="scaled"), markers * 2)


def test_spellings_of_a_label_are_merged_and_unknowns_are_missing():
    levels, notes = as_levels(pd.Series(["M", "m ", "F", "M", "unknown", "", None], name="sex"))
    assert levels.tolist() == ["M", "M", "F", "M", None, None, None]
    assert notes == ["In 'sex', 'm' counted as 'M'."]


def test_a_column_that_counts_the_rows_is_no_feature(read, save):
    data = read(save("Nr,X,group,a\n" + "".join(f"{row:03},{row},{row % 2},{row}.5\n" for row in range(12))))
    assert (data.samples.index[1], list(data.features.index)) == ("001", ["a"])


def test_a_column_with_few_numbers_is_pointed_out(read, save):
    data = read(save("sample,a,b\ns1,low,1\ns2,low,2\ns3,3,3\n"))
    assert any("few cells" in note and "'a'" in note for note in data.notes)


def test_a_sheet_with_stored_and_typed_numbers(markers, read, save):
    doses = pd.DataFrame({"dose": [1.234, "2,5"] * 4}, markers.index)
    assert list(read(markers, samples=save(workbook(doses))).samples["dose"]) == [1.234, 2.5] * 4


def test_a_column_of_numbers_can_be_declared_to_describe_the_features(read, save):
    data = read(save("gene,score,a,b\nTP53,9,1,2\nEGFR,8,3,4\n"), annotations="score")
    assert data.to_frame()["EGFR"].to_dict() == {"a": 3, "b": 4}
