import json

import pytest

ANALYSES = "/workbench/rest/study/study_id/ST000001/analysis"


def home(number):
    return f"/workbench/rest/study/analysis_id/AN{number:06}"


def values(samples, metabolite):
    return "\t".join(["Samples", *samples]) + "\n" + "\t".join([metabolite, *(str(ord(s)) for s in samples)]) + "\n"


def mwtab(number, samples="abcd", results=None, study="ST000001"):
    factors = "".join(f"SUBJECT_SAMPLE_FACTORS\t-\t{s}\tDisease:{'yes' if s in 'ab' else 'no'}\t\n" for s in samples)
    block = f"MS_METABOLITE_DATA_START\n{values(samples, f'm{number}')}MS_METABOLITE_DATA_END\n"
    body = f"MS:MS_RESULTS_FILE   \t{results}\tUNITS:area\n" if results else block
    return f"#METABOLOMICS WORKBENCH STUDY_ID:{study} ANALYSIS_ID:AN{number:06}\n{factors}{body}#END\n"


@pytest.fixture
def study(server):
    def serve(*replies):
        rows = {str(n): {"study_id": "ST000001", "analysis_id": f"AN{n:06}"} for n in range(1, len(replies) + 1)}
        server.serve(ANALYSES, json.dumps(rows if len(rows) > 1 else rows["1"]))
        for number, reply in enumerate(replies, 1):
            server.serve(f"{home(number)}/mwtab/txt", reply)

    return serve


@pytest.mark.parametrize("accession", ["ST000001", "AN000001"])
def test_one_analysis_is_picked_out_of_the_reply(accession, study, fetched):
    study(mwtab(10, "xyz") + mwtab(1) + mwtab(1, "xyz", study="ST000002"))
    data = fetched(accession)
    assert data.to_frame()["m1"].to_dict() == {"a": 97, "b": 98, "c": 99, "d": 100}
    assert list(data.samples["Disease"]) == ["yes", "yes", "no", "no"]


def test_analyses_of_the_same_samples_are_layers(study, fetched, refusal):
    study(mwtab(1, "xyz"), mwtab(2), mwtab(3, "dcba"), "")
    data = fetched("ST000001")
    assert data.features["layer"].to_dict() == {"m2": "AN000002", "m3": "AN000003"}
    assert data.values[0].tolist() == [97, 97]
    assert "AN000001 has other samples" in data.notes[-1] and "AN000004 was left out" in data.notes[-2]
    assert list(fetched("ST000001", part="AN000001", out="one").samples.index) == list("xyz")
    assert "--part can be 'AN000001'" in refusal("ST000001", part="positive", out="other")


def test_an_untargeted_analysis_brings_its_results_file(study, server, fetched):
    study(mwtab(1, results="ST000001 Results.txt"))
    server.serve("/workbench/studydownload/ST000001%20Results.txt", values("abcd", "101.2_3.4"))
    assert fetched("ST000001").to_frame()["101.2_3.4"].tolist() == [97, 98, 99, 100]


@pytest.mark.parametrize(
    ("reply", "kind", "heading"), [("", "datatable", "Class"), (mwtab(1, results="lost.txt"), "untarg_data", "group")]
)
def test_the_plain_table_serves_where_the_mwtab_does_not(reply, kind, heading, study, server, fetched):
    study(reply)
    rows = [f"Samples\t{heading}\talanine\tglycine", "a\tSex:F | Dose:5\t1.5\t2", "b\tSex:M | Dose:10\t3\t4"]
    server.serve(f"{home(1)}/{kind}", "\n".join(rows))
    data = fetched("ST000001")
    assert data.values.tolist() == [[1.5, 2], [3, 4]]
    assert data.samples[["Sex", "Dose"]].to_numpy().tolist() == [["F", 5], ["M", 10]]


def test_a_cut_mwtab_is_asked_for_again(study, server, fetched):
    study("")
    server.serve(f"{home(1)}/mwtab/txt", mwtab(1)[:-40], "", mwtab(1))
    assert fetched("ST000001").values.shape == (4, 1)


@pytest.mark.parametrize(
    ("reply", "cause"), [("[]", "lists no analysis"), ("{}", "lists no analysis"), ("<html>Busy", "no list")]
)
def test_a_study_without_analyses(reply, cause, server, refusal):
    server.serve(ANALYSES, reply)
    assert cause in refusal("ST000001")


@pytest.mark.parametrize(("name", "shape"), [("ST000022_AN000041", (36, 216)), ("ST000122_AN000204", (42, 14))])
def test_real_files(name, shape, shared, server, fetched):
    server.serve(f"{home(int(name[-6:]))}/mwtab/txt", (shared / f"data/formats/mwtab/{name}.txt").read_bytes())
    assert fetched(name[-8:]).values.shape == shape


def test_a_real_results_file(shared, server, fetched):
    folder, results = shared / "data/formats/mwtab", "ST002993_AN004917_Results.txt"
    server.serve(f"{home(4917)}/mwtab/txt", (folder / "ST002993_AN004917.txt").read_bytes())
    server.serve(f"/workbench/studydownload/{results}", (folder / results).read_bytes())
    assert fetched("AN004917").sources[-1]["file"].endswith(results)
