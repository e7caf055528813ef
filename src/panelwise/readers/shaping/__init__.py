"""Turning the table as it was read into the table that the question is about."""

from collections.abc import Collection
from contextlib import AbstractContextManager, nullcontext, suppress

from panelwise.dataset import Dataset
from panelwise.errors import InputError
from panelwise.options.reading import ReadOptions
from panelwise.readers.shaping import features, levels, repeats, where
from panelwise.spelling import option


def shape(data: Dataset, options: ReadOptions, replayed: Collection[str] = ()) -> Dataset:
    """Samples are chosen first, so that a median or a complete feature is one of the samples that are kept.

    The `replayed` options are a saved panel's. New data may well lack their columns or levels.
    """

    def where_it_applies(name: str) -> AbstractContextManager[None]:
        return suppress(InputError) if name in replayed else nullcontext()

    data = features.as_annotations(data, options.annotations)
    for condition in options.where:
        data = where.keep_samples(data, condition)
    for rule in options.merge:
        with where_it_applies("merge"):
            data = levels.merge(data, rule, partly="merge" in replayed)
    if options.average_replicates:
        with where_it_applies("average_replicates"):
            data = repeats.average(data, options.average_replicates)
    if options.change:
        data = _change(data, options.change, options.pair_by, "change" in replayed)
    elif options.pair_by:
        raise InputError(
            f"{option('pair_by')} goes with {option('change')}. To keep a patient's samples in one fold, use "
            f"{option('groups')}."
        )
    for rule in options.cut:
        with where_it_applies("cut"):
            data = levels.cut(data, rule, partly="cut" in replayed)
    for patterns in zip(options.features) if "features" in replayed else [options.features]:
        with where_it_applies("features"):
            data = features.from_annotations(data, patterns)
    data = features.exclude(data, options.exclude)
    return features.complete(data) if options.complete else data


def _change(data: Dataset, rule: str, pair_by: str | None, is_replayed: bool) -> Dataset:
    try:
        return repeats.change(data, rule, pair_by)
    except InputError as error:
        if not is_replayed:
            raise
        raise InputError(
            f"The panel was trained on each patient's change ({rule}), and needs both visits. {error} If these values "
            f"are changes already, pass {option('change', 'none')}."
        ) from None
