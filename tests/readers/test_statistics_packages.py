import bz2
import lzma
from datetime import date

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import rdata
from rdata.conversion import convert_python_to_r_data, convert_python_to_r_object
from rdata.conversion.to_r import build_r_list, build_r_object
from rdata.parser import RObjectType
from rdata.unparser import unparse_data

WRITERS = {"sav": pyreadstat.write_sav, "dta": pyreadstat.write_dta}


def r_object(value, **attributes):
    """An R object with attributes, whose names have _ for a dot."""
    node = value if hasattr(value, "info") else convert_python_to_r_object(value)
    if attributes:
        pairs = [(symbol(name.replace("_", ".")), r_object(part)) for name, part in attributes.items()]
        node.attributes = build_r_list(pairs)
        node.info.attributes = True
    return node


def symbol(name):
    return build_r_object(RObjectType.SYM, value=convert_python_to_r_object(name).value[0])


def r_list(*parts, **attributes):
    return r_object(build_r_object(RObjectType.VEC, value=[r_object(part) for part in parts]), **attributes)


def r_matrix(frame, dtype=float):
    names = r_list(np.array(frame.index, str), np.array(frame.columns, str))
    return r_object(frame.to_numpy(dtype).ravel("F"), dim=np.array(frame.shape, np.int32), dimnames=names)


def r_frame(names, *columns, rows=None):
    counted = np.ma.masked_equal(np.array([0, -len(r_object(columns[0]).value)], np.int32), 0)
    row_names = counted if rows is None else np.array(rows, str)
    return r_list(*columns, names=np.array(names), row_names=row_names, **{"class": "data.frame"})


def rds(node):
    data = convert_python_to_r_data(None)
    data.object = node
    return unparse_data(data, file_type="rds")


@pytest.mark.parametrize("compress", [bytes, bz2.compress, lzma.compress])
def test_an_r_matrix_with_features_in_rows(compress, markers, clinic, read, save, assert_holds):
    assert_holds(read(save(compress(rds(r_matrix(markers.T)))), samples=clinic), markers)


def test_r_columns_are_read_as_r_prints_them(read, save):
    stage = r_object(np.ma.masked_equal(np.array([2, 0, 1], np.int32), 0), levels=np.array(["early", "late"]))
    sex = r_object(np.array([1.0, 2.0, 1.0]), labels=r_object(np.array([1.0, 2.0]), names=np.array(["F", "M"])))
    drawn = r_object(np.array([18262.0, np.nan, 0.0]), **{"class": "Date"})
    counts = np.ma.masked_equal(np.array([5, 0, 7], np.int32), 0)
    names = ["sample_id", "stage", "sex", "drawn", "smoker", "TP53", "TP53"]
    ids = np.array(["001", "002", "003"])
    table = r_frame(names, ids, stage, sex, drawn, np.array([True, False, True]), counts, np.array([0.5, 1.5, 2.5]))
    data = read(save(rds(table)))
    assert data.samples.fillna("").to_dict("index") == {
        "001": {"stage": "late", "sex": "F", "drawn": "2020-01-01", "smoker": "TRUE"},
        "002": {"stage": "", "sex": "M", "drawn": "", "smoker": "FALSE"},
        "003": {"stage": "early", "sex": "F", "drawn": "1970-01-01", "smoker": "TRUE"},
    }
    np.testing.assert_array_equal(data.values, [[5, 0.5], [np.nan, 1.5], [7, 2.5]])


def test_a_column_of_a_data_frame_can_be_a_table(markers, read, save, assert_holds):
    ids = np.array(markers.index, str)
    for inner in (r_matrix(markers), r_frame(list(markers), *markers.to_numpy().T.copy())):
        assert_holds(read(save(rds(r_frame(["sample_id", "spectra"], ids, inner)))), markers)


def test_a_table_in_a_list_without_names(markers, read, save, assert_holds):
    path = save(rds(r_list(r_matrix(markers + 1), r_matrix(markers))))
    assert_holds(read(path, sheet="[[2]]", orientation="rows"), markers)


