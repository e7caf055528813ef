"""Blocks of columns, one for each quantity, whose names are a sample's with a prefix or a suffix."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from panelwise.readers import names
from panelwise.readers.grids.table import Table
from panelwise.readers.ids import embedded_ids
from panelwise.readers.layouts.numeric_annotations import are_on_other_scales
from panelwise.readers.layouts.quantities import MEASURE, QUALIFIER, QUANTITY_WORD, Quantity, is_measure

NO_AFFIX = Quantity("*")
_ANY_QUANTITY = re.compile(rf"(?<![^\W_])(?:{MEASURE.pattern}|{QUALIFIER.pattern})(?![^\W_])", re.IGNORECASE)
# P1_pre and P1_post are two samples, not two quantities.
_STUDY_DESIGN_WORD = names.either(
    names.CLINICAL, re.compile(r".|.*\d.*|pre|post|before|after|baseline|tumou?r|normal|ctrl|treated|plasma|serum")
)
_PROCESSED = re.compile(r"norm|normali[sz]ed|raw|scaled|corrected|imputed|log\d*", re.IGNORECASE)
_FEWEST_SAMPLES = 3
_NAMES_PROBED = 200


@dataclass(frozen=True)
class Block:
    """The columns of one quantity, the sample of each, and what else their names say of the samples.

    `is_usual` marks the block that is read by default.
    """

    quantity: Quantity
    columns: list[int]
    samples: list[str]
    annotations: Mapping[str, Sequence[str]] = field(default_factory=dict)
    is_usual: bool = False

    def keeping(self, is_kept: Iterable[bool]) -> Block:
        places = np.flatnonzero(list(is_kept)).tolist()
        columns = [self.columns[place] for place in places]
        return replace(self, columns=columns, samples=[self.samples[place] for place in places])


def blocks_of(header: Sequence[str], columns: Iterable[int], quantities: Sequence[Quantity]) -> list[Block]:
    """The blocks of those quantities that the header has, in their order."""
    blocks = [Block(quantity, [], []) for quantity in quantities]
    # "a Unique Intensity" also fits "* Intensity", so the longest template is tried first.
    longest_first = sorted(blocks, key=lambda block: -len(names.key(block.quantity.template)))
    patterns = [(_pattern(block.quantity.template), block) for block in longest_first]
    for column in columns:
        for pattern, block in patterns:
            if found := pattern.fullmatch(header[column]):
                if found["sample"]:
                    block.columns.append(column)
                    block.samples.append(found["sample"])
                break
    return [block for block in blocks if block.columns]


def _pattern(template: str) -> re.Pattern[str]:
    """Any marks may stand between the words, as R makes points of them. With no sample, it is a total."""
    before, after = (r"[\W_]*".join(map(re.escape, names.split_words(part))) for part in template.split("*"))
    prefix = rf"\W*{before}(?:[\W_]+|$)" if before else ""
    suffix = rf"(?:^|[\s.:_|(\[]+|(?<=\w)-){after}\W*" if after else r"\]?" * template.endswith("[*")
    return re.compile(rf"{prefix}(?P<sample>.*?){suffix}", re.IGNORECASE)


def discover_blocks(table: Table, columns: list[int], sample_ids: Collection[str]) -> list[Block]:
    """The blocks of an unknown vendor: by the words for quantities, else by the sample table, else by the values."""
    header = table.header
    return (
        _by_quantity_words(header, columns)
        or _by_known_ids(header, columns, sample_ids)
        or _by_unlike_values(table, columns)
    )


def parallel_blocks(header: Sequence[str], columns: list[int]) -> list[Block]:
    """Where the columns are features: several quantities of each, such as "alanine Area" and "alanine RT"."""
    probed = columns[:: len(columns) // _NAMES_PROBED + 1]
    if sum(bool(_ANY_QUANTITY.search(header[column])) for column in probed) <= len(probed) / 2:
        return []
    blocks = _by_quantity_words(header, columns)
    measured = [set(block.samples) for block in blocks if is_measure(block.quantity.name)]
    features = max(measured, key=len) if measured else set()
    blocks = [block for block in blocks if len(features.intersection(block.samples)) > 0.8 * len(features)]
    return blocks if len(blocks) > 1 and len(features) >= _FEWEST_SAMPLES else []


def _by_quantity_words(header: Sequence[str], columns: list[int]) -> list[Block]:
    worded = [column for column in columns if _ANY_QUANTITY.search(header[column])]
    templates = Counter(filter(None, (_template(header[column]) for column in worded)))
    quantities = [Quantity.called(template) for template, count in templates.items() if count > 1]
    blocks = blocks_of(header, worded, quantities)
    if longer := [quantity for block in blocks for quantity in _with_unknown_words(block)]:
        blocks = blocks_of(header, worded, [*quantities, *longer])
    # "Peptide count" and "Isoform count" describe the features; a block has about a column for each sample.
    n_others = len(columns) - sum(len(block.columns) for block in blocks)
    blocks = [block for block in blocks if len(block.columns) >= n_others or names.numbered_share(block.samples) > 0.5]
    return [*blocks, *_repeated_names(header, worded)]


def _template(name: str) -> str:
    """The name with a * for all but the words for a quantity at its start or its end; empty if it has none."""
    spans = list(re.finditer(r"(?i)signal[._ ][ab]$|[^\W_]+", name))
    # In "a.raw Area", raw is the file's extension.
    is_known = [
        bool(QUANTITY_WORD.fullmatch(span[0])) and not name.casefold().endswith(".raw", 0, span.end()) for span in spans
    ]
    if all(is_known):
        return ""
    prefix = name[: spans[is_known.index(False)].start()]
    suffix = name[spans[-1 - is_known[::-1].index(False)].end() :]
    for affix, template in ((suffix, f"*{suffix}"), (prefix, f"{prefix}*")):
        # A lone letter is more often a part of an id, as in P_01.
        if _ANY_QUANTITY.search(affix) and len(names.key(affix)) > 1 and "*" not in affix:
            return template
    return ""


def _with_unknown_words(block: Block) -> list[Quantity]:
    """If each sample has both "a Area" and "a Smoothed Area", the extra word names another quantity."""
    template = block.quantity.template
    is_suffix = template.startswith("*")
    extended = defaultdict(set)
    for sample in block.samples:
        if parts := re.fullmatch(r"(.+)[\W_]([a-zA-Z]+)" if is_suffix else r"([a-zA-Z]+)[\W_](.+)", sample):
            stem, word = parts.groups() if is_suffix else parts.groups()[::-1]
            extended[word].add(stem)
    return [
        Quantity(template.replace("*", f"* {word}" if is_suffix else f"{word} *"))
        for word, stems in extended.items()
        if len(stems) > 1 and stems <= set(block.samples) and not _STUDY_DESIGN_WORD.fullmatch(word)
    ]


def _repeated_names(header: Sequence[str], columns: list[int]) -> list[Block]:
    """A name such as "Detection Pval" that follows each sample's column."""
    places = defaultdict(list)
    for column in columns:
        if all(map(QUANTITY_WORD.fullmatch, names.words(header[column]))):
            places[header[column]].append(column)
    repeated = {name: found for name, found in places.items() if len(found) > 1}

    def sample_before(column: int) -> str:
        return next((name for name in reversed(header[:column]) if name not in repeated), "")

    blocks = [Block(Quantity(name), found, list(map(sample_before, found))) for name, found in repeated.items()]
    return [block for block in blocks if len(set(block.samples)) == len(block.samples)]


