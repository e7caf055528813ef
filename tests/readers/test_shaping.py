import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def table(markers, clinic):
    return clinic.join(markers)


@pytest.mark.parametrize(
    ("where", "kept"),
    [
        ("group=Case", "1357"),
        ("stage = I, II", "1256"),
        ("stage!=I,II", "3478"),
        ("age>=60", "345"),
        ("age=60.0", "3"),
        ("age!=NA", "1234568"),
        ("TP53<0", "4"),
        ("sample_id!=K1,K8", "234567"),
        (["group=case", "age<65"], "13"),
    ],
)
def test_where(where, kept, table, markers, read, assert_holds):
    assert_holds(read(table, where=where), markers.loc[[f"K{row}" for row in kept]])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"where": "group"}, "COL=VALUE"),
        ({"where": "gruop=case"}, "Did you mean 'group'"),
        ({"where": "group=cases"}, "Did you mean 'case'"),
        ({"where": "stage>2"}, "needs numbers"),
        ({"where": "age>100"}, "No sample is left"),
        ({"merge": "stage=I,II"}, "COL:NEW=A,B"),
        ({"merge": "stage:late=V"}, "No sample has 'V'"),
        ({"cut": "age=200"}, "one class"),
        ({"cut": "age=old"}, "needs a number"),
        ({"exclude": "TP35"}, "Did you mean 'TP53'"),
        ({"exclude": "*"}, "No features are left"),
        ({"features": "stage"}, "neither numbers nor two levels"),
        ({"annotations": "TP35"}, "Did you mean 'TP53'"),
        ({"average_replicates": "age"}, "no replicates"),
        ({"change": "group=case,control"}, "--pair-by"),
        ({"change": "group=case"}, "two levels"),
        ({"pair_by": "stage"}, "--change"),
        ({"id_column": "stgae"}, "Did you mean 'stage'"),
        ({"orientation": "sideways"}, "must be one of"),
    ],
)
def test_mistakes_are_named(options, cause, table, refusal):
    assert cause in refusal(table, **options)


def test_merge(table, read):
    data = read(table, merge=["stage:early=I,II", "stage:late=III,IV"])
    assert list(data.samples["stage"]) == ["early", "early", "late", "late"] * 2


@pytest.mark.parametrize(
    ("rule", "bounds", "labels"),
    [
        ("age=60", [60], ["low", "high"]),
        ("age=median", [59], ["low", "high"]),
        ("age=50,67", [50, 67], ["under 50", "50 to under 67", "67 and over"]),
    ],
)
def test_cut(rule, bounds, labels, table, read):
    expected = pd.cut(table["age"], [0, *bounds, 200], right=False, labels=labels)
    assert read(table, cut=rule).samples["age"].to_csv() == expected.to_csv()


def test_a_feature_that_is_cut_stops_being_one(table, read):
    data = read(table, cut="TP53=median")
    assert "TP53" not in data.features.index
    assert data.samples["TP53"].value_counts().to_dict() == {"low": 4, "high": 4}


def test_exclude_and_complete(table, read):
    assert list(read(table, exclude=["*-CRYST*", "1,6-anhydroglucose"]).features.index) == ["TP53", "IL-6"]
    assert "IL-6" not in read(table, complete=True).features.index
    assert "IL-6" in read(table, complete=True, where="group=control").features.index


def test_replicates_are_averaged(table, markers, read, assert_holds):
    data = read(table, average_replicates="stage")
    assert_holds(data, markers.groupby(table["stage"], sort=False).mean())
    assert list(data.samples["group"]) == ["case", "control"] * 2
    assert any("disagree" in note and "'age'" in note for note in data.notes)


def test_replicates_that_share_their_id(read, save):
    data = read(save("sample,a\nx,1\nz,5\nx,2\n"), average_replicates="sample")
    assert data.to_frame()["a"].to_dict() == {"x": 1.5, "z": 5}


VISITS = "sample,patient,visit,arm,a,b\n1,p,pre,x,2,8\n2,q,post,y,1,9\n3,p,post,x,8,0\n4,q,pre,y,4,9\n5,r,pre,x,1,1\n"


@pytest.mark.parametrize(("scale", "expected"), [("log", [[6, -8], [-3, 0]]), ("linear", [[2, np.nan], [-2, 0]])])
def test_change_between_paired_samples(scale, expected, read, save):
    data = read(save(VISITS), change="visit=pre,post", pair_by="patient", scale=scale)
    np.testing.assert_array_equal(data.values, expected)
    assert data.samples["arm"].to_dict() == {"p": "x", "q": "y"}
    assert any("only one of the two" in note and "'r'" in note for note in data.notes)


def test_change_in_counts_is_not_the_change_in_depth(read, save):
    path = save("sample,patient,visit,a,b\n1,p,pre,10,30\n2,p,post,100,300\n")
    np.testing.assert_allclose(read(path, change="visit=pre,post", pair_by="patient", scale="counts").values, 0)
