import re
from xml.etree import ElementTree

import numpy as np
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from matplotlib.font_manager import fontManager
from scipy.stats import binomtest

import panelwise as pw
from panelwise.report.checklist import TOPICS
from panelwise.report.figures import catalogue, fonts

# Each checklist's count of items, and the last letter of those that have parts.
CHECKLISTS = {
    "tripod": (27, {3: "c", 5: "b", 6: "c", 8: "c", 9: "c", 12: "g", 18: "f", 20: "c", 23: "b", 27: "c"}),
    "stard": (30, {10: "b", 12: "b", 13: "b", 21: "b"}),
    "remark": (20, {}),
}


@pytest.mark.parametrize("name", CHECKLISTS)
def test_every_item_is_cited_once(name):
    count, parts = CHECKLISTS[name]
    letters = {number: "abcdefg".partition(last)[0] + last for number, last in parts.items()}
    items = [f"{number}{letter}" for number in range(1, count + 1) for letter in letters.get(number, [""])]
    cited = {topic.name: getattr(topic, name) for topic in TOPICS}
    assert sorted(re.findall(r"\w+", " ".join(cited.values()))) == sorted(items)


@pytest.mark.parametrize("kind", ["binary", "validation"])
def test_the_checklist_links_to_sections_of_the_page(runs, kind):
    page = (runs.folder(kind) / "report.html").read_text(encoding="utf-8")
    links = set(re.findall(r'href="#(\w+)"', page.partition('<h2 id="checklist">')[2].partition("<h2")[0]))
    assert {"performance", "methods", "cohort"} <= links <= set(re.findall(r'<h2 id="(\w+)"', page))


def test_the_flow_diagram_accounts_for_every_sample(make_cohort, quick):
    X, y = make_cohort()
    X.iloc[0, 2:], y.iloc[1:3] = np.nan, None
    result = pw.discover(X, y, positive="ill", **quick | {"permutations": 0})
    texts = [text.get_text() for text in result.plot("sample_flow").axes[0].texts]
    counts = ["60 samples read", "2 left out", "1 left out", "57 samples analysed"]
    assert [text for text in texts if text[0].isdigit()] == counts
    called = result.predictions.query("prediction == 'ill'")
    heading = texts.index(f"Called ill: {len(called)}")
    assert f"well: {(called['observed'] == 'well').sum()}" in texts[heading + 1 : heading + 3]


def test_the_audit_has_an_interval_wider_than_the_binomial_one(runs):
    audit = runs["published"].audit
    binomial = binomtest(round(0.3 * audit.nested), 30).proportion_ci(method="wilson")
    assert 0 < audit.nested_low < 100 * binomial.low < 100 * binomial.high < audit.nested_high <= 100
    assert f"{audit.nested_low:.1f}% to {audit.nested_high:.1f}%" in runs["published"].verdict


def font_with(character, path):
    pen = TTGlyphPen(None)
    pen.moveTo((0, 0))
    pen.lineTo((0, 700))
    pen.lineTo((700, 0))
    pen.closePath()
    glyphs = dict.fromkeys([".notdef", "sign"], pen.glyph())
    font = FontBuilder(1000)
    font.setupGlyphOrder(list(glyphs))
    font.setupCharacterMap({ord(character): "sign"})
    font.setupGlyf(glyphs)
    font.setupHorizontalMetrics(dict.fromkeys(glyphs, (800, 0)))
    font.setupHorizontalHeader(ascent=800, descent=-200)
    font.setupNameTable({"familyName": "OneSign", "styleName": "Regular", "psName": "OneSign"})
    font.setupOS2()
    font.setupPost()
    font.save(path)
    return str(path)


def test_a_label_is_drawn_with_a_font_of_the_machine_that_has_it(make_cohort, tmp_path, monkeypatch):
    sign = "\U00100042"  # for private use, so that no real font has it
    installed = [font_with(sign, tmp_path / "sign.ttf"), str(tmp_path / "gone.ttf")]
    monkeypatch.setattr(fonts, "_font_files", lambda: installed[::-1])
    monkeypatch.setattr(fontManager, "ttflist", list(fontManager.ttflist))
    X, y = make_cohort()
    record = pw.qc(X, y.replace("ill", f"ill {sign}")).record
    drawing = catalogue.drawing(catalogue.available(record)["pca"], record, with_pdf=True)
    assert b"OneSign" in drawing.pdf
    assert sign in "".join(ElementTree.fromstring(drawing.svg).itertext())
