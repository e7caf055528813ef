"""What `published` says in words."""

import numpy as np
import pandas as pd

from panelwise.analyses.published.summary import PublishedSummary
from panelwise.errors import listing
from panelwise.study.question import Question
from panelwise.wording import counted


def verdict(summary: PublishedSummary) -> str:
    own, audit = summary.published, summary.audit
    metric, shown = ("a mean squared error of ", "{:.4g}") if own.lower_is_better else ("an accuracy of ", "{:.1f}%")
    text = f"The papers' protocol reports {metric}{shown.format(own.value)}"
    text += f" with {counted(len(own.panel), 'marker')}."
    text += " That is optimistic, since the samples that score the panel also chose it."
    if audit is None:
        return f"{text} It was not audited; do not quote it as performance."
    guess = "the mean" if own.lower_is_better else "the majority class"
    text += f" On unseen samples the protocol scores {shown.format(audit.nested)}"
    text += f" (95% interval {shown.format(audit.nested_low)} to {shown.format(audit.nested_high)}),"
    text += f" against {shown.format(audit.majority)} for guessing {guess}."
    if audit.shuffled_median is not None:
        text += f" On shuffled labels it reports {shown.format(audit.shuffled_median)}."
    return text


def ignored_batches(question: Question, confounders: pd.DataFrame) -> str:
    """For the verdict, since the protocol is reproduced as it is."""
    could_be = [*question.roles.batch_columns, *(each.name for each in question.roles.tied if not each.is_clinical)]
    tied = confounders["factor"][confounders["factor"].isin(could_be) & (confounders["p_value"] < 0.01)]
    if tied.empty:
        return ""
    return (
        f" The protocol ignores batches, and {listing(tied)} goes with the outcome, so any of these scores may be a "
        "batch effect. `discover` allows for that."
    )


def preparation_notes(question: Question, n_complete: int, cofactors: np.ndarray) -> list[str]:
    preparation, steps = question.study.preparation, []
    if dropped := question.data.n_features - n_complete:
        steps.append(f"{counted(dropped, 'feature')} with missing values dropped")
    if preparation.transform == "log2":
        soft = (cofactors > 0).sum()
        steps.append("log2 taken" + f" (arcsinh for {counted(soft, 'feature')} with zeros or negatives)" * bool(soft))
    else:
        steps.append("z-scores taken" if preparation.standardise else "values used as they are")
    return [f"Preparation, on the whole table as in the papers: {'; '.join(steps)}."]
