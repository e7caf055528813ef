"""`qc`, which looks at the samples before any question is asked."""

from panelwise.analyses.qc import run as quality
from panelwise.api.calls import QcCall
from panelwise.api.results import QcResult
from panelwise.api.run import Run
from panelwise.api.signatures import takes
from panelwise.execution.limits import one_core


@takes(QcCall)
def qc(call: QcCall) -> QcResult:
    """Check the samples' quality: failures, duplicates, mix-ups of sex, batches, drift and precision.

    Returns
    -------
    QcResult

    Examples
    --------
    >>> checked = pw.qc(X, y)
    >>> checked.failed, checked.samples[["sample_id", "flags"]]
    """
    run = Run("qc", call)
    data = run.read()
    with one_core():
        record = quality.qc(data, run.call)
    return run.finish(record, QcResult)