@pytest.mark.parametrize("declared", [{"na_values": np.array([9.0])}, {"na_range": np.array([8.0, np.inf])}])
def test_codes_that_spss_declared_missing_stay_so_in_r(declared, read, save):
    sex = r_object(np.array([1.0, 9.0]))
    labels = r_object(np.array([1.0, 9.0]), names=np.array(["F", "Refused"]))
    sex.attributes = build_r_list(
        [(symbol(name), r_object(part)) for name, part in {"labels": labels, **declared}.items()]
    )
    sex.info.attributes = True
    table = r_frame(["sample_id", "sex", "TP53"], np.array(["a", "b"]), sex, np.array([0.5, 1.5]))
    assert list(read(save(rds(table))).samples["sex"].fillna("")) == ["F", ""]


def test_a_matrix_of_text_is_a_sample_table(markers, clinic, read, save):
    data = read(markers, samples=save(rds(r_matrix(clinic[["group", "stage"]][::-1], str))))
    assert list(data.samples["stage"]) == list(clinic["stage"])


def test_a_workspace_has_a_sheet_for_each_table(markers, clinic, read, refusal, tmp_path, assert_holds):
    path = tmp_path / "study.RData"
    # rdata cannot write pandas' string type.
    serum, sheet = (
        each.set_axis(each.index.astype(object)).set_axis(each.columns.astype(object), axis=1)
        for each in (markers, clinic.astype({"group": "category"})[["group"]])
    )
    rdata.write_rda(path, {"seed": 1, "serum": serum, "more": {"urine": serum * 2, "clinic": sheet}})
    assert "'serum', 'more$urine'" in refusal(path)
    data = read(path, sheet="more$urine", samples=path, samples_sheet="more$clinic")
    assert_holds(data, markers * 2)
    assert list(data.samples["group"]) == list(clinic["group"])
    rdata.write_rda(path, {"seed": 1})
    assert "no data frame or matrix" in refusal(path)


@pytest.mark.parametrize("kind", WRITERS)
def test_value_labels_stand_for_their_codes(kind, read, tmp_path):
    columns = {
        "sample_id": ["01", "02", "03", "04", "05"],
        "group": [1, 2, 1, 9, 2],
        "pain": [0, 3, 5, 10, 7],
        "date": [date(2020, 1, 31)] * 5,
        "IL6": [0.5, np.nan, 2, 3, 4],
    }
    labels = {"group": {1: "case", 2: "control", 9: "Unknown"}, "pain": {0: "none", 10: "worst"}}
    path = tmp_path / f"study.{kind}"
    WRITERS[kind](pd.DataFrame(columns), path, variable_value_labels=labels)
    data = read(path)
    np.testing.assert_array_equal(data.to_frame()[["pain", "IL6"]].T, [columns["pain"], columns["IL6"]])
    for described in (data, read(data.to_frame()[["IL6"]], samples=path)):
        assert list(described.samples.index) == columns["sample_id"]
        assert list(described.samples["group"].fillna("")) == ["case", "control", "case", "", "control"]
        assert described.samples["date"].iloc[0] == "2020-01-31"


def test_codes_that_spss_declares_missing(read, tmp_path):
    frame = pd.DataFrame({"sample_id": ["a", "b", "c"], "IL6": [1.5, 77, 3]})
    pyreadstat.write_sav(frame, tmp_path / "study.sav", missing_ranges={"IL6": [77]})
    np.testing.assert_array_equal(read(tmp_path / "study.sav").values.ravel(), [1.5, np.nan, 3])


@pytest.mark.parametrize(("length", "cause"), [(2e9, "expands to more than"), (3, "no data frame or matrix")])
def test_a_compact_sequence_is_limited_as_an_archive_is(length, cause, refusal, save):
    kind = build_r_list([symbol("compact_intseq"), symbol("base"), r_object(np.array([13], np.int32))])
    parts = (kind, r_object(np.array([length, 1.0, 1.0])), build_r_object(RObjectType.NILVALUE))
    assert cause in refusal(save(rds(build_r_object(RObjectType.ALTREP, value=parts))))
