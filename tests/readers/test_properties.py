import csv
import io
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from panelwise.options.reading import ReadOptions
from panelwise.readers.grids import text
from panelwise.readers.grids.bulk import split_block
from panelwise.readers.grids.numbers import parse_numbers
from panelwise.readers.names import made_unique

FLOATS = st.floats(-1e15, 1e15).filter(lambda value: not 0 < abs(value) < 1e-200)
NAMES = st.text("abXY01 ,;\"'-é", min_size=1, max_size=6).map(lambda name: f"m{name}z")
SEPARATORS = st.sampled_from(",;\t")


def written(rows, separator, **dialect):
    out = io.StringIO()
    csv.writer(out, delimiter=separator, **dialect).writerows(rows)
    return out.getvalue()


@settings(max_examples=100)
@given(
    data=st.data(),
    features=st.lists(NAMES, min_size=1, max_size=5, unique=True),
    samples=st.lists(NAMES, min_size=2, max_size=5, unique=True),
    separator=SEPARATORS,
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    transposed=st.booleans(),
)
def test_what_the_csv_module_writes_comes_back(data, features, samples, separator, quoting, transposed, read, save):
    values = [[data.draw(FLOATS | st.just(np.nan)) for _ in features] for _ in samples]
    values[-1][-1] = 1.5  # a last row of words alone is a footnote
    rows = [["gene" if transposed else "sample", *features], *([s, *v] for s, v in zip(samples, values, strict=True))]
    content = written(zip(*rows, strict=True) if transposed else rows, separator, quoting=quoting)
    assume(not any(all(other in line for line in content.splitlines()) for other in set(",;") - {separator}))
    found = read(save(content), decimal="point")
    assert (list(found.samples.index), list(found.features.index)) == (samples, features)
    np.testing.assert_allclose(found.values, values, rtol=1e-12, atol=1e-15)


@given(FLOATS, st.sampled_from([",", " ", "'", "\xa0", ""]), st.sampled_from(".,"))
def test_grouped_numbers(value, group, decimal):
    cell = f"{value:,.2f}".replace(",", group)
    cell = cell.translate(str.maketrans(",.", ".,")) if decimal == "," else cell
    numbers, _, _ = parse_numbers(np.array([cell], dtype=object), decimal)
    assert numbers[0] == pytest.approx(float(f"{value:.2f}"), rel=1e-14)


@settings(max_examples=200)
@given(FLOATS, st.sampled_from(["{!r}", "{:.3f}", "{:.6g}", "{:.10E}", "{:.0f}", "{:.25f}"]))
def test_the_bulk_scanner_agrees_with_python(value, form):
    cell = form.format(value)
    found = split_block([cell], ",", 1, [], ".").numbers[0, 0]
    is_short = len(cell) <= 15 and "e" not in cell.lower()
    assert found == pytest.approx(float(cell), rel=0 if is_short else 1e-15, abs=0)


CELLS = st.text('0123456789.,-+eE "NAnaé', max_size=5) | st.sampled_from(["", "NA", "1e999", "<LOD", "1.5", "-2,5"])


@settings(max_examples=200)
@given(
    rows=st.lists(st.lists(CELLS, min_size=3, max_size=3), min_size=1, max_size=3),
    separator=SEPARATORS,
    decimal=st.sampled_from(["point", "comma"]),
    verbatim=st.sets(st.integers(0, 3)),
)
def test_large_and_small_tables_are_parsed_alike(rows, separator, decimal, verbatim):
    content = written([["sample", *"abc"]] * 3 + [["s", *row] for row in rows], separator)
    grid = text.TextGrid(content, ReadOptions(decimal=decimal))
    small = grid.table(["sample", *"abc"], 3, verbatim=verbatim)
    with patch.object(text, "_FEWEST_CELLS_FOR_BULK", 0):
        large = grid.table(["sample", *"abc"], 3, verbatim=verbatim)
    np.testing.assert_allclose(large.numbers, small.numbers, rtol=1e-15)
    assert large.words.to_numpy().tolist() == small.words.to_numpy().tolist()
    assert all(list(large.text(column)) == list(small.text(column)) for column in verbatim)


@given(st.lists(st.sampled_from(["a", "b", "a (2)", "a (3)"])))
def test_unique_names_keep_the_first(names):
    result = made_unique(names)
    assert len(set(result)) == len(names)
    assert all(result[names.index(name)] == name for name in names)
