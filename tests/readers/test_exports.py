"""The exports of instruments and programs, known and unknown."""

import numpy as np
import pandas as pd
import pytest
from readers import exports
from readers.exports.luminex import bioplex
from readers.exports.nucleic_acids import bio_rad, biomark, lightcycler_96, nsolver
from readers.exports.proteomics import spectronaut_by_precursor
from readers.exports.study import COUNTS, GENES, GROUPS, block, side_by_side
from readers.saving import SAVED_AS

from panelwise.dataset.measurements import ABOVE

EVERY = [*exports.VENDORS, *exports.UNKNOWN]


def as_cells(rows):
    return [list(map(str, row)) for row in rows]


def assert_read_right(data, export):
    assert list(data.samples.index) == export.samples
    assert list(data.features.index) == export.features
    np.testing.assert_allclose(data.values, export.values, rtol=1e-12)
    assert data.scale == export.scale
    assert {name: list(data.samples[name]) for name in export.annotations} == export.annotations


@pytest.mark.parametrize("way", SAVED_AS)
@pytest.mark.parametrize("make", EVERY)
def test_reading(make, way, read, save):
    export = make()
    data = read(save(SAVED_AS[way](as_cells(export.rows))), **export.options)
    assert_read_right(data, export)
    assert data.format == export.format or (way, export.format, data.format) == ("workbook", "table", "excel")


@pytest.mark.parametrize("make", EVERY)
def test_a_title_above_changes_nothing(make, read, save):
    export = make()
    assert_read_right(read(save([["Our pilot study"], [], *export.rows]), **export.options), export)


@pytest.mark.parametrize("make", EVERY)
def test_a_sample_sheet_is_joined(make, read, save):
    export = make()
    sheet = pd.DataFrame({"id": export.samples, "outcome": GROUPS})[::-1]
    data = read(save(export.rows), samples=save(sheet.to_csv(index=False)), **export.options)
    assert_read_right(data, export)
    assert list(data.samples["outcome"]) == GROUPS


@pytest.mark.parametrize("make", [make for make in EVERY if make().options])
def test_an_unclear_quantity_is_asked_for_with_the_right_one_on_offer(make, refusal, save):
    message = refusal(save(make().rows))
    assert "--quantity" in message
    assert repr(make().options["quantity"]) in message


@pytest.mark.parametrize("make", [make for make in exports.VENDORS if make is not bioplex])
def test_columns_from_right_to_left(make, read, save):
    export = make()
    width = max(map(len, export.rows))
    data = read(save([row if len(row) < 3 else [""] * (width - len(row)) + row[::-1] for row in export.rows]))
    assert sorted(data.samples.index) == sorted(export.samples)
    frame = pd.DataFrame(data.values, data.samples.index, data.features.index)
    np.testing.assert_allclose(frame.loc[export.samples, export.features], export.values)


@pytest.mark.parametrize("mark", ",.")
def test_counts_with_thousands_marks(mark, read, save):
    written = np.array([[f"{count:,}".replace(",", mark) for count in row] for row in COUNTS])
    np.testing.assert_array_equal(read(save(side_by_side({"gene": GENES}, block("{}", written)))).values, COUNTS)


def test_a_row_of_units_is_no_feature(read, save):
    export = nsolver()
    export.rows.insert(1, ["", "", "", "", "", "%", *"-" * 9])
    assert_read_right(read(save(export.rows)), export)


def test_a_gap_in_one_of_a_proteins_rows_changes_nothing(read, save):
    export = spectronaut_by_precursor()
    export.rows[1][5] = export.rows[-1][5] = "NaN"
    assert_read_right(read(save(export.rows)), export)


def test_a_target_typed_in_two_ways_is_one(read, save):
    export = bio_rad()
    export.rows[1][3] = "Tp53"
    assert_read_right(read(save(export.rows)), export)


def test_accents_match_however_they_are_stored(read, save):
    data = read(save("sample,a,b\nZoe\u0308,1.5,2\nAda,2.5,3\n"), samples=save("sample,group\nZo\u00eb,x\nAda,y\n"))
    assert list(data.samples["group"]) == ["x", "y"]


@pytest.mark.parametrize(("make", "cell", "word"), [(biomark, (7, 6), 999), (lightcycler_96, (1, 4), "-")])
def test_no_amplification_lies_above_all_cycles(make, cell, word, read, save):
    rows = make().rows
    rows[cell[0]][cell[1]] = word
    data = read(save(rows))
    assert np.isnan(data.values[0, 0])
    assert data.censored[0, 0] == ABOVE


def test_cycles_with_three_decimals_are_no_thousands(read, save):
    data = read(save("Gene;S01;S02;S03\nIL6;33.386;Undetermined;28.120\nTNF;25.001;26.712;24.930\n"))
    np.testing.assert_array_equal(data.values[:, 1], [25.001, 26.712, 24.93])
