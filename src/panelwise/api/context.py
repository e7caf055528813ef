"""Biological context. Its files are read before the analysis, so that a bad one costs no time."""

import re
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import pandas as pd

from panelwise.analyses.common.correlated import with_correlated_groups
from panelwise.analyses.common.enrichment import enrichment_table
from panelwise.analyses.common.identities import identities, key, stable_ids
from panelwise.analyses.common.markers import feature_names
from panelwise.analyses.common.record import Record
from panelwise.analyses.common.summary import BiologicalContext, Network, SearchSummary
from panelwise.dataset import Dataset, gene_symbols
from panelwise.errors import InputError, listing
from panelwise.notices import note
from panelwise.options.context import ContextOptions
from panelwise.readers.context import lists, string_api, string_files

_SYMBOL = re.compile(r"[A-Z][A-Z\d]{1,14}(orf\d+|-[A-Z\d]{1,6})?")


class Context:
    def __init__(self, asked: ContextOptions, data: Dataset) -> None:
        self.asked, self.data, self.sources = asked, data, []
        self.gene_sets, self.links = None, None
        if asked.gene_sets is not None:
            self.gene_sets, source = lists.read_gene_sets(Path(asked.gene_sets).expanduser())
            self.sources.append(source)
            if not any(key(gene) in self._measured for genes in self.gene_sets.values() for gene in genes):
                example = listing(next(iter(self.gene_sets.values())), 3)
                raise InputError(
                    f"No gene of {str(asked.gene_sets)!r} was measured: it has {example}, "
                    f"and the data have {listing(data.features.index, 3)}. Name both by gene symbol or UniProt id."
                )
        if asked.string_links is not None:
            info = None if asked.string_info is None else Path(asked.string_info).expanduser()
            self.links, source = string_files.read_links(
                Path(asked.string_links).expanduser(), info, lambda gene: key(gene) in self._measured
            )
            self.sources.append(source)

    @cached_property
    def _measured(self) -> set[str]:
        features = feature_names(self.data)
        return set().union(*identities(features), *(map(key, own) for own in stable_ids(features)))

    def added_to(self, record: Record[SearchSummary]) -> Record[SearchSummary]:
        record = with_correlated_groups(record, self.data)
        tables, notices = dict(record.tables), list(record.summary.notices)
        gene_sets = network = None
        if self.gene_sets is not None:
            tables["enrichment"] = enrichment_table(record, self.gene_sets)
            gene_sets = {"in_file": len(self.gene_sets), "tested": tables["enrichment"]["gene_set"].nunique()}
        if self.links is not None or self.asked.string:
            try:
                network, tables["network"] = self._network(record)
            except string_api.StringError as error:
                failure = f"The protein network was not drawn: {error}."
                network = Network(failure=failure)
                notices.append(note("network_not_drawn", failure))
        if gene_sets is None and network is None:
            return record
        context = BiologicalContext(self.sources, gene_sets, network)
        return replace(record, summary=replace(record.summary, context=context, notices=notices), tables=tables)

    def _network(self, record: Record) -> tuple[Network, pd.DataFrame]:
        panel = record.tables["panel"]
        genes = {folded: name for own in identities(panel, record.tables["features"]) for folded, name in own.items()}
        if self.links is None:
            # Only gene symbols may leave the machine, and an id can be anything.
            stated = {gene for own in gene_symbols(panel) for gene in own}
            genes = {folded: name for folded, name in genes.items() if name in stated or _SYMBOL.fullmatch(name)}
        if len(genes) < 2:
            raise string_api.StringError("the panel has fewer than two genes")
        links = self.links
        if links is None:
            links = string_api.fetch_links(list(genes.values()), self.asked.string_species)
        spelled = {name: genes[key(name)] for name in {*links["first"], *links["second"]} if key(name) in genes}
        links = links[links["first"].isin(list(spelled)) & links["second"].isin(list(spelled))]
        # A file lists each link in both directions.
        pairs = {(*sorted((spelled[a], spelled[b])),): score for a, b, score in links.itertuples(index=False)}
        rows = [(a, b, score) for (a, b), score in sorted(pairs.items(), key=lambda each: -each[1]) if a != b]
        about = Network(list(genes.values()), string_files.LEAST_SCORE / 1000)
        return about, pd.DataFrame(rows, columns=["first", "second", "score"]).astype({"score": float})
