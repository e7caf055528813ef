"""What `stratify` says in words: its verdict and its notes."""

from panelwise.analyses.common.confounding import unresolved
from panelwise.analyses.stratify.summary import StratifySummary
from panelwise.errors import listing
from panelwise.notices import Notice, note, warning
from panelwise.panel.panel import Panel
from panelwise.spelling import option
from panelwise.validation.permutation import LEVEL
from panelwise.wording import counted


def verdict(summary: StratifySummary) -> str:
    by, caution = summary.by, "Different lists of markers are no evidence, since lists differ by chance too."
    if summary.signal is None:
        return f"It was not tested whether markers act differently by {by}. {caution}"
    if not summary.signal:
        return f"The data do not support markers that are specific to {by} (p = {summary.p_value:.2g}). {caution}"
    count = summary.n_interactions
    which = (
        f"{counted(count, 'feature')} can be shown to differ (q ≤ {LEVEL})"
        if count
        else "No single feature can be shown to differ"
    )
    return f"The data support that some markers act differently by {by} (p = {summary.p_value:.2g}). {which}."


def list_notices(
    panels: dict[str, Panel], steady: dict[str, list[str]], shared: list[str], doubtful: list[str]
) -> list[Notice]:
    """`shared` are the features that several strata chose, and `doubtful` the columns that may explain the signal."""
    notices = []
    if doubtful:
        text = f"No signal is claimed, since {unresolved(doubtful)}."
        notices.append(warning("signal_unexplained", text, "clinical", columns=doubtful))
    if weak := [level for level, panel in panels.items() if panel.supported is False]:
        text = f"The markers of {listing(weak)} do not clearly beat chance in their own stratum."
        notices.append(warning("panel_unsupported", text, strata=weak))
    if shared:
        text = (
            f"Left out, as several strata chose them: {listing(shared, 10)}. {option('keep_shared', True)} keeps them."
        )
        notices.append(note("shared_markers", text, "keep_shared", features=shared))
    if any(list(panel.markers) != steady[level] for level, panel in panels.items()):
        sizes = ", ".join(f"{len(panel.markers)} for {level!r}" for level, panel in panels.items())
        text = (
            f"The scores are those of each stratum's whole list ({sizes}), so that is what the saved panel has. "
            "The markers shown are those that were chosen most often."
        )
        notices.append(note("whole_lists_saved", text))
    return notices
