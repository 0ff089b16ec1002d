"""HTML reports, parsed and loaded in a browser."""

import json
import shutil
import subprocess
from base64 import b64decode
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge

import sizeup
from sizeup.reports.dispatch import render_result_json, render_result_text
from tests.support import CASES, make_mixed_table, run_command

MARKUP = '</td><script>document.title="ran"</script><img src=x onerror=alert(1)> $\\frac{$ 名'
MARKUP_TARGET = "<b>sold</b>"
ALLOWED_TAGS = {
    *("html", "head", "meta", "title", "style", "body", "div", "h1", "h2", "p", "strong", "span"),
    *("ul", "li", "table", "tbody", "tr", "th", "td", "pre"),
    *("figure", "figcaption", "img", "details", "summary"),
}


class ParsedPage(HTMLParser):
    """The tag names, the text and the URLs of an HTML page."""

    def __init__(self, markup):
        super().__init__()
        self.tags = set()
        self.text = ""
        self.urls = []
        self.feed(markup)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.urls += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


@pytest.fixture(
    scope="module", params=["advice", "profile", "comparison", "fit", "study", "clusters", "rules"]
)
def result_and_text(request):
    """A result of each type, and a text that its report must contain verbatim."""
    table = make_mixed_table().rename(columns={"sold": MARKUP_TARGET, "town": MARKUP})
    table[f"same {MARKUP}"] = 1
    scores = pd.DataFrame(np.random.default_rng(0).random((12, 3)), columns=["a", "b", MARKUP])
    match request.param:
        case "advice":
            return sizeup.recommend(table, target=MARKUP_TARGET), MARKUP_TARGET
        case "profile":
            return sizeup.profile(table, target=MARKUP_TARGET), MARKUP_TARGET
        case "comparison":
            return sizeup.compare(scores, better="lower"), MARKUP
        case "fit":
            return sizeup.MetaDataset.of(scores, scores, "error", MARKUP).fit(Ridge()), MARKUP
        case "study":
            return request.getfixturevalue("small_study"), "m5p"
        case "clusters":
            return sizeup.find_clusters(table, 2), MARKUP_TARGET
        case "rules":
            return sizeup.rules.find_rules(table, target=MARKUP_TARGET), MARKUP_TARGET


def assert_escaped_and_self_contained(markup, expected_text):
    page = ParsedPage(markup)
    assert page.tags <= ALLOWED_TAGS
    assert expected_text in page.text
    assert page.urls
    for url in page.urls:
        prefix, _, content = url.partition(",")
        assert prefix == "data:image/svg+xml;base64"
        svg = ElementTree.fromstring(b64decode(content))
        svg_tags = {element.tag.partition("}")[2] for element in svg.iter()}
        assert "text" in svg_tags
        assert not svg_tags & {"script", "image", "img"}


def test_notebook_html_escapes_markup(result_and_text):
    result, expected_text = result_and_text
    assert_escaped_and_self_contained(result._repr_html_(), expected_text)


def test_result_renders_as_printable_text_and_valid_json(result_and_text):
    result, _ = result_and_text
    assert render_result_text(result).replace("\n", "").isprintable()
    assert json.loads(render_result_json(result))


def test_report_loads_in_chromium_without_console_messages(result_and_text, tmp_path):
    browser = shutil.which("chromium")
    if browser is None:
        pytest.skip("chromium is not installed")
    result, expected_text = result_and_text
    report_path = tmp_path / "page.html"
    sizeup.write_report(result, report_path)
    options = [
        "--headless",
        "--no-sandbox",  # Chromium's sandbox is unavailable inside a container.
        "--disable-background-networking",
        "--dump-dom",
        f"--user-data-dir={tmp_path}/profile",
        "--enable-logging=stderr",
    ]
    process = subprocess.run(
        [browser, *options, report_path.as_uri()],
        capture_output=True,
        encoding="utf-8",
        timeout=120,
        check=True,
    )
    assert_escaped_and_self_contained(process.stdout, expected_text)
    assert "CONSOLE" not in process.stderr  # A content security policy violation logs this.


@pytest.mark.parametrize(
    "command",
    [
        ["recommend", CASES / "baseline.csv", "--target", "y"],
        ["profile", CASES / "baseline.csv"],
        ["compare", CASES / "scores_plain.csv", "--better", "higher", "--format", "latex"],
    ],
    ids=lambda command: command[0],
)
def test_report_option_overwrites_only_earlier_report(command, tmp_path):
    report_path = tmp_path / "out.html"
    for _ in range(2):
        assert run_command(*command, "--report", report_path).exit_code == 0
    assert ParsedPage(report_path.read_text("utf-8")).urls

    user_page = tmp_path / "mine.html"
    user_page.write_text("<!doctype html>mine")
    for invalid_path in (user_page, tmp_path / "missing/out.html", tmp_path):
        result = run_command(*command, "--report", invalid_path)
        assert result.exit_code == 2
        assert result.stdout == ""
    assert user_page.read_text() == "<!doctype html>mine"
