"""Good files of every kind, damaged at random. Each must be read whole or refused, and never crash.

PANELWISE_FUZZ_ROUNDS sets how many damaged copies of each file are tried. The same number gives the same copies.
"""

import gzip
import os
import random
import re
import struct
import zipfile
from contextlib import suppress
from unittest.mock import patch

import anndata
import numpy as np
import pandas as pd
import pyreadstat
import pytest
import rdata
from readers import vendor_files

from panelwise.errors import InputError
from panelwise.readers import describe_text, isolation
from panelwise.readers.context import lists, string_files
from panelwise.readers.grids import text

ROUNDS = int(os.environ.get("PANELWISE_FUZZ_ROUNDS", "30"))
TABLE = pd.DataFrame({"sample": ["a", "b", "s1"], "group": [1.0, 2, 1], "IL6": [1.5, np.nan, 3], "TP53": [4.0, 5, 6]})
TEXTS = vendor_files.EVERY | {
    "ROWS": [["sample", "group", "a", "b"], ["s1", "x", "1", "2.5"], ["s2", "y", "3", "4"], ["s3", "y", "5", "6"]],
    "COLUMNS": [["gene", "s1", "s2", "s3"], ["label", "x", "y", "y"], ["a", "1", "3", "5"], ["b", "2.5", "4", "6"]],
    "CLS": [["3 2 1"], ["# a b"], ["0 1 1"]],
    "PLATFORM": [["!platform_table_begin"], ["ID", "Gene symbol"], ["IL6", "A///B"], ["!platform_table_end"]],
}
PIECES = [
    *(b"", b"\t", b"\n", b"\r", b'"', b"#", b",", b";", b" ", b"\0", b"\x81", b"x", b"0", b"-", b"NA", b"<LOD"),
    *(b"12e3000000000abc", b"1e999", b"9" * 5000, b"\xff\xff\xff\x7f", b"\x7f\xff\xff\xff", "²".encode(), "٣".encode()),
]


