"""What each feature measures, in terms that other platforms and gene sets share."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import pandas as pd

from panelwise.dataset import gene_symbols

_MERE_NUMBER = r"[A-Za-z]{0,6}[-_:.]?\d[-\d_.]*"
_UNIPROT = r"[OPQ]\d[A-Z\d]{3}\d|[A-NR-Z]\d(?:[A-Z][A-Z\d]{2}\d){1,2}"
_UNIPROT_IN_TEXT = re.compile(rf"(?<![A-Z\d])(?:{_UNIPROT})(?![A-Z\d])")
# A whole feature id, perhaps with an isoform, a version, or the trimmings of a FASTA header.
_STABLE_ID = re.compile(rf"(?:sp\||tr\|)?({_UNIPROT}|ENS[A-Z]*G\d{{11}}|HMDB\d+|CHEBI:\d+)(?:[-.]\d+)?(?:\|\w+_\w+)?")
_REPEAT = re.compile(r" \(\d+\)$")
# Strict, since lipid names hold semicolons too.
_SEVERAL_SYMBOLS = re.compile(r"[A-Z][\w.-]*(\s*[|;]\s*[A-Z\d][\w.-]*)+")
_SEPARATORS = re.compile(r"[\s_.-]+")


class _Feature(NamedTuple):
    names: list[str]  # its genes, or else what it is called
    stable_ids: list[str]
    has_gene: bool  # and not just a name, or an assay's name in the place of a gene
    has_uniprot: bool


def key(name: str) -> str:
    """HLA-A, HLA.A and hla_a are one."""
    return _SEPARATORS.sub(" ", name).strip().casefold()


def identities(
    table: pd.DataFrame, measured: pd.DataFrame | None = None, names_by_id: Mapping[str, str] | None = None
) -> list[dict[str, str]]:
    """For each feature, the genes or the compound that it measures, by their keys.

    A stable id says it, in the words of `names_by_id`; then the gene symbol; then the feature's id, unless most ids
    of the `measured` features are mere numbers and it has a name.
    """
    measured = table if measured is None else measured
    names_by_id = common_names([measured]) if names_by_id is None else names_by_id
    own_genes = {key(gene) for genes in gene_symbols(measured) for gene in genes}
    found = []
    for feature in _features(table, measured):
        names = [names_by_id[each] for each in feature.stable_ids if each in names_by_id]
        if feature.has_gene:
            # Another platform may use a synonym. A gene that this one tells apart, as CALM1 from CALM2, is none.
            is_synonym = len(feature.names) == 1 and names and key(names[0]) not in own_genes
            names = names[:1] if is_synonym else []
        found.append({key(name): name for name in names or feature.names})
    return found


def stable_ids(table: pd.DataFrame) -> list[list[str]]:
    """Each feature's accessions in UniProt, Ensembl, HMDB or ChEBI."""
    return [feature.stable_ids for feature in _features(table, table)]


def common_names(tables: Iterable[pd.DataFrame]) -> dict[str, str]:
    """One name for each stable id of the tables: a gene symbol where any table has it, and never another protein's."""
    features = [feature for table in tables for feature in _features(table, table) if feature.stable_ids]
    names: dict[str, str] = {}
    proteins: dict[str, set[str]] = defaultdict(set)
    for feature in sorted(features, key=_doubtfulness):
        for stable_id, name in _name_of_each_id(feature):
            owners = proteins[key(name)]
            is_taken = feature.has_uniprot and not feature.has_gene and owners and owners.isdisjoint(feature.stable_ids)
            names.setdefault(stable_id, f"{name} ({stable_id})" if is_taken else name)
            if feature.has_uniprot and not is_taken:
                owners.add(stable_id)
    return names


def _doubtfulness(feature: _Feature) -> tuple[bool, bool, bool]:
    is_bare_id = feature.stable_ids[0] in feature.names[0]
    return not feature.has_gene, is_bare_id, len(feature.names) > 1


def _name_of_each_id(feature: _Feature) -> list[tuple[str, str]]:
    """Empty where several names cannot be paired with the ids."""
    for names in (feature.names, feature.names[0].split("_"), feature.names * len(feature.stable_ids)):
        if len(names) == len(feature.stable_ids):
            return list(zip(feature.stable_ids, names, strict=True))
    return []


def _features(table: pd.DataFrame, measured: pd.DataFrame) -> Iterator[_Feature]:
    blank = [""] * len(table)
    goes_by_name = measured["feature"][:1000].str.fullmatch(_MERE_NUMBER).mean() > 0.8
    columns = (table["feature"], gene_symbols(table), table.get("name", blank), table.get("uniprot", blank))
    has_gene_column = "gene" in table
    for feature, genes, name, uniprot in zip(*columns, strict=True):
        genes = [gene for gene in genes if key(gene)]
        accessions = _UNIPROT_IN_TEXT.findall(uniprot)
        ids = accessions + [match[1] for part in feature.split(";") if (match := _STABLE_ID.fullmatch(part))]
        label = name if goes_by_name and name else feature
        is_assay_name = bool(accessions) and key(" ".join(genes)) == key(name.replace("/", " "))
        if has_gene_column and accessions and not genes and accessions[0] not in label:
            # Its gene is unknown, and its name may be the symbol of another gene.
            names = [f"{label} ({accessions[0]})"]
        else:
            names = genes or _parts(label)
        yield _Feature(names, list(dict.fromkeys(ids)), bool(genes) and not is_assay_name, bool(accessions))


def _parts(name: str) -> list[str]:
    name = _REPEAT.sub("", name)
    if not _SEVERAL_SYMBOLS.fullmatch(name):
        return [name]
    return [part for part in re.findall(r"[\w.-]+", name) if not part.isdigit()]
