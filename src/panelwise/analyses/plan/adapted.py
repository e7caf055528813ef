"""What to plan from where a panel was adapted without outcomes, and so has no figure of its own."""

from dataclasses import replace

from panelwise.analyses.adapt.summary import AdaptSummary
from panelwise.analyses.common.summary import Estimate
from panelwise.notices import Notice, warning


def with_figure_from_home(run: AdaptSummary) -> tuple[AdaptSummary, list[Notice]]:
    """The estimate where the panel was found, less the cost of any absent markers."""
    home, refit = run.training_estimate, run.refit
    if run.estimate is not None or home is None:
        return run, []
    text = "The adapted panel has not been measured, so the plan rests on its estimate where it was found"
    cost = 0.0
    if refit and refit.with_all is not None and refit.without is not None:
        cost = max(refit.with_all - refit.without, 0.0)
        text += ", less the cost of the absent markers"
    estimate = Estimate(home.metric, *(end and end - cost for end in (home.value, home.low, home.high)))
    # The only mix that is known here is a stated one, or else even classes.
    shares = run.shares if run.source == "prevalence" else {}
    counts = dict.fromkeys(run.target.levels, 1) if run.task == "multiclass" else None
    if len(shares) == 2 and all(shares.values()):
        names = run.target.levels or ("censored", "event")
        counts = {name: round(share * 10_000) for name, share in zip(names, shares.values(), strict=True)}
    run = replace(run, estimate=estimate, target=replace(run.target, counts=counts))
    return run, [warning("figure_from_home", f"{text}. It may do worse here.", "expected")]
