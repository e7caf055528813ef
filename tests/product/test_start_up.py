import subprocess
import sys

from cases import SMALL, run

PREDICT = """
import sys
from panelwise.cli import main
main(["predict", "run", "patient.csv", "--quiet"])
print(*sorted({"matplotlib", "scipy.optimize", "scipy.stats", "sklearn"} & set(sys.modules)))
"""


def test_scoring_one_patient_imports_no_slow_library(tmp_path, without_report):
    """If this fails, import the name from `panelwise.lazy`."""
    run(SMALL, repeats=1, permutations=0, out=tmp_path / "run")
    SMALL.draw(1)[0][:1].rename(index=lambda _: "new").to_csv(tmp_path / "patient.csv", index_label="sample_id")
    finished = subprocess.run([sys.executable, "-c", PREDICT], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert finished.stdout.split() == []
    assert (tmp_path / "panelwise-predict" / "report.html").exists()
