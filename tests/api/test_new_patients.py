"""The forms in which Python holds a patient or a few."""

import pandas as pd
import pytest
from cases import quick

import panelwise as pw

FORMS = {
    "Series": lambda X: X.iloc[0],
    "dict": lambda X: X.iloc[0].to_dict(),
    "dict of text": lambda X: X.iloc[0].astype(str).to_dict() | {"ward": "B"},
    "list of dicts": lambda X: X.to_dict("records"),
    "dict of columns": lambda X: X.to_dict("list"),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_tables_probability(result, world, form):
    X = world.draw(1)[0][result.panel][:6]
    given = result.predict(FORMS[form](X))["probability"]
    assert given.tolist() == pytest.approx(result.predict(X)["probability"][: len(given)].tolist())
    assert len(given) == (6 if form in ("list of dicts", "dict of columns") else 1)


def test_a_patient_keeps_their_id(result, world):
    row = world.draw(1)[0].iloc[3]
    assert result.predict(row)["sample_id"].tolist() == ["s00003"]
    assert result.predict({"sample_id": "P17", **row})["sample_id"].tolist() == ["P17"]


def test_a_row_of_an_array_is_one_patient(world):
    (X, samples), new = world.draw(0), world.draw(1)[0].to_numpy()
    result = quick(X.to_numpy(), None, target=samples["y"].to_numpy())
    pd.testing.assert_frame_equal(result.predict(new[0]), result.predict(new[:1]))


def test_covariates_go_in_the_same_dict(world):
    result, (X, samples) = quick(*world.draw(0), covariates="age"), world.draw(1)
    predicted = result.predict({**X.iloc[0], "age": samples["age"].iloc[0]})
    assert predicted["probability"][0] == pytest.approx(result.predict(X, samples=samples)["probability"][0])
    with pytest.raises(pw.InputError, match="needs the covariate 'age'"):
        result.predict(X.iloc[0])


def test_a_value_that_is_no_number_is_shown(result, world):
    with pytest.raises(pw.InputError, match=r"not read as numbers: it has '1\.2\.3'"):
        result.predict({**world.draw(1)[0].iloc[0], result.panel[0]: "1.2.3"})
