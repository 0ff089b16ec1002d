"""Print results on standard output, and notes on standard error."""

import sys
import warnings
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, NoReturn

import click

import sizeup
from sizeup.utils.errors import CollectionWarning
from sizeup.utils.formatting import quote_list

if TYPE_CHECKING:
    import pandas as pd

    from sizeup.data.notes import Note
    from sizeup.rendering.renderable import Renderable


def print_result(
    result: Renderable | pd.DataFrame, as_json: bool, report_path: str | None = None
) -> None:
    """Print the notes of `result` and then `result`. With `report_path`, also write a report."""
    from sizeup.reports.dispatch import render_result_json, render_result_text

    print_notes(getattr(result, "notes", ()))
    click.echo(render_result_json(result) if as_json else render_result_text(result))
    if report_path:
        sizeup.write_report(result, report_path)


def print_notes(notes: Iterable[Note]) -> None:
    from sizeup.data.view import format_notes

    for line in format_notes(notes):
        click.echo(line, err=True)


def print_table_notes(table_notes: Mapping[str, Iterable[Note]]) -> None:
    """Print each distinct note once, under the names of its tables."""
    tables_by_note: dict[Note, list[str]] = {}
    for name, notes in table_notes.items():
        for note in dict.fromkeys(notes):
            tables_by_note.setdefault(note, []).append(name)
    notes_by_tables: dict[tuple[str, ...], list[Note]] = {}
    for note, names in tables_by_note.items():
        notes_by_tables.setdefault(tuple(names), []).append(note)
    for table_names, shared_notes in notes_by_tables.items():
        click.echo(f"In {quote_list(table_names)}:", err=True)
        print_notes(shared_notes)


def print_skipped_and_exit(skip_reasons: Mapping[str, str]) -> NoReturn:
    """Print why each table was skipped, and exit with status 1 if any was, or else 0."""
    from sizeup.rendering.escaping import escape_control_characters

    for name, reason in skip_reasons.items():
        click.echo(escape_control_characters(f"Skipped {name!r}: {reason}"), err=True)
    sys.exit(1 if skip_reasons else 0)


def ignore_collection_warnings() -> warnings.catch_warnings[None]:
    """Suppress the warnings that `print_table_notes` and `print_skipped_and_exit` replace."""
    return warnings.catch_warnings(action="ignore", category=CollectionWarning)
