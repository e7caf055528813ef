"""Run folders and saved panels. docs/files.md describes their format."""

from panelwise.storage.folder import Folder
from panelwise.storage.loading import load

__all__ = ["Folder", "load"]
