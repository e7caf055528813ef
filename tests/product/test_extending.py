"""The four examples of docs/architecture.md, each with nothing but its file and its entry in a registry."""

import gzip
import re
import sys
from pathlib import Path
from types import ModuleType

import numpy as np
import pytest
from cases import SMALL, quick, write_tidy
from jinja2 import ChoiceLoader, DictLoader
from scipy.special import expit

import panelwise as pw
from panelwise.cli import main
from panelwise.preprocessing.steps import STEPS
from panelwise.readers import sources
from panelwise.report import page, sections
from panelwise.selection.registry import SELECTORS

GUIDE = (Path(__file__).resolve().parents[2] / "docs" / "architecture.md").read_text(encoding="utf-8")


def example(heading):
    """The new file's path and text, and the line that registers it."""
    text = GUIDE.partition(f"### {heading}\n")[2]
    content, line = re.findall(r"```\w*\n(.*?)```", text, re.DOTALL)[:2]
    assert line.count("\n") == 1
    return re.search(r"Write `(.*?)`", text)[1], content, line


def entry(heading, monkeypatch):
    """The example's entry in its registry, once its module is installed."""
    path, content, line = example(heading)
    module = ModuleType("panelwise." + path.removesuffix(".py").replace("/", "."))
    monkeypatch.setitem(sys.modules, module.__name__, module)
    exec(content, vars(module))
    ((key, value),) = eval(f"{{{line}}}", vars(module) | {Path(path).stem: module}).items()
    return key, value


def test_a_selector(monkeypatch, tmp_path, without_report):
    monkeypatch.setitem(SELECTORS, *entry("A selector", monkeypatch))
    X, samples = SMALL.draw(0)
    options = "--target y --selector spearman --repeats 1 --permutations 19 --jobs 1 --quiet"
    main(["discover", str(write_tidy(tmp_path, X, samples)), *options.split(), "--out", str(tmp_path / "run")])
    result = pw.load(tmp_path / "run")
    correlations = X.rank().corrwith(samples["y"].rank()).abs()
    assert result.signal and result.panel[0] == correlations.idxmax()
    assert result.design.selection == "their rank correlation with the outcome"

    sexes = np.repeat(["F", "M"], len(X) // 2)
    by_sex = pw.stratify(X, samples["y"], by=sexes, selector="spearman", folds=2, repeats=1, permutations=0, jobs=1)
    assert "rank correlation" in by_sex.design.selection


@pytest.fixture
def with_the_step(monkeypatch):
    before = dict(STEPS)
    steps = list(before.items())
    steps.insert(list(before).index("gaps"), entry("A preprocessing step", monkeypatch))
    STEPS.clear()
    STEPS.update(steps)
    yield
    STEPS.clear()
    STEPS.update(before)


def test_a_preprocessing_step(with_the_step, tmp_path, without_report):
    X, samples = SMALL.draw(0)
    ages = samples[[]].assign(age=np.arange(len(X)))
    saved = pw.load(quick(X, samples[["y"]].join(ages), covariates="age").save(tmp_path))
    (formula,) = saved.formula
    assert all(term.startswith("min(") for term in list(formula.terms)[:-1])
    terms = X[saved.panel].clip(upper=X[saved.panel].quantile(0.99), axis=1).join(ages)
    by_hand = expit(formula.intercept + terms @ list(formula.terms.values()))
    np.testing.assert_allclose(saved.predict(X, samples=ages)["probability"], by_hand, rtol=1e-4)


def test_a_reader(monkeypatch, tmp_path):
    monkeypatch.setitem(sources._FORMATS, *entry("A reader", monkeypatch))
    path = tmp_path / "export.txt.gz"
    path.write_bytes(gzip.compress(b"#ACME\nprotein\ta\tb\tc\nALB\t1\t2\t3\nCRP\t4\t5\t6\n"))
    data = pw.read(path)
    assert (data.format, data.scale) == ("acme", "linear")
    assert data.to_frame().to_dict("list") == {"ALB": [1, 2, 3], "CRP": [4, 5, 6]}


def test_a_report_section(monkeypatch):
    path, content, line = example("A report section")
    environment = page._environment()
    added = DictLoader({path.removeprefix("report/templates/"): content})
    monkeypatch.setattr(environment, "loader", ChoiceLoader([environment.loader, added]))
    monkeypatch.setitem(sections.SECTIONS, "discover", [*sections.SECTIONS["discover"], *eval(line, vars(sections))])
    monkeypatch.setattr(page.catalogue, "available", lambda _: {})
    result = quick(*SMALL.draw(0))
    contents, _, section = page.html(result.record).partition('<h2 id="runners_up">Runners-up</h2>')
    assert 'href="#runners_up"' in contents
    assert result.ranking.query("not in_panel")["feature"].iloc[0] in section
