import gzip
import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs

import pandas as pd
import pytest
from scipy.stats import fisher_exact

import panelwise as pw
from panelwise.analyses.common.enrichment import enrichment_table
from panelwise.analyses.common.record import Record
from panelwise.analyses.discover import run as discover
from panelwise.readers.context import string_api
from panelwise.readers.context.lists import read_gene_sets

LINKS = (
    "protein1 protein2 combined_score\n9.a 9.b 950\n9.b 9.a 950\n9.a 9.c 399\n9.b 9.c 400\n9.a 9.x 990\n9.a 9.z 990\n"
)
INFO = "#string_protein_id\tpreferred_name\tprotein_size\tannotation\n" + "".join(
    f'9.{id}\t{gene}\t1\tA "long note\n' for id, gene in zip("abcx", ["G0", "G1", "G2", "G30"], strict=True)
)


@pytest.fixture
def analyse(make_cohort, quick):
    def analyse(names=(), **options):
        X, y = make_cohort(planted=3, effect=2.5, names=names)
        return pw.discover(X, y, min_features=3, max_features=3, **quick | {"permutations": 0} | options)

    return analyse


@pytest.fixture
def string(monkeypatch):
    """A loopback stand-in. `replies` holds each method's body, an error status, or None for silence."""
    over = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            method = self.path.removeprefix("/api/json/")
            server.calls.append((method, parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())))
            if (reply := server.replies[method]) is None:
                over.wait()
            elif isinstance(reply, int):
                self.send_error(reply)
            else:
                self.send_response(200)
                self.end_headers()
                self.wfile.write(reply if isinstance(reply, bytes) else json.dumps(reply).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.calls, server.replies = [], {}
        monkeypatch.setenv(string_api.ADDRESS_VARIABLE, f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(string_api, "PAUSE", 0)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        over.set()
        server.shutdown()


def ids(*names):
    return [{"queryIndex": place, "stringId": name} for place, name in enumerate(names)]


def test_enrichment_is_fisher_s_test_on_the_measured_features():
    genes = ["A", "A", "B|C", *(f"G{j}" for j in range(48))]
    features = pd.DataFrame({"feature": [f"probe {j}" for j in range(51)], "gene": genes})
    tables = {"features": features, "panel": features[:4], "ranking": features[:20]}
    sets = {"hit": ["a", "B", "C", "G40", "unmeasured"], "miss": ["G41", "G42"], "unseen": ["X", "Y"]}
    table = enrichment_table(Record({}, tables), sets).query("tested == 'panel'").set_index("gene_set")
    # Two probes of A are one finding, and so is the complex: 50 units, 3 in the panel, 3 in the set, 2 in both.
    p_value = fisher_exact([[2, 1], [1, 46]], "greater").pvalue
    assert table.loc["hit", ["measured", "found", "genes"]].tolist() == [3, 2, "A; B|C"]
    assert table["p_value"].to_dict() == pytest.approx({"hit": p_value, "miss": 1})
    assert table.loc["hit", "p_adjusted"] == pytest.approx(2 * p_value)


def test_hallmark_sets(shared):
    sets, _ = read_gene_sets(shared / "data/formats/gmt/h.all.v7.0.symbols.gmt")
    assert len(sets) == 50 and len(set().union(*sets.values())) == 4384


def test_files_give_both_figures_and_nothing_goes_online(analyse, tmp_path, monkeypatch):
    monkeypatch.delattr(socket, "create_connection")
    (tmp_path / "sets.gmt").write_text("<b>planted\t\tG0\tG1\tG2\tG9\nother\tnote\tG20\tG21\n")
    (tmp_path / "9.protein.links.v12.0.txt.gz").write_bytes(gzip.compress(LINKS.encode()))
    (tmp_path / "9.protein.info.v12.0.txt").write_text(INFO)
    links, out = tmp_path / "9.protein.links.v12.0.txt.gz", tmp_path / "out"
    result = analyse(gene_sets=str(tmp_path / "sets.gmt"), string_links=links, out=out)
    assert result.network.to_numpy().tolist() == [["G0", "G1", 0.95], ["G1", "G2", 0.4]]
    assert result.enrichment.loc[0, ["gene_set", "found"]].tolist() == ["<b>planted", 3]
    page = (out / "report.html").read_text(encoding="utf-8")
    assert 'id="figure-network"' in page and 'id="figure-enrichment"' in page and "<b>planted" not in page


def test_published_and_stratify_take_context_too(make_cohort, quick, tmp_path):
    (tmp_path / "sets.gmt").write_text("too small\t\tG0\tX\n")
    (tmp_path / "export.tsv").write_text("#node1\tnode2\thomology\tcombined_score\nG1\tG0\t0\t0.1\n")
    context = {"gene_sets": tmp_path / "sets.gmt", "string_links": tmp_path / "export.tsv"}
    X, y = make_cohort(n=24, p=4)
    results = [
        pw.published(X.iloc[:, :2], y, alpha=0.1, audit=False, jobs=1, out=tmp_path / "a", **context),
        pw.stratify(
            X, y, by=["F"] * 12 + ["M"] * 12, folds=3, top=4, keep_shared=True, out=tmp_path / "b", **quick, **context
        ),
    ]
    assert [result.context.gene_sets for result in results] == [{"in_file": 1, "tested": 0}] * 2
    assert results[1].network.empty and "network" in results[1].plots


@pytest.mark.parametrize(
    ("option", "name", "content", "message"),
    [
        ("gene_sets", "a.gmt", None, "no such file"),
        ("gene_sets", "a.gmt", b"G0,G1,G2\n", "no gene set"),
        ("gene_sets", "a.gmt", b"set\t\t7157\t1956\n", "No gene of .* was measured"),
        ("string_links", "links.txt", None, "no such file"),
        ("string_links", "links.txt", b"", "cannot be read"),
        ("string_links", "links.txt", b"a,b\n1,2\n", "not a STRING links file"),
        ("string_links", "10090.links.txt", LINKS.encode(), "--string-info"),
        ("string_links", "links.txt", LINKS.replace("9.", "7.").encode(), "None of its proteins"),
        ("string_links", "links.txt", LINKS.encode() + b"9.a 9.b high\n", "is no number"),
        ("string_links", "links.txt.gz", gzip.compress(LINKS.encode(), mtime=0)[:-12], "cut off"),
        ("string_info", "info.txt", INFO.encode(), "Add --string-links"),
    ],
)
def test_bad_files_are_refused_before_the_analysis(analyse, tmp_path, monkeypatch, option, name, content, message):
    monkeypatch.delattr(discover, "discover")
    (tmp_path / "9.protein.info.txt").write_text(INFO)
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(pw.InputError, match=message):
        analyse(**{option: tmp_path / name})


def test_only_gene_names_are_sent_and_only_when_asked(analyse, string):
    names = ["KLK3", "PZP", "weight at visit 1"]
    names += [f"lipid {j}" for j in range(37)]
    analyse(names)
    assert string.calls == []
    edges = [{"stringId_A": "a", "stringId_B": other, "score": 0.8} for other in ("b", "a neighbour")]
    string.replies = {"get_string_ids": ids("a", "b"), "network": edges}
    result = analyse(names, string=True)
    (_, first), (_, second) = string.calls
    assert sorted(first.pop("identifiers")[0].split("\r")) == ["KLK3", "PZP"]
    assert first == {"species": ["9606"], "caller_identity": ["panelwise"], "limit": ["1"], "echo_query": ["1"]}
    assert second["identifiers"] == ["a\rb"]
    assert result.network.to_numpy().tolist() == [["KLK3", "PZP", 0.8]]


def test_real_replies(string, shared):
    folder = shared / "data/formats/string_api"
    string.replies = {"get_string_ids": (folder / "string_ids.json").read_bytes()}
    with pytest.raises(string_api.StringError, match="fewer than two"):
        string_api.fetch_links(["CTBP1", "UNKNOWN"], 9606)
    edges = json.loads((folder / "string_keynetwork.json").read_bytes())
    names = {edge[f"stringId_{end}"]: edge[f"preferredName_{end}"] for edge in edges for end in "AB"}
    for reply in ("string_keynetwork.json", "string_partners.json"):
        string.replies = {"get_string_ids": ids(*names), "network": (content := (folder / reply).read_bytes())}
        expected = [[edge["preferredName_A"], edge["preferredName_B"], edge["score"]] for edge in json.loads(content)]
        expected = [edge for edge in expected if edge[2] >= 0.4 and set(edge[:2]) <= set(names.values())]
        assert expected and string_api.fetch_links(list(names.values()), 9606).to_numpy().tolist() == expected


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (503, "error 503"),
        (None, "timed out"),
        (b"<html>", "not be understood"),
        ([{"Error": "x"}], "not be understood"),
    ],
)
def test_failures_of_the_service(string, monkeypatch, reply, message):
    if reply is None:
        monkeypatch.setattr(string_api, "TIMEOUT", 0.2)
    string.replies = {"get_string_ids": ids("a", "b"), "network": reply}
    with pytest.raises(string_api.StringError, match=message):
        string_api.fetch_links(["A", "B"], 9606)


def test_a_failure_costs_only_that_figure(analyse, string, tmp_path):
    string.replies = {"get_string_ids": 500}
    result, plain = analyse(string=True, out=tmp_path), analyse()
    assert (result.estimate, result.plots) == (plain.estimate, plain.plots)
    assert "network was not drawn: STRING answered with error 500" in (tmp_path / "report.html").read_text("utf-8")
