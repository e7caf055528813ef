"""No failure of the disk, the console or the process costs finished work or a user's file."""

import errno
import io
import json
import os
import shutil
import subprocess
import sys
from itertools import count
from pathlib import Path

import pytest
from cases import SMALL, run, write_tidy

import panelwise as pw
from panelwise.api import progress
from panelwise.cli import main
from panelwise.report import page, terminal

FORMAT_1 = Path(__file__).parent / "format_1" / "discover"
QUICK = ["--target", "y", "--jobs", "1", "--repeats", "1", "--permutations", "0", "--max-features", "3"]


@pytest.fixture(autouse=True)
def quick_report(monkeypatch):
    """Report files that tell which run they belong to."""

    def files(record):
        content = str(record.summary.estimate).encode()
        return dict.fromkeys(["figures/roc.svg", "figures/roc.pdf", "tables.xlsx", "report.html"], content), []

    monkeypatch.setattr(page, "files", files)


@pytest.fixture(scope="module")
def earlier():
    return run(SMALL, permutations=19)


@pytest.fixture(scope="module")
def later():
    return run(SMALL, seed=1)


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def on_move(patch, number, action):
    """Do `action` in place of the move of that number."""
    moves = count()
    replace = Path.replace
    patch.setattr(Path, "replace", lambda *paths: action(*paths) if next(moves) == number else replace(*paths))


def lock(source, target):
    raise PermissionError(errno.EACCES, "The file is in use", str(source), None, str(target))


def press_ctrl_c(*_):
    raise KeyboardInterrupt


def test_overwriting_keeps_every_file_of_the_user(earlier, later, tmp_path):
    earlier.save(tmp_path)
    mine = ["figures/Figure1.pdf", "figures/Figure1.svg", "figures/venn.pdf", "figures/venn.svg", "effects.csv"]
    for name in mine:
        (tmp_path / name).write_text("mine")
    later.save(tmp_path, overwrite=True)
    listed = json.loads((tmp_path / "panelwise-files.json").read_bytes())["files"]
    assert set(contents(tmp_path)) == {*listed, *mine, "panelwise-files.json"}
    assert {contents(tmp_path)[name] for name in mine} == {b"mine"}


def test_overwriting_stops_at_a_users_file_whose_name_the_new_run_needs(earlier, later, tmp_path):
    later.save(tmp_path)
    (tmp_path / "permutations.csv").write_text("mine")
    before = contents(tmp_path)
    with pytest.raises(pw.InputError, match=r"permutations\.csv.*no run wrote"):
        earlier.save(tmp_path, overwrite=True)
    assert contents(tmp_path) == before


def test_another_programs_result_is_no_run(later, tmp_path):
    (tmp_path / "result.json").write_text('{"accuracy": 1}')
    with pytest.raises(pw.InputError, match=r"result\.json.*no run wrote"):
        later.save(tmp_path, overwrite=True)


def test_a_manifest_cannot_reach_out_of_its_folder(earlier, later, tmp_path):
    (tmp_path / "thesis.txt").write_text("mine")
    manifest = earlier.save(tmp_path / "run") / "panelwise-files.json"
    content = json.loads(manifest.read_bytes())
    content["files"] += ["../thesis.txt", str(tmp_path / "thesis.txt")]
    manifest.write_text(json.dumps(content))
    later.save(tmp_path / "run", overwrite=True)
    assert (tmp_path / "thesis.txt").exists()


def test_a_run_of_format_1_is_replaced_without_a_manifest(later, tmp_path):
    folder = shutil.copytree(FORMAT_1, tmp_path / "run")
    (folder / "figures").mkdir()
    mine = {"figures/Figure1.svg", "figures/Figure1.pdf", "expected.csv"}
    for name in [*mine, "figures/frequencies.svg", "figures/frequencies.pdf", "report.html", "panel.csv"]:
        (folder / name).write_text("earlier")
    later.save(folder, overwrite=True)
    assert {name for name, content in contents(folder).items() if content == b"earlier"} == mine


@pytest.mark.parametrize(("action", "error"), [(lock, pw.InputError), (press_ctrl_c, KeyboardInterrupt)])
def test_a_failure_at_any_move_leaves_the_earlier_run_whole(earlier, later, tmp_path, monkeypatch, action, error):
    before = contents(earlier.save(tmp_path))
    for number in count():
        with monkeypatch.context() as patch:
            on_move(patch, number, action)
            try:
                later.save(tmp_path, overwrite=True)
                break
            except error:
                assert contents(tmp_path) == before
    assert number > len(before)
    assert pw.load(tmp_path).summary == later.summary


@pytest.mark.parametrize("overwrite", [False, True])
def test_after_a_kill_at_any_move_a_run_is_whole_and_the_same_command_finishes(
    earlier, later, tmp_path, monkeypatch, overwrite
):
    expected = contents(later.save(tmp_path / "expected"))
    folder = earlier.save(tmp_path / "run") if overwrite else tmp_path / "run"
    before = contents(folder)
    killed = []
    replace = Path.replace

    def keep_what_a_kill_would_leave(*paths):
        killed.append(shutil.copytree(folder, tmp_path / f"killed {len(killed)}"))
        replace(*paths)
        killed.append(shutil.copytree(folder, tmp_path / f"killed {len(killed)}"))

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", keep_what_a_kill_would_leave)
        later.save(folder, overwrite=overwrite)
    assert contents(killed[0]).items() >= before.items()
    for left in killed[1:]:
        assert pw.load(left).summary == later.summary
    for left in killed:
        assert contents(later.save(left, overwrite=overwrite)) == expected


