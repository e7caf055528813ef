"""Runs that a released version saved must open whole in every later one. Never regenerate these files."""

import json
from pathlib import Path

import pandas as pd
import pytest

import panelwise as pw

SAVED = Path(__file__).parent / "format_1"


@pytest.mark.parametrize("path", sorted(SAVED.glob("*/panel.json")), ids=lambda path: path.parent.name)
def test_saved_panels_predict_as_they_did(path):
    expected = pd.read_csv(path.with_name("expected.csv"), dtype={"stratum": str})
    predicted = pw.load(path.parent).predict(SAVED / "new.csv")
    is_called = predicted.pop("reason") == ""
    assert is_called[expected["missing_markers"] == 0].all()
    pd.testing.assert_frame_equal(
        predicted.loc[is_called, expected.columns], expected[is_called], check_dtype=False, rtol=1e-9
    )


@pytest.mark.parametrize("name", sorted(path.parent.name for path in SAVED.glob("*/result.json")))
def test_saved_runs_open_whole_and_draw_their_reports(name, tmp_path):
    result = pw.load(SAVED / name)
    assert result.summary == json.loads((SAVED / name / "result.json").read_bytes())
    for table, columns in json.loads((SAVED / name / "tables.json").read_bytes())["tables"].items():
        assert list(result.tables[table].columns) == [column["name"] for column in columns]
        assert len(result.tables[table]) == len(columns[0]["values"])
    result.write_report(tmp_path)
    assert result.verdict[:12] in (tmp_path / "report.html").read_text(encoding="utf-8").replace("&#39;", "'")


def test_saved_runs_keep_their_typed_fields_and_figures():
    scored, validated, compared = (pw.load(SAVED / name) for name in ("predict", "validation", "compare"))
    assert (scored.n_called, scored.estimate) == (4, None)
    assert (validated.n_validated, validated.estimate.value) == (24, validated.summary["estimate"]["value"])
    assert sorted(compared.shared) == ["A", "C"]
    assert {"enrichment", "network"} <= set(pw.load(SAVED / "context").tables)
    assert "network" in pw.load(SAVED / "context").plots
