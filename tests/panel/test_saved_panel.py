"""A saved panel is the whole recipe, and guards its calls."""

import json
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from cases import quick
from scipy.special import expit
from simulate import World

import panelwise as pw

WORLD = World(n=100, p=40, markers=3, effect=1.5)


def amounts(seed):
    X, samples = WORLD.draw(seed)
    return 2 ** (10 + X / 2), samples


@pytest.fixture(scope="module")
def result():
    return quick(*amounts(0), min_features=3, max_features=3)


@pytest.mark.parametrize("factor", [2, 1 / 2, 10, 1000, 1 / 1000])
@pytest.mark.parametrize("changed", ["one", "all"])
def test_other_units_get_no_calls(result, factor, changed):
    X = amounts(1)[0][result.panel].copy()
    X[result.panel[-1:] if changed == "one" else result.panel] *= factor
    with pytest.raises(pw.InputError, match=rf"{result.panel[-1]}' is mostly \S+ to \S+, against \S+ to \S+"):
        result.predict(X)


def test_a_validation_in_slightly_other_units_has_its_auc_but_no_calls(result):
    X, samples = amounts(1)
    validated = result.validate(X * 2, samples["y"])
    assert validated.predictions["prediction"].isna().all()
    assert validated.estimate.value == pytest.approx(result.validate(X, samples["y"]).estimate.value)
    assert list(validated.summary["metrics"]) == ["AUC"]


@pytest.mark.parametrize("code", [0, 1])
@pytest.mark.parametrize("seed", range(1, 6))
def test_a_cohort_of_one_class_is_scored(result, seed, code):
    X, samples = amounts(seed)
    assert result.predict(X[samples["y"] == code])["prediction"].notna().all()


def test_only_the_samples_that_lack_most_or_lie_far_off_get_no_call(result):
    X = amounts(1)[0]
    X.loc["s00000", result.panel[:2]], X.loc["s00001", result.panel[0]] = np.nan, 1e7
    X.loc["s00002", result.panel[-1]] = np.nan
    predicted = result.predict(X)
    assert predicted["prediction"].isna().tolist() == [True, True] + [False] * 98
    assert [reason.split()[0] for reason in predicted["reason"][:2]] == ["lacks", repr(result.panel[0])]


def test_codes_for_missing_are_replayed(tmp_path, without_report):
    X, samples = amounts(0)
    X.iloc[::9, :3] = 777
    quick(X, samples, missing="777", min_features=3).save(tmp_path)
    saved, new = pw.load(tmp_path / "panel.json"), amounts(1)[0][:3]
    coded, empty = (saved.predict(new.assign(f000002=[cell, 900, 1100])) for cell in (777, np.nan))
    pd.testing.assert_frame_equal(coded, empty)


def test_changes_between_visits_are_replayed(tmp_path, without_report):
    def visits(seed):
        (change, samples), before = WORLD.draw(seed), replace(WORLD, effect=0).draw(seed + 10)[0]
        pairs = [("pre", before), ("post", before + change)]
        tables = [X.join(samples).assign(patient=X.index, visit=visit).add_suffix(visit, axis=0) for visit, X in pairs]
        return pd.concat(tables).rename_axis("sample_id").reset_index(), change

    quick(visits(0)[0], None, change="visit=pre,post", pair_by="patient").save(tmp_path)
    saved, (table, change) = pw.load(tmp_path), visits(1)
    np.testing.assert_allclose(saved.predict(table)["probability"], saved.predict(change, change="none")["probability"])


def by_hand(summary, X):
    """The printed formula, worked as a laboratory would."""
    loading = 1.0
    for described in summary["formula_loadings"]:
        ratios = X[list(described["typical"])] / pd.Series(described["typical"])
        is_geometric = "geometric" in described["rule"]
        loading = np.exp(np.log(ratios).mean(axis=1)) if is_geometric else ratios.mean(axis=1)
    (formula,) = summary["formula"]
    score = formula["intercept"]
    for rule in summary["formula_terms"]:
        function, marker, cofactor = re.match(r"(\w+)\(+(\w+) / loading\)(?: / (\S+)\))?", rule["term"]).groups()
        value = X[marker] / loading
        term = np.log2(value) if function == "log2" else np.arcsinh(value / float(cofactor)) / np.log(2)
        score += formula["terms"][rule["term"]] * term.clip(rule["at_least"], rule["at_most"]).fillna(rule["if_empty"])
    return expit(score)


@pytest.mark.parametrize("measured_as", ["intensities", "counts"])
def test_the_formula_equals_predict_with_gaps_and_loading(measured_as):
    world = World(n=80, p=150, markers=6, effect=1.5, measured_as=measured_as, depth_tie=2)
    result, X = quick(*world.draw(0), min_features=5), world.draw(1)[0]
    predicted = result.predict(X)["probability"].to_numpy()
    assert result.references and (X[result.panel].fillna(0) == 0).any(axis=None)
    is_called = ~np.isnan(predicted)
    assert is_called.mean() > 0.9
    np.testing.assert_allclose(by_hand(result.summary, X)[is_called], predicted[is_called], rtol=1e-6)


def test_a_panel_holds_no_patients_value(tmp_path, without_report):
    X, samples = World(n=60, p=40, measured_as="intensities").draw(0)
    pw.discover(X, samples["y"], permutations=0, jobs=1, quiet=True).save(tmp_path)
    saved = []
    json.loads((tmp_path / "panel.json").read_bytes(), parse_float=lambda text: saved.append(float(text)))
    values = X.to_numpy()[X.notna()]
    assert len(saved) > 100
    assert not np.isclose(np.concatenate([values, np.log2(values)])[:, None], saved, rtol=1e-9, atol=0).any()
