"""Related samples are found whatever gives them away, and strangers are left apart."""

import numpy as np
import pandas as pd
import pytest
from cases import quick, read_cohort, study_of
from simulate import World

import panelwise as pw

PATIENT = np.arange(90) // 3


def repeats(shared_variance, p=200, seed=0):
    """Noise from 30 patients with three samples each, in shuffled order and under ids that say nothing."""
    rng = np.random.default_rng(seed)
    patient = rng.permutation(PATIENT)
    X = np.sqrt(shared_variance) * rng.normal(size=(30, p))[patient]
    X += np.sqrt(1 - shared_variance) * rng.normal(size=(90, p))
    ids = [f"s{row:03}" for row in range(90)]
    return pd.DataFrame(X, ids).add_prefix("f"), pd.DataFrame({"y": patient % 2}, ids), patient


def assert_grouped_as(question, patient_by_id):
    found, true = question.study.patients, patient_by_id[question.data.samples.index].to_numpy()
    assert ((found[:, None] == found) == (true[:, None] == true)).all()


@pytest.mark.parametrize("shared_variance", [0.5, 0.98])
def test_repeats_are_found_from_the_values(shared_variance):
    X, samples, patient = repeats(shared_variance)
    question = study_of(X, samples)
    assert pd.Series(question.study.patients).groupby(patient).nunique().max() == 1
    assert question.study.n_patients >= 26
    assert any("90 samples form" in notice.text for notice in question.notices)


@pytest.mark.parametrize("form", ["P{:02}_rep{}", "TCGA-AB-{:04}-0{}A-11R", "case{}.{}"])
def test_repeats_are_found_from_their_ids(form):
    X, samples, patient = repeats(0, p=8)
    ids = [form.format(*pair) for pair in zip(patient, pd.Series(patient).groupby(patient).cumcount() + 1, strict=True)]
    assert_grouped_as(study_of(X.set_axis(ids), samples.set_axis(ids)), pd.Series(patient, ids))


def test_small_groups_that_share_an_outcome_are_found_under_any_name():
    X, samples, patient = repeats(0)
    question = study_of(X, samples.assign(litter=[f"L{each}" for each in patient]))
    assert_grouped_as(question, pd.Series(patient, X.index))
    assert question.roles.patient_column == "litter"


@pytest.mark.parametrize("world", [World(effect=3, markers=100), World(p=100, correlation=0.8), World(n=300, p=12)])
@pytest.mark.parametrize("seed", range(3))
def test_strangers_are_left_apart(world, seed):
    assert study_of(*world.draw(seed)).study.n_patients >= 0.99 * world.n


def test_patients_with_one_sample_do_not_hide_those_with_several():
    X, samples, patient = repeats(0)
    patient = np.where(patient < 4, 100 + 2 * np.arange(90) + patient % 2, patient)
    assert_grouped_as(study_of(X, samples.assign(nest=[f"N{each}" for each in patient])), pd.Series(patient, X.index))


def many_samples(sizes, shared_variance):
    rng = np.random.default_rng(0)
    patient = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    X = np.sqrt(shared_variance) * rng.normal(size=(len(sizes), 100))[patient]
    X += np.sqrt(1 - shared_variance) * rng.normal(size=X.shape)
    ids = [f"s{row:04}" for row in range(len(X))]
    return pd.DataFrame(X, ids).add_prefix("f"), pd.DataFrame({"y": patient % 2}, ids), pd.Series(patient, ids)


@pytest.mark.parametrize("sizes", [[20] * 10, [15] * 6, [14] * 30, [9] * 10, [40, 30] + [4] * 12, [100] * 20])
@pytest.mark.parametrize("evidence", ["values", "column", "ids"])
def test_patients_with_many_samples_are_found(sizes, evidence):
    X, samples, patient = many_samples(sizes, 0.5 if evidence == "values" else 0)
    if evidence == "column":
        samples["who"] = patient
    if evidence == "ids":
        ids = [f"M{each}-{row}" for row, each in enumerate(patient)]
        X, samples, patient = (each.set_axis(ids) for each in (X, samples, patient))
    assert_grouped_as(study_of(X, samples), patient)


def test_too_few_look_alike_groups_are_pointed_out():
    question = study_of(*many_samples([20] * 4, 0.5)[:2])
    assert "--groups" in next(notice.text for notice in question.notices if notice.code == "samples_look_related")


@pytest.mark.parametrize("stems", [["CON", "T2D"], [f"TCGA-{site:02}" for site in range(6)]])
def test_a_class_or_a_hospital_in_the_ids_is_no_patient(stems):
    X, samples, _ = repeats(0, p=8)
    ids = [f"{stems[row % len(stems)]}-{row:04}" if row < 84 else f"TCGA-{row}-0001" for row in range(90)]
    assert study_of(X.set_axis(ids), samples.assign(y=np.arange(90) % 2).set_axis(ids)).study.n_patients == 90


def test_subtypes_in_a_column_are_no_patients():
    X, samples, patient = many_samples([20] * 6, 0)
    assert study_of(X, samples.assign(histology=patient)).study.n_patients >= 118


def test_noise_in_triplicate_is_no_signal():
    results = [quick(*repeats(0.98, seed=seed)[:2], permutations=19) for seed in range(6)]
    assert np.mean([result.estimate.value for result in results]) < 0.62
    assert sum(result.signal for result in results) <= 1


def test_the_user_can_overrule_the_grouping():
    assert study_of(*repeats(0.98)[:2], groups="none").study.n_patients == 90


def test_identical_samples_with_opposite_labels_stop_the_run():
    X, samples = World(n=40, p=30).draw(0)
    case, control = (samples.index[samples["y"] == code][0] for code in (1, 0))
    X.loc[case] = X.loc[control]
    with pytest.raises(pw.InputError, match=f"same values.*{case}"):
        quick(X, samples)


def test_real_patients_with_random_labels_and_no_column(shared):
    data = read_cohort(shared, "labor_proteomics")
    rng, patient = np.random.default_rng(0), pd.factorize(data.samples["patient_id"])[0]
    X = pd.DataFrame(data.values, [f"s{number:03}" for number in rng.permutation(len(patient))]).add_prefix("f")
    labels = [pd.DataFrame({"y": (rng.permutation(53) % 2)[patient]}, X.index) for _ in range(5)]
    assert np.mean([quick(X, samples).estimate.value for samples in labels]) < 0.62


def test_two_classes_and_a_few_outliers_are_not_a_few_patients():
    X, samples = World(effect=0, measured_as="counts", depth_tie=3).draw(70011)
    assert study_of(X, samples).study.n_patients == len(X)