def write_zip(path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(zipfile.ZipInfo("table.csv"), TABLE.to_csv(index=False))


def write_h5ad(path):
    anndata.AnnData(TABLE[["IL6", "TP53"]].to_numpy()).write_h5ad(path)


LABELS = {"variable_value_labels": {"group": {1: "case", 2: "control"}}}
WRITERS = {
    "gz": lambda path: path.write_bytes(gzip.compress(TABLE.to_csv(index=False).encode(), mtime=0)),
    "zip": write_zip,
    "xlsx": lambda path: TABLE.to_excel(path, index=False, engine="xlsxwriter"),
    "parquet": TABLE.to_parquet,
    "h5ad": write_h5ad,
    "rds": lambda path: rdata.write_rds(path, TABLE.astype({"sample": object}), compression=None),
    "rda": lambda path: rdata.write_rda(path, {"x": TABLE.astype({"sample": "category"})}, compression=None),
    "sav": lambda path: pyreadstat.write_sav(TABLE, path, **LABELS),
    "packed.sav": lambda path: pyreadstat.write_sav(TABLE, path, row_compress=True, **LABELS),
    "zsav": lambda path: pyreadstat.write_sav(TABLE, path, compress=True, **LABELS),
    "dta": lambda path: pyreadstat.write_dta(TABLE, path, **LABELS),
    "old.dta": lambda path: pyreadstat.write_dta(TABLE, path, version=12),
}


def read_links(path):
    return string_files.read_links(path, None, bool)


def rounds_for(kind):
    """These start a process for each file."""
    return ROUNDS // 10 if kind.endswith(("sav", "dta", "h5ad")) else ROUNDS


def damaged(content, chance):
    """A few pieces, or whole cells or lines, are lost, repeated or replaced."""
    for _ in range(chance.choice([1, 1, 2, 4])):
        start = chance.randrange(len(content) + 1)
        stop = start + chance.choice([0, 1, 1, 4, 10, 40, 10_000])
        if spans := [found.span() for found in re.finditer(chance.choice([b"(?!)", b"[^\t\n]+", b".*\n"]), content)]:
            start, stop = chance.choice(spans)
        piece = chance.choice([chance.choice(PIECES), content[start:stop] * 2, chance.randbytes(min(stop - start, 4))])
        content = content[:start] + piece + content[stop:]
    return content


def overwritten(content, chance):
    """Bytes change in place, since a binary file whose parts have moved is refused at the first check."""
    changed = bytearray(content)
    for _ in range(chance.choice([1, 1, 2, 8])):
        changed[chance.randrange(len(changed))] = chance.choice([0, 1, 127, 255, chance.randrange(256)])
    return bytes(changed)


@pytest.fixture
def assert_read_or_refused(read, tmp_path):
    def check(content, option=None):
        path = tmp_path / "damaged"
        path.write_bytes(content)
        try:
            data = read(TABLE, **{option: path}) if option else read(path)
        except InputError as error:
            assert "\n" not in str(error)
            return
        assert data.values.shape == (len(data.samples), len(data.features))
        assert data.samples.index.is_unique and data.features.index.is_unique
        assert not np.isinf(data.values).any()
        assert describe_text(data).startswith("Read as")

    return check


@pytest.mark.parametrize("name", TEXTS)
def test_damaged_text(name, assert_read_or_refused, save):
    content = save(TEXTS[name]).read_bytes()
    chance = random.Random(name)
    for _ in range(ROUNDS):
        option = "gene_names" if name == "PLATFORM" else chance.choice([None, None, None, "samples"])
        with patch.object(text, "_FEWEST_CELLS_FOR_BULK", chance.choice([0, 10**6])):
            assert_read_or_refused(damaged(content, chance), option)


@pytest.mark.parametrize(
    ("reader", "content"),
    [
        (lists.read_gene_sets, b"SET1\tabout\tTP53\tEGFR\nSET2\tabout\tIL6,1.0\n"),
        (lists.read_marker_list, b"rank\tgene\n1\tTP53\n2\tEGFR\n"),
        (read_links, b"#node1\tnode2\tcombined_score\nTP53\tEGFR\t0.9\nIL6\tEGFR\t0.5\n"),
    ],
)
def test_damaged_lists_of_genes(reader, content, save):
    assert len(reader(save(content))[0]) == 2
    chance = random.Random(content)
    for _ in range(ROUNDS):
        with suppress(InputError):
            reader(save(damaged(content, chance)))


def test_a_score_that_starts_like_a_huge_number(save):
    with pytest.raises(InputError, match="no number"):
        read_links(save("#node1\tnode2\tcombined_score\nTP53\tEGFR\t12e3000000000abc\n"))


@pytest.mark.parametrize("kind", WRITERS)
def test_damaged_binary_files(kind, assert_read_or_refused, tmp_path):
    WRITERS[kind](path := tmp_path / f"table.{kind}")
    chance = random.Random(kind)
    for _ in range(rounds_for(kind)):
        assert_read_or_refused(overwritten(path.read_bytes(), chance))


@pytest.mark.parametrize("kind", WRITERS)
def test_a_binary_file_that_is_cut_off_is_refused(kind, read, refusal, tmp_path):
    WRITERS[kind](path := tmp_path / f"table.{kind}")
    content = path.read_bytes()
    assert read(path).values[:, -1].tolist() == [4, 5, 6]
    for length in np.linspace(20, len(content) - 9, rounds_for(kind), dtype=int):
        path.write_bytes(content[:length])
        assert "cut off" in refusal(path), length


def test_spss_labels_for_a_variable_that_does_not_exist(assert_read_or_refused, tmp_path):
    WRITERS["sav"](path := tmp_path / "table.sav")
    content = path.read_bytes()
    place = content.index(struct.pack("<iii", 4, 1, 2)) + 8  # the record that gives the labels to variable 2
    assert_read_or_refused(content[:place] + b"\0" + content[place + 1 :])


def test_an_isolated_library_is_given_the_file(save):
    for stored_at in (None, save("abc")):
        assert isolation.run_isolated("result = file.read()", b"abc", stored_at) == b"abc"


@pytest.mark.parametrize(
    ("statements", "cause"), [("import os; os._exit(139)", "broken"), ("import time; time.sleep(600)", "does not end")]
)
def test_a_library_that_dies_or_hangs_takes_only_its_own_process(statements, cause, monkeypatch):
    if "sleep" in statements:
        monkeypatch.setattr(isolation, "_LEAST_SECONDS", 0.1)
    with pytest.raises(ValueError, match=cause):
        isolation.run_isolated(statements, b"")
