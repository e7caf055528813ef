"""From the names and files that shape a panel to columns of the study's table."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from panelwise import readers, storage
from panelwise.analyses.common.naming import FeatureFinder
from panelwise.analyses.common.seen_before import new_samples
from panelwise.analyses.discover.shape import FORCED_ALONE, Shape
from panelwise.dataset import Dataset
from panelwise.errors import InputError, listing
from panelwise.notices import Notice, note, warning
from panelwise.options.shape import ShapeOptions
from panelwise.readers.context.lists import read_marker_list
from panelwise.selection.base import Swaps
from panelwise.spelling import option
from panelwise.storage.manifest import PANEL
from panelwise.study.question import Question
from panelwise.validation.baselines import BASELINES
from panelwise.wording import counted

_MOST_MARKERS = 200


class NamedMarkers:
    """`shape` is the result, and `sources` are the files that were read for it."""

    def __init__(self, asked: ShapeOptions, question: Question) -> None:
        self.question = question
        self.finder = FeatureFinder(question.data)
        self.sources: list[dict[str, str]] = []
        self.notices: list[Notice] = []
        keyword = "panel" if asked.panel else "include"
        forced = self._markers(self._names(asked.panel or asked.include, keyword), keyword)
        if (asked.panel or asked.include) and not 0 < len(forced) <= _MOST_MARKERS:
            raise InputError(f"{option(keyword)} names {counted(len(forced), 'marker')}. Name 1 to {_MOST_MARKERS}.")
        self.shape = Shape(
            forced=forced,
            is_fixed=bool(asked.panel),
            candidates=self._candidates(asked.candidates) if asked.candidates else None,
            swaps=self._swaps(asked.swap),
            signatures=self._signatures(asked.signature),
            notices=tuple(self.notices),
        )

    def _file(self, given: Any) -> Path | None:
        """The file or folder that is meant, unless a feature has that name."""
        if not isinstance(given, str | os.PathLike) or not str(given).strip() or self.finder.find(str(given)):
            return None
        path = Path(given).expanduser()
        return path if path.exists() else None

    def _names(self, given: Sequence[Any], keyword: str) -> list[str]:
        names = []
        for each in given:
            if not isinstance(each, str | os.PathLike | int):
                raise InputError(f"{option(keyword)} takes names or a file of them, not a {type(each).__name__}.")
            if (path := self._file(each)) is None:
                lines = [str(each)]
            elif path.is_dir() or (path.name in (PANEL, "panel.csv") and path.with_name(PANEL).exists()):
                lines = self._markers_of_run(path if path.is_dir() else path.parent, keyword)
            else:
                lines, source = read_marker_list(path)
                self.sources.append(source)
            names += [name for line in lines for name in self.finder.split(line)]
        return list(dict.fromkeys(names))

    def _markers_of_run(self, folder: Path, keyword: str) -> list[str]:
        record = storage.load(folder)
        if record.panels is None:
            raise InputError(f"The run in {str(folder)!r} saved no panel. Give {option(keyword)} the markers' names.")
        is_new, _ = new_samples(record.panels, record.tables, self.question.data, self.question.roles.patient_column)
        if not is_new.all() and not record.summary.settings.get("panel"):
            raise InputError(
                f"The markers of {str(folder)!r} were chosen with {(~is_new).sum():,} of these samples, so their "
                f"figure would be too good. Leave those out with {option('where')}, or repeat that run with "
                f"{option('swap')}."
            )
        return [marker for panel in record.panels.panels.values() for marker in panel.markers]

    def _all_called(self, name: str, keyword: str) -> list[int]:
        if columns := self.finder.find(name):
            return columns
        if name.casefold() in self.question.data.samples.columns.astype(str).str.casefold():
            raise InputError(
                f"{name!r} in {option(keyword)} is a sample column or the target, and no marker. To have a column in "
                f"every model, use {option('covariates')}. To read it as a feature, use {option('features')}."
            )
        features = self.question.data.features
        hint = self.finder.hint(name) or f" The features are {listing(features.index, 3)}."
        if "gene" not in features:
            hint += f" The file states no genes; {option('gene_names')} adds them."
        raise InputError(f"For {option(keyword)}, there is no feature, gene, UniProt id or file called {name!r}.{hint}")

    def _markers(self, names: Sequence[str], keyword: str) -> tuple[int, ...]:
        """One feature for each name. The values have no say in which, or the held-out samples would."""
        markers = []
        for name in names:
            first, *others = self._all_called(name, keyword)
            markers.append(first)
            if others:
                ids = self.question.data.features.index
                text = f"{name!r} was taken to mean {ids[first]!r}. To have {listing(ids[others])}, name it by its id."
                self.notices.append(warning("several_features", text, keyword, features=list(ids[[first, *others]])))
        return tuple(dict.fromkeys(markers))

    def _candidates(self, given: Sequence[Any]) -> tuple[int, ...]:
        columns: set[int] = set()
        absent: list[str] = []
        for each in given:
            if shared := self._shared_features(each):
                columns.update(shared)
                continue
            names = self._names([each], "candidates")
            columns.update(column for name in names for column in self.finder.find(name))
            absent += [name for name in names if not self.finder.find(name)]
        ids = self.question.data.features.index
        if not columns:
            raise InputError(
                f"{option('candidates')} names no file or feature here: it has {listing(absent, 3) or 'no names'}, and "
                f"the data have {listing(ids, 3)}. Check the path, or name features by id, gene or UniProt id."
            )
        text = f"The search was limited to {len(columns):,} of the {len(ids):,} features."
        text += f" Listed but not in the data: {listing(absent)}." if absent else ""
        self.notices.append(note("candidates", text, "candidates", count=len(columns), absent=absent))
        return tuple(sorted(columns))

    def _shared_features(self, given: Any) -> list[int]:
        """Those that another cohort's table has values for. Empty for a list of names."""
        if not isinstance(given, str | os.PathLike | int):
            if shared := self._also_in(self._read(given)):
                return shared
            raise InputError(
                f"The table in {option('candidates')} shares no feature, gene or UniProt id with the data."
            )
        if path := self._file(given):
            with suppress(InputError):  # then it is read as a list
                if shared := self._also_in(other := self._read(path)):
                    self.sources += other.sources
                    return shared
        return []

    def _read(self, source: Any) -> Dataset:
        return readers.read(source, expected_features=self.question.data.features.index)

    def _also_in(self, other: Dataset) -> list[int]:
        is_measured = ~np.isnan(other.values).all(axis=0)
        return self.finder.shared_with(other.take_features(is_measured)) if is_measured.any() else []

    def _swaps(self, given: Sequence[Any]) -> Swaps:
        swaps: dict[int, int] = {}
        for text in map(str, given):
            for old_name, new_name in self._pairs(text):
                (new,) = self._markers([new_name], "swap")
                # A gene that cannot be assayed is replaced whichever of its features is chosen.
                olds = [old for old in self._all_called(old_name, "swap") if old != new]
                if not olds or any(swaps.get(old, new) != new for old in olds):
                    raise InputError(f"In {option('swap')}, give {old_name!r} one replacement, other than itself.")
                swaps |= dict.fromkeys(olds, new)
        return tuple(swaps.items())

    def _pairs(self, text: str) -> list[tuple[str, str]]:
        """Of "A=B" or "A=B,C=D". A feature's name may hold either sign."""
        cuts = [(text[:place], text[place + 1 :]) for place, sign in enumerate(text) if sign == "="]
        if known := [cut for cut in cuts if all(map(self.finder.find, cut))]:
            return known[:1]
        parts = [part.partition("=") for part in (text.split(",") if len(cuts) > 1 else [text])]
        if not all(old.strip() and new.strip() for old, _, new in parts):
            raise InputError(f"{option('swap')} takes a marker and its replacement, as OLD=NEW, not {text!r}.")
        return [(old.strip(), new.strip()) for old, _, new in parts]

    def _signatures(self, given: Sequence[Any]) -> dict[str, tuple[int, ...]]:
        signatures: dict[str, tuple[int, ...]] = {}
        for text in map(str, given):
            label, _, listed = (part.strip() for part in text.partition("="))
            if "=" not in text or self.finder.find(text):
                label, listed = (path.stem if (path := self._file(text)) else text), text
            names = self._names([listed], "signature")
            if not label or not names:
                raise InputError(f"{option('signature')} takes NAME=A,B,C, NAME=FILE or one marker, not {text!r}.")
            if label in (*signatures, *BASELINES, FORCED_ALONE, "no information"):
                raise InputError(f"Another baseline is called {label!r}. Give this {option('signature')} another name.")
            # Few platforms have every gene of a published list.
            measured = [name for name in names if self.finder.find(name)]
            # All of a gene's features, lest the panel beat a signature that was given the worst of them.
            columns = (column for name in measured or names for column in self._all_called(name, "signature"))
            signatures[label] = tuple(dict.fromkeys(columns))
            if absent := [name for name in names if name not in measured]:
                problem = f"The signature {label!r} was fitted with {len(measured)} of its {len(names)} markers"
                text = f"{problem}, which may understate it. The data lack {listing(absent)}."
                self.notices.append(warning("signature_incomplete", text, "signature", markers=absent))
        return signatures