def test_a_disk_that_fills_at_the_report_keeps_the_earlier_report(earlier, later, tmp_path, monkeypatch):
    before = contents(earlier.save(tmp_path))
    write = Path.write_bytes

    def fill(path, content):
        if path.name == "report.html":
            raise OSError(errno.ENOSPC, "No space left on device")
        return write(path, content)

    monkeypatch.setattr(Path, "write_bytes", fill)
    with pytest.raises(pw.InputError, match="No space left"):
        later.save(tmp_path, overwrite=True)
    assert contents(tmp_path) == before


def test_only_the_same_command_on_the_same_data_finishes_a_run_without_its_report(tmp_path, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(page, "files", press_ctrl_c)
        run(SMALL, out=tmp_path)
    estimate = pw.load(tmp_path).estimate
    for other in ({"max_features": 2}, {"seed": 1}):
        with pytest.raises(pw.InputError, match="another run"):
            run(SMALL, out=tmp_path, **other)
    assert run(SMALL, out=tmp_path).estimate == estimate
    assert (tmp_path / "report.html").exists()
    with pytest.raises(pw.InputError, match="another run"):
        run(SMALL, out=tmp_path)


def test_the_run_is_saved_before_it_is_printed(tmp_path, monkeypatch):
    monkeypatch.setattr(terminal, "result", press_ctrl_c)
    with pytest.raises(KeyboardInterrupt):
        run(SMALL, out=tmp_path, verbose=True, quiet=False)
    assert (tmp_path / "report.html").exists()


@pytest.fixture
def greek(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(progress, "_PATIENCE", 0)
    X, samples = SMALL.draw(0)
    return write_tidy(tmp_path, X.add_prefix("TGF-β "), samples).name


@pytest.mark.parametrize("encoding", ["ascii", "cp1252"])
def test_a_narrow_console_costs_nothing(greek, monkeypatch, encoding):
    console = io.TextIOWrapper(io.BytesIO(), encoding)
    monkeypatch.setattr(sys, "stdout", console)
    monkeypatch.setattr(sys, "stderr", console)
    main(["inspect", greek])
    main(["discover", greek, *QUICK, "--out", "β"])
    pw.predict("β", greek, out="ββ", verbose=True)
    with pytest.raises(SystemExit):
        main(["inspect", "δ.csv"])
    printed = console.buffer.getvalue()
    assert all(text in printed for text in (rb"TGF-\u03b2", rb"Saved in \u03b2\u03b2", rb"\u03b4.csv"))


@pytest.mark.parametrize("front", ["command line", "python"])
def test_a_closed_pipe_costs_nothing(greek, monkeypatch, front):
    for name in ("stdout", "stderr"):
        reader, writer = os.pipe()
        os.close(reader)
        monkeypatch.setattr(sys, name, os.fdopen(writer, "w"))
    with sys.stdout, sys.stderr:
        if front == "python":
            run(SMALL, out="run", verbose=True, quiet=False)
        else:
            main(["discover", greek, *QUICK, "--out", "run"])
    assert Path("run/report.html").exists()


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_inspect_does_not_pass_over_a_full_disk(greek, monkeypatch, capsys):
    with Path("/dev/full").open("w") as full, monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(sys, "stdout", full)
        main(["inspect", greek, "--json"])
    assert "No space left" in capsys.readouterr().err


def test_a_full_or_damaged_kernel_cache_costs_only_a_compilation(tmp_path):
    pytest.importorskip("resource")
    fill = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000));"
    script = (
        "import numpy as np; from panelwise.kernels._jit import dot;"
        "print(dot(np.ones(3), np.ones(3), 3), len(dot.stats.cache_hits))"
    )

    def answer_and_hits(start=""):
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path), "PYTHONDONTWRITEBYTECODE": "1"}
        return subprocess.check_output([sys.executable, "-c", start + script], env=environment, text=True).split()

    assert answer_and_hits(fill) == ["3.0", "0"]
    (index,) = tmp_path.rglob("*.nbi")
    index.write_bytes(index.read_bytes()[:30])
    assert answer_and_hits() == ["3.0", "0"]
    assert answer_and_hits() == ["3.0", "1"]


def test_long_names_are_printed_so_that_they_differ():
    lineage = "k__Bacteria|p__Firmicutes|c__Clostridia|o__Clostridiales|f__Lachnospiraceae|"
    names = [f"{lineage}s__one", f"{lineage}s__two", f"{lineage}A{lineage}", f"{lineage}B{lineage}"]
    lines = terminal.aligned([["marker"], *([name] for name in names)])[1:]
    assert len(set(lines)) == 4
    assert lines[0].endswith("s__one")
    assert len(lines[0]) < len(names[0])
