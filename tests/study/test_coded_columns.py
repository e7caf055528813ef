"""Codes among the markers are checked as they would be in a sample table, and measurements stay markers."""

import numpy as np
import pytest
from cases import quick, study_of, write_tidy
from simulate import World

import panelwise as pw

X, SAMPLES = World(n=90, p=30).draw(0)
Y, RNG = SAMPLES["y"].to_numpy(), np.random.default_rng(0)
MOSTLY_Y = Y ^ (RNG.random(90) < 0.15)


def roles_of(question):
    return {(role.subject, role.role) for role in question.roles.guesses}


@pytest.mark.parametrize(
    ("name", "codes"),
    [
        ("kit", 1 + 2 * MOSTLY_Y + np.arange(90) % 2),
        ("shipment", 1 + Y),
        ("SHIPMENT", MOSTLY_Y),
        ("Lieferung", 4711 + 500 * MOSTLY_Y),
        ("KIT", 1 + Y),
        ("draw_date", 20190101 + 10_000 * Y + 100 * RNG.integers(0, 9, 90) + RNG.integers(0, 27, 90)),
    ],
)
def test_a_numbered_batch_is_checked_and_is_no_marker(name, codes):
    question = study_of(X.assign(**{name: codes}), SAMPLES)
    assert name not in question.data.features.index
    assert [column.name for column in question.roles.tied] == [name]
    assert any(f"--features {name}" in notice.text for notice in question.notices)


def test_a_numbered_batch_among_counts_goes_by_its_name():
    counts, samples = World(n=90, p=30, measured_as="counts").draw(0)
    question = study_of(counts.assign(kit=1 + samples["y"], Kit=RNG.poisson(2, 90), Actb=RNG.poisson(1, 90)), samples)
    assert [column.name for column in question.roles.tied] == ["kit"]
    assert {"Kit", "Actb"} <= set(question.data.features.index)


@pytest.mark.parametrize(("name", "first"), [("family", 1), ("litter", 101), ("Wurf", 1), ("Wurf", 2300), ("FID", 1)])
def test_numbered_families_stay_together(name, first):
    family = RNG.permutation(90) // 3
    question = study_of(X.assign(**{name: first + family}), SAMPLES.assign(y=family % 2))
    assert (question.roles.patient_column, question.study.n_patients) == (name, 30)
    assert name not in question.data.features.index


def test_a_kit_in_the_marker_file_is_no_signal(tmp_path):
    values, samples = World(n=60, p=40, effect=0, plate_tie=1.0).draw(0)
    file = write_tidy(tmp_path, values, samples.rename(columns={"plate": "kit"}))
    result = quick(file, None, permutations=39)
    assert result.signal is False
    assert "--clinical kit" in result.verdict and "--groups" in result.verdict


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("sodium", RNG.normal(140, 3, 90).round()),
        ("glucose", RNG.normal(100, 12, 90).round()),
        ("eosinophils", RNG.poisson(2, 90)),
        ("TP53_mut", Y),
        ("IDH1", Y),
        ("BRAF", MOSTLY_Y & (np.arange(90) % 2)),
        ("rs429358", RNG.binomial(2, 0.4, 90)),
        ("Survivin", X["f000010"] + 20 * Y),
        ("TIMELESS", X["f000010"] + 20 * Y),
        ("Survivin", np.where(Y, X["f000010"], np.nan)),
        ("tumor necrosis factor", Y * RNG.lognormal(size=90)),
        ("survival motor neuron protein", X["f000010"] + 20 * Y),
    ],
)
def test_a_molecule_stays_a_marker(name, values):
    assert name in study_of(X.assign(**{name: values}), SAMPLES).data.features.index


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("dx_code", 10 + 10 * Y),
        ("ICD9", 100 + 231 * Y),
        ("CDR", Y * RNG.choice([0.5, 0.5, 0.5, 1, 2, 3], 90)),
        ("tumor_size", Y * RNG.lognormal(size=90).round(1)),
        ("grp", 1 + Y),
    ],
)
def test_a_clinical_copy_is_no_marker_and_no_batch(name, values):
    question = study_of(X.assign(**{name: values}), SAMPLES)
    assert name not in question.data.features.index
    assert not question.roles.tied


def test_a_copy_whose_name_says_nothing_may_be_a_batch():
    question = study_of(X.assign(QX=0.3 + 2 * Y), SAMPLES)
    assert {("QX", "outcome's copy"), ("QX", "tied to the outcome")} <= roles_of(question)


def test_the_user_can_keep_codes_as_a_marker():
    data = pw.read(X.assign(diabetes=MOSTLY_Y), samples=SAMPLES, features="diabetes")
    assert "diabetes" in study_of(data, None).data.features.index


def test_a_kit_among_the_markers_of_a_new_cohort_is_checked_too():
    world = World(n=60, p=30, effect=2)
    values, samples = world.draw(1)
    validation = quick(*world.draw(0)).validate(values.assign(kit=1 + samples["y"]), samples=samples, target="y")
    assert [notice.facts for notice in validation.notices if notice.code == "signal_unexplained"] == [
        {"columns": ["kit"]}
    ]


def test_a_table_of_calls_keeps_them_all():
    calls = (X > 0).astype(int).set_axis([f"sign_{a}{b}" for a in "abcde" for b in "uvwxyz"], axis=1)
    assert study_of(calls, SAMPLES).data.n_features == 30
