"""From a fit to a panel."""

import numpy as np

from panelwise.panel.matching import neighbours_of_namesakes
from panelwise.panel.panel import OperatingPoint, Panel, Reading, score_shares
from panelwise.panel.ranges import training_ranges
from panelwise.study.cohorts import home_cohort_name
from panelwise.study.question import Question
from panelwise.validation.fold import Fold
from panelwise.validation.home import Home


def freeze(question: Question, fold: Fold, rows: np.ndarray, model_name: str) -> Panel:
    """The panel of a fold's only predictor, which was fitted to the samples in `rows`."""
    (fitted,), data, study = fold.fitted.predictors, question.data, question.study
    needed, preprocessor = fold.preprocessor.narrowed(fitted.features)
    markers, references = (tuple(data.features.index[part]) for part in np.split(needed, [len(fitted.features)]))
    width = question.flow[0].features if data.format == "array" else None
    neighbours = neighbours_of_namesakes(question.file_order, markers + references[:100])
    weights = score_shares(fitted.model, len(markers) + study.covariates.shape[1])[: len(markers)]
    inputs = study.of(rows).without_batch_effects(fold.preprocessor.apply(study.samples(rows), fitted.features))
    cohort = (None, None) if study.cohorts is None else (data.cohort, home_cohort_name(question))
    return Panel(
        target=question.target,
        reading=Reading(data.reading, data.assay, question.layers, width, neighbours, *cohort),
        markers=markers,
        references=references,
        preprocessor=preprocessor,
        covariates=question.covariates,
        covariate_preprocessor=fold.covariate_preprocessor,
        model_name=model_name,
        model=fitted.model,
        calibration=fitted.calibration,
        prevalence=float(study.y[rows].mean()) if study.task.positive is not None else None,
        operating_point=OperatingPoint(
            study.task.link.threshold(study.y[rows]), class_quantiles=fold.fitted.details.get("class_quantiles")
        ),
        home=Home.of(inputs, study.task.strata(study.y[rows])),
        ranges=training_ranges(study, rows, fold.preprocessor, fitted.features, weights, data),
    )
