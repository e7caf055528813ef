"""What it takes to repeat a run."""

import hashlib
import os
import platform
import shlex
from collections.abc import Sequence
from dataclasses import Field
from importlib.metadata import version
from typing import Any

import numpy as np

from panelwise.api.flags import as_flag
from panelwise.api.signatures import ordered_fields
from panelwise.dataset import Dataset

_PACKAGES = ("panelwise", "numpy", "scipy", "pandas", "scikit-learn", "numba")
_NO_SETTING = ("out", "verbose", "progress", "cancel")
_NO_EFFECT = ("jobs", "scheduler", "overwrite", "quiet")


def versions() -> dict[str, str]:
    return {name: version(name) for name in _PACKAGES} | {"python": platform.python_version()}


def checksums(data: Dataset) -> list[dict[str, str]]:
    """Of the files, or of the values where they came from memory."""
    if data.sources:
        return list(data.sources)
    return [
        {"file": "values in memory", "sha256": hashlib.sha256(np.ascontiguousarray(data.values.T).data).hexdigest()}
    ]


def _shown(value: Any) -> Any:
    if isinstance(value, tuple | list):
        return [_shown(each) for each in value]
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, np.generic):
        return value.item()
    return value if isinstance(value, str | int | float | None) else f"<{type(value).__name__}>"


def settings(call: Any) -> dict[str, Any]:
    """Every option's value. `call` is a dataclass of options."""
    return {each.name: _shown(getattr(call, each.name)) for each in _options(call)}


def _options(call: Any) -> list[Field]:
    return [each for each in ordered_fields(type(call)) if each.kw_only and each.name not in _NO_SETTING]


def command_line(command: str, arguments: Sequence[Any], call: Any) -> str:
    """The command with every option that differs from its default. Objects from Python stand as <placeholders>."""
    values = settings(call)
    changed = [each.name for each in _options(call) if values[each.name] != _shown(each.default)]
    start = shlex.join(["panelwise", command, *(str(_shown(each)) for each in arguments)])
    return " ".join([start, *(as_flag(name, values[name]) for name in changed if name not in _NO_EFFECT)])
