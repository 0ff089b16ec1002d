"""Resolve the file arguments of commands."""

from typing import TYPE_CHECKING

import sizeup
from sizeup.cli.options import TableOptions

if TYPE_CHECKING:
    from sizeup.data.table import Table
    from sizeup.knowledge.reader import KnowledgeBase

SHIPPED = "shipped"
"""The file argument that selects the knowledge base bundled with sizeup."""


def open_knowledge_base(file: str) -> KnowledgeBase:
    """Open the knowledge base in `file`, or the bundled one for "shipped"."""
    return sizeup.KnowledgeBase.open(None if file == SHIPPED else file)


def resolve_table_source(
    file: str, smiles: str | None, table_options: TableOptions
) -> tuple[str | Table, TableOptions]:
    """Return the table argument for `file`, and the options that remain to be applied to it.

    Molecules are read into a table of fragments here. Any other file is returned unread.
    """
    from sizeup.io.readers.formats import is_sdf

    if smiles is None and not is_sdf(file):
        return file, table_options
    from sizeup.rules.relational import molecule_table

    read_options = table_options.copy()
    remaining_options: TableOptions = {}
    if read_options.get("task") == "clustering":
        remaining_options["task"] = read_options.pop("task")
    return molecule_table(file, smiles, **read_options), remaining_options
