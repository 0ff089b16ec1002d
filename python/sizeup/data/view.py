"""The view of a table: the title, JSON summary and notes that every result about it shares."""

from collections import Counter
from collections.abc import Iterable, Iterator

from sizeup.data.notes import Note
from sizeup.data.table import Table
from sizeup.rendering.document import Title
from sizeup.rendering.escaping import escape_control_characters
from sizeup.rendering.formatting import wrap_text
from sizeup.utils.formatting import format_count, quote, quote_list

_MAX_NOTES_PER_KIND = 3


def build_table_title(table: Table, without_target: str = "no target") -> Title:
    """Build a title with the task and the shape. `without_target` replaces a missing task."""
    task = without_target if table.target is None else f"{table.task} of {quote(table.target)}"
    classes = f" ({len(table.classes)} classes)" if table.classes else ""
    type_counts = Counter(column.column_type for column in table.schema.features)
    parts = [f"{column_type}: {count:,}" for column_type, count in type_counts.most_common()]
    excluded_count = len(table.schema.columns) - table.n_features
    if excluded_count:
        parts.append(f"left out: {excluded_count:,}")
    shape = f"{format_count(table.n_rows, 'row')}, {format_count(table.n_features, 'column')}"
    return Title(f"{table.name}: {task}{classes}", f"{shape} ({', '.join(parts)})")


def build_table_summary(table: Table) -> dict[str, object]:
    """Build the JSON description of a table."""
    return {
        "task": table.task,
        "target": table.target,
        "rows": table.n_rows,
        "features": table.n_features,
        "classes": sorted(table.classes),
        "types": table.types,
        "left_out": {
            column.name: column.exclusion_reason
            for column in table.schema.columns
            if column.exclusion_reason
        },
    }


def format_notes(notes: Iterable[Note]) -> Iterator[str]:
    """Format notes as lines, grouped by kind."""
    notes_by_kind: dict[str, list[Note]] = {}
    for note in notes:
        notes_by_kind.setdefault(note.kind, []).append(note)
    for similar_notes in notes_by_kind.values():
        for text in _summarise_notes(similar_notes):
            yield from wrap_text(escape_control_characters(text), "note: ")


def _summarise_notes(notes: list[Note]) -> list[str]:
    """Format notes of one kind. Of many about columns, the last are reduced to the names."""
    if len(notes) <= _MAX_NOTES_PER_KIND + 1 or not all(note.column for note in notes):
        return list(map(str, notes))
    other_columns = [note.column for note in notes[_MAX_NOTES_PER_KIND:]]
    return [*map(str, notes[:_MAX_NOTES_PER_KIND]), f"Likewise {quote_list(other_columns, 8)}."]
