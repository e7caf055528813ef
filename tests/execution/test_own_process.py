"""Parallel work in a process of the user's own, which may be killed or be part of a pool."""

import json
import os
import signal
import subprocess
import sys
import time

import pytest
from cases import SMALL, write_tidy

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="they use Linux's signals and pools")

IN_A_POOL = """
import multiprocessing, sys
import panelwise as pw

def panel(jobs):
    return pw.discover(sys.argv[1], target="y", permutations=0, quiet=True, jobs=jobs).panel

with multiprocessing.get_context("fork").Pool(1) as pool:
    print(pool.apply(panel, [2]) == panel(1))
"""
OWN_SELECTOR = """
import sys
import panelwise as pw
from sklearn.feature_selection import SelectKBest, f_classif

data = pw.read(sys.argv[1])
asked = {"target": "y", "by": [n % 2 for n in range(data.n_samples)], "folds": 2, "repeats": 1, "permutations": 0}
selector = SelectKBest(lambda X, y: f_classif(X, y)[0], k=3)
one, two = (pw.stratify(data, selector=selector, jobs=jobs, quiet=True, **asked).performance for jobs in (1, 2))
print(one == two)
"""


def begin(data, out, jobs):
    line = [sys.executable, "-m", "panelwise", "discover", data, "--target", "y", "--repeats", "8", "--quiet"]
    return subprocess.Popen(
        [*line, "--out", out, "--jobs", str(jobs)],
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        # A suite that is started in the background ignores Ctrl-C, and so would its children.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def files(folder):
    """Those that do not quote the command."""
    return {path.name: path.read_bytes() for path in [*folder.glob("*.csv"), *folder.glob("figures/*")]}


@pytest.fixture(scope="module")
def alone(tmp_path_factory):
    folder = tmp_path_factory.mktemp("alone")
    data = write_tidy(folder, *SMALL.draw(0))
    begin(data, folder / "run", 1).communicate()
    return data, folder / "run"


@pytest.mark.parametrize("ending", ["kill", "Ctrl-C"])
def test_a_run_that_is_ended_goes_on_to_the_same_files(alone, tmp_path, ending):
    data, expected = alone
    with begin(data, tmp_path, 2) as run:
        while not any(tmp_path.glob(".checkpoints/*.npz")):
            assert run.poll() is None
            time.sleep(0.005)
        run.kill() if ending == "kill" else os.killpg(run.pid, signal.SIGINT)
        said = run.communicate(timeout=60)[1]
    assert not (tmp_path / "result.json").exists()
    if ending == "Ctrl-C":
        assert run.returncode == 130 and said.startswith("Interrupted") and said.count("\n") == 1

    assert begin(data, tmp_path, 2).communicate()[1] == ""
    assert len(files(expected)) > 20 and files(tmp_path) == files(expected)
    first, second = (json.loads((folder / "result.json").read_text()) for folder in (expected, tmp_path))
    assert (first["estimate"], first["p_value"]) == (second["estimate"], second["p_value"])


@pytest.mark.parametrize("script", [IN_A_POOL, OWN_SELECTOR], ids=["in a pool", "with a lambda"])
def test_two_jobs_work_in_a_users_script(alone, script):
    finished = subprocess.run([sys.executable, "-c", script, alone[0]], capture_output=True, text=True)
    assert finished.stdout.strip() == "True", finished.stderr
