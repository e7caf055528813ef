"""Real exports of instruments and programs, and small made-up ones that once were misread."""

import pytest

MORE, CASES = "data/formats/more", "cases/reading"

# Folder, file, its sample sheet, the shape without controls, and the scale.
READINGS = [
    (MORE, "biocrates_q500.xlsx", None, (74, 862), "linear"),
    (MORE, "featureCounts_a.txt", None, (8, 20935), None),
    (MORE, "fragpipe_combined_protein.tsv", None, (20, 1707), "linear"),
    (MORE, "luminex_xponent.csv", None, (84, 30), "linear"),
    (MORE, "metabolon_v1.1.xlsx", None, (100, 100), "linear"),
    (MORE, "metabolon_v2.xlsx", None, (10, 8), "linear"),
    (MORE, "metaphlan_merged.txt", None, (80, 396), "linear"),
    (MORE, "msdial_lcms.txt", None, (4, 230), "linear"),
    (MORE, "mzmine_quant.csv", "mzmine_metadata.txt", (12, 3726), "linear"),
    (MORE, "nanostring_counts.csv", "nanostring_samples.csv", (42, 451), "counts"),
    (MORE, "nightingale_v2.xlsx", None, (50, 15), "linear"),
    (MORE, "pd24_Proteins.txt.gz", None, (27, 1286), "linear"),
    (MORE, "qiime_feature-table.tsv", "qiime_metadata.tsv", (125, 990), "counts"),
    (MORE, "qpcr_long.txt", None, (64, 20), "log"),
    (MORE, "qpcr_wide.txt", "qpcr_design.txt", (64, 19), "log"),
    (MORE, "spectronaut_long.csv", None, (12, 52), "linear"),
    (MORE, "xcms_diffreport.rda", None, (46, 274), "linear"),
    (CASES, "biocrates_metidq/metidq.xlsx", None, (24, 10), "linear"),
    (CASES, "diann_phosphosites/report.phosphosites_90.tsv", None, (8, 600), "linear"),
    (CASES, "fragpipe_combined_protein/combined_protein.tsv", "clinical.csv", (24, 29), "linear"),
    (CASES, "luminex_xponent/plate.csv", None, (24, 6), "linear"),
    (CASES, "maxquant_silac/proteinGroups.txt", None, (6, 6), "linear"),
    (CASES, "metabolon_origscale/metabolon.xlsx", None, (24, 30), "linear"),
    (CASES, "methylation_detection_p/betas.txt", None, (24, 30), None),
    (CASES, "methylation_detection_p/geo_style.txt", "clinical.csv", (24, 30), None),
    (CASES, "msdial_alignment/Height.txt", None, (24, 30), "linear"),
    (CASES, "mzmine_quant/quant.csv", "metadata.tsv", (24, 30), "linear"),
    (CASES, "nanostring_codeclass/counts.csv", "clinical.csv", (60, 40), "counts"),
    (CASES, "nightingale_results/results.xlsx", None, (24, 10), "linear"),
    (CASES, "proteome_discoverer/Proteins.txt", None, (24, 29), "linear"),
    (CASES, "qiime_hash_segfault/feature-table.tsv", None, (3, 5), "counts"),
    (CASES, "qpcr_long/ct.txt", None, (24, 8), "log"),
    (CASES, "quebec_is_no_control/data.csv", "samples.csv", (80, 10), None),
    (CASES, "redcap_longitudinal/data.csv", "redcap.csv", (24, 10), None),
    (CASES, "spectronaut_long/report.csv", None, (12, 50), "linear"),
    (CASES, "star_summary_rows/star_counts.tsv", "clinical.csv", (60, 150), "counts"),
    (CASES, "xcms_diffreport/diffreport.tsv", None, (24, 30), "linear"),
]


@pytest.mark.parametrize(("folder", "file", "sheet", "shape", "scale"), READINGS, ids=[each[1] for each in READINGS])
def test_reading_with_no_option(folder, file, sheet, shape, scale, shared, read):
    path = shared / folder / file
    data = read(path)
    assert (data.values.shape, data.scale) == (shape, scale)
    if sheet:
        joined = read(path, samples=path.with_name(sheet))
        assert joined.values.shape == shape
        assert any(note.startswith(f"{shape[0]} of {shape[0]} samples matched") for note in joined.notes)


@pytest.mark.parametrize(
    ("file", "options", "shape"),
    [
        ("luminex_xponent.csv", {"keep_controls": True}, (96, 30)),
        ("spectronaut_long.csv", {"keep_controls": True}, (12, 56)),
        ("metaphlan_merged.txt", {"quantity": "all"}, (80, 1074)),
    ],
)
def test_what_is_left_out_can_be_kept(file, options, shape, shared, read):
    assert read(shared / MORE / file, **options).values.shape == shape
