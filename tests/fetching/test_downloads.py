"""What holds for every repository: retries, whole files, and the user's folder."""

import errno
import gzip
import json
import shutil
import sys
from pathlib import Path

import pytest
from readers.vendor_files import GDS

import panelwise as pw
from panelwise.cli import main
from panelwise.fetching import downloads

ADDRESS = "/geo_files/datasets/GDSnnn/GDS1/soft/GDS1.soft.gz"
WHOLE = gzip.compress("".join("\t".join(row) + "\n" for row in GDS).encode())


@pytest.fixture(autouse=True)
def dataset(server):
    server.serve(ADDRESS, WHOLE)


def test_the_command_writes_a_folder_that_inspect_reads(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    main(["fetch", "GDS1", "--out", "my study"])
    printed = capsys.readouterr()
    assert "3 samples × 2 features" in printed.out and "panelwise inspect 'my study'" in printed.out
    assert "Downloading GDS1.soft.gz" in printed.err and f"/{len(WHOLE)}" in printed.err
    main(["inspect", "my study", "--json"])
    assert json.loads(capsys.readouterr().out)["columns"]["disease state"]["counts"] == {"tumour": 2, "normal": 1}


def test_python_is_quiet(capsys):
    assert pw.fetch("GDS1") == Path("GDS1")
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize(
    "failure",
    [
        *({"status": status} for status in (403, 404, 429, 503)),
        {"body": b""},
        {"body": WHOLE[:50], "headers": {"Content-Length": len(WHOLE)}},
        {"body": WHOLE[:50], "headers": {"Content-Length": None}},
    ],
)
def test_a_failure_is_retried_and_leaves_nothing_if_it_lasts(failure, server, refusal):
    server.serve(ADDRESS, server.Reply(**failure))
    assert ADDRESS in refusal("GDS1")
    assert not Path("GDS1").exists()
    server.serve(ADDRESS, server.Reply(**failure), server.Reply(**failure), WHOLE)
    assert (pw.fetch("GDS1") / "GDS1.soft.gz").read_bytes() == WHOLE


def test_the_pause_that_a_server_asks_for_is_kept(server):
    busy = [server.Reply(status=429, headers={"Retry-After": seconds}) for seconds in (7, "tomorrow", 9999)]
    server.serve(ADDRESS, *busy, WHOLE)
    pw.fetch("GDS1")
    assert server.pauses == [7, 2, 60]


def test_a_server_that_is_silent_or_gone(server, refusal, monkeypatch):
    monkeypatch.setattr(downloads, "TIMEOUTS", (1, 0.02))
    server.shutdown()
    assert "did not answer in time, in 5 attempts" in refusal("GDS1")
    server.socket.close()
    assert "could not be reached" in refusal("GDS1")


@pytest.mark.parametrize("accession", ["ST", "ST22", "GSM1234", "GPL96", "PXD000001", "../brca_tcga", ""])
def test_other_accessions_are_refused_offline(accession, server, refusal):
    assert "six digits" in refusal(accession)
    assert server.asked == []


def test_a_study_is_replaced_only_when_asked_and_the_users_files_never(server, refusal):
    folder = pw.fetch("GDS1")
    (folder / "notes.txt").write_text("mine")
    (folder / "GDS1.soft.gz").write_text("edited")
    assert "--overwrite" in refusal("GDS1")
    server.serve(ADDRESS, server.Reply(status=503))
    assert "error 503" in refusal("GDS1", overwrite=True)
    assert (folder / "GDS1.soft.gz").read_text() == "edited"
    server.serve(ADDRESS, WHOLE)
    pw.fetch("GDS1", overwrite=True)
    assert (folder / "GDS1.soft.gz").read_bytes() == WHOLE
    assert (folder / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize("name", ["GDS1.soft.gz", "panelwise-study.json"])
def test_a_users_file_in_the_way_costs_no_second_download(name, server, refusal):
    Path(name).write_text("mine")
    assert "will not replace" in refusal("GDS1", out=".", overwrite=True)
    assert "is a file" in refusal("GDS1", out=name)
    assert Path(name).read_text() == "mine"
    Path(name).unlink()
    assert pw.read(pw.fetch("GDS1", out=".")).n_samples == 3
    assert server.asked == [ADDRESS]


def test_a_copy_of_the_same_file_is_not_in_the_way():
    Path("GDS1.soft.gz").write_bytes(WHOLE)
    assert pw.read(pw.fetch("GDS1", out=".")).n_samples == 3


@pytest.mark.parametrize("stop", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left on device")])
def test_a_stopped_fetch_shows_no_file_and_goes_on(stop, server, monkeypatch):
    def copy_half(_, target):
        target.write_bytes(WHOLE[:50])
        raise stop

    with monkeypatch.context() as patch, pytest.raises(SystemExit) as stopped:
        patch.setattr(shutil, "copyfile", copy_half)
        main(["fetch", "GDS1"])
    assert stopped.value.code == (2 if isinstance(stop, OSError) else 130)
    assert [path.name for path in Path("GDS1").iterdir()] == [".unfinished-fetch"]
    assert pw.read(pw.fetch("GDS1")).n_samples == 3
    assert server.asked == [ADDRESS]
