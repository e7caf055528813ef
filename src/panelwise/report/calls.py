"""In words: how a score becomes a call, and where the threshold came from."""

from panelwise.analyses.common.operating_point import OperatingSummary
from panelwise.analyses.common.summary import TargetSummary
from panelwise.study.outcome.coded import Target
from panelwise.wording import percentage


def call_rule(point: OperatingSummary | None, target: TargetSummary | Target) -> str:
    levels = target.task.levels if isinstance(target, Target) else target.levels
    if point is None:
        if target.event:
            return "A risk above 0, the median of the training samples, is high."
        if levels:
            return "The class with the highest probability is predicted."
        return f"The score is the predicted {target.name}{', on the log2 scale' * target.logged}."
    negative, positive = levels
    if point.threshold is None:
        return f"A sample is called {positive} from its own stratum's threshold up."
    text = f"A sample is called {positive} if its probability is {point.threshold:.4g} or more"
    if point.rule_out is None:
        return f"{text}, and otherwise {negative}."
    if point.rule_out.threshold == point.threshold:
        return f"{text}, and otherwise {negative}. That one threshold meets both requirements, so no zone is grey."
    return f"{text}, and {negative} if it is below {point.rule_out.threshold:.4g}. Between them lies the grey zone."


def threshold_origin(point: OperatingSummary) -> str:
    asked = {name: percentage(share) for name, share in point.requirement.items()}
    if "rule_in" in asked:
        return (
            f"The training samples set the upper threshold for {asked['rule_in']} specificity, and the lower for "
            f"{asked['rule_out']} sensitivity."
        )
    if "threshold" in asked:
        return "That threshold was given by the user."
    if asked:
        ((measure, share),) = asked.items()
        return f"The training samples set that threshold for {share} {measure}."
    return "That threshold gives sensitivity and specificity equal weight."
