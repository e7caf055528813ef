import numpy as np
import pandas as pd
import pytest
from cases import read_cohort
from scipy.stats import f_oneway
from sklearn.feature_selection import SelectKBest
from strata import UNLIKE, trial, two_sexes

import panelwise as pw
from panelwise.analyses.stratify import interaction
from panelwise.analyses.stratify import procedure as strata
from panelwise.selection.between_within import BetweenWithin
from panelwise.study.study import Design
from panelwise.tasks import Binary

PLANTED = {f"f00{number}" for number in range(5)}


def stratify(X, samples, **options):
    return pw.stratify(
        X, samples=samples, **{"target": "y", "by": "sex", "jobs": 1, "quiet": True, "repeats": 3} | options
    )


@pytest.fixture(scope="module")
def table():
    return two_sexes(0, effects=(3, 0), sizes=(30, 24), p=150)


@pytest.fixture(scope="module")
def result(table):
    return stratify(*table, top=8, pooled=True)


def test_results_equal_a_plain_loop():
    frame, samples = two_sexes(1, effects=(1, 0.5), sizes=(16, 14), p=60)
    X, y, sex = frame.to_numpy(), samples["y"].to_numpy(), samples["sex"].to_numpy()
    procedure = strata.Procedure(BetweenWithin(), 10, 10, 10, 3, keep_shared=False)

    def best(rows, number):
        points = np.zeros(60)
        for mask in strata.inner_masks(y[rows], rows, procedure, 0, number):
            ratios = f_oneway(*(X[rows[mask & (y[rows] == code)]] for code in (0, 1))).statistic
            points[np.argsort(-ratios)[:10]] += 1
        return set(np.argsort(-points, kind="stable")[:10])

    kept, calls = {"F": np.zeros(60), "M": np.zeros(60)}, {"F": [], "M": []}
    for left_out in range(30):
        rows = {level: np.setdiff1d(np.flatnonzero(sex == level), left_out) for level in "FM"}
        lists = {level: best(rows[level], left_out + 1 if level == sex[left_out] else 0) for level in "FM"}
        for level, other in ("FM", "MF"):
            own, train = sorted(lists[level] - lists[other]), rows[sex[left_out]]
            means = np.array([X[train[y[train] == code]][:, own].mean(axis=0) for code in (0, 1)])
            variances = ((X[train][:, own] - means[y[train]]) ** 2).sum(axis=0)
            calls[level].append(((X[left_out, own] - means) ** 2 / variances).sum(axis=1).argmin())
            kept[level][own] += 1

    result = stratify(frame, samples, top=10, plain_loo=True, permutations=0)
    for level in "FM":
        assert set(result.markers[level]) == set(frame.columns[kept[level] > 0.75 * 30]) != set()
        assert result.predictions[f"with {level} markers"].astype(int).tolist() == calls[level]
    for row in result.performance:
        right = (calls[row["markers"]] == y)[sex == row["patients"]]
        assert (row["ACC"], row["SEN"]) == pytest.approx((right.mean(), right[y[sex == row["patients"]] == 1].mean()))
        assert row["ACC_low"] <= row["ACC"] <= row["ACC_high"]


def test_markers_planted_in_one_sex_are_found_and_named(result):
    named = result.interactions.query("interaction_q < 0.01")
    assert set(result.markers["M"]) >= PLANTED == set(named["feature"][:5])
    assert (named["effect: M"][:5] > 2).all()
    assert result.verdict.startswith("The data support")
    assert PLANTED & set(result.pooled_markers)
    assert len(result.performance) == 6


def test_shared_markers_are_no_evidence_and_can_be_kept():
    table = two_sexes(0, effects=(3, 3), p=150, **UNLIKE)
    apart, together = stratify(*table), stratify(*table, keep_shared=True)
    assert apart.verdict.startswith("The data do not support")
    assert not PLANTED & {*apart.markers["M"], *apart.markers["F"]}
    assert set(together.markers["M"]) & set(together.markers["F"]) >= PLANTED


