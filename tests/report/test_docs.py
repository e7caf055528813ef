import gzip
import inspect
import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from spreadsheets import filled_in, recalculate

import panelwise as pw
from panelwise.cli import main

DOCS = Path(__file__).resolve().parents[2] / "docs"


def follow(page):
    return run_examples((DOCS / page).read_text(encoding="utf-8"))


def tutorial_parts():
    return (DOCS / "tutorial.md").read_text(encoding="utf-8").split("\n## Part two")


def run_examples(text):
    names = {}
    for language, block in re.findall(r"```(\w+)\n(.*?)```", text, re.DOTALL):
        if language == "python":
            exec(block, names)
            continue
        for program, *words in map(shlex.split, block.splitlines()):
            if program == "python":
                subprocess.run([sys.executable, *words], check=True)
            else:
                main(words + ["--jobs", "1", "--repeats", "1", "--permutations", "19"] * (words[0] == "discover"))
    return names


def test_the_tutorial_then_the_page_on_the_report(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_examples(tutorial_parts()[0])
    validation = pw.load("validation")
    assert pw.load("plate1").signal and validation.estimate.value > 0.9
    assert validation.n_called >= validation.n_samples - 1
    assert pw.load("both").shared

    Path("other-study.txt").write_text("KLK3\nLEP\n")
    Path("hallmark.gmt").write_text("hormones\t\tKLK3\tPZP\tLEP\n")
    Path("9606.protein.info.v12.0.txt").write_text("#string_protein_id\tpreferred_name\n9606.a\tKLK3\n9606.b\tPZP\n")
    links = b"protein1 protein2 combined_score\n9606.a 9606.b 700\n"
    Path("9606.protein.links.v12.0.txt.gz").write_bytes(gzip.compress(links))
    assert "KLK3" in follow("report.md")["shared"]
    assert {"enrichment", "network"} <= set(pw.load("context").plots)


def test_the_tutorial_from_a_panel_to_an_assay(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("panelwise.report.figures.catalogue.available", lambda record: {})
    monkeypatch.setattr("panelwise.api.run.job_count", lambda *_: 1)
    text = tutorial_parts()[1]
    run_examples(text)
    checks, first, final, study = map(pw.load, ("checks", "first", "final", "study"))
    assert list(checks.samples.query("flags != ''")["sample_id"]) == ["P017", "P102"]
    assert first.n_samples == 209 and first.panel[0] == "MAPT" and first.signal
    assert list(first.tables["cohorts"]["cohort"]) == ["North", "South", "West"]
    assert abs(first.tables["stand_ins"].set_index("swap").loc["YWHAG=YWHAZ", "difference"]) < 0.02
    assert final.panel == [marker.replace("YWHAG", "YWHAZ") for marker in first.panel]
    assert final.operating_point.specificity == pytest.approx(0.9, abs=0.05)
    assert study.n_cases == pytest.approx(0.2 * study.n_patients, abs=1)
    assert "YWHAZ" in Path("final/assay.html").read_text(encoding="utf-8")

    patient = {marker: float(value) for marker, value in re.findall(r"^\| (\w+) \| (\d+) \|$", text, re.MULTILINE)}
    (expected,) = pw.predict(final, patient).predictions.itertuples()
    assert set(patient) == set(final.panel) and expected.prediction == "AD"
    filled_in(Path("final/calculator.xlsx").read_bytes(), patient).save("patient.xlsx")
    form = recalculate(tmp_path)("patient")
    assert (form["Call"][0], form["Probability of AD"][0]) == ("AD", pytest.approx(expected.probability, abs=1e-6))


def test_every_figure_is_documented(runs, kind):
    page = (DOCS / "report.md").read_text(encoding="utf-8")
    assert [name for name in runs[kind].plots if f"`{name}`" not in page] == []


def test_the_page_on_python(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert follow("python.md")["validation"].estimate.value > 0.8


def test_the_api_reference_is_current():
    built = runpy.run_path(str(DOCS / "build_api.py"))["reference"]()
    assert built == (DOCS / "api.md").read_text(encoding="utf-8"), "Rebuild docs/api.md with `make docs`."
    assert all(f"### {name}\n" in built for name in pw.__all__)
    assert all(f"| `{keyword}` |" in built for keyword in inspect.signature(pw.discover).parameters)


def test_the_readme_lists_every_page():
    table = (DOCS.parent / "README.md").read_text(encoding="utf-8").partition("## Documentation")[2]
    assert [page.name for page in DOCS.glob("*.md") if f"(docs/{page.name})" not in table] == []


def test_links_between_pages_lead_somewhere():
    for page in (DOCS.parent / "README.md", *DOCS.glob("*.md")):
        for file, anchor in re.findall(r"\]\(([\w./]*)(?:#([\w-]+))?\)", page.read_text(encoding="utf-8")):
            target = page.parent / file if file else page
            assert target.exists(), f"{page.name}: {file}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
                assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]
