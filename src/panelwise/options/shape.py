"""Options that shape the panel: markers to force in, to choose among, to replace, and to compare with."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from os import PathLike
from typing import Any

from panelwise.options.base import Columns, Options, setting


@dataclass(frozen=True, kw_only=True)
class ShapeOptions(Options):
    include: Columns = setting(
        (),
        "Markers that must be in the panel, as A,B: by id, gene or UniProt id. Others are chosen for what they add.",
        "str, path, or list of str",
    )
    candidates: Columns = setting(
        (),
        "The only features that may be chosen: a file with a name on each line, another cohort's data file, or A,B.",
        "path, list of str, DataFrame or Dataset",
    )
    swap: Columns = setting(
        (),
        "OLD=NEW puts NEW in the panel wherever the search chooses OLD.",
        "str, list of str, or dict",
    )
    panel: Columns = setting(
        (),
        "Fit these markers with no search: A,B,C, a file of names, or the folder of a run on other samples.",
        "str, path, or list of str",
    )
    signature: Columns = setting(
        (),
        "Known markers to compare the panel with, on the same folds: NAME=A,B,C, NAME=FILE, or one marker.",
        "str, list of str, or dict",
    )
    chosen_elsewhere: bool = setting(
        False, "State that the named markers were chosen without these samples, though they look as if they were not."
    )

    def __post_init__(self) -> None:
        # As text, so that the command which repeats the run has them too.
        for name in ("swap", "signature"):
            if isinstance(pairs := getattr(self, name), Mapping):
                object.__setattr__(self, name, [f"{key}={_as_text(value)}" for key, value in pairs.items()])
        for name in ("include", "candidates", "panel"):
            if isinstance(names := getattr(self, name), set | frozenset):
                object.__setattr__(self, name, sorted(map(str, names)))
            elif getattr(names, "ndim", None) == 1:  # an Index, a Series or an array
                object.__setattr__(self, name, list(map(str, names)))
        super().__post_init__()


def _as_text(names: Any) -> str:
    is_several = isinstance(names, Iterable) and not isinstance(names, str | PathLike)
    return ",".join(map(str, names)) if is_several else str(names)
