"""The kinds of value that a file may hold side by side, and the choice among them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from panelwise.errors import InputError, listing
from panelwise.readers import names
from panelwise.readers.inapplicable import InapplicableOption, no_effect
from panelwise.spelling import option

ALL = "all"
# An intensity is linear, and its zero means not quantified.
Kind = Literal["intensity", "linear", "log", "counts", "ct"]

_CYCLES = "ct|cq|crt"
_MEASURES = (
    "intensity|intensities|areas?|height|abundances?|quantity|concentration|conc|amount|signal(?:[._ ][ab])?|mfi|rfu"
    f"|counts?|reads|tpm|fpkm|rpkm|cpm|ibaq|lfq|maxlfq|spc|beta|expression|expr|npx|values?|result|ratio|{_CYCLES}"
)
# Words for columns that qualify a measurement, such as its p-value or retention time.
_QUALIFIERS = (
    "p|q|pval|pvalue|qvalue|padj|fdr|detectionp?|detp|score|cv|sd|stdev|stderr|se|status|flag|calls?|rt|mz|ppm|fwhm"
    "|peptides|psms?|spec|spectral|coverage|nbeads|fold|fc|log2fc|logfc|rating|group|grouped"
)
_MODIFIERS = (
    "total|unique|razor|norm|normali[sz]ed|raw|log|log2|log10|peak|mean|median|avg|average|max|min|sum|combined|adj"
    "|scaled|corrected|relative|rel|expected|est|read|net|gap|fill|change|protein|methylated|unmethylated|unshared|bead"
    "|unstranded|stranded|first|second|uq|num|eff|effective|length"
)
MEASURE = re.compile(_MEASURES, re.IGNORECASE)
QUALIFIER = re.compile(_QUALIFIERS, re.IGNORECASE)
QUANTITY_WORD = re.compile(f"{_MEASURES}|{_QUALIFIERS}|{_MODIFIERS}", re.IGNORECASE)


@dataclass(frozen=True)
class Quantity:
    """A kind of value, by the name of its columns, in which a * stands for the sample.

    `feature_ids` name the features, where they are not those of the vendor's other quantities.
    """

    template: str
    kind: Kind | None = None
    feature_ids: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return self.template.rpartition(":*:")[2].replace("*", "").strip(" .:_-").removesuffix("[") or "plain"

    @classmethod
    def called(cls, template: str) -> Quantity:
        """A quantity of an unknown program, judged by its name alone."""
        return cls(template, "ct" if re.fullmatch(_CYCLES, names.key(template)) else None)


def are_named_as_cycles(features: Sequence[str]) -> bool:
    """Whether most names are such as "IL6 Ct" or "Cq_IL6"."""
    plain = re.compile(rf"(?!.*(?:delta|Δ|\^))(?:(?:{_CYCLES})[\W_].+|.+[\W_](?:{_CYCLES})\W?)", re.IGNORECASE)
    return names.mostly(plain, features[:100])


def is_qualifier(name: str) -> bool:
    return any(map(QUALIFIER.fullmatch, {*names.words(name), *names.split_words(name)}))


def is_measure(name: str) -> bool:
    return any(map(MEASURE.fullmatch, {*names.words(name), *names.split_words(name)})) and not is_qualifier(name)


def named_quantity(wanted: str, offered: Sequence[str]) -> int:
    """The place of the quantity that `quantity` names, in full or by its first words."""
    words = names.words(wanted)
    fitting = [name for name in offered if names.key(name) == names.key(wanted)]
    fitting = fitting or [name for name in offered if words and names.words(name)[: len(words)] == words]
    if not fitting:
        raise InapplicableOption(
            "quantity", f"It has no {wanted!r}. {option('quantity')} can be {listing(offered, 20)}."
        )
    return offered.index(min(fitting, key=len))


def unclear_quantity(offered: Sequence[str], otherwise: str = "") -> InputError:
    return InputError(
        f"It has several kinds of value: {listing(offered, 20)}. Name one with {option('quantity')}{otherwise}."
    )


def names_only_quantities(header: Sequence[str]) -> bool:
    """Whether these are columns such as TPM and NumReads, none of which names a sample."""
    words = (word for name in header for word in names.split_words(name))
    return all(map(QUANTITY_WORD.fullmatch, words)) and any(map(is_measure, header))


def only_one_quantity() -> InputError:
    return no_effect("quantity", "this table has only one kind of value")


def quantity_note(chosen: str, offered: Sequence[str]) -> str:
    others = [name for name in offered if name != chosen]
    return f"The values are {chosen!r}" + (
        f"; {option('quantity')} can also be {listing(others, 8)}." if others else "."
    )
