"""Checked by mypy, and never run. An ignore that is not needed is an error, so each line with one must be refused."""

from typing import assert_type

import panelwise as pw


def keywords_and_results_have_types() -> None:
    result = pw.discover("data.csv", target="relapse", max_features=5, scale="log")
    assert_type(result, pw.DiscoverResult)
    assert_type(result.panel, list[str])
    assert_type(result.validate("new.csv", target="relapse"), pw.PredictResult)
    assert_type(pw.predict(result, "new.csv", allow_scale_shift=True).n_called, int)

    pw.discover("data.csv", max_feature=5)  # type: ignore[call-arg]
    pw.discover("data.csv", max_features="five")  # type: ignore[arg-type]
    pw.read("data.csv", scale="logs")  # type: ignore[arg-type]
    result.predict("new.csv", max_features=5)  # type: ignore[call-arg]
