"""What every finished analysis can do: show, draw and save itself."""

import os
import warnings
from dataclasses import replace
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from panelwise import storage
from panelwise.analyses.common.record import Record
from panelwise.errors import InputError, listing
from panelwise.report import terminal
from panelwise.storage.summaries import decode_summary, encode_summary

if TYPE_CHECKING:  # matplotlib is slow to import. The names stay quoted, or inspect.signature would look them up
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


class Result:
    """A finished analysis. Each analysis has a subclass, whose attributes are the keys of its result.json.

    Attributes
    ----------
    verdict : str
        The finding, in a sentence or two.
    warnings, notes : list of str
        What may change how the result is read, and what was done to the data.
    notices : list of Notice
        The same, with a code and the facts for programs.
    summary : dict
        The content of result.json, as plain numbers, text, lists and dicts.
    tables : dict of DataFrame
        The CSV files of the run's folder, such as ``panel``, ``ranking``, ``sweep`` and ``predictions``.
        A table is also an attribute, unless a key has its name.
    """

    def __init__(self, record: Record) -> None:
        self.summary: dict[str, Any] = record.as_saved or encode_summary(record.summary)
        self.tables: dict[str, pd.DataFrame] = record.tables
        # Through its saved form, so that a fresh result and a loaded one are alike.
        self.record: Record = replace(record, summary=decode_summary(self.summary))
        vars(self).update(vars(self.record.summary), format=self.summary["format"])

    def __getattr__(self, name: str) -> Any:
        if name in vars(self).get("tables", ()):
            return self.tables[name]
        raise AttributeError(f"This result has no {name!r}.")

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.tables]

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

    def save(self, folder: str | os.PathLike[str], *, overwrite: bool = False) -> Path:
        """Write the results and the report. An earlier run stays whole until both are on the disk.

        Parameters
        ----------
        folder : path
            It is created if need be. Files that no run wrote are never replaced.
        overwrite : bool, default=False
            Replace the run that the folder already holds.

        Returns
        -------
        Path
            The folder, which `load` opens.

        Examples
        --------
        >>> result.save("run")
        """
        target = storage.Folder(folder, overwrite)
        target.claim(self.record.summary.command_line or None)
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

    def write_report(self, folder: str | os.PathLike[str]) -> None:
        """Write report.html, tables.xlsx and figures/, replacing earlier ones.

        Parameters
        ----------
        folder : path
            Usually the run's own.

        Examples
        --------
        >>> pw.load("run").write_report("run")
        """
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

    def plot(self, name: str | None = None, *, ax: "Axes | None" = None) -> "Figure":  # noqa: UP037
        """Draw one of the report's figures with matplotlib.

        Parameters
        ----------
        name : str, optional
            One of `plots`; by default the first.
        ax : matplotlib Axes, optional
            Where to draw it. By default it gets a figure of its own, as wide as a journal's column.

        Returns
        -------
        matplotlib Figure
            The figure that holds it.

        Examples
        --------
        >>> import matplotlib.pyplot as plt
        >>> figure, (left, right) = plt.subplots(1, 2, layout="constrained")
        >>> result.plot("baselines", ax=left)
        >>> result.plot("permutations", ax=right)
        """
        from panelwise.report import page

        names = self.plots
        if not names:
            raise InputError("This result has no figures.")
        if name is not None and name not in names:
            raise InputError(f"This result has no figure {name!r}. It has {listing(names, 40)}.")
        return page.figure(self.record, name or names[0], ax)


def _warn_of(failures: list[str]) -> None:
    for failure in failures:
        warnings.warn(failure, stacklevel=3)
