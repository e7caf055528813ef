"""What the command line prints."""

import re
import textwrap
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

import pandas as pd

from panelwise.analyses.common.markers import labels
from panelwise.analyses.common.record import Record
from panelwise.analyses.common.summary import SearchSummary
from panelwise.analyses.compare.summary import CompareSummary
from panelwise.analyses.discover.summary import DiscoverSummary
from panelwise.analyses.published.summary import PublishedSummary
from panelwise.analyses.stratify.summary import StratifySummary
from panelwise.analyses.validate.summary import PredictSummary
from panelwise.dataset import Dataset
from panelwise.errors import listing
from panelwise.report.calls import call_rule
from panelwise.report.formats import significant_digits
from panelwise.report.measures import measure_name
from panelwise.spelling import option
from panelwise.study.question import Question
from panelwise.tasks import TASKS
from panelwise.wording import counted, number, with_interval

_WIDTH = 110
_MOST_ROWS = 25
_MOST_STAND_INS = 5
_WIDEST_CELL = 60
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")  # in a name, these could drive the terminal


def _lines(lines: Iterable[str]) -> str:
    return _CONTROL.sub(" ", "\n".join(lines))


def _wrapped(texts: Iterable[str], start: str = "  ") -> list[str]:
    indent = " " * len(start)
    return [
        textwrap.fill(text, _WIDTH, initial_indent=start, subsequent_indent=indent, break_on_hyphens=False)
        for text in texts
    ]


def _shortened(column: Sequence[object]) -> list[str]:
    """Long texts lose their middle, since a taxon is named by its end, but never so that two become alike."""
    texts = [" ".join(str(cell).split()) for cell in column]
    short = {text: text if len(text) <= _WIDEST_CELL else f"{text[:17]}...{text[-40:]}" for text in texts}
    uses = Counter(short.values())
    return [short[text] if uses[short[text]] == 1 else text for text in texts]


def aligned(rows: Sequence[Sequence[object]]) -> list[str]:
    """Rows of cells in columns, the first being the header."""
    columns = [_shortened(column) for column in zip(*rows[: _MOST_ROWS + 1], strict=True)]
    cells = list(zip(*columns, strict=True))
    widths = [max(map(len, column)) for column in columns]
    lines = ["  " + "  ".join(map(str.ljust, row, widths, strict=True)).rstrip() for row in cells]
    return lines + [f"  and {len(rows) - len(cells):,} more"] * (len(rows) > len(cells))


def reading(summary_line: str, data: Dataset) -> str:
    return _lines([summary_line, *_wrapped(data.notes)])


def question(asked: Question, notes: Sequence[str]) -> str:
    task = asked.target.task
    described = task.describe(asked.study.y)
    if "counts" in described:
        about = ", ".join(f"{level} {count:,}" for level, count in described["counts"].items())
    else:
        about = f"from {described['min']:.4g} to {described['max']:.4g}"
    about += f"; positive is {task.positive}" if task.positive else ""
    return _lines([*_wrapped([f"Target {asked.target.name}, task {task.name}: {about}."], ""), *_wrapped(notes)])


def result(record: Record, already_said: Sequence[str] | None = None) -> str:
    """The verdict, then the details. If `already_said` is given, the notes that are not in it follow."""
    summary = record.summary
    sections = [_wrapped([summary.verdict], ""), _wrapped(summary.warnings, "Warning: ")]
    sections += _DETAILS[summary.command](record) if summary.command in _DETAILS else []
    sections.append(_context(record))
    if already_said is not None:
        preprocessing = summary.preprocessing if isinstance(summary, SearchSummary) else []
        sections.append(_wrapped([*preprocessing, *(note for note in summary.notes if note not in already_said)], ""))
    return "\n\n".join(_lines(section) for section in sections if section)


def marker_lines(title: str, table: pd.DataFrame) -> list[str]:
    columns = {"#": table["rank"], "marker": labels(table), "direction": table["direction"]}
    if "frequency" in table:
        columns["chosen in"] = [f"{share:.0%} of folds" for share in table["frequency"]]
    columns["q-value"] = [f"{q:.2g}" for q in table["p_adjusted"]]
    return [title, *aligned([list(columns), *zip(*columns.values(), strict=True)])]


