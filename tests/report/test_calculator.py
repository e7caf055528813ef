"""calculator.xlsx, filled in as a laboratory would and recalculated by LibreOffice, against `predict`."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from cases import quick
from simulate import World
from spreadsheets import filled_in, recalculate

import panelwise as pw
from panelwise.report import handover, page

WORLD = World(n=60, p=40, markers=4, effect=1.2)
SAVED = Path(__file__).parents[1] / "product" / "format_1"


def with_cells(X, *changes):
    """The table, with some cells of its second and later samples changed. The first is left as it is."""
    X = X.astype(object)
    for row, (columns, cell) in enumerate(changes, 1):
        X.loc[X.index[row], columns] = cell
    return X


def amounts_with_covariates():
    """Gaps, both limits, a zero, a code for missing, a grey zone, and names that look like formulas."""

    def draw(seed):
        X, samples = WORLD.draw(seed)
        site = np.random.default_rng(seed).choice(["north", "South", '="x"'], len(X))
        return (100 * np.exp(X)).rename(columns={"f000001": "=1+1 {entry}"}), samples.assign(site=site)

    options = {"covariates": "age,site", "rule_in": 0.95, "rule_out": 0.95, "prevalence": 0.1, "missing": -7}
    result, (X, samples) = quick(*draw(0), min_features=4, **options), draw(1)
    first, *_, last = result.panel
    changes = [
        (last, np.nan),
        (last, "<LOD"),
        (first, ">5000"),
        (last, 0),
        (last, -7),
        (first, 1e9),
        (result.panel[:3], np.nan),
    ]
    samples.loc[samples.index[0], "site"] = "SOUTH"
    samples.loc[samples.index[2], ["age", "site"]] = np.nan
    samples.loc[samples.index[8], "age"] = 500
    return result, with_cells(X, *changes), samples, 9


def with_references(**options):
    world = replace(WORLD, p=120, effect=1.5, depth_tie=3, measured_as=options.pop("measured_as"))
    scale = options.pop("on", lambda X: X)
    (X, samples), (new, new_samples) = world.draw(0), world.draw(1)
    result = quick(scale(X), samples, min_features=3, **options)
    assert result.references
    changes = [(result.panel[-1], np.nan), (result.references[0], np.nan)]
    return result, with_cells(scale(new), *changes, (result.references, np.nan)), new_samples, 4


def cycles():
    (X, samples), (new, new_samples) = WORLD.draw(0), WORLD.draw(1)
    result = quick(28 + X, samples, scale="ct", min_features=3)
    return (
        result,
        with_cells(28 + new, *((result.panel[-1], word) for word in ("Undetermined", "<LOD", "<15"))),
        new_samples,
        4,
    )


def other_units():
    """One sample in ever larger or smaller units: all of its markers, and then only one."""
    X, samples = WORLD.draw(0)
    result = quick(np.exp(X / 2), samples, min_features=3, transform="log2")
    new = pd.DataFrame(np.outer([1, 2, 6, 1 / 5, 1, 1], np.exp(X.mean() / 2)), list("abcdef"), X.columns)
    new.loc[["e", "f"], result.panel[-1]] *= [4, 40]
    return result, new, new[[]], len(new)


def adapted(as_cycles):
    """On another platform, which lacks a marker. Values beyond the adapted bounds are held within them."""
    home, (X, samples) = quick(*WORLD.draw(0), min_features=4, specificity=0.9), WORLD.draw(1)
    X = (25 - 1.5 * X if as_cycles else 300 * np.exp(0.7 * X)).drop(columns=home.panel[-1])
    known = {"target": "y", "scale": "ct"} if as_cycles else {"prevalence": 0.5}
    result = pw.adapt(home, X, samples=samples, jobs=1, quiet=True, **known)
    assert b"Valid from" in page.specification(result.record) and handover.has_calculator(result.record)
    first, *_, last = result.panel
    return result, with_cells(X, (first, X[first].max()), (last, "<LOD"), (last, np.nan)), samples, 4


def of_task(task, **options):
    world = replace(WORLD, task=task)
    return quick(*world.draw(0), **world.question() | options), *world.draw(1), 2


CASES = {
    "amounts": amounts_with_covariates,
    "intensities": lambda: with_references(measured_as="intensities", specificity=0.9),
    "logged intensities": lambda: with_references(measured_as="intensities", on=np.log2),
    "counts": lambda: with_references(measured_as="counts"),
    "logged counts": lambda: with_references(measured_as="counts", on=np.log1p),
    "total": lambda: with_references(measured_as="counts", normalize="total"),
    "cycles": cycles,
    "other units": other_units,
    "adapted": lambda: adapted(as_cycles=False),
    "adapted to cycles": lambda: adapted(as_cycles=True),
    "three classes": lambda: of_task("multiclass", models="DLDA"),
    "regression": lambda: of_task("regression"),
    "survival": lambda: of_task("survival", covariates="age"),
    "format 1": lambda: (pw.load(SAVED / "discover"), new := pd.read_csv(SAVED / "new.csv", index_col=0), new[[]], 1),
}


@pytest.fixture(scope="module")
def recalculated(tmp_path_factory):
    """For each case, pairs of a row from `predict` and the recalculated form. LibreOffice is started only once."""
    folder, expected = tmp_path_factory.mktemp("calculators"), {}
    for name, case in CASES.items():
        result, X, samples, count = case()
        X = X[[each for each in X if each in result.record.panels.features or each in ("age", "sex")]]
        predicted = pw.predict(result, X, samples=samples if samples.size else (), quiet=True)
        calculator, expected[name] = handover.calculator(predicted.record), predicted.predictions[:count]
        if name == "other units":  # the calculator judges a sample on its own
            expected[name] = pd.concat([result.predict(X[row : row + 1]) for row in range(count)])
        totals = X.apply(pd.to_numeric, errors="coerce").sum(axis=1)
        for row, values in enumerate(X.join(samples).assign(total=totals)[:count].to_dict("records")):
            filled_in(calculator, values).save(folder / f"{name} {row}.xlsx")
    (folder / "untouched.xlsx").write_bytes(calculator)
    filled_in(calculator, dict.fromkeys(values, "1.5 mg")).save(folder / "mistyped.xlsx")
    form = recalculate(folder)
    pairs = {
        name: [(row, form(f"{name} {place}")) for place, row in enumerate(table.to_dict("records"))]
        for name, table in expected.items()
    }
    return pairs | {name: form(name) for name in ("untouched", "mistyped")}


@pytest.mark.parametrize("name", CASES)
def test_the_calculator_matches_predict(recalculated, name):
    assert not recalculated[name][0][0]["reason"]
    for row, form in recalculated[name]:
        shown = {label: cells[0] for label, cells in form.items()}
        assert bool(shown["Reason for no call"]) == bool(row["reason"]), row
        if row["reason"]:
            assert (shown["Call"], shown["Score"]) == ("no call", "") or "other units" in row["reason"]
        elif name == "regression":
            assert shown["Prediction"] == pytest.approx(row["prediction"], abs=1e-9)
        elif name == "survival":
            assert shown["Score"] == pytest.approx(row["prediction"], abs=1e-9)
            assert shown["Call"] == f"{row['risk_group']} risk"
        else:
            ours = [value for label, value in shown.items() if label.startswith("Probability of")]
            assert ours == pytest.approx([row[key] for key in row if key.startswith("probability")], abs=1e-9), row
            assert (shown["Call"], shown.get("Threshold")) == (row["prediction"], pytest.approx(row.get("threshold")))


def test_other_units_get_no_call(recalculated):
    assert [form["Call"][0] == "no call" for _, form in recalculated["other units"]] == [0, 0, 1, 1, 0, 1]
    _, form = recalculated["other units"][2]
    assert 0.5 < form["Probability of 1"][0] < 1 and "only if the units are right" in form["Reason for no call"][0]


def test_the_form_says_what_is_wrong_with_a_value(recalculated):
    checks = [{cells[1] for cells in form.values()} - {"", "Check"} for _, form in recalculated["amounts"]]
    assert checks[:4] == [set(), {"empty"}, {"below the limit", "empty"}, {"above the limit"}]
    assert checks[6] == checks[8] == {"outside the valid range"}
    assert "Type the sample's values" in recalculated["untouched"]["Reason for no call"][0]
    assert "cannot be read" in recalculated["mistyped"]["Reason for no call"][0]


@pytest.mark.parametrize("name", ["amounts", "intensities", "three classes"])
def test_the_parts_add_up_to_the_score(recalculated, name):
    _, form = recalculated[name][0]
    parts = [cells[2] for cells in form.values() if isinstance(cells[2], float)]
    assert form["Score of a typical sample"][0] + sum(parts) == pytest.approx(form["Score"][0])
