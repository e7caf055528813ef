"""Turning the table as it was read into the table that the question is about."""

from panelwise.dataset import Dataset
from panelwise.errors import InputError
from panelwise.options.reading import ReadOptions
from panelwise.readers.shaping import features, levels, repeats, where
from panelwise.readers.shaping.gene_names import with_gene_names


def shape(data: Dataset, options: ReadOptions) -> Dataset:
    """Samples are chosen first, so that a median or a complete feature is one of the samples that are kept."""
    if options.gene_names:
        data = with_gene_names(data, options.gene_names)
    data = features.as_annotations(data, options.annotations)
    for condition in options.where:
        data = where.keep_samples(data, condition)
    for rule in options.merge:
        data = levels.merge(data, rule)
    if options.average_replicates:
        data = repeats.average(data, options.average_replicates)
    if options.change:
        data = repeats.change(data, options.change, options.pair_by)
    elif options.pair_by:
        raise InputError("--pair-by goes with --change. To keep a patient's samples in one fold, use --groups.")
    for rule in options.cut:
        data = levels.cut(data, rule)
    data = features.from_annotations(data, options.features)
    data = features.exclude(data, options.exclude)
    return features.complete(data) if options.complete else data
