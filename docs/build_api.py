"""Write api.md from the docstrings of the public names. Run it with `make docs`."""

import inspect
import re
import textwrap
from pathlib import Path

import panelwise as pw

PAGE = Path(__file__).with_name("api.md")
INTRODUCTION = """\
<!-- Built from the docstrings by `make docs`. Edit those, not this page. -->

# API reference

Every public name, after `import panelwise as pw`. The examples use the `X`, `y` and `result` of
[Python](python.md), which is the page to read first. On the command line, a keyword such as `max_features` is the
option `--max-features`.
"""
FIRST = ("read", "discover", "predict", "Result", "DiscoverResult", "PanelClassifier", "PanelRegressor")
_SECTION = re.compile(r"^(\w[\w ]*)\n-{3,}\n", re.MULTILINE)
_ENTRY = re.compile(r"^(\S.*?)(?: : (.*))?$((?:\n +.*)*)", re.MULTILINE)

Entry = tuple[str, str, str]  # name, type, description


def _heading_for(name: str) -> str:
    value = getattr(pw, name)
    if not inspect.isclass(value):
        return "Functions"
    if issubclass(value, pw.Result):
        return "Results"
    return "scikit-learn estimators" if hasattr(value, "fit") else "Other classes"


def _link(name: str) -> str:
    return f"[`{name}`](#{name.replace('.', '').lower()})"


def _entries(section: str) -> list[Entry]:
    return [(name, kind, " ".join(text.split())) for name, kind, text in _ENTRY.findall(section)]


def _table(title: str, entries: list[Entry]) -> str:
    rows = [(title, "Type", "Meaning"), ("---",) * 3, *((f"`{name}`", kind, text) for name, kind, text in entries)]
    return "\n".join("| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in rows)


def _parameters(owner: str, entries: list[Entry], described_under: dict[Entry, str]) -> list[str]:
    """Most options belong to several functions. Each is described under the first, and linked from the others."""
    by_owner: dict[str, list[Entry]] = {}
    for entry in entries:
        by_owner.setdefault(described_under.setdefault(entry, owner), []).append(entry)
    parts = [_table("Parameter", by_owner.pop(owner))] if owner in by_owner else []
    for other, shared in by_owner.items():
        parts.append(textwrap.fill(f"As in {_link(other)}: {', '.join(f'`{name}`' for name, *_ in shared)}.", 120))
    return parts


def _call(name: str, value: object) -> str:
    """Keywords are left to the table, since some functions have dozens."""
    parameters = [each for each in inspect.signature(value).parameters.values() if each.name != "self"]
    shown = [str(each.replace(annotation=each.empty)) for each in parameters if each.kind != each.KEYWORD_ONLY]
    return f"`{name}({', '.join(shown + ['...'] * (len(shown) < len(parameters)))})`"


def _described(name: str, value: object, level: int, described_under: dict[Entry, str]) -> list[str]:
    summary, *sections = _SECTION.split(inspect.cleandoc(value.__doc__ or ""))
    is_called = inspect.isfunction(value) or hasattr(value, "fit")
    parts = [f"{'#' * level} {name}", _call(name, value) if is_called else "", summary.strip()]
    for title, section in zip(sections[::2], sections[1::2], strict=True):
        if title == "Parameters":
            parts += _parameters(name, _entries(section), described_under)
        elif title == "Attributes":
            parts.append(_table("Attribute", _entries(section)))
        elif title == "Returns":
            parts += [
                f"Returns {_link(kind) if kind in pw.__all__ else f'`{kind}`'}. {text}".strip()
                for kind, _, text in _entries(section)
            ]
        elif title == "Examples":
            parts.append(f"```pycon\n{section.strip()}\n```")
        else:
            parts.append(f"**{title}.** {section.strip()}")
    return parts


def _members(owner: type, seen: set[object]) -> list[tuple[str, object]]:
    """Our own documented methods and properties, each under the first class that has it."""
    members = []
    for name, member in inspect.getmembers(owner, lambda each: inspect.isfunction(each) or isinstance(each, property)):
        is_ours = getattr(member, "fget", member).__module__.startswith("panelwise")
        if is_ours and member.__doc__ and not name.startswith("_") and member not in seen:
            seen.add(member)
            members.append((name, member))
    return members


def reference() -> str:
    groups: dict[str, list[str]] = {}
    for name in [*FIRST, *(name for name in pw.__all__ if name not in FIRST)]:
        groups.setdefault(_heading_for(name), []).append(name)
    parts = [INTRODUCTION.strip()]
    parts.append("\n".join(f"- **{heading}:** {', '.join(map(_link, names))}" for heading, names in groups.items()))
    described_under: dict[Entry, str] = {}
    seen: set[object] = set()
    for heading, names in groups.items():
        parts.append(f"## {heading}")
        for name in names:
            value = getattr(pw, name)
            parts += _described(name, value, 3, described_under)
            for member_name, member in _members(value, seen) if inspect.isclass(value) else ():
                parts += _described(f"{name}.{member_name}", member, 4, described_under)
    return "\n\n".join(filter(None, parts)) + "\n"


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
