"""The plain-text renderer."""

import math
from collections.abc import Iterable, Iterator

from sizeup.rendering.document import Block, Bullets, Code, Heading, Pairs, TableBlock, Text, Title
from sizeup.rendering.escaping import escape_control_characters
from sizeup.rendering.formatting import LINE_WIDTH, format_columns, wrap_text


def render_text(blocks: Iterable[Block]) -> str:
    """Render a document as lines that are safe to print."""
    lines = []
    previous_block = None
    for block in blocks:
        block_lines = list(_render_block(block))
        if not block_lines:
            continue
        if _needs_blank_line(previous_block, block):
            lines.append("")
        lines += block_lines
        previous_block = block
    return "\n".join(map(escape_control_characters, lines))


def _needs_blank_line(previous_block: Block | None, block: Block) -> bool:
    if previous_block is None or isinstance(previous_block, Heading):
        return False
    is_plain_list = isinstance(block, Bullets) and not block.is_warning
    return not (is_plain_list and isinstance(previous_block, Text))


def _render_block(block: Block) -> Iterator[str]:
    match block:
        case Title(text, subtitle):
            yield from filter(None, (text, subtitle))
        case Heading(text):
            yield text if text.endswith((".", "?")) else f"{text}:"
        case Text(text, lead):
            yield from wrap_text(escape_control_characters(text), lead or "  ")
        case Bullets(items, is_warning):
            marker = "  ! " if is_warning else "  - "
            for item in items:
                yield from wrap_text(escape_control_characters(item), marker)
        case TableBlock(rows, alignment, caption):
            escaped_rows = [list(map(escape_control_characters, row)) for row in rows]
            yield from format_columns(escaped_rows, alignment)
            yield from wrap_text(caption, "  ")
        case Pairs(items):
            yield from _render_pairs(list(items))
        case Code(text):
            yield from text.split("\n")


def _render_pairs(pairs: list[tuple[str, str]]) -> Iterator[str]:
    """Lay out pairs column by column, in as many columns as fit on a line."""
    pair_width = max(len(line) + 2 for line in format_columns(pairs, "<>"))
    column_count = max(1, LINE_WIDTH // pair_width)
    row_count = math.ceil(len(pairs) / column_count)
    padding_count = column_count * row_count - len(pairs)
    padded_pairs = pairs + [("", "")] * padding_count
    rows = [
        [cell for pair in padded_pairs[row_index::row_count] for cell in pair]
        for row_index in range(row_count)
    ]
    return format_columns(rows, "<>" * column_count)
