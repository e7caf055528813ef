"""REDCap's one row a visit, as the sample table and as the data."""

import pandas as pd
import pytest

RECORDS = range(1, 7)
BY_RECORD = "sample_id,a,b\n" + "".join(f"{n},{n}.5,{9 - n}.25\n" for n in RECORDS)


def export(header, *rows):
    """Each record gets these rows, in which {n} is its number and {odd} is 0 or 1."""
    return "\n".join([header, *(row.format(n=n, odd=n % 2) for n in RECORDS for row in rows), ""])


@pytest.mark.parametrize(
    "header", ["record_id,redcap_event_name,sex,weight,relapse", "Record ID,Event Name,sex,weight,relapse"]
)
def test_a_patients_visits_become_one_row(header, read, save):
    sheet = export(header, "{n},baseline,{odd},6{n},", "{n},month 6,,7{n},{odd}")
    samples = read(save(BY_RECORD), samples=save(sheet)).samples
    assert samples.loc["3"].to_dict() == {"sex": 1, "weight (baseline)": 63, "weight (month 6)": 73, "relapse": 1}


def test_repeated_forms_do_not_repeat_the_patient(read, save):
    header = "record_id,redcap_repeat_instrument,redcap_repeat_instance,relapse,event"
    sheet = export(header, "{n},,,{odd},", "{n},adverse,1,,rash", "{n},adverse,2,,cough")
    samples = read(save(BY_RECORD), samples=save(sheet)).samples
    assert samples.loc["2"].to_dict() == {"relapse": 0, "event (adverse 1)": "rash", "event (adverse 2)": "cough"}


def test_a_tube_gets_its_visit_and_its_patients_outcome(read, save):
    data = save(export("sample_id,a,b", "T{n}a,{n}.5,2.5", "T{n}b,{n}.25,3.5"))
    rows = "{n},baseline_arm_1,T{n}a,1{n},", "{n},month_6_arm_1,T{n}b,2{n},", "{n},end_arm_1,,,{odd}"
    joined = read(data, samples=save(export("record_id,redcap_event_name,tube,crp,relapse", *rows)))
    assert joined.subject == "record_id"
    assert joined.samples.loc["T3b", ["crp", "relapse"]].tolist() == [23, 1]


def test_a_samples_visit_is_matched_without_the_arm(read, save):
    data = save(export("sample_id,record_id,visit,a", "T{n}a,{n},Baseline,{n}.5", "T{n}b,{n},Month 6,{n}.25"))
    sheet = export("record_id,redcap_event_name,crp", "{n},baseline_arm_1,1{n}", "{n},month_6_arm_1,2{n}")
    assert read(data, samples=save(sheet)).samples.loc[["T4a", "T4b"], "crp"].tolist() == [14, 24]


@pytest.mark.parametrize(
    "header",
    [
        "record_id,redcap_event_name,sex,outcome,il6,tnf,labs_complete",
        "Record ID,Event Name,sex,outcome,il6,tnf,Complete?",
    ],
)
def test_markers_in_the_export_give_a_sample_for_each_visit(header, read, save):
    data = read(save(export(header, "{n},baseline,{odd},,{n}.1,{n}.7,2", "{n},month 6,,{odd},{n}.2,{n}.8,2")))
    assert data.subject == header.split(",")[0]
    assert data.to_frame().loc["3 month 6", ["il6", "tnf"]].tolist() == [3.2, 3.8]
    assert list(data.features.index) == ["il6", "tnf"]
    assert data.samples[["sex", "outcome"]].notna().all(axis=None)


def test_visits_without_markers_only_give_their_fields(read, save):
    rows = "{n},baseline_arm_1,,{n}.1,{n}.7", "{n},end_arm_1,{odd},,"
    data = read(save(export("record_id,redcap_event_name,outcome,il6,tnf", *rows)))
    expected = pd.Series([1.0, 0.0] * 3, list("123456"))
    assert data.samples["outcome"].to_dict() == expected.to_dict()
