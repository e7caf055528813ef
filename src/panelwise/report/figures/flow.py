"""The flow diagram of samples, as STARD and TRIPOD ask for it."""

from itertools import pairwise

from panelwise.analyses.common.record import Record
from panelwise.lazy import Axes
from panelwise.report.figures import canvas
from panelwise.report.figures.style import HALF, INK, MUTED, SMALL, fitted
from panelwise.wording import counted

_REASONS = {
    "With a known outcome": ["no outcome, covariate", "or measurement"],
    "Without failed samples": ["failed the quality checks"],
    "Not seen in training": ["used to train the panel"],
    "Set the levels": ["not used to set the levels"],
    "With a score": ["got no call"],
}
_MOST_CLASSES = 6
_LINE, _PADDING, _GAP = 0.135, 0.06, 0.16
_WIDTH = 1.64  # of a box. There are two columns of them
_LEFT, _RIGHT = 0.05, HALF - 0.05 - _WIDTH
_STEM = _LEFT + _WIDTH / 2

Box = list[str]  # its lines, the first being the heading


def sample_flow(record: Record) -> Axes:
    steps = record.summary.flow
    first = [f"{counted(steps[0].samples, 'sample')} read"]
    losses = [
        [f"{before.samples - after.samples:,} left out", *_REASONS.get(after.step, [after.step.lower()])]
        for before, after in pairwise(steps)
        if after.samples < before.samples
    ]
    last, calls = _analysed(record), _calls(record)
    stacked = [first, *losses, last, *calls[:1]]
    axes = canvas.sheet(HALF, sum(map(_height, stacked)) + _GAP * len(stacked) + _GAP * bool(calls))

    start = top = _box(axes, first, _LEFT, 0.03)
    for loss in losses:
        middle = top + _GAP + _height(loss) / 2
        _arrow(axes, [_STEM, _RIGHT], [middle, middle], ">")
        top = _box(axes, loss, _RIGHT, top + _GAP)
    _arrow(axes, [_STEM, _STEM], [start, top + _GAP], "v")
    top = _box(axes, last, _LEFT, top + _GAP)
    for box, left in zip(calls, (_LEFT, _RIGHT), strict=False):
        centre = left + _WIDTH / 2
        _arrow(axes, [_STEM, _STEM, centre, centre], [top, top + _GAP, top + _GAP, top + 2 * _GAP], "v")
        _box(axes, box, left, top + 2 * _GAP)
    return axes


def _analysed(record: Record) -> Box:
    summary, n_samples = record.summary, record.summary.flow[-1].samples
    lines = [f"{counted(n_samples, 'sample')} analysed"]
    if (summary.n_patients or n_samples) < n_samples:
        lines.append(f"from {counted(summary.n_patients, 'patient')}")
    counts = summary.target.counts or {}
    if "confusion" in record.tables:  # a validation's counts include the samples that it left out
        confusion = record.tables["confusion"]
        counts = dict(zip(confusion["observed"], confusion.iloc[:, 1:].sum(axis=1), strict=True))
    if sum(counts.values()) == n_samples and len(counts) <= _MOST_CLASSES:
        lines += [_count_of(level, count) for level, count in counts.items()]
    return lines


def _calls(record: Record) -> list[Box]:
    """For two classes, each call with the outcomes of the samples that got it."""
    confusion = record.tables.get("confusion")
    if confusion is None or confusion.shape != (2, 3):
        return []
    return [
        [
            _count_of(call.replace("predicted", "Called", 1), counts.sum()),
            *map(_count_of, confusion["observed"], counts, strict=True),
        ]
        for call, counts in confusion.iloc[:, 1:].items()
    ]


def _count_of(name: str, count: int) -> str:
    return f"{fitted(name, _WIDTH - 0.36, SMALL)}: {count:,}"


def _height(box: Box) -> float:
    return _LINE * len(box) + 2 * _PADDING


def _box(axes: Axes, lines: Box, left: float, top: float) -> float:
    """Returns its lower edge."""
    right, bottom = left + _WIDTH, top + _height(lines)
    axes.fill([left, right, right, left], [top, top, bottom, bottom], fill=False, edgecolor=MUTED, linewidth=0.7)
    for place, line in enumerate(lines):
        colour = MUTED if place else INK
        axes.text(
            left + _WIDTH / 2, top + _PADDING + _LINE * (place + 0.75), line, ha="center", size=SMALL, color=colour
        )
    return bottom


def _arrow(axes: Axes, xs: list[float], ys: list[float], head: str) -> None:
    axes.plot(xs, ys, color=MUTED, linewidth=0.7)
    axes.plot(xs[-1] - 0.028 * (head == ">"), ys[-1] - 0.028 * (head == "v"), head, color=MUTED, markersize=4)
