import io

import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy.cluster.hierarchy import dendrogram, linkage
from scipy.stats import CensoredData, binomtest, ecdf, zscore
from sklearn.calibration import calibration_curve
from sklearn.metrics import confusion_matrix, roc_auc_score

import panelwise as pw
from panelwise.report.figures.predictions import calibration_groups


def lines(result, name):
    return [line.get_xydata() for line in result.plot(name).axes[0].lines]


def test_a_plot_is_a_figure_whose_names_stay_text_when_drawn_later(runs):
    figure, svg = runs["hostile"].plot("subgroups"), io.StringIO()
    figure.savefig(svg, format="svg")
    assert isinstance(figure, Figure)
    assert not any(text.get_parse_math() for text in figure.axes[0].texts)
    with pytest.raises(pw.InputError, match="no figure 'kaplan_meier'"):
        runs["hostile"].plot("kaplan_meier")


def test_area_under_the_drawn_roc_curve(runs):
    table, (x, y) = runs["noise"].tables["predictions"], lines(runs["noise"], "roc")[0].T
    positive = table["observed"] == runs["noise"].target.positive
    assert np.trapezoid(y, x) == pytest.approx(roc_auc_score(positive, table["probability"]))


def test_decision_curve_by_counting(runs):
    table = runs["binary"].tables["predictions"]
    for threshold, benefit in lines(runs["binary"], "decision_curve")[0][::10]:
        _, false, _, true = confusion_matrix(table["observed"] == "ill", table["probability"] >= threshold).ravel()
        assert benefit == pytest.approx((true - false * threshold / (1 - threshold)) / len(table))


def test_calibration_groups():
    chances = np.random.default_rng(0).random(100)
    inside = np.random.default_rng(1).random(100) < chances
    table = calibration_groups(inside, chances)
    expected = calibration_curve(inside, chances, n_bins=5, strategy="quantile")
    np.testing.assert_allclose(table[["observed", "predicted"]].T, expected)
    wilson = [binomtest(round(20 * share), 20).proportion_ci(method="wilson") for share in table["observed"]]
    np.testing.assert_allclose(table[["low", "high"]], wilson, atol=1e-4)


def test_kaplan_meier_curve_and_numbers_at_risk(runs):
    low = runs["survival"].tables["predictions"].query("risk_group == 'low'")
    axes = runs["survival"].plot("kaplan_meier").axes[0]
    times, shares = axes.lines[0].get_xydata().T
    reference = ecdf(CensoredData.right_censored(low["time"], low["event"] == 0)).sf
    np.testing.assert_allclose(shares, reference.evaluate(times))
    texts, ticks = [text.get_text() for text in axes.texts], axes.get_xticks()
    assert texts[texts.index("Low") + 1 :][: len(ticks)] == [str((low["time"] >= tick).sum()) for tick in ticks]


def test_clustergram_orders_its_rows_as_scipy_does(runs):
    values = runs["hostile"].tables["values"].iloc[:, 1:]
    tree = dendrogram(linkage(zscore(values.to_numpy()).T, "ward"), labels=list(values), no_plot=True)
    texts = sorted(runs["hostile"].plot("clustergram").axes[0].texts, key=lambda text: text.get_position()[1])
    assert [text.get_text() for text in texts if text.get_text() in values] == tree["ivl"]


def test_class_means_are_those_of_the_data(runs, make_cohort):
    X, y = make_cohort()
    drawn = np.vstack(lines(runs["binary"], "class_means")[1:3])
    means = X[runs["binary"].panel].groupby(y).mean().loc[["well", "ill"]].T.to_numpy()
    np.testing.assert_allclose(drawn[drawn[:, 0].argsort()], means[means[:, 0].argsort()], atol=1e-5)
