import re
import shutil

import pytest
from cases import run
from playwright.sync_api import sync_playwright
from simulate import World

from panelwise.report.page import specification

# Labels that leave their figure, and pairs that cover each other. A line's box is taller than its letters.
LABEL_FAULTS = """() => [...document.querySelectorAll("svg")].flatMap(svg => {
  const frame = svg.getBoundingClientRect(), faults = [], name = svg.closest("figure").id;
  const labels = [...svg.querySelectorAll("text")].map(text => {
    const box = text.getBoundingClientRect(), spare = 0.15 * Math.min(box.height, box.width);
    return {text: text.textContent, left: box.left, right: box.right, top: box.top + spare, bottom: box.bottom - spare};
  });
  labels.forEach((a, place) => {
    if (a.left < frame.left - 1 || a.right > frame.right + 1 || a.top < frame.top - 1 || a.bottom > frame.bottom + 1)
      faults.push(`${name}: ${a.text} is clipped`);
    for (const b of labels.slice(place + 1))
      if (a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom)
        faults.push(`${name}: ${a.text} covers ${b.text}`);
  });
  return faults;
})"""
BROKEN_LINKS = """() => [...document.querySelectorAll("nav a")].filter(a => !document.querySelector(a.hash)).length"""


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if path is None:
        pytest.skip("there is no chromium on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path)
        yield browser
        browser.close()


@pytest.fixture
def page(browser):
    page = browser.new_page(viewport={"width": 1100, "height": 800})
    yield page
    page.close()


def test_the_specification_of_a_full_panel_fits_one_page(page):
    world = World(n=60, p=120, markers=4, measured_as="intensities", depth_tie=3)
    result = run(world, min_features=20, max_features=20, rule_in=0.9, rule_out=0.9, covariates="age")
    page.set_content(specification(result.record).decode())
    assert all(name in page.inner_text("body") for name in [*result.panel, *result.references, "age", "Ruling out"])
    assert [len(re.findall(rb"/Type /Page\b", page.pdf(format=paper))) for paper in ("A4", "Letter")] == [1, 1]


def test_each_report_opens_offline_and_is_legible(page, runs, kind):
    address, requests, complaints = (runs.folder(kind) / "report.html").as_uri(), [], []
    page.on("request", lambda request: requests.append(request.url))
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda message: complaints.append(message))
    page.goto(address)

    assert [url for url in requests if not url.startswith("data:")] == [address]
    assert complaints == []
    assert page.inner_text(".verdict") == " ".join(runs[kind].verdict.split())
    assert page.locator("script, img, u, s, i").count() == 0
    assert sorted(each.get_attribute("id") for each in page.locator("figure:has(svg)").all()) == sorted(
        f"figure-{name}" for name in runs[kind].plots
    )
    ids = page.evaluate("[...document.querySelectorAll('[id]')].map(each => each.id)")
    assert len(ids) == len(set(ids))
    assert page.evaluate(BROKEN_LINKS) == 0
    assert page.evaluate(LABEL_FAULTS) == []
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_notebook_shows_the_report_and_its_links_stay_inside(page, runs):
    page.set_content(runs["binary"]._repr_html_())
    frame = page.frame_locator("iframe")
    frame.locator("nav a").last.click()
    assert frame.locator("h1").inner_text().startswith("A panel of")
    assert frame.locator("svg").count() == len(runs["binary"].plots)