def _difference(row: pd.Series) -> str:
    return f"{row['difference']:+z.2f} ({row['difference_low']:z.2f} to {row['difference_high']:z.2f})"


def _stand_ins(table: pd.DataFrame, metric: str) -> list[str]:
    """The closest for each marker. What is to be typed is never shortened."""
    closest = table.drop_duplicates("marker")[:_MOST_STAND_INS]
    lines = [
        f"  {row['stand_in']} for {row['marker']}: {_difference(row)}, with {option('swap', row['swap'])}"
        for _, row in closest.iterrows()
    ]
    more = f"; the report has {len(table) - len(closest):,} more" * (len(table) > len(closest))
    return [f"Stand-ins, and the change in {metric} (95% interval) that each would bring{more}:", *lines]


def _comparisons(title: str, table: pd.DataFrame, metric: str) -> list[str]:
    rows = [(row.iloc[0], number(row["value"]), _difference(row)) for _, row in table.iterrows()]
    return aligned([(title, metric, "the panel's gain (95% interval)"), *rows])


def _suspects(suspects: list[str]) -> list[str]:
    text = f"Check for a mix-up: the prediction strongly disagrees with the recorded outcome of {listing(suspects, 8)}."
    return _wrapped([text], "") if suspects else []


def _transfer(record: Record[DiscoverSummary]) -> list[str]:
    summary, lines = record.summary, []
    metric, expected = summary.estimate.metric, summary.next_cohort
    if summary.cohorts:
        rows = [
            (row["cohort"], row["n"], with_interval(row) if pd.notna(row["value"]) else "", row["transfers"])
            for row in record.tables["cohorts"].to_dict("records")
        ]
        lines = aligned([(f"held-out {summary.cohorts.column}", "samples", metric, "transfers"), *rows])
    if expected and summary.signal is not False:
        text = f"At another centre, expect {metric} {number(expected.low)} to {number(expected.high)} after `adapt`."
        lines = [text, *lines]
    return lines


def _discover(record: Record[DiscoverSummary]) -> list[list[str]]:
    summary = record.summary
    tables = record.tables
    estimate = record.summary.estimate
    title = "Unsupported panel" if tables["panel"]["supported"].eq(False).any() else "Panel"
    panel = tables["panel"].drop(columns="frequency") if summary.shape.is_fixed else tables["panel"]
    model = TASKS[summary.task].models[summary.model].description
    stability = f"Stability {number(summary.stability)} (1 if every fold chose the same markers, 0 if at random)"
    headline = f"The panel's {estimate.metric} is {with_interval(estimate)}. Beside simpler models:"
    return [
        marker_lines(f"{title}, fitted with {model}", panel) + [f"  {stability}"] * (not summary.shape.is_fixed),
        _stand_ins(tables["stand_ins"], estimate.metric) if "stand_ins" in tables else [],
        [headline, *_comparisons("baseline", tables["baselines"], estimate.metric)],
        _transfer(record),
        _comparisons("layer alone", tables["layers"], estimate.metric) if "layers" in tables else [],
        _suspects(summary.suspects),
    ]


def _published(record: Record[PublishedSummary]) -> list[list[str]]:
    own = record.summary.published
    chosen = record.summary.chosen
    title = (
        f"Panel ({own.model}, LASSO weight {chosen['lasso_weight']}, mRMR weight {chosen['mrmr_weight']}, at least "
        f"{counted(chosen['k'], 'vote')}): {own.metric} {own.value:.3f}, optimistic"
    )
    return [marker_lines(title, record.tables["panel"])]


def _predict(record: Record[PredictSummary]) -> list[list[str]]:
    if record.summary.estimate is None:
        table = record.tables["predictions"].round(3).map(lambda cell: "" if pd.isna(cell) else cell)
        table = table.drop(columns="reason") if "reason" in table and not table["reason"].any() else table
        return [aligned([list(table.columns), *table.itertuples(index=False)])]
    rows = [(measure_name(name), with_interval(each)) for name, each in record.summary.metrics.items()]
    tables, metric = record.tables, record.summary.estimate.metric
    point = record.summary.operating_point if record.summary.n_called else None
    return [
        aligned([("measure", "value"), *rows]),
        _wrapped([call_rule(point, record.summary.target)] if point else [], ""),
        _comparisons("baseline", tables["baselines"], metric) if "baselines" in tables else [],
        _marker_effects(tables["marker_effects"]) if "marker_effects" in tables else [],
        _suspects(record.summary.suspects),
    ]


