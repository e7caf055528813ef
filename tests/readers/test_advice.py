"""A refusal's advice leads to the right reading, and an option that changes nothing is refused."""

import re
import zipfile

import numpy as np
import pytest
from readers import exports
from readers.exports import luminex, metabolomics, nucleic_acids, proteomics, unknown
from readers.exports.study import AREAS, COUNTS, CYCLES, GENES, LOGS, SAMPLES, block, long_rows, side_by_side

from panelwise.readers.layouts.quantities import is_qualifier

PEOPLE = ["Ada", "Bo", "Cy", "Di", "Ed", "Flo", "Gus", "Hal"]
EVERY = [*exports.VENDORS, *exports.UNKNOWN]

# Rows that could be read in several ways, the words of the advice, the options that follow it, and the values meant.
UNCLEAR = {
    "orientation": (
        side_by_side({"": GENES}, block("{}", AREAS, PEOPLE)),
        "--orientation columns",
        {"orientation": "columns"},
        AREAS,
    ),
    "keys of a long table": (
        long_rows("wer|was|value", lambda i, j: [PEOPLE[i], GENES[j], LOGS[i, j]]),
        "--id-column",
        {"id_column": "wer"},
        LOGS,
    ),
    "values of a long table": (
        long_rows("sample|gene|TPM|count", lambda i, j: [SAMPLES[i], GENES[j], AREAS[i, j], COUNTS[i, j]]),
        "'TPM', 'count'. Name one with --quantity",
        {"quantity": "count"},
        COUNTS,
    ),
    "blocks that are samples": (
        side_by_side({"gene": GENES}, block("{} area", AREAS, SAMPLES[:4]), block("{} height", AREAS[4:], SAMPLES[:4])),
        "--quantity all",
        {"quantity": "all"},
        AREAS,
    ),
    "amounts called Ct": (
        long_rows("Sample|Target|Ct", lambda i, j: [SAMPLES[i], GENES[j], AREAS[i, j]]),
        "--scale linear",
        {"scale": "linear"},
        AREAS,
    ),
    "a sample measured twice": (
        [*(rows := long_rows("sample|protein|value", lambda i, j: [SAMPLES[i], GENES[j], LOGS[i, j] - 1]))]
        + [[*row[:2], row[2] + 2] for row in rows[1:]],
        "--average-replicates sample",
        {"average_replicates": "sample"},
        LOGS,
    ),
}


@pytest.mark.parametrize("name", UNCLEAR)
def test_following_the_advice_gives_the_values(name, read, refusal, save):
    rows, advice, options, values = UNCLEAR[name]
    assert advice in refusal(save(rows))
    np.testing.assert_allclose(read(save(rows), **options).values, values)


@pytest.mark.parametrize("make", EVERY)
def test_each_quantity_on_offer_gives_the_same_samples(make, read, refusal, save):
    export = make()
    path = save(export.rows)
    message = refusal(path, quantity="no such thing")
    assert "--quantity" in message
    for offered in re.findall("'(.*?)'", message.partition("can be")[2]):
        # The means of groups, and what is said about the values, are not one for each sample.
        assert read(path, quantity=offered).n_samples >= len(export.samples) or is_qualifier(offered)


@pytest.mark.parametrize(
    ("make", "options"),
    [
        (proteomics.fragpipe, {"orientation": "rows"}),
        (luminex.luminex, {"orientation": "columns"}),
        (nucleic_acids.bio_rad, {"orientation": "rows"}),
        (unknown.tidy, {"orientation": "columns"}),
        (metabolomics.msdial, {"quantity": "area"}),
        (metabolomics.biocrates, {"quantity": "area"}),
        (metabolomics.xcms, {"sheet": "peaks"}),
        (metabolomics.mzmine, {"id_column": "barcode"}),
    ],
)
def test_an_option_without_effect_is_refused(make, options, refusal, save):
    (name,) = options
    assert re.search(f"--{name.replace('_', '-')}|Leave that option out", refusal(save(make().rows), **options))


@pytest.mark.parametrize(
    ("rows", "remedy"),
    [
        ([["Program", "xPONENT"], ["Batch", "plate 1"]], "cut off"),
        ([["<Header>"], ["FileVersion,1.7"], ["</Header>"]], "nSolver"),
        ([["N_unmapped", 5, 5, 5], ["TP53", 9, 4, 5]], "Merge the samples' files"),
        ([["Name", "Length", "TPM", "NumReads"], *([f"ENST{n}", 900 + n, n / 2, n] for n in range(20))], "Merge"),
        ([["Analyte: IL6"], ["Type", "Well", "FI", "Obs Conc"], ["X1", "A1", 31, 2.5]], "Multiple Analyte Layout"),
    ],
)
def test_a_part_of_a_study_gets_directions(rows, remedy, refusal, save):
    assert remedy in refusal(save(rows))


def test_a_qiime_artifact_gets_directions(refusal, tmp_path):
    with zipfile.ZipFile(tmp_path / "table.qza", "w") as archive:
        archive.writestr("1f2e/metadata.yaml", "type: FeatureTable[Frequency]")
        archive.writestr("1f2e/data/feature-table.biom", "HDF")
    assert "biom convert" in refusal(tmp_path / "table.qza")


def test_a_column_with_the_other_decimal_mark_is_not_passed_over(refusal, save):
    values = np.char.replace(CYCLES.astype(str), ".", ",")
    values[3] = CYCLES[3].astype(str)
    assert "'S04'" in refusal(save(side_by_side({"gene": GENES}, block("{}", values))))
