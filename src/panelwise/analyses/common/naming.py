"""Finding the features that a user names: by id, gene, UniProt id, or what the file calls them."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from panelwise.analyses.common.identities import identities, key, stable_ids
from panelwise.analyses.common.markers import feature_names
from panelwise.dataset import Dataset
from panelwise.errors import suggestion

_MOST_COMMAS = 6  # within one name, as in "4,7,10,13,16,19-docosahexaenoate"


class FeatureFinder:
    def __init__(self, data: Dataset) -> None:
        self.data = data

    @cached_property
    def _by_kind_of_name(self) -> list[dict[str, list[int]]]:
        """The columns under each name's key. The surest kind of name comes first."""
        table, known = feature_names(self.data), self.data.features
        kinds: list[Iterable[Iterable[str]]] = [
            ([name] for name in known.index),
            stable_ids(table),
            identities(table),
            self.data.genes(),
            *(([name] for name in known[column].fillna("")) for column in ("alias", "name") if column in known),
        ]
        found: list[dict[str, list[int]]] = []
        for kind in kinds:
            columns = defaultdict(list)
            for column, names in enumerate(kind):
                for name in dict.fromkeys(map(key, names)):
                    columns[name].append(column)
            found.append(columns)
        return found

    @cached_property
    def _gene_counts(self) -> list[int]:
        return [len(genes) for genes in self.data.genes()]

    def find(self, name: str) -> list[int]:
        """The columns that a name means. An assay of the gene alone comes before one of a complex."""
        name = name.strip()
        if name in self.data.features.index:
            return [self.data.features.index.get_loc(name)]
        columns = next((kind[key(name)] for kind in self._by_kind_of_name if key(name) and key(name) in kind), [])
        return sorted(columns, key=self._gene_counts.__getitem__)

    def split(self, text: str) -> list[str]:
        """The names in "A,B". A comma that is part of a feature's name separates nothing."""
        parts, names = text.split(","), []
        while parts:
            longest_first = range(min(len(parts), _MOST_COMMAS + 1), 1, -1)
            count = next((count for count in longest_first if self.find(",".join(parts[:count]))), 1)
            names.append(",".join(parts[:count]).strip())
            del parts[:count]
        return [name for name in names if name]

    def shared_with(self, other: Dataset) -> list[int]:
        """The columns that another table has too: by id, or, if it is of another platform, by protein or gene."""
        same = self.data.features.index.isin(other.features.index).nonzero()[0].tolist()
        if 2 * len(same) >= min(self.data.n_features, other.n_features):
            return same
        table = feature_names(other)
        names = {name for kind in (stable_ids(table), identities(table)) for own in kind for name in own}
        return sorted({*same, *(column for name in names for column in self.find(name))})

    def hint(self, name: str) -> str:
        genes = (gene for own in self.data.genes()[:20_000] for gene in own)
        return suggestion(name, [*self.data.features.index[:20_000], *genes])
