import gzip
import io
import tarfile
from pathlib import Path

import panelwise as pw

ARCHIVE = "/cbioportal/brca_demo_2020.tar.gz"


def described(name, kind, datatype, content):
    meta = f"genetic_alteration_type: {kind}\ndatatype: {datatype}\ndata_filename: {name}\n"
    return {f"meta_{name}": meta, name: content}


def matrix(value):
    return f"Hugo_Symbol\tEntrez_Gene_Id\ta-01\tb-01\nTP53\t7157\t{value}\t2\nEGFR\t1956\t3\t4\n"


CLINICAL = described(
    "biopsies.txt", "CLINICAL", "SAMPLE_ATTRIBUTES", "PATIENT_ID\tSAMPLE_ID\tGRADE\nb\tb-01\tlow\na\ta-01\thigh\n"
)
MUTATIONS = described("maf.txt", "MUTATION_EXTENDED", "MAF", "Hugo_Symbol\tTumor_Sample_Barcode\nTP53\ta-01\n")
MATRICES = (
    described("a_z.txt", "MRNA_EXPRESSION", "Z-SCORE", matrix(-0.123456))
    | described("cna.txt", "COPY_NUMBER_ALTERATION", "DISCRETE", matrix(-1))
    | described("rna.txt", "MRNA_EXPRESSION", "CONTINUOUS", matrix(1.5))
    | described("arms.txt", "GENERIC_ASSAY", "CATEGORICAL", "ENTITY_STABLE_ID\ta-01\n1p\tGain\n")
    | described("segments.txt", "COPY_NUMBER_ALTERATION", "SEG", "ID\tchrom\n")
)


def archive(files):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as members:
        for name, text in files.items():
            member = tarfile.TarInfo(f"./brca_demo_2020/{name}")
            member.size = len(text)
            members.addfile(member, io.BytesIO(text.encode()))
    return packed.getvalue()


def test_expression_is_taken_unasked_and_the_other_matrices_are_named(server, fetched, refusal):
    server.serve(ARCHIVE, archive(CLINICAL | MUTATIONS | MATRICES))
    data = fetched("brca_demo_2020", out="study")
    assert data.values.tolist() == [[1.5, 3], [2, 4]]
    assert list(data.samples["GRADE"]) == ["high", "low"]
    assert data.notes[-1].endswith("pass its file: 'a_z.txt', 'cna.txt'.")
    assert list(pw.read("study/cna.txt").samples["GRADE"]) == ["high", "low"]
    assert fetched("brca_demo_2020", part="cna.txt").values[0, 0] == -1
    assert "--part can be 'rna.txt'" in refusal("brca_demo_2020", part="maf.txt", out="other")


def test_only_the_top_folders_files_are_unpacked(server, tmp_path):
    strays = {"case_lists/all.txt": "x", "../../stray.txt": "x", "._rna.txt": "x", "panelwise-study.json": "x"}
    server.serve(ARCHIVE, archive(MATRICES | strays))
    pw.fetch("brca_demo_2020", out="study")
    written = {path for path in tmp_path.rglob("*") if path.is_file()}
    assert written == {tmp_path / "study" / name for name in [*MATRICES, "panelwise-study.json"]}


def test_studies_that_cannot_serve(server, refusal):
    server.serve(ARCHIVE, server.Reply(status=403))
    assert "Check the accession" in refusal("brca_demo_2020")
    server.serve(ARCHIVE, gzip.compress(b"no archive"))
    assert "damaged" in refusal("brca_demo_2020")
    assert not Path("brca_demo_2020").exists()
    server.serve(ARCHIVE, archive(CLINICAL | MUTATIONS))
    assert "no matrix" in refusal("brca_demo_2020")
