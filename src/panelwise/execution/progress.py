"""What a front end is told while work goes on."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Progress:
    """How far one stage of a run has come.

    Attributes
    ----------
    stage : str
        Such as ``"Cross-validating"``.
    done, total : int
        The stage's units of work, such as folds. A stage starts with the number that an earlier attempt finished.
    """

    stage: str
    done: int
    total: int
