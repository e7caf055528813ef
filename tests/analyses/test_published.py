import math

import numpy as np
import pandas as pd
import pytest
from cases import read_cohort
from simulate import World
from sklearn.linear_model import Lasso, LogisticRegression
from sklearn.model_selection import KFold, StratifiedKFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC, SVR

import panelwise as pw
from panelwise.analyses.published import protocol
from panelwise.analyses.published import run as published
from panelwise.analyses.published.options import PublishedOptions
from panelwise.analyses.published.run import papers_preparation
from panelwise.analyses.published.scoring import Accuracy, SquaredError
from panelwise.options.question import QuestionOptions
from panelwise.readers import demo_path
from panelwise.study.question import build_study
from panelwise.tasks import Multiclass, Regression

QUIET = {"jobs": 1, "quiet": True}


def agreeing(result, paper):
    both = paper.merge(result.sweep, on=["lasso_weight", "mrmr_weight", "k"])
    return {name: int(((both[f"{name}_x"] - both[f"{name}_y"]).abs() < 0.0011).sum()) for name in paper.columns[3:]}


def test_table_5_of_glio_select(shared):
    result = pw.published(read_cohort(shared, "uci_glioma_gbm"), target="sex", alpha=0.01, audit=False, **QUIET)
    paper = pd.read_csv(shared / "papers" / "tables" / "glio_select_table5_tcga_mutations.csv")
    assert list(result.sweep.columns) == list(paper.columns)
    assert [agreeing(result, paper)[name] for name in ("n_features", "SVM", "LR", "AdaBoost")] == [24] * 4
    assert agreeing(result, paper)["RF"] >= 23
    assert result.published.panel == ["EGFR", "FAT4", "BCOR"]
    assert result.published.value == pytest.approx(63.634, abs=1e-3)


def test_table_4_of_glio_select(shared):
    result = pw.published(read_cohort(shared, "cptac_gbm_metabolome"), target="sex", alpha=0.01, audit=False, **QUIET)
    paper = pd.read_csv(shared / "papers" / "tables" / "glio_select_table4_cptac_metabolome.csv")
    assert [agreeing(result, paper)[name] for name in ("n_features", "SVM")] == [28] * 2
    assert result.published.panel[:2] == ["pantothenic acid", "3-hydroxybutyric acid"]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("task", ["binary", "regression"])
def test_the_sweep_equals_a_plain_loop_on_stock_libraries(task):
    import mrmr

    X, samples = World(n=50, p=30, task=task, effect=0.6).draw(0)
    y, classes = samples["y"], task == "binary"
    folds, select = (StratifiedKFold(5), mrmr.mrmr_classif) if classes else (KFold(5), mrmr.mrmr_regression)
    models = {"SVM": SVC(), "LR": LogisticRegression(), "KNN": KNeighborsClassifier()} if classes else {"SVR": SVR()}
    scoring, unit = ("accuracy", 100) if classes else ("neg_mean_squared_error", -1)
    votes = pd.DataFrame(0, X.columns, ["lasso", "mrmr"])
    for train, _ in folds.split(X, y):
        votes["lasso"] += Lasso(0.08, tol=1e-12).fit(X.iloc[train], y.iloc[train]).coef_ != 0
        votes.loc[
            select(X.iloc[train], y.iloc[train], math.ceil(math.log2(30)), n_jobs=1, show_progress=False), "mrmr"
        ] += 1

    result = pw.published(X, y, alpha=0.08, audit=False, **QUIET)
    assert len(result.sweep) == (votes @ [1, 2]).max() + (votes @ [2, 1]).max()
    for row in result.sweep[::3].to_dict("records"):
        panel = X.columns[votes @ [row["lasso_weight"], row["mrmr_weight"]] >= row["k"]]
        expected = {
            name: unit * cross_val_score(m, X[panel], y, cv=folds, scoring=scoring).mean() for name, m in models.items()
        }
        assert {name: row[name] for name in (*models, "n_features")} == pytest.approx(
            expected | {"n_features": len(panel)}
        )
    name, model = next(iter(models.items()))
    unselected = unit * cross_val_score(model, X, y, cv=folds, scoring=scoring).mean()
    assert result.selectors.set_index("model").loc[name, "no selection"] == pytest.approx(unselected)


@pytest.mark.parametrize(("task", "effect"), [("binary", 0), ("binary", 3), ("multiclass", 1), ("regression", 0.5)])
def test_the_audits_shortcut_finds_the_same_winner(task, effect):
    X, samples = World(n=45, p=25, task=task, effect=effect).draw(1)
    full = pw.published(X, samples["y"], alpha=0.1, audit=False, **QUIET).published
    data = pw.read(X, samples=samples)
    study = build_study(data, QuestionOptions(target="y"), papers_preparation(data, PublishedOptions()), 0).study
    features, model, value = protocol.best_cell(study, protocol.Selectors(0.1, "quotient"))
    assert (list(X.columns[list(features)]), model, value) == (full.panel, full.model, pytest.approx(full.value))


def test_ties_go_to_the_smaller_panel():
    rows = [protocol.Row((1, 2), k, tuple(range(size))) for k, size in enumerate((5, 2, 1))]
    scores = np.array([[80, 70], [70, 80 - 1e-13], [60, 60]])
    assert protocol.winner(Accuracy(Multiclass("abc")), rows, scores) == (1, 1)
    assert protocol.winner(SquaredError(Regression()), rows, scores) == (2, 0)


def test_on_noise_the_score_is_high_and_the_audit_exposes_it():
    X, samples = World(n=90, p=8838, effect=0).draw(0)
    result = pw.published(X, samples["y"], permutations=2, **QUIET)
    assert min(result.published.value, result.audit.shuffled_median) > 88
    assert result.audit.nested < 65
    assert result.audit.majority == 50
    assert "optimistic" in result.verdict


def test_large_tables_spare_the_slowest_extras_unless_asked(monkeypatch):
    X, samples = World(n=30, p=8, task="regression").draw(0)
    usual = pw.published(X, samples["y"], audit=False, **QUIET)
    monkeypatch.setattr(published, "_FOREST_LIMIT", 100)
    monkeypatch.setattr(published, "_LONG_PATH", 7)
    spared = pw.published(X, samples["y"], **QUIET)
    assert spared.sweep.equals(usual.sweep) and spared.audit.shuffles == 5
    assert spared.selectors["no selection"].isna().tolist() == [False, True]
    assert "--unselected-forest" in spared.notes[-1]
    whole = pw.published(X, samples["y"], unselected_forest=True, permutations=1, **QUIET)
    assert whole.selectors.equals(usual.selectors) and whole.audit.shuffles == 1


def test_preparation_is_the_papers():
    X, samples = World(n=30, p=8).draw(0)
    X.iloc[0, 7] = np.nan
    plain, scored = (
        pw.published(X * 5, samples["y"], audit=False, transform=how, **QUIET) for how in ("auto", "z-score")
    )
    np.testing.assert_allclose(plain.tables["values"][plain.panel], 5 * X[plain.panel])
    np.testing.assert_allclose(scored.tables["values"][scored.panel].std(ddof=0), 1)
    assert "1 feature with missing values dropped; values used as they are" in plain.preprocessing[0]
    assert papers_preparation(pw.read(demo_path()), PublishedOptions()).transform == "log2"
