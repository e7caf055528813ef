import json

import pandas as pd
import pytest


@pytest.fixture
def study(tmp_path, markers, clinic):
    markers.to_csv(tmp_path / "serum.csv")
    markers.add_prefix("urine ").to_csv(tmp_path / "urine.csv")
    clinic[:5].to_csv(tmp_path / "first.csv")
    clinic[5:].to_csv(tmp_path / "rest.csv")

    def listing(**manifest):
        (tmp_path / "panelwise-study.json").write_text(json.dumps({"gene_names": None, **manifest}))
        return tmp_path

    return listing


def test_a_folder_stands_for_the_files_that_it_lists(study, markers, clinic, read, assert_holds):
    data = read(study(data=["serum.csv"], samples=["first.csv", "rest.csv"]))
    assert_holds(data, markers)
    assert data.samples.to_csv() == clinic.to_csv()
    assert len(data.sources) == 3


def test_several_data_files_are_layers(study, read):
    data = read(study(data=["serum.csv", "urine.csv"], samples=[]))
    assert list(data.features["layer"]) == ["serum"] * 4 + ["urine"] * 4


def test_the_users_options_are_for_the_users_table(study, read):
    own = pd.DataFrame({"arm": list("xyxyxyxy")})
    data = read(study(data=["serum.csv"], samples=["rest.csv"]), samples=own, match_by_order=True, where="arm=y")
    assert data.samples["stage"].dropna().to_dict() == {"K6": "II", "K8": "IV"}


@pytest.mark.parametrize(
    ("data", "cause"),
    [("serum.csv", "must name files"), (["../serum.csv"], "outside"), ([], "No data"), (["x.csv"], "no such file")],
)
def test_a_wrong_list_is_refused(data, cause, study, refusal):
    assert cause in refusal(study(data=data))


def test_a_folders_scale_is_for_its_own_data(study, read, refusal):
    folder = study(data=["serum.csv"], scale="linear")
    assert (read(folder).scale, read(folder / "serum.csv").scale) == ("linear", None)
    assert "'scale' can be" in refusal(study(data=["serum.csv"], scale="loud"))
