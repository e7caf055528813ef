"""The result of `qc`, and the summary of it that other analyses carry."""

from collections import Counter
from dataclasses import replace

from panelwise.analyses.common.record import Record
from panelwise.analyses.common.summary import TableSummary, reading_notices
from panelwise.analyses.qc.assessment import Assessment, assess
from panelwise.analyses.qc.options import QcOptions
from panelwise.analyses.qc.summary import QcSummary
from panelwise.dataset import Dataset
from panelwise.errors import InputError, listing
from panelwise.notices import warning
from panelwise.study.sample_checks import FEWEST_SAMPLES
from panelwise.wording import counted

_NOTABLE = 0.1  # share of the features that drift, or of the variance that lies between batches


def qc(data: Dataset, asked: QcOptions) -> Record[QcSummary]:
    if data.n_samples < FEWEST_SAMPLES:
        raise InputError(
            f"Each sample is judged against the others, which takes at least {FEWEST_SAMPLES}, and there are "
            f"{data.n_samples}. Put these in one file with other samples from the same assay."
        )
    found = assess(data, asked.target, asked.batch, asked.groups, asked.cohort, asked.run_order)
    summary = QcSummary(
        command="qc",
        verdict=_verdict(found),
        notices=reading_notices(data),
        n_samples=data.n_samples,
        n_features=data.n_features,
        quality=found.quality,
        flagged=found.quality.flagged,
        failed=found.quality.failed,
    )
    return Record(summary, found.tables("samples"))


def with_quality[AnySummary: TableSummary](record: Record[AnySummary], found: Assessment) -> Record[AnySummary]:
    """Another analysis's record, with the quality of the samples that it read."""
    notices = list(record.summary.notices)
    used = {
        name
        for table in ("outcomes", "predictions")
        for name in record.tables.get(table, {"sample_id": ()})["sample_id"]
    }
    uncalled = {name for notice in notices if notice.code == "no_call" for name in notice.facts["samples"]}
    if kept := [name for name in found.quality.failed if name in used and name not in uncalled]:
        text = (
            f"These results include {counted(len(kept), 'sample')} that plainly failed the quality checks: "
            f"{listing(kept)}. Do not rely on a prediction for such a sample, and measure it again."
        )
        notices.append(warning("failed_samples_kept", text, samples=kept))
    summary = replace(record.summary, quality=found.quality, notices=notices)
    return replace(record, summary=summary, tables=record.tables | found.tables("quality"))


def _verdict(found: Assessment) -> str:
    quality, samples = found.quality, found.samples
    if quality.failed:
        text = (
            f"Of {quality.n_samples:,} samples, {len(quality.failed):,} plainly failed and will be left out of any "
            f"fit: {listing(quality.failed)}."
        )
    elif quality.checked:
        text = f"None of the {quality.n_samples:,} samples has plainly failed."
    else:
        text = "The table has too few measured features to tell whether a sample has failed."
    if len(doubtful := samples["flags"][(samples["flags"] != "") & ~samples["failed"]]):
        kinds = Counter(flag for flags in doubtful for flag in flags.split("; "))
        tally = ", ".join(f"{flag}: {count:,}" for flag, count in kinds.most_common())
        text += f" Check {counted(len(doubtful), 'flagged sample')} ({tally})."
    elif quality.checked and not quality.failed:
        text += " None is flagged."
    if (quality.batch_share or 0) >= _NOTABLE:
        text += f" The samples differ by {quality.batch}."
    if quality.drift and quality.drift.share >= _NOTABLE:
        text += f" {quality.drift.share:.0%} of the features drift with {quality.drift.column}."
    return text
