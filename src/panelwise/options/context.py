"""Options that add gene sets and a protein network to the report."""

from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

from panelwise.errors import InputError
from panelwise.options.base import FilePath, Options, setting
from panelwise.spelling import option


@dataclass(frozen=True, kw_only=True)
class ContextOptions(Options):
    gene_sets: FilePath | None = setting(
        None, "A GMT file of gene sets. They are tested for enrichment, with the measured features as the background."
    )
    string_links: FilePath | None = setting(None, "A downloaded STRING links file, to draw the panel's network.")
    string_info: FilePath | None = setting(
        None, "STRING's protein.info file, which names the proteins; by default the one beside the links file."
    )
    string: bool = setting(
        False, "Ask STRING's API for the network. This sends the panel's gene names, and no more, over the internet."
    )
    string_species: Annotated[int, Meta(ge=1, le=10**9)] = setting(
        9606, "The species that `string` asks about, as its NCBI taxon number: 9606 is human, 10090 mouse."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.string and self.string_links is not None:
            raise InputError(
                f"{option('string', True)} and {option('string_links')} are two sources of one network. Drop one."
            )
        if self.string_info is not None and self.string_links is None:
            raise InputError(
                f"{option('string_info')} names the proteins of a links file. Add {option('string_links')}."
            )
