import gzip
import re
from pathlib import Path

import pytest

import panelwise as pw

SERIES = "/geo_files/series/GSE12nnn/GSE12345"
CURATED = "/geo_files/platforms/GPLnnn/GPL96/annot/GPL96.annot.gz"
SUBMITTED = "/geo/query/acc.cgi?targ=self&acc=GPL96&form=text&view=data"
COUNTS = "/geo/download/?type=rnaseq_counts&acc=GSE12345&format=file&file=GSE12345_raw_counts_{}_NCBI.tsv.gz"
GENES = "/geo/download/?format=file&type=rnaseq_counts&file={}.annot.tsv.gz"
CAPTCHA = '<!doctype html><html><script src="/recaptcha/api.js"></script></html>'


def table(*rows):
    return "".join("\t".join(map(str, row)) + "\n" for row in rows)


def packed(*rows):
    return gzip.compress(table(*rows).encode())


def matrix(platform, numbers, has_values=True, organism="Homo sapiens"):
    fields = {
        "title": [f"patient {number}" for number in numbers],
        "geo_accession": [f"GSM{number}" for number in numbers],
        "organism_ch1": [organism] * len(numbers),
        "characteristics_ch1": [f"disease: {'yes' if number % 2 else 'no'}" for number in numbers],
        "platform_id": [platform] * len(numbers),
    }
    return packed(
        ["!Series_title", '"A study"'],
        *([f"!Sample_{name}", *(f'"{cell}"' for cell in cells)] for name, cells in fields.items()),
        ["!series_matrix_table_begin"],
        ['"ID_REF"', *fields["geo_accession"]],
        *([f"{probe}_at", *(number + probe / 10 for number in numbers)] for probe in (1, 2) if has_values),
        ["!series_matrix_table_end"],
    )


def platform_table(*rows):
    return table(["^PLATFORM = GPL96"], ["!platform_table_begin"], *rows, ["!platform_table_end"])


def counts(numbers):
    header = ["GeneID", *(f"GSM{number}" for number in numbers)]
    return packed(header, *([gene, *(gene * number for number in numbers)] for gene in (7157, 1956)))


@pytest.fixture
def series(server):
    def serve(**matrices):
        names = [f"GSE12345{f'-{platform}' * (len(matrices) > 1)}_series_matrix.txt.gz" for platform in matrices]
        server.index(f"{SERIES}/matrix/", *names)
        for name, (platform, arguments) in zip(names, matrices.items(), strict=True):
            server.serve(f"{SERIES}/matrix/{name}", matrix(platform, *arguments))

    return serve


def test_an_array_with_curated_symbols(series, server, fetched):
    series(GPL96=[[1, 2, 3]])
    rows = [
        ["ID", "Gene title", "Gene symbol", "GO", "GO"],
        ["2_at", "b", "DDR1///MIR4640", "", ""],
        ["1_at", "a", "TP53", "", ""],
    ]
    server.serve(CURATED, gzip.compress(platform_table(*rows).encode()))
    data = fetched(" gse12345")
    assert data.to_frame()["2_at"].to_dict() == {"GSM1": 1.2, "GSM2": 2.2, "GSM3": 3.2}
    assert list(data.features["gene"]) == ["TP53", "DDR1;MIR4640"]
    assert list(data.samples["disease"]) == ["yes", "no", "yes"]
    names = {"GPL96.annot.gz", "GSE12345_series_matrix.txt.gz", "panelwise-study.json"}
    assert {path.name for path in Path("GSE12345").iterdir()} == names


def test_the_submitters_symbols_serve_where_none_are_curated(series, server, fetched):
    series(GPL96=[[1, 2, 3]])
    whole = platform_table(["ID", "GENE_SYMBOL"], ["1_AT", "TP53"], ["2_AT", "EGFR"])
    server.serve(SUBMITTED, whole[:-30], whole)
    assert list(fetched("GSE12345").features["gene"]) == ["TP53", "EGFR"]


@pytest.mark.parametrize(
    ("reply", "cause"), [(CAPTCHA, "CAPTCHA"), (platform_table(["ID", "SEQUENCE"], ["1_at", "ACGT"]), "No column")]
)
def test_a_study_is_fetched_without_symbols_too(reply, cause, series, server, fetched):
    series(GPL96=[[1, 2, 3]])
    server.serve(SUBMITTED, reply)
    data = fetched("GSE12345")
    assert data.values.shape == (3, 2)
    assert "No gene symbols" in data.notes[-1] and cause in data.notes[-1] and "unfinished" not in data.notes[-1]


def test_each_platform_is_a_study_of_its_own(series, server, fetched, refusal):
    series(GPL96=[[1, 2]], GPL97=[[3, 4, 5]], GPL9=[[6, 7, 8, 9], False])
    server.serve(SUBMITTED, platform_table(["ID", "Symbol"], ["1_at", "TP53"]))
    data = fetched("GSE12345")
    assert list(data.samples.index) == ["GSM3", "GSM4", "GSM5"]
    assert "subfolder: 'GPL96'" in " ".join(data.notes) and "'GPL9' are left out" in " ".join(data.notes)
    assert list(pw.read("GSE12345/GPL96").features["gene"]) == ["TP53", ""]

    server.asked.clear()
    assert list(fetched("GSE12345", part="gpl96", overwrite=True).samples.index) == ["GSM1", "GSM2"]
    assert not [path for path in server.asked if "GPL97" in path]
    assert not Path("GSE12345/GPL97").exists()
    assert "'GPL96', 'GPL97'" in refusal("GSE12345", part="GPL1", out="other")


