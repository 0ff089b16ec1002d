"""`sizeup merge`."""

import click

import sizeup
from sizeup.cli import inputs, options, output


@click.command(short_help="Merge knowledge bases, or exclude tables from one.")
@click.argument("files", nargs=-1, required=True)
@click.option("--out", required=True, metavar="FILE", help="The new knowledge base.")
@click.option("--exclude", multiple=True, metavar="TABLE", help="Exclude a table. Repeatable.")
@click.option(
    "--exclude-family",
    "exclude_families",
    multiple=True,
    metavar="FAMILY",
    help="Exclude a family of tables. Repeatable.",
)
@options.as_json
def merge(
    files: tuple[str, ...],
    out: str,
    exclude: tuple[str, ...],
    exclude_families: tuple[str, ...],
    as_json: bool,
) -> None:
    """Write the results in FILES to a new knowledge base. "shipped" names the bundled one."""
    with output.ignore_collection_warnings():
        sources = [inputs.open_knowledge_base(file) for file in files]
        knowledge = sizeup.merge(sources, out, exclude=exclude, exclude_families=exclude_families)
    output.print_table_notes(knowledge.table_notes)
    output.print_result(knowledge, as_json)
