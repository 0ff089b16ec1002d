"""The HTML renderer: a self-contained page, or a fragment for a notebook."""

import html
import io
from base64 import b64encode
from collections.abc import Iterable, Sequence
from importlib.resources import files
from string.templatelib import Template

from sizeup.rendering import plots
from sizeup.rendering.document import (
    Block,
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
from sizeup.rendering.escaping import escape_control_characters

# The content security policy forbids external resources and scripts.
_HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="generator" content="sizeup">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
"""  # noqa: E501
PAGE_PREFIX = _HEAD.partition("<meta http-equiv")[0]


def render_page(blocks: Sequence[Block]) -> str:
    """Render a document as a complete page."""
    title = next((block.text for block in blocks if isinstance(block, Title)), "sizeup")
    page = t"<title>{title}</title>\n{_build_fragment(blocks)}\n</html>\n"
    return _HEAD + _render_template(page)


def render_fragment(blocks: Iterable[Block]) -> str:
    """Render a document as a part of a page, such as a notebook's."""
    return _render_template(_build_fragment(blocks))


def _render_template(template: Template) -> str:
    """Render a t-string. Its literal parts are markup, and every interpolated text is escaped.

    An interpolation may also be a template or a list of templates, which is rendered likewise.
    """
    parts = []
    for part in template:
        if isinstance(part, str):
            parts.append(part)
        elif isinstance(part.value, Template):
            parts.append(_render_template(part.value))
        elif isinstance(part.value, list):
            parts += [_render_template(t"{item}") for item in part.value]
        else:
            parts.append(html.escape(escape_control_characters(str(part.value))))
    return "".join(parts)


def _join_lines(lines: Iterable[Template | str]) -> Template:
    parts = [t"\n{line}" if index else t"{line}" for index, line in enumerate(lines)]
    return t"{parts}"


def _build_fragment(blocks: Iterable[Block]) -> Template:
    # The stylesheet is a file of this package, so it is literal markup.
    stylesheet = Template(files(__package__).joinpath("page.css").read_text("utf-8"))
    lines = [
        t"<style>{stylesheet}</style>",
        # The two other classes stop MathJax in a notebook from interpreting dollar signs.
        t'<div class="sizeup tex2jax_ignore mathjax_ignore">',
        *map(_build_block, blocks),
        t"</div>",
    ]
    return _join_lines(lines)


def _build_block(block: Block) -> Template:
    match block:
        case Title(text, subtitle):
            heading = t"<h1>{text}</h1>"
            return t'{heading}<p class="aside">{subtitle}</p>' if subtitle else heading
        case Heading(text):
            return t"<h2>{text}</h2>"
        case Text(text, ""):
            return t"<p>{text}</p>"
        case Text(text, lead):
            return t'<p class="finding"><strong>{lead}</strong>{text}</p>'
        case Bullets(items, is_warning):
            start_tag = t'<ul class="warning">' if is_warning else t"<ul>"
            list_items = [t"<li>{item}</li>" for item in items]
            return t"{start_tag}{list_items}</ul>" if list_items else t""
        case TableBlock(caption=caption):
            table = t'<div class="wide"><table>{_build_table_rows(block)}</table></div>'
            return t'{table}<p class="aside">{caption}</p>' if caption else table
        case Pairs(pairs):
            cells = [t"<div><span>{name}</span><span>{value}</span></div>" for name, value in pairs]
            return t'<div class="pairs">{cells}</div>'
        case Code(text):
            lines = _join_lines(text.split("\n"))
            return t"<pre>{lines}</pre>"
        case Plot(caption):
            image = t'<img alt="{caption}" src="data:image/svg+xml;base64,{_encode_svg(block)}">'
            return t'<figure>{image}<figcaption class="aside">{caption}</figcaption></figure>'
        case Details(summary, content):
            children = list(map(_build_block, content()))
            return t"<details><summary>{summary}</summary>{children}</details>"


def _build_table_rows(table: TableBlock) -> Template:
    attributes = [t' class="right"' if side == ">" else t"" for side in table.alignment + "<"]
    rows = []
    for row_index, row in enumerate(table.rows):
        tag = "th" if table.has_header and row_index == 0 else "td"
        cells = [
            t"<{tag}{attribute}>{cell.strip()}</{tag}>"
            for cell, attribute in zip(row, attributes, strict=False)
        ]
        rows.append(t"<tr>{cells}</tr>")
    return _join_lines(rows)


def _encode_svg(plot: Plot) -> str:
    """Draw a plot as SVG, in Base64. Without a date or creator, the output is reproducible."""
    buffer = io.BytesIO()
    with plots.use_plot_style():
        plot.draw().savefig(buffer, format="svg", metadata={"Date": None, "Creator": None})
    return b64encode(buffer.getvalue()).decode()