def test_a_difference_is_seldom_claimed_where_there_is_none():
    world = UNLIKE | {"effects": (1.5, 1.5), "p": 60}
    assert sum(trial(seed, world, repeats=1, permutations=39)["difference claimed"] for seed in range(25)) <= 3


def test_interaction_p_values_are_uniform_under_unlike_sexes():
    X, samples = two_sexes(2, p=4000, **UNLIKE)
    y = samples["y"].to_numpy()
    contrasts = interaction.contrasts(X.to_numpy() + 2 * y[:, None], y[None], 1 * (samples["sex"] == "M").to_numpy())
    assert 0.03 < (contrasts.p_values() < 0.05).mean() < 0.06


def test_rebalanced_rounds_all_train_on_the_same_class_counts():
    y, codes = np.arange(30) % 3 // 2, np.arange(30) // 15
    study = Design(y, Binary(("a", "b")), np.arange(30), np.zeros(30, int), 0)
    for each in strata.plan_rounds(study, codes, None, rebalance=True):
        assert sorted(y[each.withheld]) == [0, 1]
        assert set(codes[each.withheld]) == set(codes[each.test])


@pytest.mark.parametrize("selector", ["vote", "mrmr", SelectKBest(k=8)], ids=str)
def test_any_selector(selector):
    result = stratify(
        *two_sexes(0, effects=(4, 0), sizes=(14, 10), p=60), selector=selector, top=8, repeats=1, permutations=0
    )
    assert len(PLANTED & set(result.markers["M"])) >= 3


def test_three_strata_with_repeated_samples(table):
    X, samples = (pd.concat([each, each.set_axis("again " + each.index)]) for each in table)
    samples = samples.assign(patient=[*range(54)] * 2, site=(["a"] * 30 + ["b", "c"] * 12) * 2)
    result = stratify(X, samples, by="site", groups="patient", top=8)
    assert (len(result.performance), result.design.rounds, result.signal) == (9, 54, True)
    assert set(result.markers["a"]) >= PLANTED


def test_a_validation_set_agrees_with_the_saved_panels(table, tmp_path, without_report):
    X, samples = two_sexes(5, effects=(3, 0), p=150)
    result = stratify(*table, top=8, validation=X, validation_samples=samples, out=tmp_path)
    men = result.tables["performance"].query("patients == markers == 'M'").iloc[0]
    assert men[["TP", "FN", "TN", "FP"]].tolist() == [20, 0, 20, 0]
    applied = pw.load(tmp_path).predict(X, samples=samples)
    assert applied["prediction"].tolist() == result.predictions["prediction"].tolist()
    assert pw.load(tmp_path).predict(X[:40], stratum="m")["probability"].equals(applied["probability"][:40])
    with pytest.raises(pw.InputError, match="--stratum"):
        result.predict(X)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "'F' is too small: '0' has 3, '1' has 3"),
        ({"by": "y"}, "is the target"),
        ({"by": None}, "--by"),
        ({"target": "f000"}, "two classes"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(pw.InputError, match=message):
        stratify(*two_sexes(0, sizes=(30, 6), p=20), **options)


def test_the_papers_probes_in_aml(shared):
    result = stratify(read_cohort(shared, "aml_gse2191"), None, target="outcome", by="sex_inferred", repeats=20)
    papers = {
        "Male": "1882_g 37902 38789 39105 40844 36981 36338 31870 1624 39142",
        "Female": "40601 36330 40586 36648 32351 1718 38622 36496 38337",
    }
    for sex, probes in papers.items():
        assert len(result.markers[sex]) <= 25
        assert len({f"{probe}_at" for probe in probes.split()} & set(result.markers[sex])) >= 5


def test_training_samples_are_no_validation_set(table):
    with pytest.raises(pw.InputError, match="Every sample is a training sample"):
        stratify(*table, validation=table[0][:20])
