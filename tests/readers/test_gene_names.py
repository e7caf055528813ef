import gzip

import pandas as pd
import pytest
from readers import vendor_files as files


def table_of(*features):
    return pd.DataFrame([[0.5 + place for place in range(len(features))]] * 2, ["s1", "s2"], features)


def platform(*rows):
    start = [["^PLATFORM = GPL1"], ['!Platform_title = An array, 5" wide'], ["#ID = The probe"]]
    return [*start, ["!platform_table_begin"], *rows, ["!platform_table_end"]]


TABLES = {
    "GEO annotation": (
        ["1_at", "2_at", "3_at"],
        platform(
            ["ID", "Gene title", "Gene symbol", "Gene ID", "GO:Function", "GO:Function"],
            ["2_at", '"a title', "HBA1///HBA2", "3039///3040"],
            ["1_at", "p53", "TP53", "7157", "binding", "GO:1"],
            ["3_at", "", "---", "", "", ""],
        ),
    ),
    "Agilent, whose numbered probes are no gene ids": (
        ["1", "2", "3"],
        platform(
            ["ID", "GENE", "GENE_SYMBOL", "GENE_NAME"],
            ["1", "3", "TP53", "tumor protein"],
            ["2", "1", "HBA1 /// HBA2", "hemoglobin"],
            ["3", "2", "", ""],
        ),
    ),
    "Affymetrix ST": (
        ["7896736", "7896738", "7896740"],
        platform(
            ["ID", "gene_assignment"],
            ["7896736", "NM_1 // TP53 // p53 // 17p13 // 7157 /// NM_2 // TP53 // p53 // 17p13 // 7157"],
            ["7896738", "NM_3 // HBA1 // alpha/beta // 16p // 3039 /// NM_4 // HBA2 // alpha 2 // 16p // 3040"],
            ["7896740", "---"],
        ),
    ),
    "NCBI, by Ensembl id": (
        ["ENSG01.12", "ENSG02.3", "ENSG03.1"],
        [
            ["GeneID", "Symbol", "Description", "Synonyms", "EnsemblGeneID"],
            [7157, "TP53", "p53", "BCC7", "ENSG01"],
            [3039, "HBA1", "alpha 1", "", "ENSG02"],
            [3040, "HBA2", "alpha 2", "", "ENSG02"],
        ],
    ),
    "UniProt": (
        ["sp|P04637-2|P53_HUMAN", "P69905;A0A024R161", "Q00000"],
        [
            ["From", "Entry", "Gene Names"],
            ["P04637", "P04637", "TP53 P53"],
            ["P69905", "P69905", "HBA1; HBA2 HBH"],
            ["A0A024R161", "A0A024R161", "HBA2"],
        ],
    ),
    "no header": (
        ["ENSG01", "ENSG02", "ENSG03"],
        [["ENSG01", "TP53", "Gene Expression"], ["ENSG02", "HBA1;HBA2", "Gene Expression"]],
    ),
}


@pytest.mark.parametrize("kind", TABLES)
def test_genes_come_from_the_table_and_ids_stay(kind, read, save):
    ids, rows = TABLES[kind]
    path = save(gzip.compress(save(rows).read_bytes()))
    data = read(table_of(*ids), gene_names=path)
    assert list(data.features.index) == ids
    assert data.genes() == [["TP53"], ["HBA1", "HBA2"], []]
    assert data.sources[-1]["file"] == str(path)


def test_other_options_can_name_the_genes(read, save):
    names = save("GeneID,Symbol,Description\n7157,TP53,tumor protein\n1956,EGFR,receptor\n")
    data = read(table_of("1956", "7157"), gene_names=names, exclude="EGFR")
    assert data.features[["gene", "name"]].to_dict("index") == {"7157": {"gene": "TP53", "name": "tumor protein"}}


def test_features_are_also_found_by_their_uniprot_id(read, save):
    data = read(save(files.OLINK_WIDE), gene_names=save("uniprot,gene\nP01375,TNFA\n"))
    assert data.genes() == [["IL6"], ["TNFA"]]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("id,gene\n9_at,TP53\n", "None of the features"),
        ("id,chromosome\n1_at,17\n", "Head that column 'gene'"),
        (TABLES["GEO annotation"][1][:-1], "cut off"),
    ],
)
def test_a_table_that_cannot_serve(content, cause, refusal, save):
    assert cause in refusal(table_of("1_at"), gene_names=save(content))