def _marker_effects(table: pd.DataFrame) -> list[str]:
    here = map(with_interval, table.rename(columns={"effect": "value"}).to_dict("records"))
    rows = zip(labels(table), table["effect_in_training"].map(number), here, table["finding"], strict=True)
    return aligned([("marker", "effect in training", "effect here", "finding"), *rows])


def _adapt(record: Record[PredictSummary]) -> list[list[str]]:
    table = record.tables["panel"]
    rows = zip(
        labels(table), *(table[name].map(significant_digits) for name in ("level_at_home", "level")), strict=True
    )
    levels = aligned([("marker", "level at home", "level here"), *rows])
    return [levels, *(_predict(record) if record.summary.estimate else [])]


def _stratify(record: Record[StratifySummary]) -> list[list[str]]:
    summary = record.summary
    panel = record.tables["panel"]
    shares = ("SEN", "SPC", "PPV", "NPV")
    rows = [
        (
            row.patients,
            row.markers,
            with_interval({"value": row.ACC, "low": row.ACC_low, "high": row.ACC_high}),
            *(number(row[key]) for key in shares),
        )
        for row in summary.performance
    ]
    sections = [
        [
            f"Performance in held-out patients ({summary.design.evaluation})",
            *aligned([("patients", "markers", "accuracy", "sensitivity", "specificity", "PPV", "NPV"), *rows]),
        ]
    ]
    effects = [column for column in panel if column.startswith("effect: ")]
    for stratum, own in panel.groupby("stratum", sort=False):
        columns = [labels(own), own.frequency.map("{:.0%}".format), *(own[name].map(number) for name in effects)]
        body = zip(*columns, own.interaction_q.map("{:.2g}".format), strict=True)
        sections.append(aligned([(f"{stratum} marker", "chosen in", *effects, "q-value of the difference"), *body]))
    return sections


def _compare(record: Record[CompareSummary]) -> list[list[str]]:
    rows = [
        (
            row.first,
            row.second,
            row.shared,
            number(row.expected),
            "n/a" if pd.isna(row.p_value) else f"{row.p_value:.2g}",
        )
        for row in record.tables["overlaps"].itertuples()
    ]
    shared = [f"Shared: {listing(record.summary.shared, 30)}."] * bool(record.summary.shared)
    return [aligned([("first", "second", "shared", "expected by chance", "p-value"), *rows]), _wrapped(shared, "")]


def _qc(record: Record) -> list[list[str]]:
    flagged = record.tables["samples"].query("flags != ''").sort_values("failed", ascending=False, kind="stable")
    rows = [(row.sample_id, "failed" if row.failed else "check", row.flags) for row in flagged.itertuples()]
    return [aligned([("sample", "judged", "flags"), *rows]) if rows else []]


def _plan(record: Record) -> list[list[str]]:
    rows = [
        (row.scenario, number(row.assumed), "out of reach" if pd.isna(row.n_patients) else f"{row.n_patients:,.0f}")
        for row in record.tables["scenarios"].itertuples()
    ]
    return [aligned([("if the truth is", record.summary.estimate.metric, "patients"), *rows])]


def _context(record: Record) -> list[str]:
    lines = []
    if "enrichment" in record.tables:
        enriched = record.tables["enrichment"].query("p_adjusted <= 0.05").sort_values("p_value")["gene_set"].unique()
        lines.append(f"Enriched gene sets (q ≤ 0.05): {listing(enriched) or 'none'}.")
    if "network" in record.tables:
        lines.append(f"STRING has {counted(len(record.tables['network']), 'link')} between the panel's proteins.")
    return _wrapped(lines, "")


_DETAILS: dict[str, Callable[[Record], list[list[str]]]] = {
    "qc": _qc,
    "plan": _plan,
    "compare": _compare,
    "stratify": _stratify,
    "discover": _discover,
    "published": _published,
    "predict": _predict,
    "adapt": _adapt,
}
