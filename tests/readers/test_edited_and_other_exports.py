"""Files that people have edited, and exports of programs near the ones that have a description."""

import numpy as np
import pytest
from readers.exports.study import AREAS, COUNTS, GENES, GROUPS, LOGS, SAMPLES, block, long_rows, side_by_side
from readers.vendor_files import ADAT, GCT_2, GCT_3, GDS, OLINK_WIDE

RNG = np.random.default_rng(0)
MANY_AREAS = (RNG.lognormal(12, 2, 40) * RNG.lognormal(0, 0.3, (8, 40))).round(1)
MANY_NAMES = [f"compound {number}" for number in range(40)]
LINEAGES = [f"d__Bacteria|p__Firmicutes|g__G{number}|s__S{number}" for number in range(12)]


def assert_same(data, expected):
    assert data.to_frame().sort_index(axis=1).equals(expected.to_frame().sort_index(axis=1))
    assert data.samples.equals(expected.samples)
    assert (data.format, data.scale) == (expected.format, expected.scale)


def test_a_wide_olink_export_from_right_to_left(read, save):
    reversed_rows = [row if len(row) < 3 else row[::-1] for row in OLINK_WIDE]
    assert_same(read(save(reversed_rows)), read(save(OLINK_WIDE)))


def test_a_column_added_to_a_geo_dataset(read, save):
    assert_same(read(save([[*row, "checked"] for row in GDS])), read(save(GDS)))


@pytest.mark.parametrize("rows", [ADAT, GCT_2, GCT_3])
def test_a_markdown_fence_is_skipped(rows, read, save):
    assert_same(read(save([["```tsv"], *rows, ["```"]])), read(save(rows)))


@pytest.mark.parametrize(
    "rows",
    [
        [*GCT_2[:2], ["Our study"], *GCT_2[2:]],
        [*GCT_2[:3], ["", "", "-", "-"], *GCT_2[3:]],
        [*GCT_2, ["Total", "", 9.5, 8]],
        [*GCT_2[:2], *([*row, "checked"] for row in GCT_2[2:])],
        [GCT_2[0], [2, 5], *GCT_2[2:]],
    ],
)
def test_an_edited_gct(rows, read, save):
    assert_same(read(save(rows)), read(save(GCT_2)))


def test_a_gct_that_may_be_cut_off_or_shifted_is_refused(refusal, save):
    assert "cut off" in refusal(save(GCT_2[:-1]))
    assert "where the values start" in refusal(save([*GCT_2, ["class", "", 0, 1]]))
    assert "where the values start" in refusal(save([*GCT_3[:2], *(row[:2] + row[3:] for row in GCT_3[2:])]))


def test_a_minus_at_the_end(read, save):
    data = read(save("sample,a,b,grade\nS1,1.5-,2,2-\nS2,2.5-,3,3-\nS3,1,4,1\n"))
    assert data.values.tolist() == [[-1.5, 2], [-2.5, 3], [1, 4]]
    assert list(data.samples["grade"]) == ["2-", "3-", "1"]


def test_a_number_in_brackets_is_not_guessed(refusal, save):
    assert "-1.5 or as 1.5" in refusal(save("sample,a,b\nS1,(1.5),2\nS2,(2.5),3\nS3,1,4\n"))


def test_the_only_negative_value_is_a_code(read, save):
    values = AREAS.copy()
    values[:2, 0], values[2, 0] = -9, 1e9
    data = read(save(side_by_side({"gene": GENES}, block("{}", values))))
    np.testing.assert_array_equal(np.isnan(data.values), values == -9)


@pytest.mark.parametrize(
    ("template", "computed"),
    [
        ("{}", {"untreated": MANY_AREAS[:4].mean(axis=0).round(1)}),
        ("{}", {"strongest": MANY_AREAS.max(axis=0)}),
        ("{} Area", {f"Group {k + 1} Area": MANY_AREAS[2 * k : 2 * k + 2].mean(axis=0) for k in range(4)}),
    ],
)
def test_a_column_computed_from_the_samples_is_none(template, computed, read, save):
    data = read(save(side_by_side({"Compound": MANY_NAMES}, block(template, MANY_AREAS), computed)))
    assert list(data.samples.index) == SAMPLES


def test_a_sample_with_an_odd_name_stays(read, save):
    samples = [*SAMPLES[:7], "Hugo"]
    data = read(save(side_by_side({"Compound": MANY_NAMES}, block("{}", MANY_AREAS, samples))))
    assert list(data.samples.index) == samples


@pytest.mark.parametrize(
    ("about", "wanted", "other", "quantity"),
    [
        ({"miRNA": MANY_NAMES}, "{}(norm)", "{}", "norm"),
        ({"Gene": MANY_NAMES}, "{} Log Ratio", "{} Unshared Log Ratio", "Log Ratio"),
        ({"LipidIon": MANY_NAMES, "Class": ["PC", "PE"] * 20}, "Area[s-{n}]", "Height[s-{n}]", "Area"),
    ],
)
def test_each_sample_twice(about, wanted, other, quantity, read, refusal, save):
    path = save(side_by_side(about, block(other, 1.5 * MANY_AREAS), block(wanted, MANY_AREAS)))
    assert repr(quantity) in refusal(path)
    np.testing.assert_array_equal(read(path, quantity=quantity).values, MANY_AREAS)


