"""Opening a saved run."""

import os
from pathlib import Path

import msgspec

from panelwise.analyses.common.record import Record
from panelwise.analyses.validate.summary import PanelSummary
from panelwise.errors import InputError
from panelwise.spelling import option
from panelwise.storage.manifest import PANEL, RESULT, TABLES
from panelwise.storage.panels import decode_panels
from panelwise.storage.summaries import decode_summary
from panelwise.storage.swap import locate
from panelwise.storage.text import decode_table, from_json


def load(path: str | os.PathLike[str]) -> Record:
    """A run's folder, or a panel.json on its own."""
    path = Path(path).expanduser()
    folder = path.parent if path.name == RESULT else path
    if not path.exists():
        raise InputError(f"There is no {str(path)!r}. Name the {option('out')} folder of a finished run.")
    if folder.is_dir() and not locate(folder, RESULT).exists():
        if not (folder / PANEL).exists():
            raise InputError(f"{str(path)!r} holds no finished run. Name the {option('out')} folder of one.")
        path = folder = folder / PANEL
    try:
        if not folder.is_dir():
            panels = decode_panels(from_json(path.read_bytes(), str(path)))
            markers = [marker for panel in panels.panels.values() for marker in panel.markers]
            return Record(PanelSummary(command="panel", verdict="A saved panel.", panel=markers), {}, panels)
        content = {
            name: from_json((path := locate(folder, name)).read_bytes(), str(path))
            for name in (RESULT, TABLES, PANEL)
            if name != PANEL or locate(folder, name).exists()
        }
        tables = {name: decode_table(columns) for name, columns in content[TABLES]["tables"].items()}
        saved_panels = decode_panels(content[PANEL]) if PANEL in content else None
        return Record(decode_summary(content[RESULT]), tables, saved_panels, as_saved=content[RESULT])
    except InputError:
        raise
    except OSError, msgspec.MsgspecError, ValueError, LookupError, TypeError, AttributeError, RecursionError:
        raise InputError(
            f"{str(path)!r} is missing, damaged, or not from panelwise. Restore it, or run again."
        ) from None