def test_counts_span_the_sequencers_and_keep_only_described_samples(series, server, fetched):
    series(GPL1=[[1, 2, 3], False], GPL2=[[4, 5], False], GPL3=[[6, 7], False, "Mus musculus"])
    server.serve("/geo/download/?acc=GSE12345", CAPTCHA)
    server.serve(COUNTS.format("GRCh38.p13"), counts([5, 1, 99, 2, 4]))
    server.serve(GENES.format("Human.GRCh38.p13"), packed(["GeneID", "Symbol"], [1956, "EGFR"], [7157, "TP53"]))
    data = fetched("GSE12345")
    assert data.samples["disease"].to_dict() == {"GSM5": "yes", "GSM1": "yes", "GSM2": "no", "GSM4": "no"}
    assert data.to_frame()["1956"].tolist() == [9780, 1956, 3912, 7824]
    assert list(data.features["gene"]) == ["TP53", "EGFR"]
    assert "4 of 7 samples" in data.notes[-1]
    assert (data.scale, pw.read("GSE12345", scale="linear").scale) == ("counts", "linear")


def test_the_names_of_another_species_counts_are_looked_up(series, server, fetched):
    series(GPL1=[[1, 2, 3], False, "Mus musculus"])
    links = [COUNTS.format("GRCm39"), COUNTS.format("GRCm39").replace("raw", "norm"), GENES.format("Mouse.GRCm39")]
    server.index("/geo/download/?acc=GSE12345", *(link.replace("&", "&amp;") for link in links))
    server.serve(COUNTS.format("GRCm39"), counts([1, 2, 3]))
    server.serve(GENES.format("Mouse.GRCm39"), packed(["GeneID", "Symbol"], [1956, "Egfr"], [7157, "Trp53"]))
    assert list(fetched("GSE12345").features["gene"]) == ["Trp53", "Egfr"]


def test_a_captcha_is_not_taken_for_a_lack_of_counts(series, server, refusal):
    series(GPL1=[[1, 2, 3], False])
    server.serve(COUNTS.format("GRCh38.p13"), CAPTCHA)
    assert "CAPTCHA" in refusal("GSE12345")
    assert server.asked.count(COUNTS.format("GRCh38.p13")) == 1


def test_without_counts_the_submitters_table_serves(series, server, fetched, refusal):
    series(GPL1=[[1, 2, 3], False])
    assert "Nor did the submitter" in refusal("GSE12345")
    values = packed(["gene", "patient 2", "patient 1", "patient 3"], ["TP53", 1.5, 2, 3], ["EGFR", 4, 5, 6])
    server.serve(f"{SERIES}/suppl/GSE12345_tpm%20all.tsv.gz", values)
    server.index(f"{SERIES}/suppl/", "GSE12345_RAW.tar", "filelist.txt", "GSE12345_tpm%20all.tsv.gz")
    assert list(fetched("GSE12345").samples["disease"]) == ["no", "yes", "yes"]

    server.index(f"{SERIES}/suppl/", "GSE12345_genes.csv", "GSE12345_tpm%20all.tsv.gz")
    assert "--part: 'GSE12345_genes.csv', 'GSE12345_tpm all.tsv.gz'" in refusal("GSE12345", out="two")
    assert "--part can be 'GPL1', 'GSE12345_genes.csv'" in refusal("GSE12345", out="two", part="tpm")
    assert fetched("GSE12345", out="two", part="GSE12345_tpm all.tsv.gz").values[0].tolist() == [1.5, 4]


def test_a_table_that_needs_an_option_is_kept(series, server, refusal):
    series(GPL1=[[1, 2, 3], False])
    server.index(f"{SERIES}/suppl/", "GSE12345_tpm.tsv")
    server.serve(f"{SERIES}/suppl/GSE12345_tpm.tsv", table(["gene", *"xyz"], ["TP53", 1.5, 2, 3], ["EGFR", 4, 5, 6]))
    message = refusal("GSE12345")
    assert "--match-by-order" in message
    values, samples = re.search(r"the data in (\S+), with --samples (\S+)\.$", message).groups()
    assert list(pw.read(values, samples=samples, match_by_order=True).samples["disease"]) == ["yes", "no", "yes"]


def test_a_private_or_unknown_series(series, server, refusal):
    assert "error 404. Check the accession" in refusal("GSE12345")
    series(GPL96=[[1, 2, 3]])
    server.serve(f"{SERIES}/matrix/GSE12345_series_matrix.txt.gz", "\n<html>This accession is private</html>")
    assert "web page" in refusal("GSE12345")
    server.serve(f"{SERIES}/matrix/", CAPTCHA)
    assert "CAPTCHA" in refusal("GSE12345")
    assert not Path("GSE12345").exists()


def test_a_real_sequencing_series(shared, server, fetched):
    path = shared / "data/formats/geo_series_matrix/GSE99709_series_matrix.txt.gz"
    home = "/geo_files/series/GSE99nnn/GSE99709"
    server.index(f"{home}/matrix/", path.name)
    server.serve(f"{home}/matrix/{path.name}", path.read_bytes())
    lines = gzip.decompress(path.read_bytes()).decode().splitlines()
    ids = next(line for line in lines if line.startswith("!Sample_geo_accession")).replace('"', "").split()[1:]
    server.index(f"{home}/suppl/", "GSE99709_counts.txt.gz")
    server.serve(f"{home}/suppl/GSE99709_counts.txt.gz", counts([int(sample[3:]) for sample in ids]))
    assert list(fetched("GSE99709").samples.index) == ids
