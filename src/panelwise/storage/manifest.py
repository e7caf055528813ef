"""Which files of a folder a run wrote. All others are the user's."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from panelwise.storage.text import from_json, to_json

RESULT = "result.json"
TABLES = "tables.json"
PANEL = "panel.json"
MANIFEST = "panelwise-files.json"
REPORT_FILES = ("report.html", "tables.xlsx")
UNEXPORTED_TABLES = ("features", "fingerprints", "fingerprints_at_home", "outcomes_at_home")

_FORMAT_1_FIGURES = (
    "audit baselines calibration class_means clustergram contributions correlations decision_curve difference_test "
    "distributions effects enrichment four_way frequencies kaplan_meier layers network panel_size permutations "
    "precision_recall predicted_observed probabilities roc subgroups upset venn"
)


def encode_manifest(names: Iterable[str]) -> bytes:
    return to_json({"files": sorted(names)}, indent=2)


def written_files(folder: Path) -> set[str]:
    """The files of the folder's run that are still there, as paths within the folder."""
    listed = _read(folder / MANIFEST).get("files")
    names = {MANIFEST, *listed} if isinstance(listed, list) else _inferred_files(folder)
    return {name for name in names if is_inside(name) and (folder / name).is_file()}


def saved_command_line(folder: Path) -> str | None:
    return _read(folder / RESULT).get("command_line")


def is_inside(name: object) -> bool:
    """Runs are passed around, and a list of files from elsewhere must not reach out of its folder."""
    return isinstance(name, str) and not Path(name).anchor and ".." not in Path(name).parts


def _inferred_files(folder: Path) -> set[str]:
    """For a run of format 1, or one that has lost its manifest."""
    summary = _read(folder / RESULT)
    if "verdict" not in summary:
        return set()
    tables = _read(folder / TABLES).get("tables", ())
    names = {RESULT, TABLES, MANIFEST, *REPORT_FILES}
    names |= {f"{name}.csv" for name in tables if name not in UNEXPORTED_TABLES}
    if "panels" in _read(folder / PANEL):
        names.add(PANEL)
    for figure in _FORMAT_1_FIGURES.split():
        pair = {f"figures/{figure}.svg", f"figures/{figure}.pdf"}
        if all((folder / name).exists() for name in pair):
            names |= pair
    return names


def _read(path: Path) -> dict[str, Any]:
    """Empty if the file is absent, damaged, or not from panelwise."""
    try:
        return from_json(path.read_bytes(), path.name)
    except OSError, ValueError, LookupError, TypeError:
        return {}
