"""The HTML renderer escapes every text of a document."""

import pytest
from matplotlib.figure import Figure

from sizeup.rendering.document import (
    Bullets,
    Code,
    Details,
    Heading,
    Pairs,
    Plot,
    TableBlock,
    Text,
    Title,
)
from sizeup.rendering.html import render_page

UNSAFE_TEXT = '<b a="{x}">&\x1b'
ESCAPED_TEXT = r"&lt;b a=&quot;{x}&quot;&gt;&amp;\x1b"


@pytest.mark.parametrize(
    ("block", "expected_count"),
    [
        (Title(UNSAFE_TEXT, UNSAFE_TEXT), 3),
        (Heading(UNSAFE_TEXT), 1),
        (Text(UNSAFE_TEXT), 1),
        (Text(UNSAFE_TEXT, UNSAFE_TEXT), 2),
        (Bullets([UNSAFE_TEXT, UNSAFE_TEXT]), 2),
        (TableBlock([[UNSAFE_TEXT], [UNSAFE_TEXT]], ">", UNSAFE_TEXT), 3),
        (Pairs([(UNSAFE_TEXT, UNSAFE_TEXT)]), 2),
        (Code(f"{UNSAFE_TEXT}\n{UNSAFE_TEXT}"), 2),
        (Plot(UNSAFE_TEXT, Figure), 2),
        (Details(UNSAFE_TEXT, lambda: [Text(UNSAFE_TEXT)]), 2),
    ],
    ids=lambda value: type(value).__name__,
)
def test_render_page_escapes_each_text_once(block, expected_count):
    page = render_page([block])
    assert page.count(ESCAPED_TEXT) == expected_count
    assert "<b " not in page
