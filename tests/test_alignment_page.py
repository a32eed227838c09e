"""The alignment page, in a real browser where there is one."""

import shutil

import networkx as nx
import numpy as np
import pytest

from rbalign import Alignment, Graph, correlated_pair
from rbalign.report.alignment import alignment_page

LABELS = [
    "<b>",
    "a&b",
    "</script><script>throw 1</script>",
    '"><img src=//localhost/x>',
    "x" * 500,
    "10",
    "9",
]


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or pytest.skip("needs Chromium")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium)


def small_page():
    A, B = nx.path_graph(LABELS), nx.path_graph("pqrstuvw")
    A.add_edge("<b>", "10")
    B.add_edge("q", "s")
    confidence = [1, 0.95, 0.5, 0.99, 0.2, 0.9, 0.1]
    result = Alignment(
        range(7), range(7), confidence=confidence, related=True, chance_edges=3, correlation=0.8
    )
    return alignment_page(A, B, result, names=("<i>a.txt", "b" * 200), truth=np.array([0, 1, 3, 2, -1, 5, 6]))


@pytest.mark.parametrize("width", [360, 1280])
def test_the_page_in_a_browser(browser, tmp_path, width):
    path = tmp_path / "page.html"
    path.write_text(small_page(), "utf-8")
    page, faults, requests = browser.new_page(viewport={"width": width, "height": 800}), [], []
    page.on("console", faults.append)
    page.on("pageerror", faults.append)
    page.on("request", lambda request: requests.append(request.url))
    page.goto(path.as_uri())

    def column(number):
        return page.locator(f"#matches td:nth-child({number})").all_text_contents()

    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert "are related" in page.text_content("#verdict") and "<i>a.txt" in page.text_content("h1")
    assert column(1)[:3] == [LABELS[0], LABELS[3], LABELS[1]] and LABELS[2] in column(1)
    assert column(7)[:3] == ["right", "wrong", "right"]
    assert page.locator("#overlay > svg circle").count() == 8
    assert [page.locator(f"#overlay > svg line.{kind}").count() for kind in ("both", "a", "b")] == [6, 1, 2]
    differences = page.locator("#differences td").all_text_contents()
    assert differences == ["A", "<b>", "10", "p", "u", "B", "a&b", LABELS[3], "q", "s"]

    page.get_by_role("button", name="Confidence").click()
    assert column(3) == sorted(column(3))
    page.locator("#matches th button").first.click()
    assert column(1).index("9") + 1 == column(1).index("10")
    page.fill("#matches input", "A&B")
    assert column(2) == ["q"]
    assert faults == [] and requests == [path.as_uri()]


def test_scrolling_and_searching_reach_every_row(browser):
    graph = nx.path_graph(1500)
    page = browser.new_page()
    page.set_content(alignment_page(graph, graph, Alignment(range(1500), range(1500))))
    page.locator("#matches .scroll").evaluate("box => box.scrollTop = box.scrollHeight")
    page.wait_for_function("document.querySelector('#matches tbody').rows.length == 1500")
    page.fill("#matches input", "1499")
    assert page.locator("#matches tbody tr").count() == 1


@pytest.mark.parametrize("padding", ["", "<&" * 100])
def test_a_large_page_is_bounded_and_says_which_rows_it_shows(padding):
    n = 12_000
    pair, labels = correlated_pair(n, 3, 0.9, rng=0), [f"{u}{padding}" for u in range(n)]
    result = Alignment(range(n), pair.truth, confidence=np.linspace(0.5, 1, n), related=True)
    page = alignment_page(Graph(pair.A, labels), Graph(pair.B, labels), result)
    shown = page.split('id="matches"')[1].split("</table>")[0].count("<tr><td>")
    assert len(page.encode()) < 5_000_000 and (padding or shown == 10_000)
    assert f"shows {shown:,} of the 12,000 matches" in page and "vertices nearest to" in page


@pytest.mark.parametrize(
    "graph", [nx.empty_graph(1), nx.path_graph(2), nx.star_graph(300), nx.complete_graph(60)]
)
@pytest.mark.parametrize("result", [Alignment([], [], related=False), Alignment([0], [0])])
def test_degenerate_cases_still_give_a_page(graph, result):
    assert result.verdict() in alignment_page(graph, graph, result)
