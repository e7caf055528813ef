"""Names from libraries that are slow to import. Each is imported when it is first used, not when it is named.

Scoring one patient needs none of them, and importing them would double its time. `lazy.pyi` lists the names, so type
checkers see the real things. Here each is a stand-in, which can be called, indexed and asked for attributes.
A stand-in is no class: for `isinstance` and the like, import the class inside the function.
"""

import ast
from functools import cached_property
from pathlib import Path
from threading import RLock
from typing import Any

_IMPORTING = RLock()  # two threads that import one package at once can each be handed half of it


class _StandIn:
    def __init__(self, module: str, name: str) -> None:
        self._module, self._name = module, name

    @cached_property
    def _real(self) -> Any:
        with _IMPORTING:
            return getattr(__import__(self._module, fromlist=[self._name]), self._name)

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self._real(*arguments, **keywords)

    def __getitem__(self, key: Any) -> Any:
        return self._real[key]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):  # such as `typing` looks for in an annotation
            raise AttributeError(name)
        return getattr(self._real, name)


for _line in ast.parse(Path(__file__).with_suffix(".pyi").read_text()).body:
    if isinstance(_line, ast.ImportFrom):
        globals().update({each.name: _StandIn(str(_line.module), each.name) for each in _line.names})
