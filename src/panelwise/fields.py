"""The base of the small typed objects inside a result."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, eq=False)
class Fields(Mapping[str, Any]):
    """A dataclass that also reads as the JSON object that it is saved as: ``estimate.low`` or ``estimate["low"]``."""

    def __getitem__(self, name: str) -> Any:
        return vars(self)[name]

    def __iter__(self) -> Iterator[str]:
        return iter(vars(self))

    def __len__(self) -> int:
        return len(vars(self))
