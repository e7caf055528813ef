"""The exports of instruments and programs, known and unknown."""

import numpy as np
import pandas as pd
import pytest
from readers import exports
from readers.exports.study import GROUPS
from readers.saving import SAVED_AS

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
