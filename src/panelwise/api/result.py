"""A finished analysis."""

import warnings
from dataclasses import replace
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from panelwise import storage
from panelwise.analyses.record import Record
from panelwise.errors import InputError, listing
from panelwise.report import terminal
from panelwise.storage.text import FORMAT, plain

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Fields(dict[str, Any]):
    """A dict whose keys can also be read as attributes."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(name) from None


class Result:
    """Every key of result.json is an attribute, and so is every table whose name no key takes.

    Attributes
    ----------
    summary : dict
        The content of result.json, such as ``panel``, ``estimate``, ``p_value`` and ``signal``.
    tables : dict of DataFrame
        The CSV files of the run's folder, such as ``panel``, ``ranking``, ``sweep`` and ``predictions``.
    """

    def __init__(self, record: Record) -> None:
        self.record = replace(record, summary={"format": FORMAT} | plain(record.summary))
        self.summary, self.tables = self.record.summary, self.record.tables

    def __getattr__(self, name: str) -> Any:
        for source in (self.__dict__.get("summary", {}), self.__dict__.get("tables", {})):
            if name in source:
                return Fields(source[name]) if isinstance(source[name], dict) else source[name]
        raise AttributeError(f"This result has no {name!r}.")

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.summary, *self.tables]

    def __repr__(self) -> str:
        return terminal.result(self.record)

    def _repr_html_(self) -> str | None:
        if not self.tables:
            return None
        from panelwise.report import page

        # A frame keeps the report's styles out of the notebook.
        # The base keeps the page's own links inside the frame.
        content = escape(page.html(self.record).replace("<head>", '<head><base href="about:srcdoc">', 1))
        return f'<iframe sandbox srcdoc="{content}" style="width:100%;height:40em;border:0"></iframe>'

    def save(self, folder: str | Path, *, overwrite: bool = False) -> Path:
        """Write the results and the report. An earlier run stays whole until both are on the disk."""
        target = storage.Folder(folder, overwrite)
        target.claim(self.summary.get("command_line"))
        target.prepare()
        if target.holds_run:
            report, failures = self._report()
            target.save(self.record, report)
            _warn_of(failures)
        else:
            # With nothing to protect, the results need not wait for the drawing.
            target.save(self.record, report={})
            self.write_report(target.path)
        target.close()
        return target.path

    def write_report(self, folder: str | Path) -> None:
        """Write report.html, tables.xlsx and figures/, replacing earlier ones."""
        report, failures = self._report()
        storage.Folder(folder).add(report)
        _warn_of(failures)

    def _report(self) -> tuple[dict[str, bytes], list[str]]:
        if not self.tables:
            raise InputError("A panel on its own has no report. Name the folder of its run.")
        from panelwise.report import page

        return page.files(self.record)

    @property
    def plots(self) -> list[str]:
        """The names that `plot` takes."""
        from panelwise.report import page

        return page.figure_names(self.record)

    def plot(self, name: str) -> "Figure":
        """One of the report's figures, for matplotlib."""
        from panelwise.report import page

        if name not in self.plots:
            raise InputError(f"This result has no figure {name!r}. It has {listing(self.plots, 40)}.")
        return page.figure(self.record, name)

    def predict(self, data: Any, **options: Any) -> pd.DataFrame:
        """The panel's predictions for new samples, which need only its columns. Options are those of `pw.predict`."""
        return self.validate(data, **options).tables["predictions"]

    def validate(self, data: Any, y: Any = None, **options: Any) -> "Result":
        """The panel's performance in another cohort, with no refit. Give the outcome as `y` or as ``target=``."""
        from panelwise.api.commands import predict

        return predict(self, data, y, **options)


def _warn_of(failures: list[str]) -> None:
    for failure in failures:
        warnings.warn(failure, stacklevel=3)
