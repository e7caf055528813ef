"""How a run is carried out, shown and saved."""

from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

from panelwise.errors import InputError
from panelwise.options.base import FilePath, Options, PythonObject, setting
from panelwise.spelling import option


@dataclass(frozen=True, kw_only=True)
class OutputOptions(Options):
    out: FilePath | None = setting(
        None, "The folder for the results and the report. An interrupted run goes on there from where it stopped."
    )
    overwrite: bool = setting(False, "Replace the run that the `out` folder already holds.")
    verbose: bool = setting(False, "Print what the command line prints, progress included.")
    quiet: bool = setting(False, "Print nothing but errors.")

    @property
    def prints(self) -> bool:
        return self.verbose and not self.quiet


@dataclass(frozen=True, kw_only=True)
class RunOptions(OutputOptions):
    seed: Annotated[int, Meta(ge=0, le=2**32 - 1)] = setting(0, "Seeds every random draw.")
    jobs: Annotated[int, Meta(ge=-1, le=1024)] | None = setting(
        None, "The number of cores to use; -1 is all. By default up to 4, or 2 for a huge table. It changes no result."
    )
    scheduler: str | PythonObject | None = setting(
        None, "The address of a Dask scheduler to spread the work over.", "str or Dask client"
    )
    progress: PythonObject | None = setting(
        None, "A function that is called with a `Progress` event as work goes on.", "callable"
    )
    cancel: PythonObject | None = setting(
        None, "Once it is set, the run stops and raises `Cancelled`; with `out`, it can be resumed.", "threading.Event"
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.jobs == 0:
            raise InputError(f"{option('jobs')} must be at least 1, or -1 for every core.")
        if self.progress is not None and not callable(self.progress):
            raise InputError(f"{option('progress')} must be a function that takes one event, such as print.")
        if self.cancel is not None and not hasattr(self.cancel, "is_set"):
            raise InputError(f"{option('cancel')} must be a threading.Event.")
