import gzip
import io
import sys
import zipfile

import pytest

from panelwise.readers import limits

TABLE = "sample,a,b,c\ns1,1,2,3\ns2,4,5,6\ns3,7,8,9\n"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("\n\n ,,\n", "empty"),
        ("sample,a,b\n", "no rows"),
        (TABLE[:-4], "cut off"),
        (TABLE.replace("4,5", "4"), "Line 3 has 3 cells"),
        (TABLE.replace("4,5", "4,5,5"), "Line 3 has 5 cells"),
        (TABLE.replace("s1", '"s1'), "Line 2 opens a quote"),
        (TABLE.replace("s2", ""), "no id"),
        ("1.5,2.5,3.5\n4.5,5.5,6.5\n", "Line 1 holds numbers"),
        ("id,a,b\ns1,1,5,2,3\ns2,3,4,12,5\n", "Line 2 holds numbers"),
        ("sample,sex\ns1,M\ns2,F\n", "--samples"),
        ("TP53\nEGFR\n", "not a table"),
        (gzip.compress(TABLE.encode(), mtime=0)[:-12], "cut off"),
        (b"PK\x03\x04" + bytes(50), "cut off"),
        (b"PAR1" + bytes(50), "Parquet"),
        (bytes(range(256)), "not a table"),
        (b"%PDF-1.7\n", "PDF"),
        (bytes(257) + b"ustar", "tar archive"),
        ("<!DOCTYPE html>\n<html>", "web page"),
        ('[{"a": 1}]', "JSON"),
        ("version https://git-lfs.github.com/spec/v1\n", "Git pointer"),
        ("SET\thttp://example.org\tJUNB\tFOS\n", "gene sets"),
    ],
)
def test_the_message_names_the_cause(content, cause, refusal, save):
    assert cause in refusal(save(content))


def test_wrong_paths(refusal, save):
    path = save(TABLE, "serum.csv")
    assert "Did you mean 'serum.csv'" in refusal(path.with_name("serun.csv"))
    assert "folder" in refusal(path.parent)


def test_a_missing_extra_names_its_install_command(markers, refusal, save, monkeypatch):
    path = save(markers.to_parquet())
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    assert 'pip install ".[parquet]"' in refusal(path)


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_CELLS", "MAX_LINES", "MAX_COLUMNS"])
def test_limits_on_size(limit, refusal, save, monkeypatch):
    monkeypatch.setattr(limits, limit, 3)
    assert "more than the limit" in refusal(save(TABLE))


def test_a_small_archive_of_millions_of_lines_is_refused_before_it_is_unpacked(refusal, save):
    lines = b"a,b\n" + b"1,2\n" * 3_000_000
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("table.csv", lines)
    # Had it been unpacked to its end, the lost end would be the complaint.
    for content in (gzip.compress(lines, 1)[:-8], gzip.compress(lines.replace(b"\n", b"\r"), 1), packed.getvalue()):
        assert "more lines" in refusal(save(content))


def test_a_file_cut_inside_its_last_number(read, refusal, save):
    text = "sample,a\n" + "\n".join(f"s{row},{100 + row / 20:.2f}" for row in range(8))
    assert read(save(text)).values[-1, 0] == 100.35
    for lost in (1, 2, 3, 5):
        assert "cut off" in refusal(save(text[:-lost]))
    assert read(save("sample,a\n" + "\n".join(f"s{row},{row}.5" for row in range(8)) + "\ns9,7")).values[-1, 0] == 7


def test_a_cut_file_whose_lines_were_trimmed_of_empty_cells(read, refusal, save):
    text = "sample,a,b,c,d\ns1,1,2,3,4\ns2,1,2\ns3,4,5,6\ns4,7,8\ns5,1,2,3\n"
    assert "cut off" not in " ".join(read(save(text)).notes)
    assert "cut off" in " ".join(read(save(text[:-3])).notes)
    assert "cut off" in refusal(save(text[:-5]))


def test_archives_that_expand_hugely(refusal, save, monkeypatch):
    monkeypatch.setattr(limits, "ALWAYS_UNPACKED_BYTES", 1000)
    endless, packed = b"0," * 10**6, io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("table.csv", endless)
    for content in (gzip.compress(endless, mtime=0), packed.getvalue(), gzip.compress(packed.getvalue())):
        assert "expands" in refusal(save(content))