def test_rows_that_lie_far_apart_are_features(read, save):
    rows = side_by_side({"name": MANY_NAMES, "level": "species"}, block("gut{n}", MANY_AREAS))
    np.testing.assert_array_equal(read(save(rows)).values, MANY_AREAS)


def test_statistics_above_the_features(read, save):
    header, *rows = side_by_side({"Gene": GENES}, block("{}", LOGS))
    above = [[name, *LOGS.mean(axis=1)] for name in ("Mean", "Median", "StdDev")]
    assert list(read(save([header, *above, *rows])).features.index) == GENES


def test_a_long_table_whose_samples_have_a_clinical_heading(read, refusal, save):
    def table(heading):
        return save(long_rows(f"Protein|{heading}|Total Area", lambda i, j: [GENES[j], f"run {i}", AREAS[i, j]]))

    np.testing.assert_array_equal(read(table("Replicate")).values, AREAS)
    assert "--id-column Tissue" in refusal(table("Tissue"))
    np.testing.assert_array_equal(read(table("Tissue"), id_column="Tissue").values, AREAS)


def test_a_label_in_another_case_stays_in_a_long_table(read, save):
    rows = long_rows("sample|group|protein|value", lambda i, j: [SAMPLES[i], GROUPS[i], GENES[j], AREAS[i, j]])
    rows[2][1] = "Case"
    assert list(read(save(rows)).samples["group"]) == GROUPS


@pytest.mark.parametrize(
    ("corner", "mark", "format"), [("#Classification", "|", "kraken"), ("clade_name", ";", "metaphlan")]
)
def test_lineages_are_read_at_one_rank(corner, mark, format, read, save):
    clades = [lineage.replace("|", mark) for lineage in ("d__Bacteria", "d__Bacteria|p__Firmicutes", *LINEAGES)]
    counts = np.column_stack([COUNTS.sum(axis=1), COUNTS.sum(axis=1), COUNTS])
    data = read(save(side_by_side({corner: clades}, block("{}", counts, list("ABCDEFGH")))))
    assert data.format == format
    np.testing.assert_array_equal(data.values, COUNTS)


def test_humann_keeps_the_totals(read, save):
    rows = side_by_side({"# Pathway": ["UNMAPPED", "PWY-1", "PWY-1|g__A.s__B", "PWY-2"]}, block("{}", AREAS[:, :4]))
    np.testing.assert_array_equal(read(save(rows)).values, AREAS[:, [1, 3]])


def test_mothur(read, save):
    otus = {f"Otu{number:03d}": counts for number, counts in enumerate(COUNTS.T)}
    data = read(save(side_by_side({"label": 0.03, "Group": SAMPLES, "numOtus": 12}, otus)))
    assert (list(data.samples.index), list(data.features.index)) == (SAMPLES, list(otus))


def test_somascan_as_a_plain_table(read, save):
    aptamers = {f"seq.{10000 + number}.1": values for number, values in enumerate(AREAS.T)}
    fields = {"SampleId": SAMPLES, "Subarray": [3, 1] * 4, "NormScale_20": LOGS[:, 0] / 20}
    checks = {"SampleType": ["Calibrator", *["Sample"] * 7], "RowCheck": ["PASS", "FLAG"]}
    data = read(save(side_by_side(fields, checks, aptamers)))
    np.testing.assert_array_equal(data.values, AREAS[2:])


def test_nulisa(read, save):
    def row(i, j):
        return [SAMPLES[i], "Sample" if i else "IPC", GENES[j], COUNTS[i, j], LOGS[i, j]]

    data = read(save(long_rows("SampleName|SampleType|Target|UnnormalizedCount|NPQ", row)))
    np.testing.assert_array_equal(data.values, LOGS[1:])
    assert data.scale == "log"


def test_a_luminex_export_cut_inside_a_later_table(refusal, save):
    table = "Location,Sample,IL6,TNF,Total Events\n1,a,1.5,2.5,99\n2,b,3.5,4.5,99\n3,c,5.5,6.5,99\n"
    whole = f"Program,xPONENT\nDataType:,Median\n{table}DataType:,Count\n{table}"
    assert "cut off" in refusal(save(whole[:-8]))


@pytest.mark.parametrize("stray", ["ask Ada", "5"])
def test_a_stray_cell_beside_the_table(stray, read, save):
    data = read(save(f"sample,a,b,,\nS1,1,2,,\nS2,3,4,,\nS3,5,6,,\n,,,,{stray}\n"))
    assert data.values.tolist() == [[1, 2], [3, 4], [5, 6]]


def test_an_empty_column_of_feature_names_is_refused(refusal, save):
    rows = side_by_side({"ID_REF": ""}, block("{}", LOGS), block("{} Detection Pval", LOGS / 1000))
    assert "'ID_REF', is empty" in refusal(save(rows))