def _by_known_ids(header: Sequence[str], columns: list[int], sample_ids: Collection[str]) -> list[Block]:
    if not sample_ids or all(header[column] in sample_ids for column in columns):
        return []
    samples = defaultdict(set)
    for found in embedded_ids([header[column] for column in columns], sample_ids):
        if found and not found.id.isdecimal() and not _STUDY_DESIGN_WORD.fullmatch(found.affixes):
            samples[f"{found.prefix}*{found.suffix}"].add(found.id)
    largest = max(samples.values(), key=len, default=set())
    enough = max(_FEWEST_SAMPLES, len(largest) / 2)
    templates = [template for template, ids in samples.items() if len(ids & largest) >= enough]
    quantities = [Quantity(template) for template in templates if names.key(template) and template.count("*") == 1]
    return blocks_of(header, columns, quantities) if len(templates) > 1 else []


def _is_another_quantity(table: Table, block: Block, first: Block) -> bool:
    """Beside "a", "a (norm)" is the same sample again, even if its values are as large."""
    is_processed = first.quantity == NO_AFFIX and _PROCESSED.fullmatch(block.quantity.name)
    return bool(is_processed) or are_on_other_scales(table, first.columns, block.columns)


def _by_unlike_values(table: Table, columns: list[int]) -> list[Block]:
    """Sets of columns that differ in their first or last word, and that hold different quantities."""
    for split in (r"(?P<sample>.+?)[\W_]+(?P<word>[^\W_]+)[)\]]?", r"(?P<word>[^\W_]+)[\W_]+(?P<sample>.+)"):
        pattern = re.compile(split)
        groups: dict[str, dict[str, int]] = defaultdict(dict)
        for column in columns:
            groups["*"][table.header[column]] = column
            if (parts := pattern.fullmatch(table.header[column])) and not _STUDY_DESIGN_WORD.fullmatch(parts["word"]):
                template = f"* {parts['word']}" if parts.start("sample") == 0 else f"{parts['word']} *"
                groups[template][parts["sample"]] = column
        affixed = [list(group) for template, group in groups.items() if template != "*"]
        samples = max(affixed, key=len) if affixed else []
        blocks = [
            Block(Quantity(template), [group[sample] for sample in samples], samples)
            for template, group in groups.items()
            if len(samples) >= _FEWEST_SAMPLES and all(sample in group for sample in samples)
        ]
        # Liver_1 and Heart_1 may differ as much, but then it is the word that names the sample.
        is_of_samples = not all(map(str.isdecimal, samples))
        if is_of_samples and any(_is_another_quantity(table, block, blocks[0]) for block in blocks[1:]):
            return [block for block in blocks if block.quantity != NO_AFFIX]
    return []
