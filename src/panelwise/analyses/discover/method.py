"""The candidates that the options and the cohort's size call for."""

from panelwise.analyses.discover.options import DiscoverOptions
from panelwise.analyses.discover.shape import UNSHAPED, Shape
from panelwise.analyses.published.scoring import papers_scoring
from panelwise.errors import InputError, listing, suggestion
from panelwise.selection.base import Selector
from panelwise.selection.papers_picks import WEIGHTS
from panelwise.selection.papers_vote import PapersVote
from panelwise.selection.registry import find_selector
from panelwise.spelling import option
from panelwise.study.study import Study
from panelwise.tasks import Task
from panelwise.validation.method import Method

_SIZES = (1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 75, 100, 150)
_USUAL_LARGEST = 20
_LEAST_ROOM = 5  # for further markers, beside those that are forced in


def method_for(study: Study, asked: DiscoverOptions, shape: Shape = UNSHAPED) -> Method:
    n_samples, n_features = study.X.shape
    n_forced = len(shape.forced)
    if asked.max_features and n_forced > asked.max_features:
        raise InputError(f"{n_forced} markers are named, which is more than {option('max_features')}. Raise that.")
    usual_largest = max(_USUAL_LARGEST, asked.min_features, n_forced + _LEAST_ROOM)
    largest = min(asked.max_features or usual_largest, len(shape.choosable(n_features)))
    smallest = min(max(asked.min_features, n_forced), largest)
    sizes = sorted({smallest, largest, *(size for size in _SIZES if smallest < size < largest)})
    selectors: tuple[Selector, ...]
    if asked.vote == "papers":
        usual_models = papers_scoring(study.task).model_names
        selectors = tuple(PapersVote(weights, asked.alpha, asked.criterion) for weights in WEIGHTS)
    else:
        usual_models = study.task.default_models
        named_selector = asked.selector if asked.selector is not None else "vote" if asked.vote else "effects"
        selectors = (find_selector(named_selector).for_cohort(n_samples),)
    named = [name.strip() for each in asked.models for name in each.split(",")]
    models = _simplest_first(named or list(usual_models), study.task)
    return Method(tuple(sizes), models, tuple(map(shape.around, selectors)))


def _simplest_first(names: list[str], task: Task) -> tuple[str, ...]:
    for name in names:
        if name.casefold() not in map(str.casefold, task.models):
            raise InputError(
                f"For {task.name}, {option('models')} has {listing(task.models, 9)}, not {name!r}."
                + suggestion(name, task.models)
            )
    return tuple(name for name in task.models if name.casefold() in map(str.casefold, names))
