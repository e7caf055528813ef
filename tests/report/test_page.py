import html
import re
import zipfile
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import panelwise as pw
from panelwise.cli import main
from panelwise.report import page
from panelwise.report.figures import heat_maps
from panelwise.report.measures import measure_meaning

# pandas calls its Excel engine in a way that the engine has deprecated.
pytestmark = pytest.mark.filterwarnings("ignore:The default load_merged_cells:DeprecationWarning")


def source(runs, kind):
    return (runs.folder(kind) / "report.html").read_text(encoding="utf-8")


def text(runs, kind):
    body = re.sub(r"<svg.*?</svg>", "", source(runs, kind).partition("<body>")[2], flags=re.DOTALL)
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", body)).split())


def test_each_run_has_its_files_and_no_undefined_number_shows(runs, kind):
    folder, result = runs.folder(kind), runs[kind]
    for name in result.plots:
        assert ElementTree.parse(folder / f"figures/{name}.svg").find(".//{*}text") is not None
        pdf = (folder / f"figures/{name}.pdf").read_bytes()
        assert pdf.startswith(b"%PDF") and b"/Type3" not in pdf
    shown = text(runs, kind)
    assert not re.search(r"\b(nan|None(?! of| was)|inf|True|False)\b", shown)
    assert " ".join(result.command_line.split()) in shown
    assert all(each["sha256"] in shown for each in result.inputs)


@pytest.mark.parametrize(
    ("kind", "names"),
    [
        ("binary", "roc precision_recall calibration decision_curve probabilities permutations baselines panel_size"),
        ("binary", "clustergram distributions class_means correlations frequencies contributions"),
        ("hostile", "subgroups"),
        ("multiclass", "roc calibration"),
        ("regression", "predicted_observed layers"),
        ("survival", "kaplan_meier"),
        ("published", "audit clustergram"),
        ("stratified", "four_way effects difference_test"),
        ("validation", "roc decision_curve"),
        ("comparison", "venn upset"),
    ],
)
def test_figures_of_each_analysis(runs, kind, names):
    assert set(names.split()) <= set(runs[kind].plots)


def test_no_signal_is_read_first(runs):
    assert runs["noise"].signal is False
    assert text(runs, "noise").startswith("No signal was found")
    assert "The panel Unsupported" in text(runs, "noise")
    assert "Unsupported" not in text(runs, "binary")


def test_a_run_without_the_test_claims_nothing(runs):
    assert "Better than chance? Not tested" in text(runs, "large")


def test_published_score_is_labelled_optimistic_beside_its_audit(runs):
    result, shown = runs["published"], text(runs, "published")
    assert f"{result.published.value:.1f}% optimistic" in shown
    assert f"On unseen samples {result.audit.nested:.1f}%" in shown
    assert re.findall(r'class="chosen"[^>]*>([^<]+)', source(runs, "published")) == [f"{result.published.value:.3f}"]


def test_measures_are_explained_with_the_classes_names(runs):
    assert "Sensitivity Of the samples that are ill, the share predicted ill" in text(runs, "binary")
    assert "Specificity Of the samples that are well, the share predicted well" in text(runs, "binary")
    assert "PPV: b Of the samples predicted b, the share that are b" in text(runs, "multiclass")


@pytest.mark.parametrize("kind", ["binary", "multiclass", "regression", "survival"])
def test_every_measure_has_a_meaning(runs, kind):
    assert [name for name in runs[kind].metrics if not measure_meaning(name, runs[kind].target)] == []


def test_methods_follow_the_run(runs):
    design, shown = runs["regression"].design, text(runs, "regression")
    assert f"{design.folds}-fold cross-validation" in shown
    assert design.selection in shown
    assert "empirical Bayes" in design.selection
    assert "Every model included age" in shown


def test_the_printed_formula_gives_the_panel_s_probabilities(runs, make_cohort):
    formula = re.search(r"<pre>log odds of ill = (.*?)</pre>", source(runs, "binary"), re.DOTALL)[1]
    X = make_cohort(seed=9)[0]
    by_hand = expit(X.eval(" ".join(formula.replace("×", "*").split())))
    np.testing.assert_allclose(by_hand, runs["binary"].predict(X)["probability"], atol=1e-5)


def test_hostile_names_stay_text(runs, hostile_names):
    folder = runs.folder("hostile")
    drawn = {each.text for each in ElementTree.parse(folder / "figures/clustergram.svg").iterfind(".//{*}text")}
    assert set(hostile_names) <= drawn
    assert all(name in text(runs, "hostile") for name in hostile_names)
    assert set(hostile_names) <= set(pd.read_excel(folder / "tables.xlsx", "panel", engine="calamine")["feature"])
    assert "<r><i>1</r> " in set(pd.read_excel(folder / "tables.xlsx", "outcomes", engine="calamine")["sample_id"])
    with zipfile.ZipFile(folder / "tables.xlsx") as book:
        assert not any(re.search(rb"<f[ >]|<hyperlink", book.read(name)) for name in book.namelist())
    for path in folder.glob("*.csv"):
        cells = pd.read_csv(path, header=None, dtype=str, na_filter=False).to_numpy().ravel()
        assert not [cell for cell in cells if cell.startswith(("=", "@"))]


def test_the_workbook_holds_the_tables_and_names_those_too_large(runs):
    sheets = pd.read_excel(runs.folder("binary") / "tables.xlsx", None, engine="calamine")
    for name in ("ranking", "predictions", "metrics", "values"):
        pd.testing.assert_frame_equal(sheets[name], runs["binary"].tables[name], check_dtype=False)
    large = pd.read_excel(runs.folder("large") / "tables.xlsx", engine="calamine")
    assert large["text"].str.contains("values.csv").any()


def test_a_figure_that_fails_loses_nothing_else(runs, tmp_path, monkeypatch):
    def clustergram(record):
        raise RuntimeError("no ink")

    monkeypatch.setattr(heat_maps, "clustergram", clustergram)
    with pytest.warns(UserWarning, match="'clustergram' could not be made.*no ink"):
        runs["published"].save(tmp_path)
    assert pw.load(tmp_path).summary == runs["published"].summary
    assert "could not be drawn" in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert {path.stem for path in tmp_path.glob("figures/*")} == set(runs["published"].plots) - {"clustergram"}


def test_a_saved_run_gives_the_same_page_whatever_the_user_s_style(runs):
    before = source(runs, "survival")
    with matplotlib.rc_context({"font.size": 30, "text.usetex": True, "savefig.bbox": "tight"}):
        settings = dict(matplotlib.rcParams)
        main(["report", str(runs.folder("survival"))])
        assert dict(matplotlib.rcParams) == settings
    assert source(runs, "survival") == before == page.html(runs["survival"].record)


def test_pages_drawn_at_the_same_time_are_the_same(runs):
    record, settings = runs["published"].record, dict(matplotlib.rcParams)
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(page.html, [record] * 2)) == [source(runs, "published")] * 2
    assert dict(matplotlib.rcParams) == settings
