"""Matching sample ids between tables."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from panelwise.errors import InputError, listing
from panelwise.readers.names import run_name

_MOST_WORDS = 24


class Embedded(NamedTuple):
    """An id within a longer name."""

    prefix: str
    id: str
    suffix: str

    @property
    def affixes(self) -> str:
        return re.sub(r"^[\W_]+|[\W_]+$", "", self.prefix + self.suffix)


def loose_key(sample: str) -> str:
    """What is left of an id after R (X001, A.1), Excel (1 for 001), pandas (1.0) or an instrument (a path)."""
    key = re.sub(r"\W", ".", re.sub(r"^X(?=\d)", "", run_name(sample))).casefold()
    key = re.sub(r"^(\d+)\.0$", r"\1", key)
    return key.lstrip("0") or "0" if key.isdigit() else key


def match_ids(wanted: Sequence[str], offered: Sequence[str]) -> tuple[np.ndarray, list[tuple[str, str]]]:
    """For each wanted id its place among the offered ones, or -1; and the pairs that are spelled differently.

    An id is matched loosely only when it has no exact match and a single id on each side could be meant.
    """
    exact = {sample: place for place, sample in enumerate(offered) if sample}
    places = np.array([exact.get(sample, -1) for sample in wanted], dtype=int)
    respelled = []
    if (places < 0).any():
        offered_keys = {loose_key(sample): place for sample, place in exact.items()}
        uses = Counter(map(loose_key, [*exact, *set(wanted)]))
        for row in np.flatnonzero(places < 0).tolist():
            key = loose_key(wanted[row])
            if uses[key] == 2 and key in offered_keys and not _differ_in_sign(wanted[row], offered[offered_keys[key]]):
                places[row] = offered_keys[key]
                respelled.append((wanted[row], offered[places[row]]))
    return places, respelled


def _differ_in_sign(one: str, other: str) -> bool:
    """CD4+ and CD4- are two populations of cells, though R would write CD4. for either."""
    marks = zip(*(re.findall(r"\W", run_name(sample)) for sample in (one, other)), strict=False)
    return any(ours != theirs and "+" in (ours, theirs) and "." not in (ours, theirs) for ours, theirs in marks)


def embedded_ids(texts: Iterable[str], ids: Collection[str]) -> list[Embedded | None]:
    """For each text, the longest run of its words that is one of the ids."""
    keys = set(map(loose_key, ids))

    def longest_in(text: str) -> Embedded | None:
        words = list(re.finditer(r"[^\W_]+\+?", text))[-_MOST_WORDS:]
        spans = [(first.start(), last.end()) for place, first in enumerate(words) for last in words[place:]]
        for start, end in sorted(spans, key=lambda span: span[0] - span[1]):
            if loose_key(text[start:end]) in keys:
                return Embedded(text[:start], text[start:end], text[end:])
        return None

    return list(map(longest_in, texts))


def are_listed(texts: Sequence[str], ids: Collection[str]) -> np.ndarray:
    """Which texts are among the ids, however they are spelled."""
    keys = set(map(loose_key, ids))
    return np.array([bool(keys) and loose_key(text) in keys for text in texts], dtype=bool)


def match_embedded_ids(wanted: Sequence[str], offered: Sequence[str]) -> tuple[np.ndarray, list[tuple[str, str]]]:
    """As `match_ids`, where one side has a prefix or a suffix on each id, as "run7_S01.sorted" has."""
    attempts = (_without_affixes(wanted, offered), offered), (wanted, _without_affixes(offered, wanted))
    places = max((match_ids(*attempt)[0] for attempt in attempts), key=lambda found: (found >= 0).sum())
    # A few matches may be chance.
    if (places >= 0).sum() <= min(len(wanted), len(offered)) / 2:
        places[:] = -1
    return places, [(sample, offered[place]) for sample, place in zip(wanted, places, strict=True) if place >= 0]


def _without_affixes(texts: Sequence[str], ids: Sequence[str]) -> list[str]:
    """The id within each text. None has one if several share it: P1_pre and P1_post are not both P1."""
    found = embedded_ids(texts, ids)
    present = list(filter(None, found))
    is_shared = len({each.id for each in present}) < len(set(present))
    # A bare number may be that of a replicate or a vial, so it counts only if the names are otherwise the same.
    has_one_form = len({(each.prefix, each.suffix) for each in present}) == 1
    return [each.id if each and not is_shared and (has_one_form or not each.id.isdecimal()) else "" for each in found]


def match_notes(
    wanted: Sequence[str], offered: Sequence[str], places: np.ndarray, respelled: list[tuple[str, str]], other: str
) -> list[str]:
    """How many ids matched, and some that did not."""
    note = f"{(places >= 0).sum():,} of {len(wanted):,} samples matched {other}."
    if absent := [sample for sample, place in zip(wanted, places, strict=True) if place < 0]:
        note += f" Not in it: {listing(absent, 3)}."
    if unused := [offered[place] for place in np.setdiff1d(np.arange(len(offered)), places) if offered[place]]:
        note += f" Only in it: {listing(unused, 3)}."
    if not respelled:
        return [note]
    ours, theirs = respelled[0]
    return [note, f"{len(respelled):,} of those ids are spelled differently there, such as {theirs!r} for {ours!r}."]


def refuse_repeats(ids: Iterable[str], remedy: str) -> None:
    if repeated := [sample for sample, count in Counter(ids).items() if count > 1]:
        raise InputError(f"More than one sample has the id {listing(repeated, 3)}. {remedy}")
